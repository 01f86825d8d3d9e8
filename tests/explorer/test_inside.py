"""What the Inside view is sent: the library's own numbers, which are those of the paper's formulas."""

from pathlib import Path

import numpy as np
import pytest
import torch
from torch.nn import functional

import vadviz
from tests.explorer.widgets import Browser, Refused
from vadviz.paper.infer import encode
from vadviz.paper.model import Posterior

SHORT = {"max_steps": 6, "kl_weight": 0.5}


def tensors(bundle, explorer):
    batch = bundle.kind.encode(bundle.kind.hide(explorer.item, explorer.observed)[None])
    return batch, batch.x, batch.observed


def all_moments(view, saved, panel=0):
    count, found = len(view.run(**saved)["tracks"][panel]["steps"]), []
    while len(found) < count:
        found += view.ask("moments", saved=saved, panel=panel, first=len(found), pictures=True)["moments"]
    return found


@pytest.mark.parametrize("method", ["vad", "vad-plus"])
def test_a_steps_terms_and_gradient_are_those_of_the_papers_loss(fashion, method):
    item, observed = fashion.samples.items[1], vadviz.random_mask("block", (28, 28), 0.3)
    model, batch = fashion.model(method), fashion.kind.encode(fashion.kind.read(item, observed).values)
    for step in fashion.steps(item, observed, method, **SHORT):
        mean, std = torch.tensor(step.latent[None], requires_grad=True), torch.tensor(step.latent_std[None])
        q = Posterior(mean, std.log())
        epsilon = (torch.tensor(step.draw) - mean.detach()) / std
        misfit = model.objective.misfit(model.decoder(q.sample(epsilon)), batch.x, batch.observed)
        (gradient,) = torch.autograd.grad(misfit + 0.5 * q.kl(), mean)
        assert (step.reconstruction, step.kl) == pytest.approx((misfit.item(), q.kl().item()), rel=1e-4)
        assert step.loss == step.reconstruction + 0.5 * step.kl
        assert step.gradient == pytest.approx(gradient[0].numpy(), abs=1e-3 * gradient.abs().max().item())
        assert 0.3 < epsilon.std() < 2


@pytest.mark.parametrize("name", ["fashion-mnist", "menpo"])
def test_each_moment_is_the_librarys_step_and_the_trajectorys_row(opened, name):
    explorer = opened(name, scene={"options": SHORT})
    view, bundle = Browser(explorer), explorer.bundle
    moments, trajectory = all_moments(view, view.saved), explorer.trajectory
    batch, _, _ = tensors(bundle, explorer)
    steps = list(bundle.steps(explorer.item, explorer.observed, **SHORT))
    assert len(moments) == len(steps) == 7
    for moment, step in zip(moments, steps, strict=True):
        for field in ("latent", "draw", "gradient", "reconstruction", "kl", "loss"):
            assert moment[field] == pytest.approx(getattr(step, field))
        assert moment["std"] == pytest.approx(step.latent_std)
        picture = batch.restore(bundle.model("vad").decoder(torch.tensor(step.draw[None]))).ravel()
        levels = 255 if bundle.kind.bounded else 1
        assert moment["decoded"] / levels == pytest.approx(picture, abs=0.003)
    np.testing.assert_array_equal(trajectory.latent_std, [step.latent_std for step in steps])
    np.testing.assert_array_equal(trajectory.reconstruction + 0.5 * trajectory.kl, trajectory.loss)


def test_the_one_pass_begins_with_the_zeros_that_the_encoder_gets(explorer, view, fashion):
    seen, vae = [], fashion.model("vae")
    with vae.encoder.layers.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0][0, :784])):
        found = view.ask("inside", saved=view.saved)["pass"]
    _, x, observed = tensors(fashion, explorer)
    q, output = encode(vae, x, observed), vae.decoder(torch.tensor(found["draw"][None]))
    assert found["input"].tolist() == seen[-1].tolist()
    assert found["input"].reshape(28, 28) == pytest.approx(explorer.item * explorer.observed)
    assert (found["panel"], found["kl"]) == (1, pytest.approx(q.kl().item()))
    assert found["std"] == pytest.approx(q.log_std.exp()[0].numpy())
    assert found["reconstruction"] == pytest.approx(vae.objective.misfit(output, x, observed).item())


@pytest.mark.parametrize(
    ("methods", "panel"),
    [
        (["vad", "gaussian"], None),
        ([["vae", {"start": "encoder"}], "mean", "vae-incomplete"], 2),
        (["mean", ["vae", {"start": "encoder"}]], 1),
        (["vad-plus", "vae-robust"], None),
        (["mean"], None),
    ],
)
def test_the_encoder_is_that_of_a_panel(view, methods, panel):
    found = view.ask("inside", saved={"methods": methods})["pass"]
    assert (found and found["panel"]) == panel


def test_a_method_that_does_not_search_has_no_moments_and_no_latent_to_hold(view):
    with pytest.raises(Refused, match="VAE does not search"):
        view.ask("moments", saved=view.saved, panel=1, first=0, pictures=True)
    with pytest.raises(Refused, match="Mean does not search"):
        view.ask("decode", saved={"methods": ["mean"]}, latent=[0] * 64)


def test_a_held_latent_is_decoded_as_the_search_then_begins(view):
    latent = np.linspace(-2, 2, 64).tolist()
    first = view.run(warm_start=latent, options={"max_steps": 1})["steps"][0]
    assert first["latent"] == pytest.approx(latent)
    assert (
        view.ask("decode", saved=view.saved, latent=latent)["decoded"].tolist() == first["decoded"].tolist()
    )


def test_the_code_on_show_is_at_those_lines_of_the_paper(view):
    code, marked = view.ask("inside", saved=view.saved)["code"], {}
    for term, excerpt in code.items():
        source = (Path(vadviz.__file__).parent.parent / excerpt["file"]).read_text("utf-8").splitlines()
        assert excerpt["file"].startswith("vadviz/paper/")
        assert all(source[number - 1].strip() == text.strip() for number, text in excerpt["lines"])
        marked[term] = dict(excerpt["lines"])[excerpt["own"]]
    assert "torch.where(observed, x - decoded, 0)" in marked["reconstruction"]
    assert "self.kl_weight * q.kl()" in marked["loss"]
    assert "torch.where(observed, x, 0)" in marked["encoder"]
    assert len(set(marked.values())) == len(code) == 7


def test_a_wrapped_model_shows_its_own_likelihood_under_the_items_label(opened):
    weight, patterns = torch.randn(2, 2, 16, generator=torch.Generator().manual_seed(0))

    def decoder(z, label):
        return z @ weight + 3 * patterns[label]

    explorer = opened(vadviz.wrap(decoder, 2, (4, 4), likelihood="bernoulli", logits=True, classes=2))
    explorer.index, explorer.observed = 1, np.eye(4) == 0
    view = Browser(explorer)
    overview, moment = view.ask("inside", saved=view.saved), all_moments(view, view.saved)[3]
    logits = decoder(torch.tensor(moment["draw"]), 1)
    terms = functional.binary_cross_entropy_with_logits(
        logits, torch.tensor(explorer.item).ravel(), reduction="none"
    )
    assert (overview["likelihood"], overview["pass"]) == ("bernoulli", None)
    assert overview["code"]["reconstruction"]["name"] == "Bernoulli.misfit"
    assert moment["reconstruction"] == pytest.approx(
        terms[explorer.observed.flatten()].sum().item(), rel=1e-4
    )
    assert moment["decoded"] / 255 == pytest.approx(logits.sigmoid().numpy(), abs=0.003)
