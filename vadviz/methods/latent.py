"""The paper's VAD and VAE as methods."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import asdict, replace
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from vadviz.kinds.kind import Encoded, Kind
from vadviz.methods.base import Fill, Model, Step, finite
from vadviz.methods.damaged import Damaged, measurement_of
from vadviz.methods.gradients import ByHand, Decode, for_rows, one_at_a_time
from vadviz.methods.inference import ENCODER, PRIORS, STARTS, Options, State, optimise
from vadviz.methods.likelihoods import Likelihood
from vadviz.methods.noise import Independent, Noise, Observed
from vadviz.methods.prior import Prior, TrainingGaps
from vadviz.methods.race import STD_DRAWS, Race
from vadviz.methods.starts import learned_starts, standard_starts
from vadviz.paper import model as paper
from vadviz.paper.infer import encode
from vadviz.paper.model import Architecture, Objective, Posterior
from vadviz.paper.train import Training, VADTraining, VAETraining
from vadviz.shared import COLOURS, SHARED

GALLERY_STEPS = 100
RACE_VALUES = 8_000_000  # in the largest array of the items that race together, which bounds the memory


class VAD(Model, paper.VAD):
    """Finds a posterior by optimising, and decodes its mean."""

    label, colour, cost = "VAD", COLOURS["vad"], "many steps"
    training_type: type[Training] = VADTraining
    # These are no part of the weights, by which a saved scene knows a bundle.
    prior: Prior | None = None  # a learned one
    gaps: TrainingGaps | None = None  # kept with it, if the training items had any
    residuals: Noise | None = None  # under the learned prior, this takes the place of `density`
    tolerance_share = 1.0  # under damage most of the loss is noise, so a smaller share of it is progress

    @property
    def unstorable(self) -> str:
        if isinstance(self.decoder, paper.Decoder):
            return ""
        return "Save your module's `state_dict()`, and call `vadviz.wrap` again when you have loaded it."

    @property
    def summary(self) -> str:
        if self.origin:
            return f"A search on {self.origin}"
        return f"A search, {self.trained_on}" if self.missing_rate else "No encoder: it searches"

    @property
    def density(self) -> Likelihood:
        objective = self.objective
        return objective if isinstance(objective, Likelihood) else Likelihood(**asdict(objective))

    def given(self, batch: Encoded) -> Self:
        """Damage changes the likelihood, and nothing else. A learned prior's noise is for clean items."""
        if not batch.damage:
            return self
        model = copy(self)
        model.objective, model.residuals = Damaged.of(self.density, measurement_of(batch)), None
        model.tolerance_share = SHARED["damage"]["tolerance_share"]
        return model

    def knows_damage(self, options: Options) -> bool:
        return bool(self.starts(options))

    def same_decoder(self, other: "VAD") -> bool:
        return all(map(torch.equal, self.decoder.parameters(), other.decoder.parameters()))

    def config(self) -> dict[str, Any]:
        return {"architecture": asdict(self.architecture), "objective": asdict(self.objective)}

    @classmethod
    def from_config(cls, config: dict[str, Any], kind: Kind) -> Self:
        return cls(Architecture(**config["architecture"]), Objective(**config["objective"]))

    def resolve(self, options: Options) -> Options:
        return options.completed(
            learning_rate=0.1, max_steps=300, start="zero", kl_weight=self.objective.kl_weight
        )

    def starts(self, options: Options) -> list[str]:
        return list(dict.fromkeys([self.resolve(Options()).start, *STARTS]))

    @property
    def prior_names(self) -> tuple[str, ...]:
        return PRIORS if self.prior else PRIORS[:1]

    def prior_named(self, name: str | None, called: str = "This model") -> Prior | None:
        """None stands for N(0, I). `called` is how an error names the model."""
        if name != "learned":
            return None
        if not self.prior:
            raise ValueError(
                f"{called} has no learned prior: `vadviz train` fits one, for images and landmarks. "
                "Pass prior='standard'."
            )
        return self.prior

    def priors(self, options: Options) -> list[str]:
        return list(self.prior_names) if self.starts(options) else []

    def racing(self, options: Options) -> bool:
        return not options.plain and bool(self.priors(options))

    def begun(self, x: Tensor, observed: Tensor, options: Options) -> Options:
        """The options as the optimiser takes them."""
        return self.resolve(replace(options, tolerance=self.tolerance_share * options.tolerance))

    def search(self, x: Tensor, observed: Tensor, options: Options) -> Iterator[State]:
        size = self.architecture.latent_size
        return optimise(self.decoder, self.objective, size, x, observed, self.begun(x, observed, options))

    def races(self, x: Tensor, observed: Tensor, options: Options) -> Iterator[Race]:
        """One for each few items."""
        options, size = self.begun(x, observed, options), self.architecture.latent_size
        prior = self.prior_named(options.prior)
        x, observed = x.cpu(), observed.cpu()
        decoder: Decode = self.decoder
        if isinstance(decoder, paper.Decoder) and not isinstance(self.objective, Damaged):
            decoder = ByHand(decoder, several=True, seen=np.flatnonzero(observed.any(dim=0)))
        residuals, rows = prior and self.residuals, max(options.searches, STD_DRAWS)
        values = x.shape[1] * (x.shape[1] + rows if residuals else rows)
        groups = np.arange(len(x)) // (RACE_VALUES // values + 1)
        for group in np.unique(groups):
            own = groups == group
            decode, start = for_rows(decoder, own), options.start
            start = Posterior(*(part[own] for part in start)) if isinstance(start, Posterior) else start
            chosen, items = replace(options, start=start), (x[own], observed[own])
            noise: Observed = residuals.given(*items) if residuals else Independent(self.density, *items)
            if prior:
                starts = learned_starts(prior, decode, noise, chosen)
            else:
                starts = standard_starts(len(items[0]), size, chosen)
            yield Race(self, decode, noise, items[1], starts, chosen)

    def _joined(self, groups: Sequence[tuple[Tensor, Tensor]]) -> list[Tensor]:
        return [torch.cat(parts).to(self.device) for parts in zip(*groups, strict=True)]

    def infer(self, x: Tensor, observed: Tensor, options: Options) -> Posterior:
        if self.racing(options):
            leaders = [race.finish().posterior() for race in self.races(x, observed, options)]
            return Posterior(*self._joined(leaders))
        (last,) = deque(self.search(x, observed, options), maxlen=1)
        return last.posterior(self.device)

    @torch.no_grad()
    def fill(self, x: Tensor, observed: Tensor, options: Options) -> Fill:
        if self.racing(options):
            answers = [race.finish().answer() for race in self.races(x, observed, options)]
            decoded, std = self._joined(answers)
            return Fill(decoded, std=std)
        posterior = self.infer(x, observed, options)
        return Fill(self.decoder(posterior.mean), posterior)

    @torch.no_grad()
    def std(self, x: Tensor, observed: Tensor, fill: Fill, options: Options) -> Tensor:
        assert fill.posterior is not None
        density, total = self.density, torch.zeros_like(x)
        for noise in self.noise(STD_DRAWS, options.seed):
            decoded = self.decoder(fill.posterior.sample(noise))
            total += (decoded - fill.decoded).square() + density.variance(decoded)
        return (total / STD_DRAWS).sqrt()

    @torch.no_grad()
    def draws(self, x: Tensor, observed: Tensor, count: int, options: Options) -> Tensor:
        if self.racing(options):
            races = enumerate(self.races(x, observed, options))
            draws = [race.finish().draws(count, options.seed ^ (turn << 32)) for turn, race in races]
            return torch.cat(draws, dim=1).flatten(0, 1).to(self.device)
        noise = self.noise(count * len(x), options.seed).unflatten(0, (count, len(x)))
        return self.decoder(self.infer(x, observed, options).sample(noise).flatten(0, 1))

    def steps(self, batch: Encoded, options: Options) -> Iterator[Step] | None:
        model, items = self.given(batch), batch.on(self.device)
        if model.racing(options):
            return next(model.races(*items, options)).steps(batch)
        return model.unroll(batch, model.search(*items, options), lambda decoded: decoded)

    def unroll(
        self, batch: Encoded, states: Iterator[State], answer: Callable[[Tensor], Tensor]
    ) -> Iterator[Step]:
        """`answer` turns a state's decoded mean into what the method answers there."""
        decode = one_at_a_time(self.decoder, self.device)
        for state in states:
            mean, (reconstruction, kl) = state.means[0], state.terms[0].tolist()
            decoded = batch.restore(finite(answer(decode(mean))))[0]
            with np.errstate(all="ignore"):  # a width may diverge a step before the mean does
                std = np.exp(state.log_stds[0])
                draw = mean + std * state.noise
            yield Step(
                index=state.step,
                latent=mean,
                decoded=decoded,
                loss=reconstruction + state.kl_weight * kl,
                converged=bool(state.settled[0]),
                last=state.last,
                latent_std=std,
                draw=draw,
                reconstruction=reconstruction,
                kl=kl,
                gradient=state.gradient[0, : len(mean)],
            )

    def prior_latents(self, count: int, seed: int, prior: str) -> Tensor:
        """[count, L]"""
        if learned := self.prior_named(prior):
            return learned.draw(count, seed).to(self.device)
        return self.noise(count, seed)

    def generator(self, count: int, condition: Any = None, places: Tensor | None = None) -> nn.Module:
        """The decoder for `count` draws from a prior, or for latents that stand in these `places` of them."""
        return self.decoder

    def gallery_latents(self, batch: Encoded) -> Tensor | None:
        return self.infer(*batch.on(self.device), Options(max_steps=GALLERY_STEPS)).mean

    @torch.no_grad()
    def bound(self, x: Tensor, observed: Tensor, options: Options) -> float:
        """The negative bound per observed value, so lower is better."""
        posterior = self.infer(x, observed, options)
        losses = self.objective.loss(self.decoder, posterior, x, observed, self.noise(len(x), options.seed))
        return float(losses.sum() / observed.sum())

    def likelihood(self, batch: Encoded, options: Options) -> tuple[Posterior, Callable[[Tensor], Tensor]]:
        """The posterior, and the exact log p(x_observed | z) in nats, [N, L] -> [N], in the model's units."""
        if self.racing(options) and options.prior == "learned":
            raise ValueError("The bounds are those of the standard prior. Leave prior='learned' out.")
        model, (x, observed) = self.given(batch), batch.on(self.device)

        @torch.no_grad()
        def log_likelihood(latent: Tensor) -> Tensor:
            return model.density.log_likelihood(model.decoder(latent), x, observed)

        with torch.no_grad():
            return model.infer(x, observed, options), log_likelihood

    def noise(self, count: int, seed: int) -> Tensor:
        return self.normal((count, self.architecture.latent_size), seed)


class VAE(VAD, paper.VAE):
    """Answers in one pass. With start="encoder" it optimises from there, and gains the amortisation gap."""

    label, colour, cost = "VAE", COLOURS["vae"], "1 pass"
    training_type = VAETraining

    @property
    def summary(self) -> str:
        if self.origin:
            return self.origin.capitalize()
        return f"An encoder {self.trained_on if self.met_gaps else 'that never saw a gap'}"

    def starts(self, options: Options) -> list[str]:
        return [ENCODER] if options.from_encoder else []

    def begun(self, x: Tensor, observed: Tensor, options: Options) -> Options:
        return super().begun(x, observed, replace(options, start=self.infer(x, observed, Options())))

    def infer(self, x: Tensor, observed: Tensor, options: Options) -> Posterior:
        if options.from_encoder:
            return super().infer(x, observed, options)
        informed = observed.any(dim=1, keepdim=True)  # with nothing observed, the posterior is the prior
        answer = (part.where(informed, 0) for part in encode(self, x, observed))
        return self.objective.constrain(Posterior(*answer))

    def steps(self, batch: Encoded, options: Options) -> Iterator[Step] | None:
        return super().steps(batch, options) if options.from_encoder else None

    def gallery_latents(self, batch: Encoded) -> None:
        return None
