"""Numbers that stand for a missing point, such as the `0,0` of a tracker that lost it."""

from collections.abc import Collection, Sequence

import numpy as np

from vadviz.checks import counted

EDGE = (0, -1)  # also real coordinates, at a picture's edge
USUAL = (*EDGE, -99, -999, -9999)


def coded_gaps(written: np.ndarray, codes: Collection[float]) -> np.ndarray:
    """[..., 2], as the file has them -> which are gaps. 0 or -1 is one only if its partner is one too."""
    coded = np.zeros(written.shape, bool)
    for code in codes:
        coded |= np.isclose(written, code, rtol=1e-7, atol=0)  # -999.9 is another number in float32
    whole = (coded | np.isnan(written)).all(axis=-1, keepdims=True)
    return coded & (whole | ~np.isin(written, EDGE))


def suspected_codes(written: np.ndarray, places: Sequence[str]) -> list[str]:
    """[N, P, 2], as the files have them -> a warning for each usual code that is both an x and its y."""
    warnings = []
    for code in USUAL:
        if len(found := np.argwhere((written == code).all(axis=2))):
            face, point = found[0]
            more = f", like {counted(len(found) - 1, 'other point')}" if len(found) > 1 else ""
            warnings.append(
                f"{places[face]}: point {point} is at {code},{code} and is taken as real{more}. "
                f"If that marks a gap, pass --missing {code} to vadviz impute, or missing=[{code}] to "
                "read_landmarks."
            )
    return warnings
