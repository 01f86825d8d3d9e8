"""A tour means the same to the page's engine as to a kernel."""

import re
from dataclasses import replace

import numpy as np
import pytest

import vadviz
from tests.engine.node import Engine, Refused, noise_of
from vadviz.host.run import Run
from vadviz.host.wire import pack
from vadviz.lessons import Tour, facts
from vadviz.lessons.lesson import ASTRAY, NO_GAP
from vadviz.lessons.script import read_script
from vadviz.page.tour import SPREADS

pytestmark = pytest.mark.slow
NUMBER = re.compile(r"[−+]?\d[\d,]*(?:\.\d+)?(?:e−\d+)?")
BLOCK = {"kind": "block", "rate": 0.3, "seed": 1}
SEEN = dict(zip(facts.SEEN, np.linspace(12, 0.6, len(facts.SEEN)).tolist(), strict=True))
SEEN["playground.hidden_share"] = 0.8
ABSENT = (8, 14)  # one needs Python, and one is about faces


class Hosts:
    def __init__(self, engine, tour):
        self.engine, self.tour = engine, tour

    def verdicts(self, step, change=None, played=True, seen=SEEN):
        """The page's and the kernel's, once the user has made that change to the step's scene."""
        engine, host = self.engine, self.tour._host
        opening = engine.restore(engine.ask("lesson", "tour", step=step))["saved"]
        change = {**(change or {})}
        if "mask" in change:
            change["mask"] = engine.written({"index": opening["index"], "mask": change["mask"]})["mask"]
        saved = engine.ask("draft", over=opening, saved=change)["saved"]
        asked = {"step": step, "saved": saved, "played": played, "seen": seen}
        assert (
            host.restore(opening).scene.question
            == host.restore(self.tour.requests["lesson"](step)).scene.question
        )
        return (
            answered(lambda: engine.ask("explain", "tour", **asked)),
            answered(lambda: self.tour.requests["explain"](**asked)),
        )


def answered(ask):
    while (reply := ask()).get("pending"):
        pass
    return reply


def numbers(text):
    return [float(found.replace(",", "").replace("−", "-")) for found in NUMBER.findall(text)]


@pytest.fixture(scope="module")
def shipped(fashion):
    tour = Tour(explorer := vadviz.explore())
    with Engine(fashion, script=read_script()) as engine:
        yield Hosts(engine, tour)
    tour.close()
    explorer.close()


def test_the_view_is_told_of_the_same_steps_under_the_same_numbers(shipped):
    page, kernel = shipped.engine.ask("hello", "")["parts"]["tour"], shipped.tour.opening()
    listed = ("choices", "links")
    kept = [
        step | {key: [*step[key]] for key in listed}
        for step in kernel["steps"]
        if step["number"] not in ABSENT
    ]
    assert page == kernel | {"steps": kept}
    with pytest.raises(Refused, match="one of 1, 2, 3, 4, 5, 6, 7, 9, "):
        shipped.engine.ask("lesson", "tour", step=8)


ACTIONS = {  # by a step's `until`
    "mask": {"mask": {"kind": "brightest", "rate": 0.3}},
    "damage": {"damage": {"blur": 2, "shrink": 1, "noise": 0.02}},
    "options": {"options": {"kl_weight": 0}},
}


@pytest.mark.parametrize("number", [n for n in range(1, len(read_script().steps) + 1) if n not in ABSENT])
def test_each_shipped_step_waits_for_its_action_and_then_reaches_the_same_case(shipped, number):
    until = read_script().steps[number - 1].until
    page, kernel = shipped.verdicts(number, played=False)
    assert page == kernel == {"answer": "", "problem": "", "outcome": ""}
    page, kernel = shipped.verdicts(number, until if isinstance(until, dict) else ACTIONS.get(until))
    assert page["answer"] and page["outcome"] == kernel["outcome"]
    # The searches have other random numbers here. They are compared on the same ones below.
    assert NUMBER.sub("#", page["answer"]) == NUMBER.sub("#", kernel["answer"])


@pytest.mark.parametrize(
    ("number", "change", "problem"),
    [
        (1, {"pair": "incomplete"}, ASTRAY),
        (1, {"methods": ["vad", "mean"]}, ASTRAY),
        (6, {"mask": BLOCK, "baseline": "mean"}, ASTRAY),
        (2, {"mask": BLOCK, "damage": {"blur": 1, "shrink": 1, "noise": 0}}, ASTRAY),
        (12, {"mask": BLOCK}, "That gap is not the picture\u2019s brightest pixels. Set Mask to Brightest."),
        (9, {"options": {"learning_rate": 1}}, read_script().steps[8].requires[0].say),
        (1, {"mask": "none"}, NO_GAP),
        (1, {"mask": {"kind": "random", "rate": 1}}, NO_GAP),
    ],
)
def test_both_hosts_see_the_same_problem(shipped, number, change, problem):
    page, kernel = shipped.verdicts(number, change)
    assert page == kernel == {"answer": "", "problem": problem, "outcome": ""}


def test_a_method_with_no_panel_runs_on_the_same_gap(shipped):
    page, kernel = (numbers(each["answer"]) for each in shipped.verdicts(5, {"pair": "incomplete"}))
    assert page[2:] == kernel[2:]  # the VAEs', which need no random numbers
    np.testing.assert_allclose(page[:2], kernel[:2], rtol=0.25)


def test_a_teachers_steps_on_faces_wait_for_the_same_things(tmp_path):
    changes = {
        '"drag"': {"dragged": [[0, 10, 10]]},
        '"item"': {"index": 2},
        '"baseline"': {"baseline": "mean"},
        '"view"': {"view": "error"},
        '"mask"': {"mask": "." * 2 + "#" * 66},
        "{ index = 3 }": {"index": 3},
    }
    step = '[[step]]\ntitle = "T"\nsay = "S"\nask = "A"\nexplain = "{{{hidden}}} of {second.name}"\nuntil = '
    (file := tmp_path / "faces.toml").write_text(
        'format = "vadviz-tour"\nversion = 1\ntitle = "Faces"\nscene = { mask = "mouth" }\n'
        + "".join(f"{step}{until}\n" for until in changes)
    )
    bundle = replace(vadviz.load("faces-68"), about={})  # so that the kernel has the synthetic faces too
    tour = Tour(explorer := vadviz.explore(bundle), file)
    with Engine(bundle, script=read_script(file)) as engine:
        for number, change in enumerate(changes.values(), 1):
            page, kernel = Hosts(engine, tour).verdicts(number, {"options": {"max_steps": 2}})
            assert page == kernel and not page["answer"]
            page, kernel = Hosts(engine, tour).verdicts(number, change)
            if "mask" in change:
                assert all("a face needs 3" in each["problem"] for each in (page, kernel))
            else:
                assert page == kernel and page["answer"] == "{20} of VAE"
    tour.close()
    explorer.close()


@pytest.mark.parametrize("pair", ["incomplete", "amortisation"])
def test_every_fact_agrees_on_the_same_noise(shipped, pair):
    engine = shipped.engine
    saved = engine.written({"index": 4, "mask": BLOCK, "pair": pair, "options": {"max_steps": 18}})
    python = facts.Facts(run := Run(engine.in_python(saved)).finish(), {})
    names = [
        *(name for name in facts.OF_SCENE if pair == "amortisation" or not name.startswith("bound.")),
        *(
            f"{who}.{what}"
            for who in (*facts.PANELS, "gaussian")
            for what in facts.OF_METHOD
            if what not in SPREADS
        ),
        *(f"{who}.{what}" for who in ("start", "fall", "first") for what in facts.OF_SEARCH),
    ]
    page = engine.ask(
        "facts", "inside", saved=engine.restore(saved)["saved"], noise=pack(noise_of(run)), names=names
    )
    for name, value in zip(names, page, strict=True):
        if isinstance(value, str):
            assert value == python[name], name
        else:
            rounding = 0.11 if name in ("bound.gap", "bound.shock") else 1e-5
            assert value == pytest.approx(python[name], rel=1e-3, abs=rounding), name


def test_numbers_are_written_alike(shipped):
    sizes = np.random.default_rng(0).normal(size=200) * np.logspace(-8, 7, 200)
    values = [*sizes.tolist(), 0.0, 0.09996, 99.96, 999.6, 0.00009996, -0.001]
    tables = (facts.OF_SCENE, facts.OF_METHOD, facts.OF_SEARCH)
    for spec in {spec for table in tables for _, spec in table.values() if spec} | {*facts.SEEN.values()}:
        given = {",": [0, 7, 784, 12_288], ".0%": [0, 98 / 784, 294 / 784, 0.304, 1]}.get(spec, values)
        expected = [facts.written(value, spec) for value in given]
        assert shipped.engine.ask("written", "inside", values=given, format=spec) == expected, spec
