"""What a browser kept under d171851: a student's answers, and the links of the playground and the lab."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.screen import Screen
from tests.browser.test_lab import Lab
from tests.browser.test_tour import Student
from tests.released.test_stored import SECOND, SECOND_SURFACE
from vadviz.scene import links

KEPT = SECOND_SURFACE["browser"]


def test_a_students_answers_are_still_there(exported, new_page):
    page = new_page(offline=True)
    page.add_init_script(f"Object.assign(localStorage, {json.dumps(KEPT['storage'])})")
    page.goto(exported("fashion-mnist").as_uri())
    then = json.loads((SECOND / "answers.json").read_bytes())["steps"][1]
    assert then in Student(page).download()["steps"]


@pytest.mark.parametrize(
    ("then", "now"),
    [(3, "Training for missingness"), (9, "The bound and its KL term"), (14, "Learning from gaps")],
)
def test_a_lessons_link_opens_the_same_topic(exported, new_page, then, now):
    page = new_page(offline=True)
    page.goto(f"{exported('fashion-mnist').as_uri()}#lesson={then}")
    expect(Student(page).title).to_have_text(now)


def test_a_playground_link_opens_its_gap(exported, new_page):
    page, then = new_page(offline=True), links.from_query(f"scene={KEPT['playground']}")
    page.goto(f"{exported('fashion-mnist').as_uri()}#playground={KEPT['playground']}")
    Screen(page, part="playground").press("Trouser, item 3")  # so that the address is written afresh
    page.wait_for_url(lambda address: KEPT["playground"] not in address)
    now = links.from_query(f"scene={page.url.partition('playground=')[2]}")
    assert now["index"] != then["index"] and now["mask"] == then["mask"]


def test_a_lab_link_opens_its_drawing_and_settings(exported, new_page):
    page = new_page(offline=True)
    page.goto(f"{exported('fashion-mnist').as_uri()}#lab={KEPT['lab']}")
    lab = Lab(page)
    expect(lab.root).to_contain_text("64 of 128 incomplete")
    expect(lab.control("Width")).to_have_value("8")
