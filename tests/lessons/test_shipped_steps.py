"""Each step of the shipped tour, with its own action and with wrong ones near it."""

import re

import numpy as np
import pytest

import vadviz
from vadviz.lessons.lesson import ASTRAY, NO_GAP
from vadviz.lessons.script import read_script

STEPS = read_script().steps
NUMBERS = {step.links[0]: number for number, step in enumerate(STEPS, 1)}
BLOCK, BLUR = {"kind": "block", "rate": 0.3, "seed": 1}, {"blur": 2, "noise": 0.02}
MARGIN = ["##" + "." * 26] * 28  # which is black
WAITS = ""


def many(vad, vae, gaussian):
    return {"many.items": 20, "many.first": vad, "many.second": vae, "many.baseline": gaussian}


def lab(vad=0.01, train_missing=0.5, in_gaps=1):
    seen = {"vad": vad, "vae": 0.03, "gaussian": 0.02, "train_missing": train_missing, "in_gaps": in_gaps}
    return {f"lab.{name}": value for name, value in seen.items()}


def playground(hidden_share=0.8, width=0.9, approximation=0.4):
    seen = {"hidden_share": hidden_share, "width": width, "approximation": approximation, "amortisation": 1}
    return {f"playground.{name}": value for name, value in seen.items()}


def first(**options):
    return {"methods": [["vad", options], "vad"]}


# What the student changes, what the view has seen, what the step says, and the right choice.
RIGHT = [
    ("search", {}, {}, "fell too", ""),
    ("search", {"options": {"learning_rate": 10, "max_steps": 2}}, {}, "did not make a better fill", ""),
    ("encoder", {"mask": BLOCK}, {}, "zero means black", "too dark"),
    ("fair-encoder", {"pair": "masked"}, {}, "narrowed the VAD\u2019s lead", ""),
    ("fair-encoder", {"pair": "masked", "options": {"max_steps": 1}}, {}, "Nothing is left", ""),
    ("damage", {"damage": BLUR}, {}, "the VAD needs none", "VAD"),
    ("damage", {"damage": BLUR, "options": {"max_steps": 1}}, {}, "The encoder wins", "Masked VAE"),
    ("incomplete-data", {"pair": "incomplete"}, {}, "The VAD is ahead", ""),
    ("incomplete-data", {"pair": "incomplete", "options": {"max_steps": 1}}, {}, "encoder beats", ""),
    ("baseline", {}, many(2, 3, 1), "The Gaussian leads", "Gaussian"),
    ("baseline", {}, many(1, 3, 2), "The VAD leads", "VAD"),
    ("baseline", {}, many(3, 1, 2), "The VAE leads", "VAE"),
    ("amortisation", {}, {}, "is the amortisation gap: the price", ""),
    ("amortisation", {"mask": BLOCK}, {}, "shock", ""),
    ("uncertainty", {"view": "uncertainty"}, {}, "90% range holds", ""),
    ("bound", first(kl_weight=0), {}, "shrinks onto one answer", "narrower"),
    ("posterior", {}, playground(), "No upright ellipse", ""),
    ("posterior", {}, playground(approximation=0), "fits this patch well", ""),
    ("posterior", {}, playground(width=0.1), "still pin the latent down", ""),
    ("prior", {}, {}, "ghosts", "No, a ghost"),
    ("not-at-random", {"mask": {"kind": "brightest", "rate": 0.5}}, {}, "darker than those", "too dark"),
    (
        "lab",
        {},
        lab(),
        "is 0.0100, the VAE\u2019s 0.0300 and the Gaussian\u2019s 0.0200. A decoder can bend",
        "Yes",
    ),
    ("lab", {}, lab(vad=0.05), "hard to beat", "No"),
    ("lab", {}, lab(train_missing=0), "every training point is whole", ""),
    ("faces", {}, many(2, 3, 1), "The Gaussian leads", "VAD"),
    ("faces", {}, many(1, 3, 2), "does not lead", ""),
]
WRONG = [
    ("search", {"mask": "none"}, {}, NO_GAP),
    ("search", {"pair": "plus"}, {}, ASTRAY),
    ("encoder", {"mask": MARGIN}, {}, "nearly black"),
    ("encoder", {"mask": BLOCK, "damage": BLUR}, {}, ASTRAY),
    ("encoder", {"index": 5}, {}, WAITS),
    ("fair-encoder", {"pair": "incomplete"}, {}, ASTRAY),
    ("fair-encoder", {"pair": "masked", "damage": BLUR}, {}, ASTRAY),
    ("damage", {"mask": BLOCK}, {}, WAITS),
    ("damage", {"damage": BLUR, "pair": "complete"}, {}, ASTRAY),
    ("incomplete-data", {"pair": "masked"}, {}, ASTRAY),
    ("baseline", {"baseline": "mean"}, many(2, 3, 1), ASTRAY),
    ("baseline", {}, {"many.items": 20}, WAITS),
    ("amortisation", {"pair": "complete"}, {}, ASTRAY),
    ("uncertainty", {"view": "error"}, {}, WAITS),
    ("uncertainty", {"view": "uncertainty", "mask": "none"}, {}, NO_GAP),
    ("bound", first(learning_rate=0.01), {}, "no lower than the second"),
    ("bound", first(kl_weight=4), {}, "no lower than the second"),
    ("bound", first(kl_weight=0, learning_rate=0.01), {}, "differ in more than their KL weight"),
    ("posterior", {}, playground(hidden_share=1), "nothing left to see"),
    ("posterior", {}, playground(hidden_share=0.2), "Only 20% is hidden"),
    ("prior", {"dataset": "faces-68"}, {}, ASTRAY),
    ("not-at-random", {"mask": BLOCK}, {}, "not the picture\u2019s brightest"),
    ("not-at-random", {"mask": {"kind": "darkest", "rate": 0.5}}, {}, "not the picture\u2019s brightest"),
    ("lab", {}, lab(in_gaps=0), "about the error in the gaps"),
    ("faces", {"dataset": "fashion-mnist"}, many(2, 3, 1), ASTRAY),
]


def test_every_step_has_both_sorts_of_case():
    assert {case[0] for case in RIGHT} == {case[0] for case in WRONG} == set(NUMBERS)


def test_every_number_of_the_released_tour_links_to_one_step():
    released = sorted(int(link) for step in STEPS for link in step.links if link.isdigit())
    assert released == list(range(1, 15)) and len(STEPS) <= 14


@pytest.mark.parametrize(("step", "change", "seen", "point", "outcome"), RIGHT)
def test_it_waits_and_then_says_what_happened(tour, explorer, verdict, step, change, seen, point, outcome):
    tour.step = NUMBERS[step]
    assert verdict() == {"answer": "", "problem": "", "outcome": ""}
    explorer.scene = change
    said = verdict(played=True, **seen)
    assert point in said["answer"] and (said["problem"], said["outcome"]) == ("", outcome)


@pytest.mark.parametrize(("step", "change", "seen", "problem"), WRONG)
def test_a_wrong_action_gets_no_answer_to_keep(tour, explorer, verdict, step, change, seen, problem):
    tour.step = NUMBERS[step]
    explorer.scene = change
    said = verdict(played=True, **seen)
    assert said["answer"] == said["outcome"] == ""
    assert problem in said["problem"] and bool(problem) == bool(said["problem"])


def test_the_numbers_are_the_librarys(tour, explorer):
    tour.step, explorer.pair = NUMBERS["fair-encoder"], "masked"
    table = vadviz.compare(explorer.bundle, explorer.item, explorer.observed, ["vad", "vae", "vae-masked"])
    vad, *rivals = table.mean.values()
    quoted = np.array(re.findall(r"\d+\.\d+", tour.explanation), float)
    assert quoted == pytest.approx(np.divide(rivals, vad), abs=0.011)
