"""What the points of a known landmark layout mean. Indices are 0-based."""

from dataclasses import dataclass, field

from vadviz.shared import LIMITS

MIN_POINTS = LIMITS["fewest_points"]  # distinct ones, from which a face can be placed


def _run(first: int, last: int) -> tuple[int, ...]:
    step = 1 if last >= first else -1
    return tuple(range(first, last + step, step))


def _loop(first: int, last: int) -> tuple[int, ...]:
    return (*_run(first, last), first)


@dataclass(frozen=True)
class Layout:
    lines: tuple[tuple[int, ...], ...] = ()  # the points that a drawing joins
    parts: dict[str, tuple[int, ...]] = field(default_factory=dict)  # and occluders, to hide by name
    swapped: tuple[int, ...] | None = None  # each point's twin on the other side of the face
    eye_corners: tuple[int, int] | None = None  # the outer ones
    inner_lips: tuple[int, int] | None = None
    caution: float = 0  # a smooth Gaussian's share in a fill, where each group labels in its own style
    opening_seed: int = 0  # of a mask under which the first sample face has errors near the median ones


LAYOUTS = {
    39: Layout(
        lines=(_run(0, 11), _run(12, 15), _run(16, 21), _run(22, 26), _run(27, 33), _run(34, 38)),
        parts={
            "mouth": _run(27, 38),
            "eyes": _run(22, 26),
            "nose": _run(16, 21),
            "contour": _run(0, 11),
            "face mask": (*_run(3, 11), *_run(18, 21), *_run(27, 38)),
            "sunglasses": (*_run(12, 16), *_run(22, 26)),
            "one side": (*_run(0, 6), 12, 13, *_run(22, 26)),  # towards the ear
        },
        inner_lips=(35, 37),
        opening_seed=31,
    ),
    68: Layout(
        lines=(
            *(_run(0, 16), _run(17, 21), _run(22, 26), _run(27, 30), _run(31, 35)),
            *(_loop(36, 41), _loop(42, 47), _loop(48, 59), _loop(60, 67)),
        ),
        parts={
            "mouth": _run(48, 67),
            "eyes": _run(36, 47),
            "nose": _run(27, 35),
            "contour": _run(0, 16),
            "face mask": (*_run(3, 13), *_run(29, 35), *_run(48, 67)),
            "sunglasses": (*_run(17, 28), *_run(36, 47)),
            "one side": (*_run(0, 7), *_run(17, 21), 31, 32, *_run(36, 41), *_run(48, 50), *_run(58, 61), 67),
        },
        swapped=(
            *(*_run(16, 0), *_run(26, 17), *_run(27, 30), *_run(35, 31)),
            *(*_run(45, 42), 47, 46, *_run(39, 36), 41, 40),
            *(*_run(54, 48), *_run(59, 55), *_run(64, 60), *_run(67, 65)),
        ),
        eye_corners=(36, 45),
        inner_lips=(62, 66),
        caution=0.4,
        opening_seed=12,
    ),
}
