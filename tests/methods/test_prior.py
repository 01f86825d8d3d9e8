import pytest
import torch
from torch import distributions

from vadviz.methods.prior import FEWEST_ITEMS, Prior
from vadviz.paper.model import Posterior

TRUE = Prior(
    torch.tensor([0.7, 0.3]).log(),
    torch.tensor([[-4.0, 0.0], [4.0, 2.0]]),
    torch.tensor([[1.0, 0.8, 0.5], [0.5, -0.3, 1.0]]),
)


def fitted(means, log_std=-8.0, **options):
    return Prior.fit(Posterior(means, torch.full_like(means, log_std)), **options)


def test_the_fit_finds_the_mixture_that_its_items_were_drawn_from():
    state = torch.get_rng_state()
    prior = fitted(TRUE.draw(4000, seed=0), components=2)
    order = prior.means[:, 0].argsort()
    for part in ("weights", "means", "roots"):
        assert torch.allclose(getattr(prior, part)[order], getattr(TRUE, part), atol=0.1)
    assert torch.equal(state, torch.get_rng_state())


def test_the_density_is_torchs():
    latents = TRUE.draw(20, seed=1)
    parts = distributions.MultivariateNormal(TRUE.means, scale_tril=TRUE.roots)
    expected = distributions.MixtureSameFamily(distributions.Categorical(TRUE.weights), parts)
    assert torch.allclose(TRUE.log_joint(latents).logsumexp(dim=1), expected.log_prob(latents), atol=1e-4)


def test_a_latent_that_was_never_used_keeps_its_standard_normal():
    prior = fitted(torch.zeros(12, 30), log_std=0.0)
    assert torch.allclose(prior.roots, torch.eye(30)[None], atol=1e-3)


@pytest.mark.parametrize("outliers", [1, FEWEST_ITEMS - 5])
def test_no_component_stands_for_a_few_items(outliers):
    means = TRUE.draw(1500, seed=2)
    means[:outliers] += 30  # the first start the clusters
    assert fitted(means).weights.min() * len(means) > 0.99 * FEWEST_ITEMS
