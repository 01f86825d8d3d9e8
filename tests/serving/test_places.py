"""The cap, the pool and culling."""

from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
import requests

from tests.browser.harness import each_kernel, kernels
from tests.serving.conftest import PLACES, eventually

pytestmark = pytest.mark.slow


def taken(visitor):
    return visitor.request("api/places").json()["taken"]


def test_a_crowd_fills_the_places_and_no_more(visitor):
    crowd = [visitor() for _ in range(PLACES + 3)]

    def enter(pupil):
        try:
            return pupil.arrive() and 200
        except requests.HTTPError as refusal:
            assert "The explorer is full" in refusal.response.text
            return refusal.response.status_code

    with ThreadPoolExecutor(len(crowd)) as pool:
        statuses = list(pool.map(enter, crowd))
    assert sorted(statuses) == [200] * PLACES + [503] * 3
    crowd[statuses.index(200)].leave()
    assert enter(crowd[statuses.index(503)]) == 200


def test_a_visitor_who_lost_the_connection_gets_their_own_place_back(visitor):
    first, *_ = (visitor().arrive() for _ in range(PLACES))
    assert first.request().status_code == 503  # a second tab does not end the first
    old = first.kernel_id
    first.vanish()
    first.load()
    assert first.kernel_id != old and taken(first) == PLACES


def test_a_lost_kernel_is_culled_and_an_idle_visitor_keeps_theirs(school, visitor):
    idle, lost = visitor().arrive(), visitor().arrive()
    eventually(lambda: len(kernels(school.process)) == 3)
    lost.vanish()
    eventually(lambda: taken(idle) == 1 and len(kernels(school.process)) == 2)
    assert idle.fill()["steps"]


def test_a_browser_has_longer_than_linger_to_connect(visitor):
    slow = visitor()
    slow.load()
    lost = visitor().arrive()
    lost.vanish()
    eventually(lambda: taken(slow) < 2)  # so --linger has passed, for both
    assert lost.request(f"api/kernels/{slow.kernel_id}").status_code == 403  # alive, and another's
    slow.connect()
    assert slow.open_view().first["steps"]


def warm_kernel(school):
    eventually(lambda: len(kernels(school.process)) == 1)
    return kernels(school.process)[0]


def test_a_kernel_that_dies_as_its_visitor_arrives_is_replaced(school, visitor):
    doomed = warm_kernel(school)
    doomed.suspend()
    with ThreadPoolExecutor(1) as pool:
        arrival = pool.submit(visitor().arrive, "dataset=blobs")
        eventually(lambda: len(kernels(school.process)) == 2)  # it was handed over, and the pool refilled
        doomed.kill()
        pupil = arrival.result()
    assert pupil.shape == (8, 10) and taken(pupil) == 1


def test_when_every_kernel_dies_the_page_says_so_and_the_place_is_free(school, visitor):
    first, pupil = warm_kernel(school), visitor()
    first.suspend()
    with ThreadPoolExecutor(1) as pool:
        page = pool.submit(pupil.request)
        eventually(lambda: len(kernels(school.process)) == 2)

        def kill_all():
            each_kernel(school.process, psutil.Process.kill)
            return page.done()

        eventually(kill_all)
    assert "The explorer could not start" in page.result().text and taken(pupil) == 0
    assert pupil.arrive().first["steps"]


def test_a_warm_kernel_that_died_is_not_handed_out(school, visitor):
    warm = warm_kernel(school)
    warm.kill()
    psutil.wait_procs([warm])
    assert visitor().arrive().first["steps"]


def test_kernels_compute_on_one_thread_whatever_the_shell_says(school):
    eventually(lambda: kernels(school.process))
    assert school.process.environ()["OMP_NUM_THREADS"] == "4"
    for kernel in kernels(school.process):
        environment = kernel.environ()  # as it was before torch was loaded
        assert [environment[f"{name}_NUM_THREADS"] for name in ("OMP", "MKL", "OPENBLAS")] == ["1"] * 3


def test_the_prefix_is_the_only_way_in(school, visitor):
    pupil = visitor()
    assert pupil.http.get(f"{school.origin}/room.1", allow_redirects=False).headers["Location"] == "/room.1/"
    for path in ("/", "/roomX1/", "/api/places"):
        missing = pupil.http.get(school.origin + path)
        assert missing.status_code == 404 and 'href="/room.1/"' in missing.text
