"""`vadviz/paper/` is enough by itself, is what trains our models, and is the tuned inference's reference."""

import pytest
import torch

import vadviz
from vadviz.methods.inference import Options
from vadviz.paper import infer
from vadviz.paper.model import VAD, VAE, Architecture, Objective
from vadviz.paper.train import Schedule, Training, VADTraining, VAETraining


def seeded(seed=0):
    return torch.Generator().manual_seed(seed)


@pytest.mark.parametrize(("model_type", "training_type"), [(VAD, VADTraining), (VAE, VAETraining)])
def test_it_learns_from_items_with_gaps_and_fills_new_ones(blobs, model_type, training_type):
    truth = torch.from_numpy(blobs).flatten(1)
    observed = torch.rand(truth.shape, generator=seeded()) < 0.5
    x = torch.where(observed, truth, 1e6)  # which would ruin any model that read a hidden value
    model, generator = model_type(Architecture(80, 4, 32, 2, True), Objective(0.08)), seeded()
    training = training_type(model, x[50:], observed[50:], Schedule(40, 32, 0.01, 0.2), generator)
    for done in range(40):
        training.epoch(done, generator)
    new = x[:50], observed[:50]
    q = infer.encode(model, *new) if model_type is VAE else infer.search(model, *new, generator)
    misses = (infer.fill(model, q, *new) - truth[:50])[~observed[:50]]
    assert misses.square().mean() < 0.25 * (truth - truth.mean(dim=0)).square().mean()


def test_vadviz_trains_with_it(blobs, train_tiny, monkeypatch):
    steps, descend = [], Training.descend
    monkeypatch.setattr(
        Training, "descend", lambda self, *given: steps.append(type(self)) or descend(self, *given)
    )
    train_tiny(blobs, epochs=1, puzzles=0)
    assert steps == [VADTraining] * 12 + [VAETraining] * 12


@pytest.mark.parametrize("count", [1, 3])  # one item takes the backward pass that is written by hand
@pytest.mark.parametrize("name", ["fashion-mnist", "menpo"])
def test_the_tuned_search_takes_the_same_steps_given_the_same_noise(name, count, monkeypatch):
    bundle, generator = vadviz.load(name, device="cpu"), seeded(5)
    items, vad = bundle.samples.items[:count], bundle.model("vad")
    batch = bundle.encode(items, vadviz.random_mask("random", items.shape))
    start, *draws = (torch.randn(vad.architecture.latent_size, generator=generator) for _ in range(11))
    noise = iter([start, *(sign * draw for draw in draws for sign in (1, -1))])
    monkeypatch.setattr(infer, "normal", lambda shape, *_: next(noise).expand(shape))
    plain = infer.search(vad, batch.x, batch.observed, generator, steps=20)
    tuned = vad.infer(batch.x, batch.observed, Options(5, max_steps=20, tolerance=0))
    assert plain.mean.abs().max() > 0.5
    assert torch.cat(tuned) == pytest.approx(torch.cat(plain), abs=2e-3)


def test_stopping_on_a_plateau_loses_little_of_the_plain_searchs_bound(fashion):
    items, vad = fashion.samples.items[:20], fashion.model("vad")
    x, observed = fashion.encode(items, vadviz.random_mask("random", items.shape)).on(vad.device)

    def loss(q):
        return sum(
            vad.objective.loss(vad.decoder, q, x, observed, vad.noise(20, seed)).sum() for seed in range(20)
        )

    assert loss(vad.infer(x, observed, Options())) < 1.05 * loss(infer.search(vad, x, observed, seeded()))
