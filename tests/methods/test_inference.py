import pytest
import torch

from vadviz.methods.inference import Options, optimise
from vadviz.paper.model import Objective, Posterior
from vadviz.paper.train import PosteriorTable

NOISE = 0.5
CPU = torch.device("cpu")


@pytest.fixture
def linear():
    generator = torch.Generator().manual_seed(0)
    weight, bias = torch.randn(20, 4, generator=generator), torch.randn(20, generator=generator)
    x = (
        torch.randn(6, 4, generator=generator) @ weight.T
        + bias
        + NOISE * torch.randn(6, 20, generator=generator)
    )
    return weight, bias, x, torch.rand(6, 20, generator=generator) < 0.6


def run(linear, objective, rows=slice(None), **options):
    weight, bias, x, observed = linear
    settings = Options(**options).completed(learning_rate=0.1, max_steps=300, start="zero")
    return list(optimise(lambda z: z @ weight.T + bias, objective, 4, x[rows], observed[rows], settings))


def exact(linear, row, prior=1.0):
    weight, bias, x, observed = linear
    known = weight[observed[row]]
    precision = prior * torch.eye(4) + known.T @ known / NOISE**2
    return torch.linalg.solve(precision, known.T @ (x[row] - bias)[observed[row]] / NOISE**2), precision


@pytest.mark.parametrize("kl_weight", [None, 0, 30])
def test_a_linear_decoder_reaches_the_exact_posterior_mean(linear, kl_weight):
    stopped = run(linear, Objective(NOISE), kl_weight=kl_weight)[-1].posterior(CPU)
    unstopped = run(linear, Objective(NOISE), kl_weight=kl_weight, tolerance=0, max_steps=1500)[-1].posterior(
        CPU
    )
    for row in range(6):
        mean, precision = exact(linear, row, 1.0 if kl_weight is None else kl_weight)
        assert unstopped.mean[row] == pytest.approx(mean, abs=0.005)
        # The default plateau stop ends well inside the posterior's own spread.
        assert ((stopped.mean[row] - mean).abs() < 0.2 * precision.inverse().diagonal().sqrt()).all()


def test_a_linear_decoder_finds_the_mean_field_variance(linear):
    posterior = run(linear, Objective(NOISE))[-1].posterior(CPU)
    wanted = torch.stack([exact(linear, row)[1].diagonal().rsqrt() for row in range(6)])
    assert (posterior.log_std.exp() / wanted).log().abs().mean() < 0.25


def test_the_paper_setting_fixes_the_variance_and_fits_least_squares(linear):
    posterior = run(linear, Objective(NOISE, kl_weight=0, log_variance=-14))[-1].posterior(CPU)
    assert (posterior.log_std == -7).all()
    assert posterior.mean[0] == pytest.approx(exact(linear, 0, prior=0)[0], abs=0.01)


def test_each_item_stops_on_its_own_plateau_and_then_stays(linear):
    states = run(linear, Objective(NOISE), max_steps=2000)
    stops = [next(state for state in states if state.settled[row]) for row in range(6)]
    assert len({state.step for state in stops}) > 1
    assert states[-1].step < 2000
    for row, stop in enumerate(stops):
        assert (stop.values[row] == states[-1].values[row]).all()
        assert run(linear, Objective(NOISE), slice(row, row + 1), max_steps=2000)[-1].step == stop.step


def test_kl_matches_torch():
    mean, log_std = torch.linspace(-2, 2, 12).view(2, 2, 3)
    normal = torch.distributions.Normal
    wanted = torch.distributions.kl_divergence(normal(mean, log_std.exp()), normal(0, 1)).sum(dim=1)
    assert Posterior(mean, log_std).kl() == pytest.approx(wanted, rel=1e-5)


def test_a_row_moves_only_with_its_batch_and_as_its_own_adam_would():
    table = PosteriorTable(torch.zeros(3, 2))
    before = table.values.clone()
    twin = before[1].clone().requires_grad_()
    adam = torch.optim.Adam([twin], lr=0.1, betas=table.betas)
    for step, gradient in enumerate(torch.randn(6, 2, 4, generator=torch.Generator().manual_seed(0))):
        rows = torch.tensor([0, 1] if step % 2 else [0])
        table.step(rows, gradient[: len(rows)], 0.1)
        if step % 2:
            twin.grad = gradient[1]
            adam.step()
    assert table.values[1] == pytest.approx(twin.detach(), abs=1e-6)
    assert torch.equal(table.values[2], before[2])
