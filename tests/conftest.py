import numpy as np
import pytest
import torch
from hypothesis import settings

import vadviz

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
