"""The engine's draws, against Python's. It has its own random numbers, so only their laws can agree."""

from dataclasses import replace

import numpy as np
import pytest
import torch

import vadviz
from tests.engine.node import Engine, floats
from vadviz.methods.prior import Prior


def items(pictures):
    return floats([picture["item"] for picture in pictures])


def test_the_engine_draws_faces_from_the_same_priors_and_walks_between_them():
    bundle = vadviz.load("menpo")
    latents = {method: values[:4] for method, values in bundle.sample_latents.items()}
    bundle = replace(bundle, samples=bundle.samples.take(slice(4)), sample_latents=latents)
    model = bundle.model("vad-incomplete")
    # Unequal components, far apart, so that a wrong weight or a wrong row of a root shows.
    means, triangles = model.prior.means[:2] * 3, model.prior.triangles[:2] * torch.tensor([[0.5], [1.5]])
    model.prior = Prior(torch.tensor([0.8, 0.2]).log(), means, triangles)
    with Engine(bundle, ["vad-incomplete"]) as engine:
        replies = [engine.ask("samples", seed=seed)["models"][0] for seed in range(400)]
        ends = [["standard", 2], ["learned", 5]]
        walk = items(engine.ask("walk", seed=0, method="vad-incomplete", ends=ends)["pictures"])

    for prior in ("standard", "learned"):
        ours = np.concatenate([items(reply["draws"][prior]) for reply in replies])
        theirs = bundle.sample(20_000, method="vad-incomplete", prior=prior).reshape(20_000, -1)
        assert (np.abs(ours.mean(axis=0) - theirs.mean(axis=0)) < 0.1 * theirs.std(axis=0)).all()
        assert np.linalg.norm(np.cov(ours.T) - np.cov(theirs.T)) < 0.15 * np.linalg.norm(np.cov(theirs.T))
    assert walk[[0, -1]] == pytest.approx(items([replies[0]["draws"][prior][at] for prior, at in ends]))
    examples = items(replies[0]["gaps"]["examples"]).reshape(4, -1, 2)
    assert np.array_equal(bundle.kind.observed(examples), model.gaps.observed[:4])
