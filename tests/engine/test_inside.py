"""What the engine sends to the Inside view, against the paper's formulas in Python."""

from dataclasses import replace

import pytest
import torch

import vadviz
from tests.engine.node import Engine, floats
from vadviz.host.run import Run
from vadviz.paper.infer import encode
from vadviz.paper.model import Posterior


def row(values):
    return torch.tensor([values], dtype=torch.float32)


@pytest.mark.parametrize("name", ["fashion-mnist", "menpo"])
def test_both_routes_have_the_papers_terms_for_their_draws(name):
    bundle = vadviz.load(name)
    latents = {method: values[:4] for method, values in bundle.sample_latents.items()}
    bundle = replace(bundle, samples=bundle.samples.take(slice(4)), sample_latents=latents)
    with Engine(bundle, ["vad", "vae"]) as engine:
        saved = engine.restore({"index": 2, "options": {"kl_weight": 2}})["saved"]
        (moment, *_) = engine.ask("moments", saved=saved, panel=0, first=9, pictures=True)["moments"]
        step = engine.ask("run", saved=saved, least=9)["tracks"][0]["steps"][9]
        one_pass = engine.ask("inside", saved=saved)["pass"]
        held = engine.ask("decode", saved=saved, latent=moment["latent"])["decoded"]
        batch = Run(engine.in_python({"index": 2})).batches[0]

    for method, found in {"vae": one_pass, "vad": moment}.items():
        model, draw = bundle.model(method), row(found["draw"]).requires_grad_()
        output, q = model.decoder(draw), Posterior(row(found["latent"]), row(found["std"]).log())
        misfit = model.objective.misfit(output, batch.x, batch.observed)
        assert (found["reconstruction"], found["kl"]) == pytest.approx(
            (misfit.item(), q.kl().item()), rel=1e-4
        )
        assert floats(found["decoded"]) == pytest.approx(batch.restore(output.detach()).ravel(), abs=1e-3)
    gradient = torch.autograd.grad(misfit, draw)[0] + 2 * q.mean
    assert floats(moment["gradient"]) == pytest.approx(gradient[0].numpy(), abs=1e-2)
    assert step["loss"] == moment["loss"] == pytest.approx(moment["reconstruction"] + 2 * moment["kl"])
    assert held == pytest.approx(step["decoded"], abs=1e-3)
    guess = encode(bundle.model("vae"), batch.x, batch.observed)
    assert floats(one_pass["latent"]) == pytest.approx(guess.mean[0].numpy(), abs=1e-4)
    assert floats(one_pass["input"]) == pytest.approx(batch.restore(batch.x).ravel(), abs=1e-3)
