import pytest

pytestmark = pytest.mark.slow

IMPORTS = """
from dataclasses import replace
from unittest.mock import patch
from vadviz.experiments import plans
"""
# The other rates are separate runs, which change nothing at this one.
ONE_RATE = f"""{IMPORTS}
patch("vadviz.experiments.reproduction.QUICK", replace(plans.QUICK, rates=(0.5,))).start()
"""
# The hours of `quick=False` become seconds.
SMALL_PLANS = f"""{IMPORTS}
small = replace(plans.QUICK, rows=100, epochs=1, widths=(8, 8, 8), latent_sizes=(2, 3, 4), rates=(0.5,))
patch.dict(plans.PLANS, dict.fromkeys(plans.PLANS, small)).start()
patch.dict(plans.SEARCHES, short=plans.SEARCHES["quick"][:1]).start()
patch("vadviz.experiments.tables.HELD_OUT", 20).start()
"""


def test_reproduce(open_notebook):
    student = open_notebook("reproduce")
    student.do(ONE_RATE)
    student.run()
    assert student.value("paper.failures") == {}
    surprised = student.value("surprised")
    assert surprised["vad"] < surprised["vae"] < surprised["mean"]
    for old, new in [("missing", "incomplete"), ("incomplete", "full")]:
        student.edit("same-rate", f'"{old}"', f'"{new}"')
        student.run("same-rate", "same-rate")
        assert student.value("_.layout.title.text").startswith(new.capitalize())
    student.edit("run", "quick=True", "quick=True, jobs=4")
    student.run("run", "run")
    assert student.value("paper.performed") == 0  # it resumed


@pytest.mark.real_data("fashion-mnist")
def test_reproduce_on_every_data_set_draws_the_picture_grid(open_notebook):
    student = open_notebook("reproduce", real_data=True)
    student.edit("run", "quick=True", "quick=False")
    student.do(SMALL_PLANS)
    student.run()
    assert student.value("paper.failures") == {}
    (picture,) = student.do(student.cells["grid"])
    assert "image/png" in picture.data
