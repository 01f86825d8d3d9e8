import pytest
import torch

from vadviz.gaussians import full as gaussian
from vadviz.gaussians.mixture import Mixture, MixtureShape
from vadviz.methods.plus.networks import GridCorrector
from vadviz.paper.model import initialise


def mixture(components):
    generator = torch.Generator().manual_seed(0)
    model = Mixture(MixtureShape(components, 3, 2, 0), 12, bounded=False)
    model.means.normal_(0, 6, generator=generator)
    model.factors.normal_(generator=generator)
    model.noise.uniform_(0.2, 0.6, generator=generator)
    x = model.means[-1] + torch.randn(30, 3, generator=generator) @ model.factors[-1]
    return model, x, torch.rand(30, 12, generator=generator) < 0.7


@pytest.mark.parametrize("components", [1, 5])
def test_a_lone_or_far_off_component_is_the_conditional_gaussian(components):
    model, x, observed = mixture(components)
    covariance = model.factors[-1].T @ model.factors[-1] + model.noise[-1].square().diag()
    exact = model.means[-1].double(), covariance.double().inverse(), x, observed
    guess = model(torch.where(observed, x, torch.nan), observed)
    assert guess.mean[~observed] == pytest.approx(gaussian.conditional_mean(*exact)[~observed], abs=0.01)
    assert guess.std[~observed] == pytest.approx(gaussian.conditional_std(*exact)[~observed], abs=0.05)


def test_draws_have_the_conditional_mean_and_spread():
    model, x, observed = mixture(1)
    x, observed = x[:1].expand(4000, -1), (torch.arange(12) < 2).expand(4000, -1)
    draws, guess = model.draw(x, observed, torch.Generator().manual_seed(0)), model(x[:1], observed[:1])
    assert torch.equal(draws[:, :2], x[:, :2])
    assert draws.mean(dim=0)[2:] == pytest.approx(guess.mean[0, 2:], abs=0.1)
    assert draws.std(dim=0)[2:] == pytest.approx(guess.std[0, 2:], rel=0.06)


@pytest.mark.parametrize("shape", [(4, 4, 1), (9, 14, 3), (28, 28, 1), (64, 37, 3)])
def test_the_network_takes_any_image_and_sees_all_of_it(shape):
    network = GridCorrector(shape, 2, 3, 8)
    initialise(network, torch.Generator().manual_seed(0))
    features = torch.ones(1, shape[0] * shape[1] * shape[2], 2, requires_grad=True)
    output = network(features)
    assert output.shape == (*features.shape[:2], 3)
    assert torch.autograd.grad(output[0, 0].sum(), features)[0][0, -1].abs().sum() > 0
