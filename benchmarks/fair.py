"""When does optimising beat an encoder? Gaps, and then other damage: `python -m benchmarks.fair`."""

import argparse

import numpy as np

import vadviz
from benchmarks.fill import TEST_ITEMS, masks
from benchmarks.report import table
from vadviz import Damage
from vadviz.bundle.choices import Choice
from vadviz.kinds.kind import MaskMaker
from vadviz.scene.panels import BEST, FIXED

METHODS: dict[str, Choice] = {
    "`vae`": "vae",
    "`vae-masked`": "vae-masked",
    "`gaussian`": "gaussian",
    "`vad`": "vad",
    "best `vad`": ("vad", FIXED[BEST]),
}
IMAGE_DAMAGE = {
    "shrink 4": Damage(shrink=4, noise=0.02),
    "blur 2": Damage(blur=2, noise=0.02),
    "noise 0.3": Damage(noise=0.3),
    "blur 0.5": Damage(blur=0.5, noise=0.02),
}
FACE_DAMAGE = {f"noise {noise}": Damage(noise=noise) for noise in (0.01, 0.03)}


def column(
    bundle: vadviz.Bundle, items: np.ndarray, mask: MaskMaker | None, damage: Damage
) -> dict[str, str]:
    found = vadviz.compare(bundle, items, mask and mask(items), METHODS.values(), damage=damage, warn=False)
    errors = dict(zip(METHODS, found.mean.values(), strict=True))
    lowest = min(errors.values())
    cells = {
        name: f"**{error:.3g}**" if error == lowest else f"{error:.3g}" for name, error in errors.items()
    }
    if not damage:
        return cells | {"`vae-masked` / `vad`": f"{errors['`vae-masked`'] / errors['`vad`']:.2f}"}
    rivals = ("`gaussian`", "`vae`", "`vae-masked`")
    return cells | {f"`vad` / {name}": f"{errors['`vad`'] / errors[name]:.2f}" for name in rivals}


def report(name: str) -> None:
    bundle, items = vadviz.load(name, device="cpu"), vadviz.load_data(name, "test").items[: TEST_ITEMS[name]]
    title, kind = f"{bundle.title}, {len(items):,} test items", bundle.kind
    gaps = kind.test_masks() | {key: make for key, make in masks(kind).items() if key.endswith("†")}
    table(title, {key: column(bundle, items, make, Damage()) for key, make in gaps.items()})
    damages = IMAGE_DAMAGE if kind.grid else FACE_DAMAGE
    table(title, {key: column(bundle, items, None, damage) for key, damage in damages.items()})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", choices=TEST_ITEMS, default=TEST_ITEMS)
    for dataset in parser.parse_args().only:
        report(dataset)
