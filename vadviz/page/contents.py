"""What a page's engine is given of a bundle, as JSON. `web/types/contents.d.ts` has the shapes."""

from collections.abc import Sequence

import numpy as np

from vadviz.bundle import Bundle
from vadviz.formats.pictures import to_8_bits
from vadviz.host import replies
from vadviz.host.catalog import OWN
from vadviz.host.listing import listing
from vadviz.host.wire import Reply, layers, pack_items
from vadviz.kinds.landmarks import Landmarks
from vadviz.lessons.playground_host import PlaygroundHost
from vadviz.methods import VAE, masked
from vadviz.methods.damaged import Damaged
from vadviz.methods.inference import Options
from vadviz.methods.likelihoods import Likelihood
from vadviz.page import models
from vadviz.paths import shipped_names
from vadviz.scene.gallery import Gallery
from vadviz.scene.panels import BEST, Panels
from vadviz.scene.scene import display_of

MAX_SAMPLES = 500


def contents(bundle: Bundle, carried: Sequence[str]) -> Reply:
    kind = bundle.kind
    if bundle.samples is None or not len(bundle.samples.items):
        raise ValueError(
            "A page shows the bundle's sample items, and this bundle has none. "
            "`vadviz train` makes bundles that have them."
        )
    weights = {name: models.stored(bundle.models[name]) for name in carried}
    gallery = Gallery(kind, bundle.samples.take(slice(MAX_SAMPLES)), own=False)
    dataset = name if (name := bundle.about.get("data")) in shipped_names() else OWN
    panels, whole = _panels(bundle, carried), np.zeros((1, *kind.item_shape))
    leads = {offer["method"] for offer in panels["methods"] if offer["starts"]}
    return {
        "info": replies.dataset_info(dataset, bundle, gallery) | panels,
        "parts": {part: np.flatnonzero(~kind.draw_mask(part, whole, 0, 0)).tolist() for part in kind.parts},
        "samples": _samples(bundle, gallery),
        "bounded": kind.bounded,
        "models": weights,
        "shape": models.shape_model(kind) if isinstance(kind, Landmarks) else None,
        "maps": {name: replies.latent_map(bundle, name) for name in sorted(leads)},
        "paper": replies.paper(),
        "code": {likelihood.name: listing(likelihood.misfit) for likelihood in (Likelihood, Damaged)},
        "playground": _playground(),
    }


def _panels(bundle: Bundle, carried: Sequence[str]) -> Reply:
    """A pair may lack its VAE, and the engine runs only the paper's search."""
    offered = replies.panel_choices(Panels(bundle))
    methods = [offer | {"priors": []} for offer in offered["methods"] if offer["method"] in carried]

    def kept(names: list[str]) -> list[str]:
        return [name for name in names if name in {offer["name"] for offer in methods}]

    # Without its masked VAE, that pair would be the first one again.
    runs = {BEST: False, "masked": masked.NAME in carried}
    pairs = [pair for pair in offered["pairs"] if kept(pair["methods"][:1]) and runs.get(pair["name"], True)]
    return {
        "methods": methods,
        "pairs": [pair | {"methods": kept(pair["methods"])} for pair in pairs],
        "baselines": kept(offered["baselines"]),
    }


def _samples(bundle: Bundle, gallery: Gallery) -> Reply:
    items, display = gallery.items, display_of(bundle)
    as_levels = bundle.kind.bounded and np.array_equal(to_8_bits(items) / 255, items)
    return {
        "items": pack_items(items, as_levels),
        "names": [gallery.name(index) for index in range(len(items))],
        "windows": [display.window(item) for item in items],
    }


def _playground() -> Reply:
    landscape = (descent := PlaygroundHost()).landscape
    return {
        "info": landscape.info(),
        "state": descent.state(),
        "samples": _samples(landscape.bundle, landscape.gallery),
        "options": replies.options(landscape.model.resolve(Options())),
        "encoder": {"layers": layers(landscape.encoder), "colour": VAE.colour},
    }
