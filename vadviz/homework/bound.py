"""The check of part 1, the masked bound.

An answer may draw its noise in any way, and as often as it likes, so no single value is compared. It gets
many copies of an item, and its average must agree with that of `vadviz.paper`, within their standard errors.
A decoder that ignores z lets each term be measured alone.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor, nn

from vadviz.homework.marking import NO_GRADIENT, Mistake, described, marking, require, seeded
from vadviz.paper.model import Linear, Objective, Posterior, initialise, normal

Bound = Callable[..., Any]

SIZE, LATENT_SIZE, NOISE, COPIES = 784, 16, 0.3, 300  # chosen so that no two mistakes give the same ratio
STANDARD_ERRORS = 6
OBSERVED = torch.arange(SIZE, device="cpu") % 5 < 3


def check_bound(negative_elbo: Bound) -> None:
    """Check `negative_elbo(decoder, mean, log_std, x, observed, noise, generator)`."""
    with marking("negative_elbo", negative_elbo):
        terms = (_check_steady, _check_mask, _check_misfit, _check_kl)
        for check in (*terms, _check_draws, _check_whole, _check_nan):
            check(negative_elbo)
    print("Part 1 is right: your bound and its gradient agree with the paper's, and ignore hidden values.")


class Probe(nn.Module):
    """A linear decoder that keeps the latents it is given. With a slope of 0 it always answers `level`."""

    def __init__(self, level: Tensor | float = 0.0, slope: float = 0.0) -> None:
        super().__init__()
        self.level, self.slope = level, slope
        self.layer = Linear(LATENT_SIZE, SIZE, dtype=torch.float32)
        initialise(self, seeded())
        self.latents: list[Tensor] = []

    def forward(self, latent: Tensor) -> Tensor:
        self.latents.append(latent.reshape(-1, LATENT_SIZE))
        return self.level + self.slope * self.layer(latent)


@dataclass(frozen=True)
class Case:
    """By default one item, with a posterior that is the prior and a perfect fit, so that its loss is 0."""

    mean: Tensor | float = 0.0
    log_std: Tensor | float = 0.0
    x: Tensor | float = 0.0
    observed: Tensor = OBSERVED  # [D], or [items, D]

    def run(self, bound: Bound, decoder: Probe, generator: torch.Generator) -> tuple[Tensor, Posterior]:
        """The losses of all the copies, [COPIES, items], and the posteriors that they came from."""
        observed = self.observed.repeat(COPIES, 1)

        def copies(values: Tensor | float, size: int) -> Tensor:
            rows = torch.as_tensor(values, dtype=torch.float32).expand(len(observed) // COPIES, size)
            return rows.repeat(COPIES, 1)

        q = Posterior(*(copies(part, LATENT_SIZE).requires_grad_() for part in (self.mean, self.log_std)))
        x = copies(self.x, SIZE)
        loss = bound(decoder, *q, x, observed, NOISE, generator)
        require(
            x.allclose(copies(self.x, SIZE), equal_nan=True),
            "`negative_elbo` writes into x, which spoils the caller's images. Make a new tensor, as "
            "`torch.where` does.",
        )
        require(loss is not None, "`negative_elbo` returns nothing. End it with `return`.")
        require(
            isinstance(loss, Tensor),
            f"`negative_elbo` returns {described(loss)}. Return one torch tensor: the misfit plus the KL.",
        )
        require(
            loss.shape == (len(observed),),
            f"For {len(observed)} items, `negative_elbo` returns {described(loss)}. Return one loss for each "
            "item: sum over the pixels and over the latent with `dim=1`, and not over the items.",
        )
        return loss.reshape(COPIES, -1), q

    def loss(self, bound: Bound, decoder: Probe | None = None) -> Tensor:
        """Less that of the default case, since the likelihood's constant may be there or not."""
        own, _ = self.run(bound, decoder or Probe(), seeded())
        constant, _ = Case(observed=self.observed).run(bound, Probe(), seeded())
        require(
            (own - constant).isfinite().all(),
            "The loss is NaN or infinite, though every input is finite. `log_std` is log σ, which can be 0 "
            "or negative: take `log_std.exp()` for σ.",
        )
        return (own - constant).detach()


def _paper(
    decoder: Probe, mean: Tensor, log_std: Tensor, x: Tensor, observed: Tensor, noise: float, generator: Any
) -> Tensor:
    epsilon = normal(mean.shape, generator, mean.device)
    return Objective(noise).loss(decoder, Posterior(mean, log_std), x, observed, epsilon)


def _agree(got: Tensor, wanted: Tensor) -> bool:
    """Whether two sets of copies have the same average."""
    error = ((got.var(dim=0) + wanted.var(dim=0)) / COPIES).sqrt()
    allowed = STANDARD_ERRORS * error + 0.002 * wanted.mean(dim=0).abs() + 0.01
    return bool(((got - wanted).mean(dim=0).abs() <= allowed).all())


def _check_term(bound: Bound, case: Case, mistakes: Mapping[float, str], otherwise: str) -> None:
    """`mistakes` has a message for each known ratio of the student's term to the paper's."""
    got, wanted = case.loss(bound), case.loss(_paper)
    if not _agree(got, wanted):
        for ratio, message in mistakes.items():
            require(not _agree(got, ratio * wanted), message)
        raise Mistake(f"{otherwise} On one item, yours is {got.mean():.4g} and ours is {wanted.mean():.4g}.")


def _check_steady(bound: Bound) -> None:
    require(
        not Case().run(bound, Probe(), seeded())[0].std() > 0.01,
        "The loss is random even for a decoder that always gives the same answer. Draw only z, and add no "
        "noise to f(z): `noise` is just the s below the line.",
    )


def _check_mask(bound: Bound) -> None:
    def matters(case: Case, decoder: Probe | None = None) -> bool:
        loss = case.loss(bound, decoder)
        return not _agree(loss, torch.zeros_like(loss))

    if matters(Case(x=10.0 * ~OBSERVED)):
        require(
            matters(Case(x=10.0 * OBSERVED)),
            "The mask is the wrong way round: only the hidden pixels count. `observed` is true where a pixel "
            "is known.",
        )
        raise Mistake(
            "Hidden values leak into the loss: it changes when x changes in a gap. Only the pixels where "
            "`observed` is true may have a term."
        )
    require(
        not matters(Case(), Probe(level=10.0 * ~OBSERVED)),
        "The loss depends on what the decoder draws in a gap, so it would learn to draw your stand-in there, "
        "such as black. Mask the difference between x and the decoder's answer, and not only x.",
    )


def _check_misfit(bound: Bound) -> None:
    averaged = (
        "The misfit is a mean over the pixels, which lets the KL drown it. Log likelihoods add: sum it."
    )
    unscaled = "The misfit does not use `noise`. Divide the squared error by 2 s², where s is `noise`."
    mistakes = {
        0: "The misfit is missing: the loss does not change with the observed pixels.",
        -1: "The misfit has the wrong sign. The loss is the negative ELBO, so a worse fit must raise it.",
        1 / SIZE: averaged,
        1 / int(OBSERVED.sum()): averaged,
        2: "The misfit is twice what it should be. The Gaussian's exponent has 2 s² below the line.",
        NOISE: "The misfit is divided by 2 s. `noise` is a standard deviation, so square it.",
        NOISE**2: unscaled,
        2 * NOISE**2: unscaled,
        NOISE**4: "The misfit is multiplied by s². Put brackets round the divisor: `/ (2 * noise**2)`.",
        COPIES: "Each item is charged the misfit of the whole batch. Sum only over pixels, with `dim=1`.",
    }
    case = Case(x=torch.linspace(-20, 30, SIZE))
    _check_term(bound, case, mistakes, "The misfit should be Σ (x − f(z))² / 2s² over the observed pixels.")


def _check_kl(bound: Bound) -> None:
    mistakes = {
        0: "The KL term is missing: moving `mean` away from the prior costs nothing. Add KL(q ‖ N(0, I)).",
        -1: "The KL term has the wrong sign, so it pushes q away from the prior. Add it to the misfit.",
        1 / LATENT_SIZE: "The KL term is a mean over the latent's dimensions. Their KLs add: sum them.",
        2: "The KL term is twice what it should be. Look for the ½.",
        COPIES: "Each item is charged the KL of the whole batch. Sum over the latent alone, with `dim=1`.",
    }
    case = Case(mean=torch.linspace(-6, 8, LATENT_SIZE))
    _check_term(bound, case, mistakes, "Where σ = 1, the KL term should be ½ Σ μ².")
    for log_std in (1.0, -2.0):
        case = Case(log_std=log_std)
        require(
            not _agree(case.loss(bound), Case(log_std=log_std / 2).loss(_paper)),
            "The KL term takes `log_std` for the log of the variance. It is log σ: σ² is `exp(2 * log_std)`.",
        )
        _check_term(
            bound,
            case,
            {},
            "The KL term is right in μ but wrong in σ. Where μ = 0 it should be Σ ½(σ² − 1) − log σ: look at "
            "the square, and at the sign and the factor of log σ.",
        )
    empty = Case(observed=torch.zeros_like(OBSERVED)).run(bound, Probe(), seeded())[0].detach()
    require(
        not _agree(empty, torch.full_like(empty, SIZE * math.log(NOISE * math.sqrt(2 * math.pi)))),
        "Hidden pixels are charged the likelihood's constant. Mask the log probabilities, then add them.",
    )
    require(
        _agree(empty, torch.zeros_like(empty)),
        f"With nothing observed and q equal to the prior, the loss should be 0, and yours is "
        f"{empty.mean():.4g}. Look for the − 1 in the KL term.",
    )


def _check_draws(bound: Bound) -> None:
    mean, std, generator = 3.0, 0.25, seeded()
    first, second = Probe(), Probe()
    for decoder in (first, second):
        Case(mean, math.log(std)).run(bound, decoder, generator)
    latents = torch.cat(first.latents).detach()
    centre, spread = float(latents.mean()), float(latents.std())
    require(
        (latents != mean).any(), "The decoder gets μ itself, so σ does nothing. Decode a draw, z = μ + σ ε."
    )
    require(
        min(latents.std(dim=0).mean(), latents.std(dim=1).mean()) > spread / 2 + 1e-4,
        "Items or dimensions share their ε. Draw one for each entry of `mean`, in its shape.",
    )
    require(
        abs(centre - mean) < 0.1 * max(std, spread),
        f"With μ = {mean:g}, your draws of z average {centre:.3g}. Use z = μ + σ ε with a normal ε: "
        "`torch.randn`, since `torch.rand` is uniform.",
    )
    mistakes = {
        std**2: "z is drawn with the variance σ² in place of σ. Multiply ε by `log_std.exp()`.",
        std**0.5: "z is drawn as if `log_std` were the log of the variance. It is log σ, so do not halve it.",
        -math.log(std): "z is drawn with log σ in place of σ. Multiply ε by `log_std.exp()`.",
    }
    for wrong, message in mistakes.items():
        require(not math.isclose(spread, wrong, rel_tol=0.1), message)
    require(
        math.isclose(spread, std, rel_tol=0.1),
        f"With σ = {std:g}, your z has a spread of {spread:.3g}. Use z = μ + σ ε, with ε ~ N(0, I).",
    )
    require(
        not torch.equal(latents, torch.cat(second.latents)),
        "Every call draws the same ε, so a search would fit that one draw. Set no seed inside the function.",
    )


def _mixed() -> Case:
    """Items that differ in everything."""
    generator, items = seeded(1), 3
    mean, log_std, x = (
        torch.randn(items, size, generator=generator, dtype=torch.float32)
        for size in (LATENT_SIZE, LATENT_SIZE, SIZE)
    )
    observed = torch.arange(SIZE) % 5 <= torch.arange(items)[:, None]
    return Case(mean * torch.tensor([[0.5], [2], [5]]), log_std / 4 - 1, x, observed)


def _gradients(bound: Bound, case: Case, decoder: Probe) -> Tensor:
    """Of each copy's loss, by its μ and log σ."""
    loss, q = case.run(bound, decoder, seeded())
    require(loss.requires_grad, f"The loss has no gradient. {NO_GRADIENT}")
    gradients = torch.autograd.grad(loss.sum(), q, materialize_grads=True)
    return torch.cat(gradients, dim=1).reshape(COPIES, -1)


def _check_whole(bound: Bound) -> None:
    case = _mixed()
    require(
        all(_agree(*(case.loss(each, Probe(slope=slope)) for each in (bound, _paper))) for slope in (0, 1)),
        "Each term is right for one item, but the loss is wrong for a batch of different ones. An item's "
        "loss must use its own row alone, and the decoder's answer as it is.",
    )
    for slope in (1, 0):  # the second leaves only the KL's gradient, which the misfit's noise would hide
        decoder = Probe(slope=slope)
        if _agree(_gradients(bound, case, decoder), _gradients(_paper, case, Probe(slope=slope))):
            continue
        require(
            any(latent.requires_grad for latent in decoder.latents),
            "No gradient flows from z back to μ and σ, as happens with `.sample()` or `torch.normal`. "
            "Reparameterise: draw ε first, and compute z = μ + σ ε.",
        )
        raise Mistake(f"The loss is right, but a part of its gradient is cut off. {NO_GRADIENT}")


def _check_nan(bound: Bound) -> None:
    case = _mixed()
    case = replace(case, x=torch.where(case.observed, case.x, math.nan))
    require(
        case.run(bound, Probe(slope=1), seeded())[0].isfinite().all(),
        "A NaN in a gap leaks into the loss. Multiplying by the mask does not remove it, since 0 × NaN is "
        "NaN. Select with `torch.where`.",
    )
    require(
        _gradients(bound, case, Probe(slope=1)).isfinite().all(),
        "The loss is right, but a NaN in a gap leaks into its gradient: the square's derivative is NaN "
        "there, and 0 × NaN is NaN. Mask the difference first, and square it afterwards.",
    )
