"""How a view and Python come to agree on the scene."""

from tests.explorer.widgets import Browser


def test_a_new_view_gets_the_state_and_then_only_news(explorer, view):
    assert view.state["saved"] == explorer.scene | {"options": explorer.scene["options"] | {"seed": "0"}}
    assert view.sync() == {"revision": 0, "state": None, "notice": ""}
    explorer.index = 3
    assert explorer.news == view.ask("news") == {"explorer": 1}
    assert view.sync()["state"]["saved"]["index"] == 3
    assert view.sync()["state"] is None


def test_a_lost_reply_is_heard_once_and_costs_the_view_nothing(explorer, view):
    heard = []
    explorer.observe(lambda change: heard.append(change.new), "index")
    for index in (4, 4, 5):  # it hears no reply, sends again, and moves on
        base = view.base
        assert view.edit(index=index)["state"] is None
        view.base = base
    assert (heard, view.sync()["state"]) == ([4, 5], None)


def test_a_lost_reply_with_pythons_change_is_sent_again(explorer, view):
    explorer.index = 3
    lost = view.ask("sync", view=view.name, base=view.base)
    assert view.sync() == lost
    assert view.state["saved"]["index"] == 3


def test_pythons_change_wins_over_a_view_that_has_not_seen_it(explorer, view):
    explorer.scene = {"index": 3, "step": 2}
    view.sync(state={"saved": {"index": 8}, "presenter": True}, position=[9, True])
    assert (explorer.index, explorer.step, explorer.presenter) == (3, 2, False)
    assert (view.state["saved"]["index"], view.state["saved"]["step"]) == (3, 2)
    view.edit(index=8)
    assert explorer.index == 8


def test_two_views_follow_the_later_change_and_play_at_their_own_pace(explorer, view):
    other = Browser(explorer)
    view.edit(index=1)
    assert other.ask("news")["explorer"] > other.base
    assert other.saved["index"] == 1
    view.edit(index=2)
    other.edit(index=3)
    assert (view.saved["index"], other.saved["index"], explorer.index) == (3, 3, 3)
    view.sync(position=[6, True])
    assert (other.sync()["state"], explorer.step) == (None, 6)


def test_a_large_seed_crosses_both_ways_in_digits(explorer, view):
    explorer.scene = {"options": {"seed": 2**60 + 1}}
    assert view.saved["options"]["seed"] == "1152921504606846977"
    view.edit(options={"seed": "1152921504606846979"})
    assert explorer.scene["options"]["seed"] == 2**60 + 3


def test_a_dashboard_is_not_watched_and_records_nothing(opened, fashion):
    served = opened({"clothes": fashion})
    hello = (view := Browser(served)).ask("hello")
    assert (hello["watched"], hello["parts"]["explorer"]["datasets"]) == (False, [["clothes", "clothes"]])
    view.ask("keep")
    assert (served.recording, "image/png" in served._repr_mimebundle_()[0]) == ({}, False)
