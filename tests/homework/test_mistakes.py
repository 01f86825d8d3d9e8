"""Each typical mistake is one edit of the solution, and gets a message of its own."""

import pytest
import torch

from tests.homework.answers import BLANK, PARTS, check
from vadviz import homework
from vadviz.homework import Mistake

MASKED, DRAW, SUM = "torch.where(observed, x - decoded, 0)", "mean + std * epsilon", "return misfit + kl"
KL_SUM = "- log_std).sum(dim=1)"
ZERO, STEP = "        optimiser.zero_grad()\n", "        optimiser.step()\n"
YIELD, ADAM = "        yield mean, log_std", "Adam([mean, log_std], lr=0.1)"

BOUND = {
    "Hidden values leak into the loss": {MASKED: "x - decoded"},
    "wrong way round": {"where(observed": "where(~observed"},
    "what the decoder draws in a gap": {MASKED: "torch.where(observed, x, 0) - decoded"},
    "NaN in a gap leaks into the loss": {MASKED: "(x - decoded) * observed"},
    "NaN in a gap leaks into its gradient": {
        MASKED: "torch.where(observed, (x - decoded) ** 2, 0)",
        "error.square()": "error",
    },
    "add no noise": {"x - decoded": "x - decoded - noise * torch.randn_like(x)"},
    "writes into x": {MASKED: "torch.where(observed, x.masked_fill_(~observed, 0) - decoded, 0)"},
    "charged the likelihood's constant": {
        "error.square()": "-torch.distributions.Normal(0, noise).log_prob(error)",
        " / (2 * noise**2)": "",
    },
    "misfit is missing": {SUM: "return kl"},
    "misfit has the wrong sign": {SUM: "return -(misfit + kl)"},
    "misfit is a mean": {"square().sum(dim=1)": "square().mean(dim=1)"},
    "misfit is twice": {"2 * noise**2": "noise**2"},
    "misfit is divided by 2 s": {"noise**2": "noise"},
    "misfit does not use `noise`": {" / (2 * noise**2)": ""},
    "Put brackets": {"(2 * noise**2)": "2 * noise**2"},
    "misfit of the whole batch": {"square().sum(dim=1)": "square().sum()"},
    "misfit should be": {"error.square()": "error.abs()"},
    "KL term is missing": {SUM: "return misfit"},
    "KL term has the wrong sign": {SUM: "return misfit - kl"},
    "KL term is a mean": {KL_SUM: "- log_std).mean(dim=1)"},
    "KL term is twice": {SUM: "return misfit + 2 * kl"},
    "KL of the whole batch": {KL_SUM: "- log_std).sum()"},
    "KL term should be": {"mean.square()": "mean"},
    "KL term takes `log_std` for the log of the variance": {"std.square() - 1) -": "std - 1) - 0.5 *"},
    "wrong in σ": {"std.square()": "std"},
    "Look for the − 1": {" - 1)": ")"},
    "every input is finite": {KL_SUM: "- log_std.log()).sum(dim=1)"},
    "decoder gets μ itself": {DRAW: "mean"},
    "share their ε": {"mean.shape": "1"},
    "`torch.rand` is uniform": {"randn": "rand"},
    "variance σ² in place of σ": {DRAW: "mean + std**2 * epsilon"},
    "do not halve it": {DRAW: "mean + (log_std / 2).exp() * epsilon"},
    "log σ in place of σ": {DRAW: "mean + log_std * epsilon"},
    "has a spread of": {DRAW: "mean + epsilon"},
    "same ε": {"generator=generator": "generator=generator.manual_seed(0)"},
    "wrong for a batch": {SUM: "return misfit + kl.mean()"},
    "Reparameterise": {DRAW: "torch.distributions.Normal(mean, std).sample()"},
    "gradient is cut off": {SUM: "return misfit + kl.detach()"},
    "has no gradient": {SUM: "return (misfit + kl).detach()"},
    "returns nothing": {SUM: "misfit + kl"},
    "type tuple": {SUM: "return misfit, kl"},
    "one loss for each item": {SUM: "return (misfit + kl).sum()"},
    "the line `std = log_std.expo()` raised AttributeError": {"exp()": "expo()"},
    "Keep the names and arguments": {"noise, generator):": "noise):"},
}
INFER = {
    "Gradients pile up": {ZERO: ""},
    "decoder changed": {"[mean, log_std]": "[mean, log_std, *decoder.parameters()]"},
    "`mean` never moves": {STEP: ""},
    "`log_std` never does": {"[mean, log_std]": "[mean]"},
    "hidden pixels have a gradient": {"log_std, x, observed,": "log_std, x.nan_to_num(), observed | True,"},
    "loss rises": {"loss.sum()": "(-loss).sum()"},
    "becomes NaN": {ADAM: "SGD([mean, log_std], lr=10)"},
    "loss only gets from": {", lr=0.1": ""},
    "has no KL term": {
        "loss.sum()": "(loss - (0.5 * (mean**2 + (2 * log_std).exp()) - log_std).sum(1)).sum()"
    },
    "should be a generator": {YIELD: "    return mean, log_std"},
    "inside the loop": {YIELD: YIELD[4:]},
    "Yield the pair": {YIELD: "        yield decoder(mean)"},
    "goes on after": {"for _ in range(steps)": "while True"},
    "a posterior of its own": {"len(x)": "1", "decoder, mean,": "decoder, mean.expand(len(x), -1),"},
    "Add them up before `backward`": {"loss.sum()": "loss"},
    "Scale first": {"mean = torch.zeros": "mean = 0.01 * torch.randn"},
    "do not detach them": {"loss.sum()": "loss.detach().sum()"},
}
TRAIN = {
    "Gradients pile up": {"self.optimiser.zero_grad()": "self.decoder.zero_grad()"},
    "decoder does not train": {"[weights, posteriors]": "[posteriors]"},
    "posteriors do not train": {"[weights, posteriors]": "[weights]"},
    "wrong rows": {
        "self.mean[rows], self.log_std[rows]": "self.mean[: len(rows)], self.log_std[: len(rows)]"
    },
    "wrong images": {"self.x[rows], self.observed[rows]": "self.x[: len(rows)], self.observed[: len(rows)]"},
    "hidden pixels have a gradient": {"log_std, x, observed,": "log_std, x.nan_to_num(), observed | True,"},
    "loss rises": {"loss.backward()": "(-loss).backward()"},
    "loss only gets from": {"0.003": "0.00001"},
    "`step` returns None": {"return loss.item()": ""},
    "returns the sum": {"return loss.item()": "return loss.item() * len(rows)"},
    "keeps in `self` is None": {"self.mean": "self.mu"},
}
MISTAKES = {"bound": BOUND, "infer": INFER, "train": TRAIN}


def message(*arguments, **options):
    with pytest.raises(Mistake) as caught:
        check(*arguments, **options)
    return str(caught.value)


@pytest.mark.parametrize(
    ("part", "words"),
    [
        pytest.param(part, words, marks=[] if part == "bound" else pytest.mark.slow)
        for part in MISTAKES
        for words in MISTAKES[part]
    ],
)
def test_a_mistake_gets_its_own_message_and_no_other(part, words, capsys):
    said = message(part, MISTAKES[part][words])
    assert [each for each in MISTAKES[part] if each in said] == [words], said
    assert not capsys.readouterr().out


@pytest.mark.parametrize("draw", ["torch.normal(mean, std)", "mean + std.detach() * epsilon"])
def test_a_draw_with_a_part_of_its_gradient_cut_is_rejected(draw):
    assert "gradient is cut off" in message("bound", {DRAW: draw})


@pytest.mark.parametrize(
    ("part", "name"), [("bound", "negative_elbo"), ("infer", "infer"), ("train", "Trainer.__init__")]
)
def test_the_blank_notebook_is_rejected(part, name):
    assert message(part, file=BLANK).startswith(f"`{name}` is not written yet")


@pytest.mark.slow
def test_a_later_check_names_an_earlier_part_that_is_not_written():
    blank = "def negative_elbo(*arguments):\n    raise NotImplementedError"
    assert message("train", own=blank).startswith("`negative_elbo` is not written yet")


@pytest.mark.parametrize("part", PARTS)
def test_a_check_needs_something_to_call(part):
    with pytest.raises(Mistake, match="itself, without brackets; got None"):
        PARTS[part][1](None)


def test_a_picture_names_the_answer_that_has_the_wrong_shape():
    x = torch.zeros(2, 784)
    with pytest.raises(ValueError, match=r"'step 1' is a tensor of shape \[2, 64\]"):
        homework.picture(x, {"step 1": torch.zeros(2, 64)}, x)
