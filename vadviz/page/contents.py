"""What a page's scripts are given of a bundle, as JSON. `static/types.d.ts` has the shapes."""

import base64
import math
from typing import Any

import numpy as np
from torch import nn

from vadviz.bundle import Bundle
from vadviz.explorer.controls import MASK_LABELS
from vadviz.explorer.gallery import Gallery
from vadviz.explorer.player import SPEEDS
from vadviz.explorer.scene import display_of
from vadviz.kinds import pose
from vadviz.kinds.kind import Data, Display, Kind
from vadviz.kinds.landmarks import Landmarks
from vadviz.kinds.layouts import MIN_POINTS
from vadviz.methods import PAIRS, VAD, VAE
from vadviz.methods.inference import Options

FORMAT = "vadviz-page"
VERSION = 1
MAX_WEIGHTS = 10_000_000  # about 27 MB of the page
MAX_SAMPLES = 500


def paper_pair(bundle: Bundle) -> dict[str, Any]:
    """The VAD and then the VAE, by name: those trained on complete data, if the bundle has them."""
    for names in (PAIRS["complete"], PAIRS["incomplete"]):
        vad, vae = (bundle.models.get(name) for name in names)
        if type(vad) is VAD and type(vae) is VAE:  # a subclass may answer in a way that the page cannot
            return dict(zip(names, (vad, vae), strict=True))
    raise ValueError(
        "A page runs a plain VAD and its VAE (vad and vae, or vad-incomplete and vae-incomplete), but this "
        f"bundle has {', '.join(bundle.methods) or 'no methods'}. Make one with `vadviz train`."
    )


def contents(bundle: Bundle) -> dict[str, Any]:
    kind, display = bundle.kind, display_of(bundle, "A page")
    if bundle.wrapped:
        raise ValueError(
            "A wrapped module lives in memory only, so a page cannot hold it. Use vadviz.explore."
        )
    vad, vae = paper_pair(bundle).values()
    if bundle.samples is None or not len(bundle.samples.items):
        raise ValueError(
            "A page shows the bundle's sample items, and this bundle has none. "
            "`vadviz train` makes bundles that have them."
        )
    networks = (vad.decoder, vae.decoder, vae.encoder)
    if (count := sum(part.numel() for network in networks for part in network.parameters())) > MAX_WEIGHTS:
        raise ValueError(
            f"This bundle's VAD and VAE have {count:,} weights, and a page's limit is {MAX_WEIGHTS:,}. "
            "Train it with a smaller --width. `vadviz serve` and `vadviz.explore` have no such limit."
        )
    options = vad.resolve(Options())
    settings = {name: getattr(options, name) for name in ("learning_rate", "max_steps", "tolerance")}
    return {
        "format": FORMAT,
        "version": VERSION,
        "kind": display.description,
        "models": {
            "bounded": kind.bounded,
            "vad": {"decoder": _layers(vad.decoder), "settings": settings | vars(vad.objective)},
            "vae": {"decoder": _layers(vae.decoder), "encoder": _layers(vae.encoder)},
            "shape": _shape_model(kind) if isinstance(kind, Landmarks) else None,
        },
        "methods": [
            {"label": method.label, "colour": method.colour, "trained": method.trained_on}
            for method in (vad, vae)
        ],
        "samples": _samples(kind, display, bundle.samples.take(slice(MAX_SAMPLES))),
        "masks": _masks(kind, display),
        "speeds": SPEEDS,
    }


def _stored(values: np.ndarray, dtype: str) -> dict[str, str]:
    array = values.astype(np.dtype(dtype).newbyteorder("<"))
    return {"dtype": dtype, "base64": base64.b64encode(array.tobytes()).decode()}


def _layers(network: nn.Module) -> list[dict[str, Any]]:
    values = [part.detach().cpu().numpy() for part in network.parameters()]
    largest, limit = np.max([np.abs(part).max() for part in values]), np.finfo(np.float16).max
    if not largest <= limit:
        raise ValueError(
            f"A page holds weights as float16, up to {int(limit):,}, but this bundle's reach {largest:g}. "
            "Train it again with a lower learning rate."
        )
    return [
        {"weight": _stored(weight.T, "float16"), "bias": _stored(bias, "float16")}
        for weight, bias in zip(values[::2], values[1::2], strict=True)
    ]


def _shape_model(kind: Landmarks) -> dict[str, Any]:
    """In full precision, since the covariance is nearly singular."""
    mean, covariance = kind.model
    ridge = pose.RIDGE * covariance.trace() / kind.size * np.eye(kind.size)
    return {
        "mean": _stored(pose.to_real(mean), "float64"),
        "covariance": _stored(covariance + ridge, "float64"),
        "spread": kind.spread,
        "swapped": kind.layout.swapped,
        "min_points": MIN_POINTS,
    }


def _samples(kind: Kind, display: Display, data: Data) -> dict[str, Any]:
    gallery = Gallery(kind, data, own=False)
    items, as_bytes = gallery.items, data.items.dtype == np.uint8 and kind.bounded
    return {
        "items": _stored(data.items, "uint8") if as_bytes else _stored(items, "float32"),
        "scale": 255 if as_bytes else 1,
        "names": [gallery.name(index) for index in range(len(items))],
        "labels": [] if data.labels is None else data.labels.tolist(),
        "classes": list(gallery.classes.items()),
        "windows": [display.window(item) for item in items],
        "units": [unit if math.isfinite(unit) else None for unit in kind.error_unit(items).ravel().tolist()],
        "note": data.note,
    }


def _masks(kind: Kind, display: Display) -> dict[str, Any]:
    whole = np.zeros((1, *kind.item_shape))
    return {
        "opening": _stored(display.opening_mask, "uint8"),
        "kinds": [(name, MASK_LABELS.get(name, name.capitalize())) for name in kind.mask_kinds],
        "parts": {part: np.flatnonzero(~kind.draw_mask(part, whole, 0, 0)).tolist() for part in kind.parts},
        "spared": MIN_POINTS if isinstance(kind, Landmarks) else 0,
        "unit": kind.unit,
    }
