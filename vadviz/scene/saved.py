"""The whole scene as a JSON-ready dict, and back. docs/sharing.md has the format."""

import math
from collections.abc import Callable, Collection, Mapping
from functools import lru_cache
from typing import Any, NamedTuple, cast

import numpy as np

from vadviz.checks import check_choice, check_count, check_number
from vadviz.formats.pictures import to_8_bits
from vadviz.kinds.damage import RANGES, Damage
from vadviz.kinds.kind import Kind
from vadviz.methods import VAD
from vadviz.methods.inference import Options
from vadviz.scene.panels import Panels
from vadviz.scene.scene import VIEWS, Scene
from vadviz.shared import LIMITS, SHARED

FORMAT, VERSION = SHARED["scene"]["format"], SHARED["scene"]["version"]
# What the lead's run depends on.
QUESTION = ("index", "item", "dragged", "mask", "damage", "pair", "options", "methods")
KEYS = ("format", "version", "dataset", *QUESTION, "baseline", "view", "warm_start", "step", "checksums")
OBSERVED, HIDDEN = ".", "#"
MAX_LATENT = LIMITS["latent"]
PLAIN = {"prior": "standard", "searches": 1}  # the paper's search, which is all there is before version 3


def capture(scene: Scene, step: int) -> dict[str, Any]:
    panels = scene.panels
    plain = all(entry.options.plain for entry in panels.entries)

    def saved(options: Options) -> dict[str, Any]:
        return {key: value for key, value in vars(options).items() if not (plain and key in PLAIN)}

    methods = {"methods": [[entry.method, saved(entry.options)] for entry in panels.entries]}
    preset = {"pair": panels.pair, "baseline": panels.baseline, "options": saved(panels.options)}
    return {
        "format": FORMAT,
        "version": 4
        if scene.damage
        else 3
        if not plain
        else 1
        if panels.pair
        else 2,  # the lowest that holds it
        "dataset": scene.dataset,
        "index": scene.index,
        # Whoever opens the scene has the samples, but not the user's own items.
        "item": _stored(scene.original) if scene.index is None or scene.gallery.own else None,
        "dragged": _drags(scene),
        "mask": mask_rows(scene.mask),
        **({"damage": _amounts(scene.damage)} if scene.damage else {}),
        **(preset if panels.pair else methods),
        "view": scene.view,
        "warm_start": None if scene.warm_start is None else _numbers(scene.warm_start),
        "step": step,
        "checksums": dict(scene.checksums),
    }


def _amounts(damage: Damage) -> dict[str, Any]:
    operator = {} if damage.operator is None else {"operator": True}
    return {name: getattr(damage, name) for name in RANGES} | operator


def mask_rows(observed: np.ndarray) -> list[str] | str:
    rows = [row.tobytes().decode() for row in np.atleast_2d(np.where(observed, b".", b"#"))]
    return rows if observed.ndim == 2 else rows[0]


class Restored(NamedTuple):
    scene: Scene
    step: int | None = None
    notice: str = ""


def restore(saved: Any, base: Scene, datasets: Collection[str], scene_of: Callable[[str], Scene]) -> Restored:
    """What `saved` would make of `base`, or of another data set's scene. Every value is checked."""
    try:
        _check_format(saved)
        name = _dataset(saved, base, datasets)
        scene = (base if name == base.dataset else scene_of(name)).copy()
        _apply(scene, saved)
        ignored = _apply_methods(scene.panels, saved)
        if "warm_start" in saved or not saved.keys().isdisjoint(QUESTION):
            start = saved.get("warm_start")
            scene.warm_start = None if start is None else _latent(scene, start)
        scene.view = check_choice("view", saved.get("view", scene.view), VIEWS)
        step = None if saved.get("step") is None else check_count("step", saved["step"], 0)
        return Restored(scene, step, f"{_differences(scene, saved)} {ignored}".strip())
    except (TypeError, OverflowError, RecursionError) as error:
        raise ValueError(f"The scene has a value of the wrong sort ({error}). Save it again.") from error


def _check_format(saved: Any) -> None:
    if not isinstance(saved, Mapping):
        raise ValueError(f"A scene must be a dict like `explorer.scene`; got {type(saved).__name__}.")
    if saved.get("format", FORMAT) != FORMAT:
        raise ValueError(f"This is no scene: its format is {saved['format']!r:.40}, not {FORMAT!r}.")
    if check_count("The scene's version", saved.get("version", VERSION), 1) > VERSION:
        raise ValueError(
            f"The scene has version {saved['version']}, and this vadviz reads {VERSION}. Upgrade vadviz."
        )
    for key in saved:
        check_choice("scene key", key, KEYS)
    for key in ("options", "checksums"):
        if not isinstance(saved.get(key, {}), Mapping):
            raise ValueError(f"{key} must be a dict; got {saved[key]!r:.40}.")


def _dataset(saved: Mapping[str, Any], base: Scene, datasets: Collection[str]) -> str:
    """One bundle can go by two names: `own` in a notebook, and its folder's on a dashboard."""
    name = saved.get("dataset", base.dataset)
    same = saved.get("checksums", {}).get("bundle") == base.checksums["bundle"]
    return base.dataset if same and name not in datasets else check_choice("data set", name, datasets)


def _apply(scene: Scene, saved: Mapping[str, Any]) -> None:
    index = saved.get("index")
    if saved.get("item") is not None:
        scene.set_item(_item(saved["item"]))
        if index is not None and scene.gallery.holds(check_count("index", index, 0), scene.item):
            scene.select(index)
    elif index is not None:
        scene.select(index)
    if "mask" in saved:
        scene.set_mask(read_mask(scene.kind, scene.item, saved["mask"]))
    if "dragged" in saved:
        scene.set_moved(_dragged(scene, saved["dragged"]))
    if "damage" in saved or "version" in saved:  # a whole scene that names no damage has none
        scene.set_damage(_damage(scene, saved.get("damage")))


def _damage(scene: Scene, given: Any) -> Any:
    if not isinstance(given, Mapping):
        return given
    amounts = {check_choice("damage", name, (*RANGES, "operator")): value for name, value in given.items()}
    if amounts.pop("operator", False):
        if scene.operator is None:
            raise ValueError(
                "This scene's damage has an operator, which is code, and so is in no file or link. "
                "Assign it to `explorer.damage` first."
            )
        amounts["operator"] = scene.operator
    return Damage(**amounts)


def _apply_methods(panels: Panels, saved: Mapping[str, Any]) -> str:
    """Returns a notice of any options that were left out."""
    if (methods := saved.get("methods")) is not None:
        several = isinstance(methods, list | tuple)
        return panels.restore_methods(list(map(_choice, methods)) if several else [methods])
    if "pair" in saved:
        panels.set_pair(saved["pair"])
    if saved.get("baseline", "") != "":  # which a bundle with none has
        panels.set_baseline(saved["baseline"])
    implied = PLAIN if "options" in saved and saved.get("version", VERSION) < 3 else {}
    return panels.set_options(**implied | _options(saved.get("options", {})))


def _choice(choice: Any) -> Any:
    match choice:
        case (name, Mapping() as options):
            return name, _options(options)
    return choice


def _options(options: Mapping[str, Any]) -> dict[str, Any]:
    """The view sends the seed in digits."""
    seed = options.get("seed")
    return {**options, "seed": int(seed)} if isinstance(seed, str) and seed.isdecimal() else {**options}


def _differences(scene: Scene, saved: Mapping[str, Any]) -> str:
    other = {
        name for name, own in scene.checksums.items() if saved.get("checksums", {}).get(name, own) != own
    }
    if "bundle" in other:
        return "This scene was saved with other weights than this bundle's, so its numbers differ here."
    if "gallery" in other and saved.get("item") is None:
        return f"This scene was saved with another gallery, so item {scene.index} is a different one here."
    return ""


def _numbers(array: np.ndarray) -> list[Any]:
    """Each in the fewest digits that give it back in its own type. JSON has no NaN, so gaps are None."""
    return _shortest(array.tobytes(), array.dtype.str).reshape(array.shape).tolist()


@lru_cache(4)  # an item outlasts many strokes, and a large one takes as long as a fill
def _shortest(content: bytes, dtype: str) -> np.ndarray:
    array = np.frombuffer(content, dtype)
    return np.where(np.isnan(array), np.array(None), array.astype(str).astype(float))


def _stored(item: np.ndarray) -> dict[str, Any]:
    levels = to_8_bits(item)
    if item.dtype == np.float32 and np.array_equal(levels / 255, item):
        return {"dtype": "uint8", "values": levels.astype(np.uint8).tolist()}
    return {"dtype": "float32" if item.dtype == np.float32 else "float64", "values": _numbers(item)}


def _item(item: Any) -> Any:
    if isinstance(item, Mapping):
        dtype = check_choice("item dtype", item.get("dtype"), ("uint8", "float32", "float64"))
        if dtype == "uint8":
            return _array("item", item.get("values"), "float32") / 255
        return _array("item", item.get("values"), dtype)
    return _array("item", item, "float64") if isinstance(item, list) else item


def _array(name: str, values: Any, dtype: str) -> np.ndarray:
    try:
        with np.errstate(over="ignore"):  # what is infinite is refused later, by its place
            return np.array(values, dtype)
    except (ValueError, TypeError) as error:
        raise ValueError(f"{name} must be numbers, in rows of one length; got {values!r:.40}.") from error


def _latent(scene: Scene, values: Any) -> np.ndarray:
    lead = scene.panels.entries[scene.panels.lead]
    if not scene.panels.starts(lead):
        raise ValueError("No method on show searches a latent space. Leave `warm_start` out.")
    size = cast(VAD, scene.bundle.model(lead.method)).architecture.latent_size
    latent = _array("warm_start", values, "float32")
    if latent.shape != (size,) or not (np.abs(latent) <= MAX_LATENT).all():
        raise ValueError(f"warm_start must be {size} numbers within ±{MAX_LATENT:g}; got {values!r:.40}.")
    return latent


def read_mask(kind: Kind, item: np.ndarray, mask: Any) -> Any:
    if isinstance(mask, str) and not set(mask) <= {OBSERVED, HIDDEN}:
        mask = {"kind": mask}
    if isinstance(mask, Mapping):
        for key in mask:
            check_choice("mask key", key, ("kind", "rate", "seed"))
        name = check_choice("mask", mask.get("kind"), ("none", *kind.mask_kinds, *kind.parts))
        if name == "none":
            return np.ones(kind.mask_shape, bool)
        return kind.draw_mask(name, item[None], mask.get("rate", 0.5), mask.get("seed", 0))
    rows = [mask] if isinstance(mask, str) else mask
    if not isinstance(rows, list) or not all(isinstance(row, str) for row in rows):
        return mask  # booleans
    text, width = "".join(rows), kind.mask_shape[-1]
    size = math.prod(kind.mask_shape)
    if len(text) != size or {*map(len, rows)} != {width} or not set(text) <= {OBSERVED, HIDDEN}:
        raise ValueError(
            f"mask must be {size // width} row(s) of {width} marks, {OBSERVED!r} for observed "
            f"and {HIDDEN!r} for hidden; got {len(rows)} row(s) with {len(text)} in all."
        )
    return (np.array(list(text)) == OBSERVED).reshape(kind.mask_shape)


def _drags(scene: Scene) -> list[list[float]] | None:
    if scene.moved is None:
        return None
    sites = np.flatnonzero((np.abs(scene.item - scene.original) > 0).any(axis=1))
    return [[site, *scene.item[site].tolist()] for site in sites.tolist()]


def _dragged(scene: Scene, drags: Any) -> np.ndarray | None:
    if drags is None:
        return None
    if scene.display.edit_tool != "Drag":
        raise ValueError(f"{scene.kind.name.capitalize()} cannot be dragged. Leave `dragged` out.")
    moved = scene.original.copy()
    if not isinstance(drags, list) or not all(isinstance(drag, list) and len(drag) == 3 for drag in drags):
        raise ValueError(f"dragged must be a list of [point, x, y]; got {drags!r:.40}.")
    for site, *place in drags:
        site = check_count("A dragged point", site, 0, len(moved) - 1)
        moved[site] = [check_number("A dragged point's place", value, -1e9, 1e9) for value in place]
    return moved
