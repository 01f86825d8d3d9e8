"""The measures of benchmarks/samples.py, and the card that shows them."""

from dataclasses import replace

import pytest
import torch
from PIL import Image

import vadviz
from benchmarks.samples import DRAWS, flat, frechet, judge_for


def test_the_frechet_distance_has_its_closed_form_for_a_shifted_and_scaled_set():
    items = torch.randn(500, 3, generator=torch.Generator().manual_seed(0)) @ torch.ones(3, 3).tril()
    items -= items.mean(dim=0)
    assert frechet(items, 3 * items + 2) == pytest.approx(3 * 2**2 + 2**2 * float(items.var(dim=0).sum()))


@pytest.mark.real_data("fashion-mnist")
def test_the_shipped_draws_are_as_good_as_their_card_says(fashion):
    judge = judge_for(fashion, validation=False)
    card = {row["method"]: row for row in fashion.about["draws"]["rows"] if row["prior"] == "learned"}
    for method, most in {"vad": 0.6, "vad-incomplete": 1}.items():
        found = judge.measure(flat(fashion.sample(DRAWS, method=method)))
        assert found["distance"] <= most and found["rarest"] > 0.05
        assert found["closest"] > 1 and found["nearer"] < 0.55
        assert found == pytest.approx({key: card[method][key] for key in found}, abs=0.02)


def test_the_cards_picture_comes_and_goes_with_its_figures(tiny, tmp_path):
    row = {"method": "vad", "prior": "learned", "distance": 0.5, "rarest": 0.07, "closest": 1, "nearer": 0.5}
    replace(tiny, about=tiny.about | {"draws": {"command": "", "rows": [row]}}).save(tmp_path)
    vadviz.load(tmp_path).save(tmp_path, overwrite=True)
    card = (tmp_path / "README.md").read_text(encoding="utf-8")
    assert "(draws.png)" in card and "| `vad` | learned | 0.50 | 7.0% | 1.00 | 50% |" in card
    with Image.open(tmp_path / "draws.png") as picture:
        assert picture.format == "PNG"
    tiny.save(tmp_path, overwrite=True)
    assert not (tmp_path / "draws.png").exists()
