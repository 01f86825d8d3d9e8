"""The dashboard under a real JupyterHub, set up as the docs say."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser import documented, harness
from tests.browser.job import paint_and_check
from tests.browser.screen import Screen
from tests.serving.conftest import TOUR

# Its plain page names two CDNs, which do not resolve here, and trips over Notebook 7's extension.
VOILAS_OWN = re.compile("/fontawesome-free|/mathjax/|@jupyter-notebook/lab-extension")


@pytest.fixture
def hub(tmp_path, tiny):
    tiny.save(tmp_path / "my-bundle")
    (tmp_path / "week-3.toml").write_text(TOUR.replace('"blobs"', '"my-bundle"'))
    with documented.hub(tmp_path, ["ada", "ben"]) as address:
        yield address


def log_in(page, link, user):
    page.goto(link)
    page.get_by_label("Username").fill(user)
    page.get_by_label("Password").fill(documented.PASSWORD)
    page.keyboard.press("Enter")
    page.wait_for_url(re.compile(rf"^http://[^/]+/user/{user}/voila/render/dashboard\.ipynb"))
    return Screen(page)


def test_two_users_paint_take_the_tour_and_share_a_scene(hub, browser, fashion):
    with harness.watched_page(browser) as (first, faults), harness.watched_page(browser) as (second, more):
        ada = log_in(first, hub, "ada")
        first.get_by_role("button", name="Start the tour").click()
        expect(first.get_by_role("region", name="Guided tour").get_by_role("heading")).to_have_text("A gap")
        first.goto(f"{hub}/hub/user-redirect/voila/render/dashboard.ipynb?dataset=fashion-mnist")
        gap = paint_and_check(ada := Screen(first), fashion, (0.2, 0.6), (0.8, 0.7))
        picture = ada.picture()

        ben = log_in(second, first.url.replace("/user/ada/", "/hub/user-redirect/"), "ben")
        expect(ben.gap).to_have_text(gap)
        assert paint_and_check(ben, fashion, (0.6, 0.5), (0.6, 0.7)) != gap
        expect(ada.gap).to_have_text(gap)
        assert ada.picture() == picture != ben.picture()
        assert [fault for fault in faults + more if not VOILAS_OWN.search(fault)] == []

        assert second.goto(first.url).status in (403, 404)  # her own address is hers alone
