"""The checks accept any correct way of writing a part."""

import random

import numpy as np
import pytest
import torch

from tests.homework.answers import BLANK, PARTS, SOLUTION, cells, check
from vadviz.homework import Mistake

SIGNATURE = "def negative_elbo(decoder, mean, log_std, x, observed, noise, generator):"
EPSILON = "torch.randn(mean.shape, generator=generator)"
ADAM = "Adam([mean, log_std], lr=0.1)"

DISTRIBUTIONS = f"""
from torch.distributions import Normal, kl_divergence
{SIGNATURE}
    q = Normal(mean, log_std.exp())
    log_likelihood = Normal(decoder(q.rsample()), noise).log_prob(x.masked_fill(~observed, 0))
    return kl_divergence(q, Normal(0, 1)).sum(-1) - (log_likelihood * observed).sum(-1)
"""
SAMPLED_KL = f"""
{SIGNATURE}
    epsilon = torch.randn_like(mean)
    z = mean + log_std.exp() * epsilon
    kl = (z**2 / 2 - epsilon**2 / 2 - log_std).sum(1)
    return kl + ((x.nan_to_num() - decoder(z)) ** 2 * observed).sum(1) / noise / noise / 2
"""
SEVERAL_DRAWS = f"""
{SIGNATURE}
    epsilon = torch.randn(2, *mean.shape)
    decoded = decoder(mean + log_std.exp() * torch.cat([epsilon, -epsilon]))
    misfit = ((x - decoded) / noise).masked_fill(~observed, 0).pow(2).sum(2).mean(0) / 2
    return misfit - (1 + 2 * log_std - mean**2 - torch.exp(2 * log_std)).sum(1) / 2
"""
ITEM_BY_ITEM = f"""
{SIGNATURE}
    losses = []
    for mu, sigma, item, known in zip(mean, log_std.exp(), x, observed):
        decoded = decoder(mu + sigma * torch.empty(len(mu)).normal_())
        squares = torch.nn.functional.mse_loss(decoded[known], item[known], reduction="sum")
        losses.append(squares / (2 * noise**2) + (mu @ mu + sigma @ sigma - len(mu)) / 2 - sigma.log().sum())
    return torch.stack(losses)
"""
BY_HAND = """
def infer(decoder, x, observed, latent_size, noise, generator, steps=200):
    mean, log_std = torch.zeros(len(x), latent_size), torch.zeros(len(x), latent_size) - 2
    yield mean, log_std
    for _ in range(steps):
        q = mean.requires_grad_(), log_std.requires_grad_()
        gradients = torch.autograd.grad(negative_elbo(decoder, *q, x, observed, noise, generator).sum(), q)
        mean, log_std = ((part - 0.002 * gradient).detach() for part, gradient in zip(q, gradients))
        yield mean, log_std
"""
ACCUMULATED = """
import copy
def infer(decoder, x, observed, latent_size, noise, generator, steps=200):
    decoder = copy.deepcopy(decoder).eval().requires_grad_(False)
    q = torch.nn.Parameter(0.01 * torch.randn(2, len(x), latent_size))
    optimiser = torch.optim.RMSprop([q], lr=0.1)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
    for _ in range(steps - 50):
        for _ in range(2):
            negative_elbo(decoder, *q, x, observed, noise, generator).mean().backward()
        optimiser.step()
        schedule.step()
        optimiser.zero_grad(set_to_none=False)
        yield [part.detach().clone() for part in q]
"""
EMBEDDINGS = """
class Trainer:
    def __init__(self, decoder, x, observed, latent_size, noise, generator):
        self.loss = lambda q, rows: negative_elbo(decoder, *q, x[rows], observed[rows], noise, generator)
        starts = 0.01 * torch.randn(len(x), latent_size), torch.full((len(x), latent_size), -2.0)
        self.tables = [torch.nn.Embedding.from_pretrained(each, freeze=False, sparse=True) for each in starts]
        self.mean, self.log_std = (table.weight for table in self.tables)
        self.optimisers = [
            torch.optim.SparseAdam([self.mean, self.log_std], lr=0.1), torch.optim.Adam(decoder.parameters())
        ]

    def step(self, rows):
        loss = self.loss([table(rows) for table in self.tables], rows)
        loss.sum().backward()
        for optimiser in self.optimisers:
            optimiser.step()
            optimiser.zero_grad()
        return loss.mean().detach()
"""
ALTERNATING = """
class Trainer(Trainer):
    def step(self, rows):
        if not hasattr(self, "turns"):
            self.turns = [torch.optim.Adam([group]) for group in self.optimiser.param_groups]
        for optimiser in self.turns:
            batch = (each[rows] for each in (self.mean, self.log_std, self.x, self.observed))
            loss = negative_elbo(self.decoder, *batch, self.noise, self.generator).mean()
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
        return loss
"""
NUMPY_NOISE = {EPSILON: "torch.tensor(__import__('numpy').random.randn(*mean.shape)).float()"}
UNSEEDED_NOISE = {"generator=generator": "generator=torch.Generator().manual_seed(torch.Generator().seed())"}


@pytest.mark.parametrize("edits", [{}, NUMPY_NOISE, UNSEEDED_NOISE], ids=["solution", "NumPy", "unseeded"])
def test_noise_may_come_from_anywhere(edits, capsys):
    check("bound", edits)
    assert capsys.readouterr().out.startswith("Part 1 is right")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("part", "edits", "own"),
    [
        pytest.param("bound", {}, DISTRIBUTIONS, id="distributions"),
        pytest.param("bound", {}, SAMPLED_KL, id="sampled KL"),
        pytest.param("bound", {}, SEVERAL_DRAWS, id="several draws"),
        pytest.param("bound", {"x - decoded": "x - decoded.view(-1, 784)"}, "", id="784 pixels"),
        pytest.param("bound", {}, ITEM_BY_ITEM, id="item by item"),
        pytest.param("infer", {}, SAMPLED_KL, id="search with a sampled KL"),
        pytest.param("infer", {}, SEVERAL_DRAWS, id="search with several draws"),
        pytest.param("infer", {ADAM: "AdamW([mean, log_std], lr=0.02)"}, "", id="slow AdamW"),
        pytest.param("infer", {ADAM: "SGD([mean, log_std], lr=3e-4, momentum=0.9)"}, "", id="momentum"),
        pytest.param("infer", {}, BY_HAND, id="descent by hand"),
        pytest.param("infer", {}, ACCUMULATED, id="accumulated gradients"),
        pytest.param("train", {}, DISTRIBUTIONS, id="training with distributions"),
        pytest.param("train", {"Adam": "AdamW"}, "", id="weight decay"),
        pytest.param("train", {"Adam": "SGD", "0.003": "0.001", "0.03": "0.2"}, "", id="SGD"),
        pytest.param("train", {}, EMBEDDINGS, id="sparse embeddings"),
        pytest.param("train", {}, ALTERNATING, id="decoder and posteriors in turn"),
    ],
)
def test_another_correct_answer_is_accepted(part, edits, own, capsys):
    check(part, edits, own=own)
    assert " is right" in capsys.readouterr().out


@pytest.mark.slow
@pytest.mark.parametrize(("edits", "advised"), [({}, False), ({"0.03": "0.003"}, True)])
def test_a_slow_pass_comes_with_advice(edits, advised, capsys):
    check("train", edits)
    assert ("It could get lower" in capsys.readouterr().out) == advised


def global_draws():
    return torch.rand(1).item(), np.random.rand(), random.random()  # noqa: NPY002


def seed_globally(seed):
    for seeder in (torch.manual_seed, np.random.seed, random.seed):
        seeder(seed)


@pytest.mark.slow
@pytest.mark.parametrize("part", PARTS)
def test_a_check_repeats_and_leaves_global_random_state_alone(part, capsys):
    drawing = "torch.randn_like(mean) + 0 * np.random.rand() * random.random()"
    own = "import random, numpy as np\n" + cells(SOLUTION)["answer-bound"].replace(EPSILON, drawing)
    said = set()
    for seed, mode in enumerate([torch.enable_grad, torch.inference_mode]):
        seed_globally(seed)
        untouched = global_draws()
        seed_globally(seed)
        with mode():
            check(part, own=own)
        with pytest.raises(Mistake):
            check(part, file=BLANK)
        assert global_draws() == untouched
        said.add(capsys.readouterr().out)
    assert len(said) == 1


def test_the_two_notebooks_differ_only_in_the_answers_which_take_under_40_lines():
    blank, solution = cells(BLANK), cells(SOLUTION)
    assert list(blank) == list(solution)
    answers = [name for name in blank if blank[name] != solution[name]]
    assert answers == [f"answer-{part}" for part in PARTS]
    assert 30 < sum(bool(line) for name in answers for line in solution[name].splitlines()) < 40
