import torch

from vadviz.gaussians import full as gaussian
from vadviz.gaussians.batched import condition
from vadviz.impute.tables.kind import Table
from vadviz.methods.plus.recipe import recipe_for


def rows(count, size=5):
    generator = torch.Generator().manual_seed(0)
    x = torch.randn(count, size, generator=generator) @ torch.randn(size, size, generator=generator) / 2
    return x, torch.rand(x.shape, generator=generator) < 0.6


def test_conditioning_agrees_with_the_gaussian():
    x, observed = rows(100)
    mean, covariance = x.mean(dim=0), x.T.cov()
    filled, std = x.clone(), torch.zeros_like(x)
    for part in condition(mean, torch.linalg.cholesky(covariance), torch.zeros(1), x, observed):
        filled[part.rows, part.columns] = part.fills[..., 0]
        std[part.rows, part.columns] = part.covariances[..., 0].diagonal().T.sqrt()
    moments = mean.double(), covariance.double().inverse(), x, observed
    assert torch.allclose(filled, gaussian.conditional_mean(*moments), atol=1e-3)
    assert torch.allclose(std, gaussian.conditional_std(*moments), atol=1e-3)


def test_no_vote_reads_a_hidden_value_and_no_fold_knows_its_own_rows():
    x, observed = rows(80)
    changed = x.clone()
    changed[1::4] += 1
    (whole, folds), (_, others) = (
        recipe_for(Table(5)).fit(y * observed, observed, Table(5), 0) for y in (x, changed)
    )
    assert torch.equal(whole(x * observed, observed).mean, whole(x + 9 * ~observed, observed).mean)
    assert torch.equal(folds[1].neighbours.rows, others[1].neighbours.rows)
    assert torch.allclose(folds[1].means, others[1].means, atol=1e-4)
    assert not torch.allclose(folds[2].means, others[2].means, atol=1e-2)
