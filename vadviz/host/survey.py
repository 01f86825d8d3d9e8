"""Many items: each panel's gap error over the gallery, computed on threads while a view asks for it.

A case is one item under one mask. With several missing rates, an item's cases come one after another, so
that the whole curve appears early and then sharpens.
"""

import os
import sys
import time
from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from vadviz import cancelling
from vadviz.bundle.choices import Entry
from vadviz.checks import check_choice, check_count, check_number, check_seed
from vadviz.host.job import Job
from vadviz.host.user_job import UserJob
from vadviz.host.wire import Reply, explain, number
from vadviz.kinds.damage import RANGES, Damage
from vadviz.scene.scene import Scene
from vadviz.scoring.evaluation import gap_errors
from vadviz.shared import LIMITS

MAX_ITEMS, MAX_RATES = LIMITS["survey_items"], LIMITS["survey_rates"]
SURVEYS = 3  # that several views can run at once
UNBATCHED = 5  # cases that come first, one by one. Any batch of more costs as much as 50 further items
BATCH, BATCH_VALUES = 200, 160_000  # the most items, and the most values, in one batch
AFTER_STROKE = 0.15  # seconds that work rests after a stroke
USER_SLICE = 0.25  # seconds after which a user's method is left free for its panel
NICENESS = 10

Score = tuple[float | None, int]  # a case's error, and the number of values that it is the mean of


class Cases:
    def __init__(self, scene: Scene, plan: Any) -> None:
        """`plan` has a `count` of items. With a mask's `kind`, `rates` and `seed`, each gets its own.

        With the name of a `damage` in the place of `kind`, the rates are its amounts.
        """
        if not isinstance(plan, Mapping):
            raise ValueError(f"plan must be a dict with a count; got {plan!r:.40}.")
        count = check_count("count", plan.get("count"), 1, min(MAX_ITEMS, len(scene.gallery.items)))
        self.scene, self.items = scene, scene.gallery.items[:count]
        self.kind, swept, self.rates, self.seed = plan.get("kind"), plan.get("damage"), [0.0], 0
        rates: Any = self.rates if self.kind is swept is None else plan.get("rates")
        if not isinstance(rates, list) or not 1 <= len(rates) <= MAX_RATES:
            raise ValueError(f"rates must be a list of 1 to {MAX_RATES} numbers; got {rates!r:.40}.")
        self.damages = [scene.damage] * len(rates)
        if self.kind is not None:
            check_choice("mask", self.kind, scene.kind.mask_kinds)
            self.rates = [check_number("rate", rate, 0, 1) for rate in rates]
            self.seed = check_seed(plan.get("seed"))
        elif swept is not None:
            name, self.rates = check_choice("damage", swept, RANGES), rates
            self.damages = [replace(scene.damage, **{name: amount}) for amount in rates]
        self.total = len(self.items) * len(self.rates)
        masks = scene.mask.tobytes() if self.kind is None else (self.kind, self.seed, *self.rates)
        self.key = scene.dataset, self.total, masks, *self.damages
        self._drawn: dict[float, np.ndarray] = {}

    def mask(self, case: int) -> np.ndarray:
        if self.kind is None:
            return self.scene.mask
        index, place = divmod(case, len(self.rates))
        rate = self.rates[place]
        if len(drawn := self._drawn.get(rate, self.items[:0])) <= index:
            # Some are slow to draw, and an item's mask does not depend on how many follow it.
            items = self.items[: 4 * index + 1]
            drawn = self._drawn[rate] = self.scene.kind.draw_mask(self.kind, items, rate, self.seed)
        return drawn[index]

    def batch(self, first: int) -> range:
        """It depends on no clock, so the same seed gives the same numbers."""
        end = first + (1 if first < UNBATCHED else BATCH - first % BATCH)
        return range(first, min(end, self.total, first + max(1, BATCH_VALUES // self.scene.kind.size)))

    def score(self, entry: Entry, cases: range) -> dict[int, Score]:
        by_damage: dict[Damage, list[int]] = {}
        for case in cases:
            by_damage.setdefault(self.damages[case % len(self.rates)], []).append(case)
        return dict(pair for group in by_damage.items() for pair in self._scores(entry, *group))

    def _scores(self, entry: Entry, damage: Damage, cases: list[int]) -> Iterator[tuple[int, Score]]:
        kind, labels, rows = self.scene.kind, self.scene.gallery.labels, np.array(cases) // len(self.rates)
        truth, observed = self.items[rows], np.stack([self.mask(case) for case in cases])
        given = np.concatenate([damage.apply(self.items[[row]], row) for row in rows]) if damage else truth
        answer = self.scene.bundle.inpaint(
            kind.hide(given, observed),
            method=entry.method,
            std=False,
            warn=False,
            condition=None if labels is None else labels[rows],
            damage=damage,
            **vars(entry.options),
        )
        errors, counts = gap_errors(kind, answer.decoded, truth, observed & (not damage))
        return zip(cases, zip(map(number, errors), counts.tolist(), strict=True), strict=True)


class PanelScores:
    """One panel's scores."""

    def __init__(self, entry: Entry, cases: Cases) -> None:
        self.entry, self.method, self._total = entry, cases.scene.bundle.model(entry.method), cases.total
        self.scores: dict[int, Score] = {}
        self.message = ""  # why it has no more
        self.first = 0  # that a view lacks
        self.job: UserJob[None] | None = None  # for a user's method

    @property
    def due(self) -> int | None:
        """The next case to score."""
        return None if self.message or (case := self._reached) == self._total else case

    def reply(self) -> Reply:
        message = self.message  # read first, so that it never comes without the scores before it
        found = [self.scores[case] for case in range(self.first, self._reached)]
        return {"scores": found, "message": message}

    @property
    def _reached(self) -> int:
        return next((case for case in range(self.first, self._total) if case not in self.scores), self._total)


class Survey:
    def __init__(self, cases: Cases) -> None:
        self.cases = cases
        self.tracks = [PanelScores(entry, cases) for entry in cases.scene.panels.entries]
        self.begun = time.monotonic()
        self._resumes = 0.0  # the time until which it gives way
        self._job: Job[None] | None = None  # for vadviz's own methods

    def collect(self, firsts: Any) -> Reply:
        """Each panel's scores from its first that the view lacks. Asking keeps the work going."""
        if not isinstance(firsts, list) or len(firsts) != len(self.tracks):
            raise ValueError(f"firsts must be a list of {len(self.tracks)} numbers; got {firsts!r:.40}.")
        for track, first in zip(self.tracks, firsts, strict=True):
            track.first = check_count("first", first, 0, self.cases.total)
        ours = [track for track in self.tracks if not track.method.user_defined]
        going = self._job and not self._job.wait(0)
        if not going and any(track.due is not None for track in ours):
            self._job = Job(lambda: self._work(ours), "vadviz survey")
            self._job.resumes = self._resumes
        for track in self.tracks:
            if track not in ours:
                self._score_user_method(track)
        # Each request takes time from the work, so the view asks less often as the batches grow.
        longest = 0.1 if len(ours) == len(self.tracks) else 0.05
        rest = min(max((time.monotonic() - self.begun) / 10, 0.01), longest)
        return {"tracks": [track.reply() for track in self.tracks], "rest": 1000 * rest}

    def give_way(self) -> None:
        self._resumes = time.monotonic() + AFTER_STROKE
        if self._job:
            self._job.resumes = self._resumes

    def stop(self) -> None:
        for job in filter(None, [self._job, *(track.job for track in self.tracks)]):
            job.stop()

    def _work(self, tracks: list[PanelScores]) -> Iterator[None]:
        """The shipped methods share a job, so that their means are always over the same items."""
        if sys.platform == "linux":  # where it is the thread's own, so other visitors' strokes go first
            with suppress(OSError):
                os.nice(NICENESS)
        while dues := {track: due for track in tracks if (due := track.due) is not None}:
            batch = self.cases.batch(min(dues.values()))
            found = {track: self._attempt(track, batch) for track in dues}
            for track, scores in found.items():
                track.scores |= scores
            yield

    def _attempt(self, track: PanelScores, batch: range) -> dict[int, Score]:
        cancelling.check()
        try:
            return self.cases.score(track.entry, batch)
        except Exception as error:
            track.message = explain(error)
            return {}

    def _score_user_method(self, track: PanelScores) -> None:
        """A user's method gets one item at a time, as in its panel."""

        def work() -> Iterator[None]:
            ends = time.monotonic() + USER_SLICE
            while (due := track.due) is not None and self._resumes < time.monotonic() < ends:
                track.scores |= self.cases.score(track.entry, range(due, due + 1))
                yield

        if track.job and not track.job.wait(0):
            return
        if track.job and isinstance(track.job.failure, Exception):
            track.message = explain(track.job.failure)
        track.job = None if track.due is None else UserJob(track.method, work)


class Surveys:
    """Those that views are asking for. Any can be dropped, since a request says where it is to go on."""

    def __init__(self) -> None:
        self._running: dict[Hashable, Survey] = {}

    def collect(self, scene: Scene, plan: Any, firsts: Any) -> Reply:
        key = _key(cases := Cases(scene, plan))
        survey = self._running.pop(key) if key in self._running else Survey(cases)
        self._running[key] = survey  # the latest is last
        if len(self._running) > SURVEYS:
            self._running.pop(next(iter(self._running))).stop()
        return survey.collect(firsts)

    def stop(self, scene: Scene, plan: Any) -> None:
        if survey := self._running.pop(_key(Cases(scene, plan)), None):
            survey.stop()

    def give_way(self) -> None:
        for survey in self._running.values():
            survey.give_way()

    def close(self) -> None:
        while self._running:
            self._running.popitem()[1].stop()


def _key(cases: Cases) -> Hashable:
    """A method that is defined again is another object."""
    bundle, entries = cases.scene.bundle, cases.scene.panels.entries
    return cases.key, *((entry, bundle.model(entry.method)) for entry in entries)
