from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import settings

import vadviz
from vadviz.experiments import reproduction

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")
torch.set_num_threads(1)  # the tests' tensors are too small to share out

TINY = {"latent_size": 4, "width": 32, "epochs": 12, "batch_size": 32, "progress": False}


@pytest.fixture(scope="session")
def fashion():
    return vadviz.load("fashion-mnist")


@pytest.fixture(scope="session")
def blobs():
    """Small images, not square, of one round blob each: learned in a second."""
    centres = np.random.default_rng(0).uniform(1, 7, (400, 2, 1, 1))
    return np.exp(-np.square(np.indices((8, 10)) - centres).sum(axis=1) / 8).astype(np.float32)


@pytest.fixture(scope="session")
def train_tiny():
    return lambda data, **options: vadviz.train(data, **{**TINY, **options})


@pytest.fixture(scope="session")
def tiny(blobs, train_tiny):
    return train_tiny(blobs, epochs=40, learning_rate=0.01)


@pytest.fixture(scope="session")
def tinted(blobs, train_tiny):
    """For the blobs in colour."""
    tints = np.random.default_rng(0).random((len(blobs), 1, 1, 3), np.float32)
    return train_tiny(blobs[..., None] * tints, learning_rate=0.01)


@pytest.fixture
def small_plan(monkeypatch):
    """Makes `reproduce(quick=True)` take seconds."""
    plan = replace(
        reproduction.QUICK, rows=200, epochs=2, widths=(8, 8, 8), latent_sizes=(2, 3, 4), rates=(0.5,)
    )
    monkeypatch.setattr(reproduction, "QUICK", plan)


@pytest.fixture(scope="session")
def same_weights():
    def compare(first, second, methods=None):
        return all(
            torch.equal(value, second.model(name).state_dict()[key])
            for name in methods or first.methods
            for key, value in first.model(name).state_dict().items()
        )

    return compare
