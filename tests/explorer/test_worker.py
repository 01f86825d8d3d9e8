import sys
import threading

import pytest

from vadviz.explorer import worker
from vadviz.explorer.worker import Worker
from vadviz.methods.function import Function


@pytest.fixture
def method():
    return Function("mine", lambda x, observed: x, batch=False)


def spin(begun, left):
    yield "first"
    begun.set()
    try:
        while True:
            pass
    finally:
        left.set()


def test_it_gathers_values_and_keeps_those_before_a_failure(method):
    whole = Worker(method, lambda: range(3))
    broken = Worker(method, lambda: (1 // divisor for divisor in (1, 0)))
    assert whole.wait(30) and broken.wait(30)
    assert (whole.values, whole.failure) == ([0, 1, 2], None)
    assert broken.values == [1] and isinstance(broken.failure, ZeroDivisionError)


def test_an_exit_is_a_failure_like_any_other(method):
    leaving = Worker(method, sys.exit)
    assert leaving.wait(30) and "'mine' raised SystemExit" in str(leaving.failure)


def test_a_busy_loop_is_broken_off_at_the_limit(method, monkeypatch):
    monkeypatch.setattr(worker, "PATIENCE", 0.5)
    left = threading.Event()
    endless = Worker(method, lambda: spin(threading.Event(), left))
    assert endless.wait(30) and left.wait(30)
    assert endless.values == ["first"] and "gave no answer in 0.5 s" in str(endless.failure)


def test_the_next_call_waits_for_its_turn_and_gets_it_when_the_first_is_stopped(method, monkeypatch):
    monkeypatch.setattr(worker, "GRACE", 0)
    begun, left = threading.Event(), threading.Event()
    endless = Worker(method, lambda: spin(begun, left))
    assert begun.wait(30)
    later = Worker(method, lambda: [left.is_set()])
    assert not later.wait(0.1)
    endless.stop()
    assert later.wait(30) and later.values == [True]
    assert (endless.stopped, endless.failure) == (True, None)
    for thread in threading.enumerate():
        if thread.name == "vadviz watch":
            thread.join(30)
    assert sys.getswitchinterval() == pytest.approx(worker.USUAL_TURN)
