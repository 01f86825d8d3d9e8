"""What the Samples view is sent: draws from each prior, and walks between two. See web/types/samples.d.ts."""

from typing import Any

import numpy as np
import torch

from vadviz.bundle import Bundle
from vadviz.checks import check_choice, check_count
from vadviz.device import torch_defaults
from vadviz.host.wire import Reply, pack, pack_items
from vadviz.methods import PAIRS, VAD
from vadviz.scene.scene import Scene, display_of
from vadviz.shared import COUNTS

DRAWS = COUNTS["prior_draws"]
STRIDES = COUNTS["walk_pictures"]  # with its ends


def draws(scene: Scene, seed: int) -> Reply:
    bundle, found = scene.bundle, []
    for name, model in _models(bundle).items():
        drawn = {
            prior: _pictures(bundle, bundle.sample(DRAWS, seed, method=name, prior=prior))
            for prior in model.prior_names
        }
        found.append({"method": name, "draws": drawn, "gaps": _gaps(scene, model)})
    return {"models": found, "wrapped": bundle.wrapped}


@torch_defaults()
@torch.no_grad()
def walk(bundle: Bundle, seed: int, method: str, ends: Any) -> Reply:
    """Along the straight line between two draws' latents. An end is a prior, and a place among its draws."""
    models = _models(bundle)
    model = models[check_choice("method", method, models)]
    check_count("The number of ends", len(ends), 2, 2)
    latents, places = [], []
    for prior, place in ends:
        drawn = model.prior_latents(DRAWS, seed, check_choice("prior", prior, model.prior_names))
        places.append(check_count("place", place, 0, DRAWS - 1))
        latents.append(drawn[place])
    shares = torch.linspace(0, 1, STRIDES, dtype=torch.float32)
    # A conditional model's draws differ in class, and a class cannot be blended: it changes half way.
    decoder = model.generator(DRAWS, places=torch.where(shares < 0.5, places[0], places[1]))
    line = torch.lerp(latents[0], latents[1], shares[:, None].to(model.device))
    return {"pictures": _pictures(bundle, bundle.kind_of(method).generated(decoder(line)))}


def _models(bundle: Bundle) -> dict[str, VAD]:
    names = [*PAIRS["complete"], *PAIRS["incomplete"]]
    names += [name for name, model in bundle.models.items() if model.guest]
    return {name: model for name in names if isinstance(model := bundle.models.get(name), VAD)}


def _pictures(bundle: Bundle, items: np.ndarray) -> list[Reply]:
    window = display_of(bundle).window
    return [{"item": pack_items(item, bundle.kind.bounded), "window": window(item)} for item in items]


def _gaps(scene: Scene, model: VAD) -> Reply | None:
    """A bundle keeps no training item, so the gallery's stand in for them."""
    if not (gaps := model.gaps):
        return None
    examples = [
        {"item": pack(scene.kind.hide(item, observed)), "window": scene.display.window(item)}
        for item, observed in zip(scene.gallery.items, gaps.observed.numpy(), strict=False)
    ]
    return {"whole": float(gaps.whole), "examples": examples}
