"""The tour: on a real dashboard, on a page with the network off, and in JupyterLab."""

import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect

import vadviz
from tests.browser import harness
from tests.browser.accessibility import faults
from tests.browser.screen import Screen, press
from tests.browser.test_lab import Lab
from tests.browser.test_looks import CUT, SIZES, sized
from vadviz.lessons.script import read_script

STEPS = read_script().steps
NEEDS_PYTHON = 8  # the step with VAD+
# Whether the ring, just beyond the control's four sides, is inside every box that clips it.
UNCLIPPED = """control => {
  const own = control.getBoundingClientRect();
  for (let node = control.parentElement; node.matches(".vv-app *"); node = node.parentElement) {
    const box = node.getBoundingClientRect();
    const room = [own.left - box.left, own.top - box.top, box.right - own.right, box.bottom - own.bottom];
    if (getComputedStyle(node).overflow !== "visible" && Math.min(...room) < 5) return false;
  }
  return true;
}"""


class Student:
    def __init__(self, page):
        self.page, self.tour = page, page.get_by_role("region", name="Guided tour")
        self.title, self.answer = self.tour.get_by_role("heading"), self.tour.locator(".vv-answer")
        self.wanted = page.locator("[data-vv-control=wanted]")

    def button(self, name):
        return self.tour.get_by_role("button", name=name, exact=True)

    def press(self, name):
        self.button(name).click()

    def at(self, number):
        expect(self.title).to_have_text(STEPS[number - 1].title, timeout=harness.PATIENCE)

    def by_keys(self, *keys):
        self.press("Take me there")
        expect(self.page.locator("[data-vv-control=wanted]:focus-within")).to_have_count(1)
        for key in keys:
            self.page.keyboard.press(key)

    def reads(self, point):
        expect(self.answer).to_contain_text(point, timeout=harness.PATIENCE)

    def download(self):
        with self.page.expect_download() as started:
            self.press("Download answers")
        return json.loads(started.value.path().read_bytes())


def test_the_whole_tour_on_a_laptop(opened, host):
    screen = opened()
    page, student = screen.page, Student(screen.page)
    tour, wanted = student.tour, student.wanted

    def play():
        student.by_keys("Enter")

    def click():
        wanted.click()

    def paint_the_playground():
        playground = Screen(page, part="playground")
        playground.stroke((0.4, 0.4), (0.5, 0.4))
        expect(tour).to_contain_text("is hidden. Paint over most")
        playground.stroke(*[(x, y) for y in np.linspace(0, 0.99, 14) for x in (0.01, 0.99)])
        expect(tour).to_contain_text("With nothing left to see")
        student.press("Reset")
        playground.settled()
        playground.stroke((0.4, 0.4), (0.5, 0.4))
        expect(tour).to_contain_text("is hidden. Paint over most")
        playground.stroke(*[(x, y) for y in np.linspace(0.25, 0.75, 5) for x in (0.02, 0.98)])

    def ask(question):
        return lambda: screen.choose("Question", question)

    # Each step's prediction, its action, and the point that it then makes.
    course = {
        1: (None, play, "It never saw the gap"),
        2: ("too dark", lambda: screen.stroke((0.3, 0.3), (0.7, 0.7)), "zero means black"),
        3: (None, ask("What if it trains on masks?"), "and the masked VAE"),
        4: ("VAD", lambda: screen.control("Blur").fill("2"), "It would need new training"),
        5: (None, ask("What if the training data has gaps?"), "Trained with gaps"),
        6: ("VAE", click, "leads"),
        7: (None, play, "is the amortisation gap"),
        8: (None, click, "90% range holds"),
        9: ("narrower", lambda: student.by_keys("Home"), "shrinks onto one answer"),
        10: (None, paint_the_playground, "The exact posterior now has"),
        11: ("No, a ghost", click, "The learned prior is a mixture"),
        12: ("too dark", lambda: screen.choose("Mask", "Brightest"), "darker than those that went"),
        13: ("Yes", play, "A decoder can bend"),
        14: ("VAD", click, "the Gaussian"),
    }
    assert list(course) == list(range(1, len(STEPS) + 1))
    if host == "engine":
        del course[NEEDS_PYTHON], course[14]  # which is on the page of faces
    assert faults(page, ".vv-nav") == []
    screen.choose("Speed", "Full")
    student.button("Start the tour").focus()
    page.keyboard.press("Enter")
    expect(student.title).to_be_focused()
    for number, (prediction, act, point) in course.items():
        student.at(number)
        if prediction:
            expect(wanted).to_have_count(0)
            student.press(prediction)
        expect(wanted).to_be_in_viewport(ratio=1)
        assert wanted.evaluate(UNCLIPPED), number
        expect(student.answer).to_be_empty()
        height = tour.bounding_box()["height"]
        act()
        student.reads(point)
        expect(student.answer).to_be_in_viewport(ratio=1)
        expect(wanted).to_have_count(0)
        assert tour.bounding_box()["height"] == height, number  # or the picture would move under the hand
        if number == 2:
            expect(screen.status).to_contain_text("converged")
            for error in screen.root.locator(".vv-error").all_inner_texts()[:2]:
                expect(student.answer).to_contain_text(re.search(r"[\d.]+", error)[0])
            expect(screen.root.locator(".vv-chart").first).to_be_in_viewport(ratio=0.9)
        if number == 13:
            quoted = re.findall(r"\d\.\d+", student.answer.inner_text())
            assert quoted == re.findall(r"\d\.\d{4}", Lab(page).rows.first.inner_text())
        if number in (6, 9):
            assert faults(page, ".vv-nav") == []
        student.press({6: "Go further", max(course): "Finish"}.get(number, "Next"))

    expect(student.button("Start the tour")).to_be_focused()
    expect(tour).to_contain_text(f"{len(course)} of {len(course)} done")
    answers = student.download()
    steps = {step["number"]: step for step in answers["steps"]}
    assert (answers["format"], answers["version"], list(steps)) == ("vadviz-answers", 1, list(course))
    for number, (prediction, _, point) in course.items():
        assert steps[number]["prediction"] == prediction and point in steps[number]["explanation"]
    assert [steps[number]["outcome"] for number in (1, 2, 4)] == [None, "too dark", "VAD"]
    assert not re.search(r"[$\\]", steps[9]["question"] + steps[9]["explanation"])
    assert vadviz.training_lab(**steps[13]["scene"]["settings"]).close() is None
    explorer = vadviz.explore(scene=steps[2]["scene"])
    assert f"On your {(~explorer.observed).sum()} hidden" in steps[2]["explanation"]
    explorer.close()


def test_a_link_opens_a_step_and_a_reload_keeps_the_place_and_the_answers(opened):
    screen = opened(query="lesson=2")
    page, student = screen.page, Student(screen.page)
    student.at(2)
    screen.hides(0)
    screen.stroke((0.3, 0.3), (0.7, 0.7))
    screen.finish()
    expect(student.answer).to_be_empty()  # until there is a prediction
    student.press("too bright")
    student.reads("zero means black")
    said, hidden = student.answer.inner_text(), int(screen.gap.inner_text().split()[0])
    screen.follows(lambda scene: "".join(scene["mask"]).count("#") == hidden)

    page.reload()
    student.at(2)
    student.reads(said)
    screen.hides(hidden)
    expect(student.tour).to_contain_text("You predicted “too bright”, and it is “too dark”.")
    student.press("Leave the tour")
    expect(page).not_to_have_url(re.compile("lesson="))
    expect(student.button("Continue the tour")).to_be_focused()
    student.press("Clear answers")
    assert student.download()["steps"][1]["prediction"] == "too bright"
    student.press("Clear answers")
    student.press("Clear them for good?")
    page.reload()
    expect(student.button("Start the tour")).to_be_visible(timeout=harness.PATIENCE)


def test_the_browsers_back_and_forward_move_between_steps_and_keep_the_work(opened):
    screen = opened(query="lesson=2")
    page, student = screen.page, Student(screen.page)
    student.press("too dark")
    screen.stroke((0.3, 0.3), (0.7, 0.7))
    screen.finish()
    student.reads("zero means black")
    said, hidden = student.answer.inner_text(), int(screen.gap.inner_text().split()[0])
    screen.follows(lambda scene: "".join(scene["mask"]).count("#") == hidden)
    student.press("Next")
    student.at(3)

    page.go_back()
    student.at(2)
    screen.hides(hidden)
    student.reads(said)
    page.go_forward()
    student.at(3)
    student.press("Back")
    screen.hides(0)
    expect(student.tour).to_contain_text("You have done this step")


def test_the_browsers_back_returns_to_the_lab_and_from_it(opened):
    page = opened(query="lesson=12").page
    student, lab = Student(page), page.locator(".vv-lab")
    student.at(12)
    student.press("Next")
    expect(page).to_have_url(re.compile("lab="))
    student.press("Back")
    student.at(12)
    page.go_back()
    student.at(13)
    expect(lab).to_be_visible()
    page.go_back()
    student.at(12)
    expect(lab).to_be_hidden()


def test_the_bounds_terms_follow_the_play_position_and_the_maths_is_typeset(dashboard):
    screen = dashboard(query="lesson=bound")
    student, explorer = Student(screen.page), vadviz.explore(scene=STEPS[8].scene)
    student.at(9)
    run = explorer.trajectory
    explorer.close()
    expect(screen.button("Inside")).to_have_attribute("aria-pressed", "true")
    expect(student.tour.locator("math").first).to_have_text("q=N(μ,σ2)")
    expect(student.tour).not_to_contain_text("$")
    for step in (3, 1):
        screen.pause_at(step)
        expect(student.tour.locator(".vv-terms")).to_contain_text(f"KL {run.kl[step]:.1f}")
        values = student.tour.locator(".vv-terms strong").all_inner_texts()
        terms = [run.loss[step], run.reconstruction[step], run.kl[step]]
        assert [float(value.replace(",", "")) for value in values] == pytest.approx(terms, rel=1e-3)


def test_the_gaussian_does_not_win_while_it_is_off_screen(opened):
    screen = opened(query="lesson=6")
    student = Student(screen.page)
    student.press("Gaussian")
    student.wanted.click()
    student.reads("leads")
    screen.choose("Method of panel 3", "Mean")
    expect(student.tour).to_contain_text("Reset brings its scene back")
    expect(student.answer).to_be_empty()


def test_exploring_on_changes_no_verdict_and_the_next_step_has_its_own_mask_controls(from_disk):
    screen = from_disk(query="lesson=12")
    student = Student(screen.page)
    student.press("too dark")
    screen.choose("Mask", "Brightest")
    expect(student.tour).to_contain_text("As you predicted.")
    screen.choose("Mask", "Darkest")
    expect(student.tour).to_contain_text("That gap is not the picture\u2019s brightest pixels.")
    expect(student.answer).to_be_empty()
    (kept,) = (step for step in student.download()["steps"] if step["number"] == 12)
    assert kept["outcome"] == "too dark" and "darker than those" in kept["explanation"]
    student.press("Reset")
    expect(screen.root.get_by_label("Mask", exact=True)).to_have_value("random")


def test_on_a_phone_the_task_stays_in_view_beside_the_pictures(from_disk):
    screen = sized(from_disk, "phone", query="lesson=1")
    student = Student(screen.page)
    student.at(1)
    screen.choose("Speed", "Full")
    student.by_keys("Enter")
    student.reads("It never saw the gap")
    for part in (student.answer, screen.surface, screen.root.get_by_label("VAD answer")):
        expect(part).to_be_in_viewport(ratio=0.99)


def test_a_link_to_a_step_that_the_page_lacks_says_so(from_disk):
    screen = from_disk(query="lesson=uncertainty")
    expect(screen.alert).to_contain_text("this tour has search, encoder, ")


@pytest.mark.parametrize(("size", "theme"), [("phone", "dark"), ("tablet", "light")])
def test_a_step_cuts_nothing(from_disk, size, theme):
    page = sized(from_disk, size, query="lesson=bound", color_scheme=theme).page
    student = Student(page)
    student.at(9)
    assert student.tour.evaluate(CUT) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= SIZES[size][0]
    assert faults(page, ".vv-nav") == []


def test_a_teachers_tour_in_jupyterlab_shows_its_text_as_text(lab, new_page):
    address, folder = lab
    (folder / "mine.toml").write_text(
        'format = "vadviz-tour"\nversion = 1\ntitle = "Mine"\n[[step]]\ntitle = "<i>Mean</i>"\n'
        'say = "a < b"\nask = "Choose Mean."\ncontrol = "baseline"\nuntil = "baseline"\n'
        'explain = "<b>{baseline.name}</b>"\n[[step]]\ntitle = "Typo"\nsay = "a"\nask = "b"\n'
        'control = "Basline"\nuntil = "mask"\nexplain = "c"\n'
    )
    harness.write_notebook(folder / "teacher.ipynb", "import vadviz\nvadviz.tour('mine.toml')")
    page = new_page(viewport={"width": 1500, "height": 1400})
    harness.open_in_lab(page, address, "teacher.ipynb")
    harness.run_cell(page, 0)
    screen, student = Screen(page), Student(page)
    expect(student.title).to_have_text("<i>Mean</i>")
    student.press("Take me there")
    expect(screen.root.get_by_label("Method of panel 3", exact=True)).to_be_focused()
    screen.choose("Method of panel 3", "Mean")
    expect(student.answer).to_have_text("<b>Mean</b>")
    student.press("Next")
    expect(student.tour).to_contain_text("No control here is called “Basline”.")
    student.press("Leave the tour")
    press(page, "Latent playground")
    expect(Screen(page, part="playground").status).to_contain_text("at rest")
