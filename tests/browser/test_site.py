"""The static site from disk, and each link of the teacher's plan."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import faults
from tests.browser.screen import Screen
from tests.browser.test_lab import Lab
from tests.browser.test_tour import NEEDS_PYTHON, STEPS, Student
from vadviz.page import export_site

PLAN = (Path(__file__).parents[2] / "docs" / "teaching.md").read_text("utf-8")


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return export_site(tmp_path_factory.mktemp("site"))


def test_the_index_leads_to_a_lesson_a_data_set_and_both_rooms(index, new_page):
    page = new_page(offline=True)
    page.goto(index.as_uri())
    assert faults(page, "html") == []
    arrivals = {
        "9 The bound": lambda: Student(page).at(9),
        "Menpo": lambda: expect(Screen(page).gap).to_contain_text("of 39"),
        "Latent playground": lambda: Screen(page, part="playground"),
        "Training lab": lambda: Lab(page),
    }
    for name, arrives in arrivals.items():
        page.get_by_role("main").get_by_role("link", name=name).click()
        arrives()
        page.get_by_role("link", name="All pages").click()


def test_each_link_of_the_plan_opens_its_scene(index, new_page):
    links = re.findall(r"\[([^]]+)\]\(http://127\.0\.0\.1:8866/\?(\w+)=([^)]+)\)", PLAN)
    lessons = {value: title for title, name, value in links if name == "lesson"}
    assert [*lessons.items()] == [(step.links[0], step.title) for step in STEPS]
    page = new_page(offline=True)
    for _, name, value in links:
        if value == STEPS[NEEDS_PYTHON - 1].links[0]:
            continue
        page.goto("about:blank")
        file = index.with_name("menpo.html" if value == "faces" else "fashion-mnist.html")
        page.goto(f"{file.as_uri()}#{name}={value}")
        if name == "lesson":
            Student(page).at(1 + [*lessons].index(value))
            continue
        lab = Lab(page)
        for setting, chosen in (field.split(":") for field in value.split(",")[1:]):
            label = {
                "data": "Data",
                "train_missing": "Missing in training",
                "test_missing": "Missing in test",
            }
            expect(lab.control(label[setting])).to_have_value(chosen)


def test_a_link_opens_in_a_tab_that_is_on_the_page_already(from_disk):
    screen = from_disk(query="lesson=bound")
    screen.follows(lambda scene: scene["index"] == 1)
    screen.page.evaluate("location.hash = 'lab=1,data:ring'")
    expect(Lab(screen.page).control("Data")).to_have_value("ring")
    expect(Student(screen.page).title).to_be_hidden()
