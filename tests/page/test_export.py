import base64
import copy
import errno
import json
import os
import re
from dataclasses import replace

import numpy as np
import pytest
import torch

import vadviz
from vadviz.kinds.kind import Data
from vadviz.methods import VAD
from vadviz.page import contents, document, export


def embedded(file):
    return json.loads(re.search(r'<script id="contents"[^>]*>(.*?)</script>', file.read_text("utf-8"))[1])


def only(bundle, *names):
    return replace(bundle, models={name: bundle.models[name] for name in names})


def with_vad(bundle, change):
    vad = copy.deepcopy(bundle.models["vad"]).requires_grad_(False)
    return replace(bundle, models={"vad": change(vad) or vad, "vae": bundle.models["vae"]})


def test_the_fashion_page_is_under_8_mb_and_states_its_terms(tmp_path):
    file = export("fashion-mnist", tmp_path / "site" / "index.html")
    assert file.stat().st_size < 8_000_000
    assert list(file.parent.iterdir()) == [file]
    assert embedded(file)["models"]["vad"]["decoder"][0]["weight"]["dtype"] == "float16"
    text = file.read_text("utf-8")
    assert "Copyright (c) 2017 Zalando SE" in text and "Permission is hereby granted" in text


def test_the_page_says_what_wins_from_the_bundles_own_scores(fashion):
    def page(winner):
        rows = {name: {"missing": 0.125 if name == winner else 0.5} for name in fashion.methods}
        scores = {"items": "some", "measures": {"missing": "Error"}, "masks": {"MCAR 0.1": rows}}
        return document.render(replace(fashion, about={"scores": scores}))

    assert "Both lose to:</p><ul><li>Gaussian, on 1 of 1 test masks</li></ul>" in page("gaussian")
    assert "Both lose" not in page("vad")
    assert "Mean</th><td>0%</td><td><strong>0.125</strong>" in page("mean")


@pytest.mark.real_data("menpo")
def test_a_face_page_holds_the_synthetic_samples_even_with_real_faces_at_hand(tmp_path):
    file = export("menpo", tmp_path / "page.html")
    samples = embedded(file)["samples"]
    held = np.frombuffer(base64.b64decode(samples["items"]["base64"]), "<f4")
    np.testing.assert_array_equal(held, vadviz.load("menpo").samples.items.ravel())
    assert "Synthetic" in samples["note"] and "non-commercial research" in file.read_text("utf-8")


def test_a_folder_trained_on_incomplete_data_exports_that_pair(fashion, tmp_path):
    replace(only(fashion, "vad-incomplete", "vae-incomplete"), about={}).save(tmp_path / "bundle")
    methods = embedded(export(tmp_path / "bundle", tmp_path / "page.html"))["methods"]
    assert [method["trained"] for method in methods] == ["trained with 50% missing"] * 2


class Tuned(VAD):
    pass


REFUSALS = {
    "has vad-plus, vae-robust": lambda bundle: only(bundle, "vad-plus", "vae-robust"),
    "has vad, vae-incomplete": lambda bundle: only(bundle, "vad", "vae-incomplete"),
    "a plain VAD": lambda bundle: with_vad(bundle, lambda vad: Tuned(vad.architecture, vad.objective)),
    "lives in memory only": lambda bundle: with_vad(
        bundle, lambda vad: setattr(vad, "decoder", torch.nn.Identity())
    ),
    "float16, up to 65,504": lambda bundle: with_vad(
        bundle, lambda vad: vad.decoder.layers[0].bias.__setitem__(0, 1e5)
    ),
    "this bundle has none": lambda bundle: replace(bundle, samples=None),
    "sample items": lambda bundle: replace(bundle, samples=Data(bundle.samples.items[:0])),
    "limit is 10,000,000": lambda bundle: with_vad(
        bundle, lambda vad: VAD(replace(vad.architecture, width=3000), vad.objective)
    ),
    "scores are damaged": lambda bundle: replace(bundle, about={"scores": {"masks": 3}}),
    "neither a shipped bundle": lambda _: "fashion",
}


@pytest.mark.parametrize("reason", REFUSALS)
def test_a_bundle_that_cannot_run_is_refused_and_nothing_is_lost(fashion, tmp_path, reason):
    (file := tmp_path / "page.html").write_text("mine")
    with pytest.raises((ValueError, FileNotFoundError), match=reason):
        export(REFUSALS[reason](fashion), file, overwrite=True)
    assert list(tmp_path.iterdir()) == [file] and file.read_text() == "mine"


def test_only_the_first_samples_travel(fashion):
    many = replace(fashion, samples=fashion.samples.take(np.arange(1200) % 500))
    assert len(contents.contents(many)["samples"]["names"]) == contents.MAX_SAMPLES


def test_a_file_is_replaced_only_when_asked(fashion, tmp_path):
    (file := tmp_path / "page.html").write_text("mine")
    with pytest.raises(FileExistsError, match="--overwrite"):
        export(fashion, file)
    assert file.read_text() == "mine"
    with pytest.raises(FileExistsError, match="not a plain file"):
        export(fashion, tmp_path, overwrite=True)
    assert embedded(export(fashion, file, overwrite=True))["version"] == contents.VERSION


def test_a_file_that_appears_during_the_export_is_kept(fashion, tmp_path, monkeypatch):
    file = tmp_path / "page.html"
    monkeypatch.setattr(document, "render", lambda _: str(file.write_text("mine")))
    with pytest.raises(FileExistsError):
        export(fashion, file)
    assert file.read_text() == "mine"


def test_a_write_that_fails_leaves_the_old_page_whole(fashion, tmp_path, monkeypatch):
    def disk_fills(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (file := tmp_path / "page.html").write_text("mine")
    monkeypatch.setattr(os, "fsync", disk_fills)
    with pytest.raises(OSError, match=r"page\.html: No space"):
        export(fashion, file, overwrite=True)
    assert file.read_text() == "mine"


def test_a_method_that_trained_on_masks_is_not_shown_as_having_met_no_gap(fashion, tmp_path):
    page = export(fashion, tmp_path / "page.html").read_text("utf-8")
    assert "VAD+</th><td>0%, then random masks</td>" in page and "VAD</th><td>0%</td>" in page
    assert "vae-robust: trained on random masks" in repr(fashion)
