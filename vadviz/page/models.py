"""Which of a bundle's methods a page carries, and their weights as the engine reads them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from vadviz.bundle import Bundle
from vadviz.checks import check_choice
from vadviz.host.wire import Reply, layers, pack
from vadviz.kinds import pose
from vadviz.kinds.landmarks import Landmarks
from vadviz.methods import BASELINES, PAIRS, VAD, VAE, MaskedVAE
from vadviz.methods.base import Method
from vadviz.methods.baselines import Gaussian, Mean
from vadviz.methods.prior import Prior, TrainingGaps

MAX_WEIGHTS = 10_000_000  # about 27 MB of the page
MAX_DRIFT = 1e-5  # of P⁻¹ P from the identity, with a precision matrix P rounded to float32
PAPER_PAIRS = (PAIRS["complete"], PAIRS["incomplete"])


def _vad(vad: VAD) -> Reply:
    prior, gaps = vad.prior, vad.gaps
    return {
        "decoder": layers(vad.decoder),
        "objective": vars(vad.objective),
        "prior": prior and _prior(prior),
        "gaps": gaps and _gaps(gaps),
    }


def _prior(prior: Prior) -> Reply:
    """The triangles are most of it, and a draw looks no different with one byte for each of their values."""
    step = float(prior.triangles.abs().max()) / 127
    return {
        "weights": prior.weights.tolist(),
        "means": pack(prior.means.numpy(), "float16"),
        "levels": pack((prior.triangles / step).round().numpy() + 128, "uint8"),
        "step": step,
    }


def _gaps(gaps: TrainingGaps) -> Reply:
    return {"observed": [pack(mask, "uint8") for mask in gaps.observed.numpy()], "whole": float(gaps.whole)}


def _gaussian(gaussian: Gaussian) -> Reply:
    """The lower triangle. The matrix may be so nearly singular that rounding it would change the answers."""
    precision = gaussian.precision.cpu().numpy()
    drift = np.abs(np.linalg.solve(precision, precision.astype(np.float32) - precision)).max()
    dtype = "float32" if drift < MAX_DRIFT else "float64"
    return _mean(gaussian) | {"precision": pack(precision[np.tril_indices(len(precision))], dtype)}


def _mean(method: Mean | Gaussian) -> Reply:
    return {"mean": pack(method.mean.cpu().numpy())}


# By exact type: a subclass may answer in a way that the engine cannot.
WRITERS: dict[type, Any] = {
    VAD: _vad,
    VAE: lambda vae: _vad(vae) | {"encoder": layers(vae.encoder)},
    MaskedVAE: lambda vae: {
        "decoder_of": "vad",
        "objective": vars(vae.objective),
        "encoder": layers(vae.encoder),
    },
    Gaussian: _gaussian,
    Mean: _mean,
}


def choose(bundle: Bundle, wanted: Sequence[str] | None) -> list[str]:
    """Those of `wanted` that the engine can run. Without it, all that it can run and that fit."""
    if bundle.wrapped:
        raise ValueError(
            "A wrapped module lives in memory only, so a page cannot hold it. Use vadviz.explore."
        )
    types = {name: type(method) for name, method in bundle.models.items() if not method.guest}
    pairs = [pair for pair in PAPER_PAIRS if tuple(map(types.get, pair)) == (VAD, VAE)]
    if not pairs:
        raise ValueError(
            "A page runs a plain VAD and its VAE (vad and vae, or vad-incomplete and vae-incomplete), but "
            f"this bundle has {', '.join(bundle.methods) or 'no methods'}. Make one with `vadviz train`."
        )
    if tuple(map(types.get, PAIRS["masked"])) == (VAD, MaskedVAE):
        pairs.append(PAIRS["masked"])
    baselines = [name for name in BASELINES if types.get(name) in WRITERS]
    able = [*dict.fromkeys(name for pair in pairs for name in pair), *baselines]
    if wanted is None:
        lean = [*pairs[0], *baselines]
        chosen = next((names for names in (able, lean) if _size(bundle, names) <= MAX_WEIGHTS), [*pairs[0]])
    else:
        asked = {check_choice("method", name, bundle.methods) for name in wanted}
        chosen = [name for name in able if name in asked]
    if set(chosen).isdisjoint(leads := [*dict.fromkeys(vad for vad, _ in pairs)]):
        raise ValueError(f"A page needs a VAD to play. Add {' or '.join(leads)} to the methods.")
    for vad, vae in pairs:
        if vae in chosen and vad not in chosen:
            raise ValueError(
                f"A page shows {vae} beside its VAD. Add {vad} to the methods, or leave {vae} out."
            )
    if (count := _size(bundle, chosen)) > MAX_WEIGHTS:
        raise ValueError(
            f"The methods {', '.join(chosen)} have {count:,} weights, and a page's limit is {MAX_WEIGHTS:,}. "
            "Carry fewer, or train with a smaller --width. `vadviz serve` and `vadviz.explore` have no limit."
        )
    return chosen


def stored(method: Method) -> Reply:
    limit = np.finfo(np.float16).max
    largest = np.max([0, *(float(part.abs().max()) for part in method.parameters())])
    if not largest <= limit:
        raise ValueError(
            f"A page holds weights as float16, up to {int(limit):,}, but this bundle's reach {largest:g}. "
            "Train it again with a lower learning rate."
        )
    return WRITERS[type(method)](method)


def shape_model(kind: Landmarks) -> Reply:
    """In full precision, since the covariance is nearly singular."""
    mean, covariance = kind.model
    ridge = pose.RIDGE * covariance.trace() / kind.size * np.eye(kind.size)
    return {
        "mean": pack(pose.to_real(mean), "float64"),
        "covariance": pack(covariance + ridge, "float64"),
        "spread": kind.spread,
        "swapped": kind.layout.swapped,
        "eyes": kind.layout.eye_corners,
    }


def _size(bundle: Bundle, names: Sequence[str]) -> int:
    return sum(part.numel() for name in names for part in bundle.models[name].state_dict().values())
