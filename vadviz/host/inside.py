"""What the Inside view is sent of a run. web/types/inside.d.ts has the shapes."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from vadviz.checks import check_count
from vadviz.host.listing import listing
from vadviz.host.run import CATCH_UP, Run
from vadviz.host.wire import Reply, number, pack, pack_items
from vadviz.kinds.kind import Encoded
from vadviz.methods.base import Step
from vadviz.methods.damaged import measurement_of
from vadviz.methods.gradients import one_at_a_time
from vadviz.methods.inference import ENCODER, Options
from vadviz.methods.likelihoods import Likelihood
from vadviz.scene.saved import MAX_LATENT

SLICE = 0.005  # seconds of decoding for one reply


def overview(run: Run) -> Reply:
    """All that is the same at every step."""
    panels = range(len(run.entries))
    encoders = [panel for panel in panels if _starts(run, panel, Options(start=ENCODER)) == [ENCODER]]
    encoders.sort(key=lambda panel: _searches(run, panel))  # one that is on show as a single pass comes first
    modelled = [run.lead] if _searches(run, run.lead) else encoders
    likelihood = run.given(modelled[0]).density if modelled else Likelihood(np.nan)
    return {
        "likelihood": likelihood.name,
        "noise": number(likelihood.noise),
        "code": listing(type(likelihood).misfit),
        "pass": _one_pass(run, encoders[0]) if encoders else None,
    }


def moments(run: Run, panel: int, first: int, pictures: bool) -> Reply:
    """A search's steps from `first` on: one, and as many more as are quick to give."""
    _check_search(run, panel)
    check_count("first", first, 0, run.entries[panel].options.max_steps or 0)
    run.compute(first, CATCH_UP)  # a host may have dropped the run since the view was given that step
    if not run.tracks[panel].finished and len(run.tracks[panel].answers) <= first:
        return {"pending": True}
    decode, found = _decoder(run, panel), []
    deadline = time.perf_counter() + SLICE
    for answer in run.tracks[panel].answers[first:]:
        found.append(_moment(answer.step) | (decode(answer.step.draw) if pictures else {}))
        if time.perf_counter() > deadline:
            break
    return {"moments": found}


def decoded(run: Run, latent: Any) -> Reply:
    """Of a latent that the user holds, by the lead's decoder."""
    _check_search(run, run.lead)
    size, values = run.model.architecture.latent_size, np.asarray(latent, np.float32)
    if values.shape != (size,) or not (np.abs(values) <= MAX_LATENT).all():
        raise ValueError(f"latent must be {size} numbers within ±{MAX_LATENT:g}; got {latent!r:.40}.")
    return _decoder(run, run.lead)(values)


@torch.no_grad()
def _one_pass(run: Run, panel: int) -> Reply:
    model, batch = run.given(panel), run.batches[panel]
    x, observed = batch.on(model.device)
    posterior = model.infer(x, observed, Options())
    draw = posterior.sample(model.noise(1, run.entries[panel].options.seed))
    output = model.decoder(draw)
    vectors = {"latent": posterior.mean, "std": posterior.log_std.exp(), "draw": draw}
    return {name: pack(vector.cpu().numpy()) for name, vector in vectors.items()} | {
        "panel": panel,
        "input": pack(batch.restore(x)),
        **_pictures(batch, output),
        "reconstruction": number(model.objective.misfit(output, x, observed).item()),
        "kl": number(posterior.kl().item()),
    }


def _moment(step: Step) -> Reply:
    vectors = {"latent": step.latent, "std": step.latent_std, "draw": step.draw, "gradient": step.gradient}
    terms = {"reconstruction": number(step.reconstruction), "kl": number(step.kl), "loss": number(step.loss)}
    return {name: pack(vector) for name, vector in vectors.items()} | terms


def _decoder(run: Run, panel: int) -> Callable[[np.ndarray], Reply]:
    model = run.given(panel)
    decode = one_at_a_time(model.decoder, model.device)
    return lambda latent: _pictures(run.batches[panel], decode(latent))


@torch.no_grad()
def _pictures(batch: Encoded, output: Tensor) -> Reply:
    """f(z), and under damage also A f(z), which is what the likelihood compares with the item."""
    outputs = {"decoded": output.nan_to_num()}  # a draw may diverge a step before its mean does
    if batch.damage:
        outputs["measured"] = measurement_of(batch).pictured(outputs["decoded"])
    return {name: pack_items(batch.restore(each), batch.kind.bounded) for name, each in outputs.items()}


def _starts(run: Run, panel: int, options: Options) -> list[str]:
    return run.bundle.model(run.entries[panel].method).starts(options)


def _searches(run: Run, panel: int) -> bool:
    return bool(_starts(run, panel, run.entries[panel].options))


def _check_search(run: Run, panel: int) -> None:
    if not _searches(run, check_count("panel", panel, 0, len(run.entries) - 1)):
        raise ValueError(f"{run.entries[panel].label} does not search a latent space. Choose a VAD.")
