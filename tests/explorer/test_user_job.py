import sys
import threading
import time
from types import SimpleNamespace

import pytest

from vadviz.host import job, user_job
from vadviz.host.user_job import UserJob
from vadviz.methods.function import Function


@pytest.fixture
def method():
    return Function("mine", lambda x, observed: x, batch=False, draws=False, options={})


def set_clock(monkeypatch, now):
    for module in (job, user_job):
        monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: now[0]))


def spin(begun, left):
    yield "first"
    begun.set()
    try:
        while True:
            pass
    finally:
        left.set()


def test_it_gathers_values_and_keeps_those_before_a_failure(method):
    whole = UserJob(method, lambda: range(3))
    broken = UserJob(method, lambda: (1 // divisor for divisor in (1, 0)))
    assert whole.wait(30) and broken.wait(30)
    assert (whole.values, whole.failure) == ([0, 1, 2], None)
    assert broken.values == [1] and isinstance(broken.failure, ZeroDivisionError)


def test_an_exit_is_a_failure_like_any_other(method):
    leaving = UserJob(method, sys.exit)
    assert leaving.wait(30) and "'mine' raised SystemExit" in str(leaving.failure)


def test_a_busy_loop_is_broken_off_at_the_limit(method, monkeypatch):
    monkeypatch.setattr(user_job, "PATIENCE", 0.5)
    left = threading.Event()
    endless = UserJob(method, lambda: spin(threading.Event(), left))
    assert endless.wait(30) and left.wait(30)
    assert endless.values == ["first"] and "gave no answer in 0.5 s" in str(endless.failure)


def test_an_unwanted_call_runs_to_its_end_and_the_next_waits_for_it(method, monkeypatch):
    now, begun, release, done = [0.0], threading.Event(), threading.Event(), []
    set_clock(monkeypatch, now)

    def slow():
        begun.set()
        while not release.wait(0.001):
            pass
        done.append("whole")
        return ["unwanted"]

    first = UserJob(method, slow)
    assert begun.wait(30)
    first.stop()
    now[0] = user_job.PATIENCE - 1
    later = UserJob(method, lambda: [[*done]])
    time.sleep(4 * job.TICK)  # in which the watch would break it off
    release.set()
    assert later.result() == [["whole"]]
    assert (first.values, first.stopped) == ([], True)


def test_a_call_is_broken_off_once_so_its_finally_runs_whole(method, monkeypatch):
    monkeypatch.setattr(user_job, "PATIENCE", 0.2)
    tidied = threading.Event()

    def endless():
        try:
            while True:
                pass
        finally:
            for _ in range(12):
                time.sleep(job.TICK)
            tidied.set()

    UserJob(method, endless)
    assert tidied.wait(30)


def test_a_stopped_generator_cleans_up_before_the_next_begins(method):
    lock, begun = threading.Lock(), threading.Event()

    def holding():
        with lock:
            while True:
                begun.set()
                yield

    first = UserJob(method, holding)
    assert begun.wait(30)
    first.stop()
    assert UserJob(method, lambda: [lock.locked()]).result() == [False]


def test_a_generator_that_nobody_waits_for_is_closed(method, monkeypatch):
    now, closed = [0.0], threading.Event()
    set_clock(monkeypatch, now)

    def endless():
        try:
            while True:
                now[0] += 1
                yield now[0]
        finally:
            closed.set()

    idle = UserJob(method, endless)
    while len(idle.values) <= job.LEASE:
        time.sleep(0.01)
    now[0] += user_job.PATIENCE
    assert closed.wait(30) and idle.values == [1, 2, 3, 4]


@pytest.mark.parametrize("chosen", [0.005, 0.02])
def test_the_switch_interval_ends_as_the_user_set_it(method, chosen):
    wait_for_watches()
    usual = sys.getswitchinterval()
    sys.setswitchinterval(chosen)
    try:
        (during,) = UserJob(method, lambda: [time.sleep(6 * job.TICK) or sys.getswitchinterval()]).result()
        wait_for_watches()
        assert sys.getswitchinterval() == pytest.approx(chosen)
        assert chosen == user_job.PYTHONS_INTERVAL or during == pytest.approx(chosen)
    finally:
        sys.setswitchinterval(usual)


def wait_for_watches():
    for thread in threading.enumerate():
        if thread.name == "vadviz watch":
            thread.join(60)
