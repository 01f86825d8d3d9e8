"""`vadviz.wrap`: from a decoder, and perhaps an encoder and some items, to a bundle."""

import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from vadviz.bundle import Bundle
from vadviz.bundle.wrapping.adapters import CPU, TRIAL, WrappedDecoder, WrappedEncoder, adapted
from vadviz.checks import check_count, check_number
from vadviz.datasets.read import read_data_for
from vadviz.device import torch_defaults
from vadviz.kinds.channels import channels_last
from vadviz.kinds.images import Images
from vadviz.kinds.kind import Data, Kind
from vadviz.kinds.points import Points
from vadviz.methods import VAD, VAE, Method, fit_baselines
from vadviz.methods.inference import Options
from vadviz.methods.settings import MAX_LATENT, NOISE_RANGE
from vadviz.methods.trainer import Split, View
from vadviz.paper.model import Architecture, Objective, normal

NOISE = 0.1  # the default, as a share of an image's range or of the points' spread
GALLERY = 200
DRAWS = 1500  # from the prior, where there is no data
FITTED = (50, 10_000)  # the fewest and the most items that the baselines are fitted to
TUNING = 8  # items on which the Gaussian's ridge is chosen
MAP_STEPS = 20  # place an item on the latent map


@torch_defaults()
def wrap(
    decoder: Callable[[Tensor], Tensor],
    latent_size: int,
    item_shape: Sequence[int],
    *,
    noise: float | None = None,
    encoder: Callable[[Tensor, Tensor], Sequence[Tensor]] | None = None,
    data: Any = None,
) -> Bundle:
    """A bundle around a copy of your own decoder, which maps `[N, latent_size]` under N(0, I) to items.

    Images lie in [0, 1], and landmarks `(P, 2)` are in your own units. `noise` is the likelihood's standard
    deviation, in those units. `encoder(x, observed)` returns a mean and a log variance, and adds `vae`.
    Items in `data` fill the gallery and fit the baselines. Without them, draws from the prior do.
    """
    latent_size = check_count("latent_size", latent_size, 1, MAX_LATENT)
    noise = None if noise is None else check_number("noise", noise, *NOISE_RANGE)
    layout, kind = _kind(item_shape)
    own = None if data is None else _own_items(kind, data)
    with torch.no_grad():
        decode = adapted(WrappedDecoder, "decoder", decoder, kind, layout, latent_size)
        few = own is None or len(own.items) < FITTED[0]
        prior = normal((GALLERY + DRAWS * few, latent_size), torch.Generator().manual_seed(0), CPU)
        drawn = _drawn(kind, decode.raw(prior))
        kind = kind.fitted(drawn)
        if noise is None:
            noise = NOISE if kind.bounded else max(NOISE * float(np.sqrt(drawn.var(axis=0).mean())), 1e-6)

        # The networks that these methods build for themselves give way to the user's.
        shape, objective = Architecture(1, latent_size, 0, 0, kind.bounded), Objective(noise)
        latent: dict[str, VAD] = {"vad": VAD(shape, objective)}
        if encoder is not None:
            trial = kind.encode(drawn[:TRIAL]).x
            encode = adapted(WrappedEncoder, "encoder", encoder, kind, layout, latent_size, trial)
            latent["vae"] = VAE(shape, objective)
            latent["vae"].register_module("encoder", encode)
        for name, method in latent.items():
            method.register_module("decoder", decode)
            method.origin = "your encoder and decoder" if name == "vae" else "your decoder"

        if own is None:
            samples = Data(drawn[:GALLERY], note="Prior draws, not real data")
            places, rest = prior[:GALLERY], drawn[GALLERY:]
        else:
            samples, rest = (own, drawn[GALLERY:]) if few else _held_out(own)
            shown = kind.encode(samples.items)
            quickest = latent.get("vae", latent["vad"])
            places = quickest.infer(shown.x, shown.observed, Options(0, 0.3, MAP_STEPS)).mean
        validation = (drawn if few else samples.items)[:TUNING]
        simple = _fitted(kind, rest, validation, "the decoder's draws" if few else "your data")
    maps = dict.fromkeys(latent, places)
    return Bundle(kind, {**latent, **simple}, {"title": "Wrapped model"}, samples, maps)


def _kind(item_shape: Any) -> tuple[tuple[int, ...], Kind]:
    if not isinstance(item_shape, Sequence) or len(item_shape) not in (2, 3):
        raise ValueError(
            "item_shape must be (H, W), (H, W, 3) or (C, H, W) for images, or (P, 2) for landmarks; "
            f"got {item_shape!r}. A flat output is reshaped to it."
        )
    layout = tuple(check_count("Each side of item_shape", side, 1, 10**5) for side in item_shape)
    try:
        if layout[1:] == (2,):
            return layout, Points(layout[0])
        return layout, Images(channels_last(np.broadcast_to(0, layout)).shape)
    except ValueError as error:
        raise ValueError(f"item_shape {layout} suits neither images nor (P, 2) landmarks. {error}") from None


def _own_items(kind: Kind, data: Any) -> Data:
    data = read_data_for(kind, data, FITTED[1])
    try:
        items = kind.read(data.items).values
    except ValueError as error:
        raise ValueError(f"data does not suit item_shape {kind.item_shape}: {error}") from None
    if np.isnan(items).all():
        raise ValueError(f"data has {len(items)} items and no known value. Pass some, or leave it out.")
    return replace(data, items=items, note=data.note or "Your items")


def _drawn(kind: Kind, output: Tensor) -> np.ndarray:
    if not output.isfinite().all():
        raise ValueError("The decoder returned NaN or infinity for a draw from N(0, I). Check its weights.")
    if kind.bounded and ((output - 0.5).abs() > 0.75).float().mean() > 0.1:
        warnings.warn(
            f"The decoder's output runs from {output.min():.3g} to {output.max():.3g}, and is cut off at "
            "0 and 1. If it gives logits, wrap `lambda z: decoder(z).sigmoid()`. Rescale any other range.",
            stacklevel=4,
        )
    return kind.generated(output.clamp(0, 1) if kind.bounded else output)


def _held_out(data: Data) -> tuple[Data, np.ndarray]:
    """The gallery, and the other items. A Gaussian would know by heart the ones that it was fitted to."""
    rows = np.arange(len(data.items))
    shown = rows[:: max(5, math.ceil(len(rows) / GALLERY))]
    rest = np.setdiff1d(rows, shown)
    names = tuple(data.names[row] for row in shown) if data.names else ()
    return replace(data.take(shown), names=names), data.items[rest[:: math.ceil(len(rest) / FITTED[1])]]


def _fitted(kind: Kind, items: np.ndarray, validation: np.ndarray, source: str) -> dict[str, Method]:
    batch = kind.encode(items)
    rate = 1 - float(batch.observed.float().mean())
    methods = fit_baselines(kind, View(Split(batch.x, batch.observed), validation, round(rate, 3)))
    for method in methods.values():
        method.origin = f"fitted to {source}"
    return methods
