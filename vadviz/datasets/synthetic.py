"""The paper's synthetic data. It gives no exact ranges, so those below are ours."""

import numpy as np

INDEPENDENT, DEPENDENT = 10, 40
_ACTIVATIONS = (np.tanh, np.abs, np.sin, lambda value: np.maximum(value, 0))


def generate(rows: int) -> np.ndarray:
    """[rows, 50], each column scaled to [0, 1]: ten independent columns, and forty made from them."""
    rng = np.random.default_rng(0)
    laws = (
        lambda: rng.normal(rng.uniform(-1, 1), rng.uniform(0.5, 2), rows),
        lambda: rng.uniform(rng.uniform(-2, 0), rng.uniform(0.5, 2), rows),
        lambda: rng.beta(rng.uniform(0.5, 3), rng.uniform(0.5, 3), rows),
        lambda: rng.logistic(rng.uniform(-1, 1), rng.uniform(0.5, 1), rows),
        lambda: rng.gumbel(rng.uniform(-1, 1), rng.uniform(0.5, 1), rows),
    )
    sources = np.stack([laws[index % len(laws)]() for index in range(INDEPENDENT)], axis=1)
    # Without this, the widest law would drown the rest.
    standard = (sources - sources.mean(axis=0)) / sources.std(axis=0)
    columns = list(sources.T)
    for index in range(DEPENDENT):
        chosen = standard[:, rng.choice(INDEPENDENT, rng.integers(2, 5), replace=False)]
        weighted = chosen * rng.uniform(-1, 1, chosen.shape[1])
        affine = weighted.sum(axis=1) + rng.uniform(-1, 1)
        activation = _ACTIVATIONS[rng.integers(len(_ACTIVATIONS))]
        columns.append((np.prod(1 + weighted / 2, axis=1), affine, activation(affine))[index % 3])
    table = np.stack(columns, axis=1)
    return ((table - table.min(axis=0)) / np.ptp(table, axis=0).clip(1e-12)).astype(np.float32)
