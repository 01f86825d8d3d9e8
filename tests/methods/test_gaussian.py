import pytest
import torch

from vadviz.gaussians import full as gaussian
from vadviz.gaussians.factors import low_rank_fit


@pytest.fixture
def draws():
    generator = torch.Generator().manual_seed(0)
    mixing = torch.randn(6, 6, generator=generator).double()
    x = torch.randn(4000, 6, generator=generator).double() @ mixing + 3
    return x, mixing.T @ mixing, torch.rand(4000, 6, generator=generator) < 0.6


def test_conditioning_matches_the_textbook_formula(draws):
    x, covariance, observed = draws
    x, observed, mean = x[:60], observed[:60], torch.full((6,), 3.0).double()
    observed[0], observed[1] = True, False
    arguments = (mean, covariance.inverse(), x, observed)
    filled, std = gaussian.conditional_mean(*arguments), gaussian.conditional_std(*arguments)
    for row, known in enumerate(observed):
        gain = covariance[:, known] @ covariance[known][:, known].inverse()
        assert filled[row] == pytest.approx(mean + gain @ (x[row] - mean)[known], abs=1e-6)
        assert std[row] ** 2 == pytest.approx((covariance - gain @ covariance[known]).diagonal(), abs=1e-6)


def test_em_removes_the_bias_of_gaps_that_depend_on_what_is_observed(draws):
    x, covariance, _ = draws
    observed = torch.ones_like(x, dtype=torch.bool)
    partner = int((covariance[0, 1:] / covariance.diagonal()[1:].sqrt()).abs().argmax()) + 1
    observed[:, partner] = x[:, 0] < 3.5
    naive = x[observed[:, partner], partner].mean()
    fitted = gaussian.fit(x.where(observed, torch.nan), observed)
    assert abs(fitted.mean[partner] - 3) < abs(naive - 3) / 5
    assert (fitted.covariance - covariance).norm() < 0.1 * covariance.norm()


def test_principal_components_are_found_through_gaps():
    generator = torch.Generator().manual_seed(0)
    mixing = torch.randn(4, 200, generator=generator)
    x = torch.randn(500, 4, generator=generator) @ mixing + 3
    observed = torch.rand(x.shape, generator=generator) < 0.5
    _, factors, rest = low_rank_fit(x.where(observed, torch.nan), observed, 10)
    assert (factors.T @ factors - x.T.cov()).norm() < 0.1 * x.T.cov().norm()  # zeros in the gaps: 0.75
    assert rest.mean() < 0.01 * x.var()
