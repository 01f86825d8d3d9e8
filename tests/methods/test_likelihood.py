"""A latent method's log-likelihood, constants included, against torch's own densities."""

import numpy as np
import pytest
import torch
from torch.distributions import Normal

import vadviz
from vadviz.methods.inference import Options


@pytest.mark.parametrize("name", ["vad", "vae", "vad-plus"])
def test_it_is_the_density_of_the_observed_values(name):
    bundle = vadviz.load("faces-68", device="cpu")
    observed = np.arange(68) >= np.array([[0], [10], [30]])
    model, batch = bundle.model(name), bundle.encode(bundle.samples.items[:3], observed)
    options = Options(max_steps=5)
    posterior, log_likelihood = model.likelihood(batch, options)
    assert torch.equal(posterior.mean, model.fill_batch(batch, options).posterior.mean)
    latent = posterior.sample(model.noise(3, seed=0))
    densities = Normal(model.decoder(latent).detach(), model.objective.noise).log_prob(batch.x)
    assert log_likelihood(latent) == pytest.approx((densities * batch.observed).sum(dim=1), rel=1e-4)
