"""What holds for every request: it may come twice, may be bad, and cannot see into a gap."""

import threading

import numpy as np
import pytest

import vadviz
from tests.data.pictures import mask_png, picture_png
from tests.explorer.widgets import Browser, Refused
from vadviz.host.wire import pack

SAVED = {"index": 2, "mask": "block", "options": {"max_steps": 5}}
PICTURE, MASK = picture_png(np.eye(28)), mask_png(np.eye(28) == 0)
SETUP = {"index": 3, "mask": "block", "start": [1, 0], "seed": 0, "destination": 4}
STATE = {"saved": SAVED, "presenter": True}
PLAN = {"count": 2, "kind": "block", "rates": [0.5], "seed": 0}
GOOD = {
    "explorer": {
        "hello": {},
        "news": {},
        "plotly": {},
        "keep": {},
        "stash": {"dataset": "own", "key": "a", "size": 3, "start": 0},
        "unstash": {"dataset": "own", "first": 0},
        "sync": {"view": "a", "base": 99, "state": STATE, "position": [3, False]},
        "open": {"dataset": "own"},
        "items": {"dataset": "own", "indices": [0, 7]},
        "draft": {"over": SAVED, "saved": {"index": 5}},
        "run": {"saved": SAVED, "have": [1, 1, 1], "least": 5, "opening": 5},
        "map": {"dataset": "own", "method": "vad"},
        "bounds": {"saved": SAVED},
        "spread": {"saved": SAVED, "panel": 1},
        "draws": {"saved": SAVED, "panel": 0},
        "inside": {"saved": SAVED},
        "moments": {"saved": SAVED, "panel": 0, "first": 5, "pictures": True},
        "decode": {"saved": SAVED, "latent": [0.5] * 64},
        "samples": {"dataset": "own", "seed": 1},
        "walk": {"dataset": "own", "seed": 1, "method": "vae", "ends": [["standard", 7], ["learned", 0]]},
        "paper": {"title": "FashionMNIST"},
        "read": {"dataset": "own", "files": [["a.png", len(PICTURE)]], "content": PICTURE},
        "dataset for": {"name": "a.pts", "content": b"version: 1\nn_points: 3\n{\n1 2\n3 4\n5 7\n}\n"},
        "read mask": {"saved": SAVED, "name": "a.png", "content": MASK},
        "fill": {"saved": SAVED, "items": [pack(np.where(np.eye(28), np.nan, 0.5))]},
        "python": {"saved": SAVED},
        "survey": {"saved": SAVED, "plan": PLAN, "firsts": [2, 2, 2]},
        "stop survey": {"saved": SAVED, "plan": PLAN},
        "survey mask": {"saved": SAVED, "plan": PLAN, "at": 1},
    },
    "tour": {
        "sync": {"view": "a", "base": 99, "state": {"step": 2, "played": True, "seen": {}}},
        "lesson": {"step": 2},
        "explain": {"step": 2, "saved": SAVED, "played": False, "seen": {"lab.vad": 0.5}},
    },
    "playground": {
        "sync": {"view": "a", "base": 99, "state": SETUP},
        "open": {},
        "items": {"indices": [0, 7]},
        "descend": {"state": SETUP},
    },
}
REQUESTS = [(part, type) for part in GOOD for type in GOOD[part]]
BAD = {
    "base": [None, -2, "0"],
    "state": [
        *([], {}, {"saved": SAVED}, STATE | {"saved": {"index": 500}}),
        *({"step": 31, "played": True, "seen": {}}, {"step": 2, "played": True, "seen": {"lab.vad": "1"}}),
    ],
    "seen": [None, [], {"hidden": 3}, {"lab.vad": None}, {"lab.vad": 1e99}],
    "position": [3, [], [3], [-1, True], [10**6, True]],
    "dataset": [None, "pretrained/menpo", ["own"]],
    "indices": [None, [-1], [500], [0.5], [0] * 49],
    "over": [None, {"mask": "#"}],
    "saved": [[], "x", {"index": -1}, {"options": {"seed": "-1"}}, {"options": {"max_steps": 10**9}}],
    "have": [1, [1], [-1, 1, 1], [10**6, 1, 1]],
    "plan": [None, {}, PLAN | {"count": 10**6}, PLAN | {"rates": [0.5] * 10}],
    "firsts": [None, [0], [3, 0, 0]],
    "at": [None, -1, 2],
    "first": [None, -1, 6],
    "latent": [None, [0], ["x"] * 64, [1e9] * 64],
    "seed": [None, -1, "1", 2**63],
    "ends": [None, [["learned", 0]], [0, 1], [["learnt", 0]] * 2, [["learned", 8]] * 2],
    "least": ["1", 10**6],
    "method": [None, "best", "gaussian"],
    "panel": [None, -1, 3, True],
    "title": [None, "Mine"],
    "files": [None, [], ["a.png"], [["a.png", -1]], [["a.png", len(PICTURE) + 1]]],
    "content": [b"", b"text"],
    "items": [None, [], [{}], [pack(np.zeros(3))], [pack(np.full((28, 28), np.inf))]],
    "step": [None, 0, 31, "1"],
}
BAD_STASH = {"size": [None, -1, 10**9], "start": [None, -1], "first": [None, -1]}


@pytest.fixture(scope="module")
def classroom(fashion):
    classroom = vadviz.tour(bundle=fashion)
    yield classroom
    classroom.close()


def states(classroom):
    return [Browser(classroom, part).state for part in GOOD], classroom.explorer.scene


def test_these_are_all_the_requests(classroom):
    for part in classroom._parts.values():
        assert {"sync", *part.requests} <= set(GOOD[part.name])
    assert set(classroom._requests) <= set(GOOD["explorer"])


@pytest.mark.parametrize(("part", "type"), REQUESTS)
def test_a_request_may_come_twice_and_only_sync_changes_anything(classroom, part, type):
    view, before = Browser(classroom, part), states(classroom)
    first, between = view.ask(type, **GOOD[part][type]), states(classroom)
    second = view.ask(type, **GOOD[part][type])
    assert states(classroom) == between
    if type != "sync":
        assert between == before
        np.testing.assert_equal(second, first)


@pytest.mark.parametrize(("part", "type"), REQUESTS)
def test_a_bad_value_gets_an_error_and_changes_nothing(classroom, part, type):
    classroom.tour.step = 1
    view, good = Browser(classroom, part), GOOD[part][type]
    before = states(classroom), view.ask("news")
    bad = BAD_STASH if type.endswith("stash") else BAD
    for change in [{"unknown": 1}, *({key: value} for key in good for value in bad.get(key, []))]:
        with pytest.raises(Refused):
            view.ask(type, **good | change)
            pytest.fail(f"{change} was accepted")
        assert (states(classroom), view.ask("news")) == before, change


def test_an_unknown_request_or_part_is_named_and_what_is_no_request_is_ignored(explorer, view):
    explorer._handle_custom_msg("x", [])
    assert "Unknown request 'close'" in view.send("close")["error"]
    view.part = "tour"
    assert "Unknown part 'tour'" in view.send("hello")["error"]
    assert len(explorer.failures) == 2


@pytest.mark.parametrize("name", ["fashion-mnist", "menpo"])
@pytest.mark.parametrize("pair", ["complete", "plus", "amortisation"])
def test_a_hidden_value_changes_no_answer(opened, name, pair):
    explorer = opened(name, scene={"pair": pair, "options": {"max_steps": 5}})
    view, found, last = Browser(explorer), [], {"panel": 0, "first": 5, "pictures": True}
    item, observed = explorer.item, explorer.observed
    for truth in (item[~observed], 0.25, np.nan):
        changed = item.copy()
        changed[~observed] = truth
        explorer.item = changed
        run, saved = view.run(), view.saved
        spreads = [view.ask("spread", saved=saved, panel=panel) for panel in range(3)]
        found.append(
            [
                [answer["decoded"] for answer in run["steps"] + run["finals"]],
                [(step["latent"], step["loss"]) for step in run["steps"]],
                [(spread["centre"], spread["std"]) for spread in spreads],
                [view.ask("bounds", saved=saved), view.ask("draws", saved=saved)],
                [view.ask("inside", saved=saved), view.ask("moments", saved=saved, **last)],
            ]
        )
    np.testing.assert_equal(found[1:], found[:1] * 2)


def test_nothing_is_sent_unasked_or_from_another_thread(fashion):
    classroom, senders = vadviz.tour(bundle=fashion), []
    for widget in (classroom, classroom.explorer):
        widget._send = lambda *_, **__: senders.append(threading.current_thread())
    for part, type in REQUESTS:
        Browser(classroom, part).ask(type, **GOOD[part][type])
    Browser(classroom).send("draws", saved={"index": 9})  # and never collected
    classroom.close()  # which waits for the thread
    assert senders == [threading.current_thread()] * 2  # plotly and the recording, which `keep` asked for
