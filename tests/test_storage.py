import json
import shutil

import numpy as np
import pytest
import torch

import vadviz
from vadviz.paths import shipped


@pytest.fixture
def folder(tiny, tmp_path):
    tiny.save(tmp_path / "bundle")
    return tmp_path / "bundle"


def edit(folder, change):
    manifest = json.loads((folder / "manifest.json").read_text(encoding="utf-8"))
    change(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))


def test_a_saved_bundle_gives_the_same_answers(tiny, blobs, folder):
    state = torch.get_rng_state()
    loaded = vadviz.load(folder)
    assert torch.equal(state, torch.get_rng_state())
    observed = vadviz.random_mask("block", blobs[:4].shape)
    assert loaded.methods == tiny.methods
    assert np.array_equal(loaded.samples.items, tiny.samples.items)
    for method in tiny.methods:
        assert np.array_equal(
            *(bundle.inpaint(blobs[:4], observed, method).filled for bundle in (tiny, loaded))
        )


@pytest.mark.parametrize("name", ["manifest.json", "vad.safetensors", "samples.safetensors"])
@pytest.mark.parametrize("keep", [0, 30, -20])
def test_a_cut_off_file_is_named(folder, name, keep):
    (folder / name).write_bytes((folder / name).read_bytes()[:keep])
    with pytest.raises(ValueError, match=f"{name} is.* cut off"):
        vadviz.load(folder)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m: m.update(version=2), "version 2.*upgrade"),
        (lambda m: m.pop("format"), "not a vadviz manifest"),
        (lambda m: m.pop("kind"), "lacks 'kind'"),
        (lambda m: m["methods"]["vad"].update(type="gan"), "'gan'"),
        (lambda m: m["methods"]["vad"]["config"]["architecture"].update(width=7), "size mismatch"),
        (lambda m: m["methods"].update({"../vad": m["methods"]["vad"]}), "lower-case"),
    ],
)
def test_a_newer_or_damaged_manifest_is_explained(folder, change, message):
    edit(folder, change)
    with pytest.raises(ValueError, match=message):
        vadviz.load(folder)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_manifest_saved_by_a_windows_editor_opens(tiny, folder, encoding):
    file = folder / "manifest.json"
    file.write_text(file.read_text(encoding="utf-8"), encoding=encoding, newline="\r\n")
    assert vadviz.load(folder).methods == tiny.methods


def test_nothing_is_overwritten_unasked_and_the_users_files_survive(tiny, folder):
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(FileExistsError, match="overwrite=True"):
        tiny.save(folder)
    with pytest.raises(FileExistsError, match="not a bundle"):
        tiny.save(folder.parent, overwrite=True)
    vadviz.load("menpo").save(folder, overwrite=True)
    tiny.save(folder, overwrite=True)
    assert (folder / "notes.txt").read_text() == "mine"
    assert {file.stem for file in folder.glob("*.safetensors")} == {
        *tiny.methods, "vad-prior", "vae-prior", "vad-residuals", "vae-residuals", "samples",
    }  # fmt: skip
    edit(folder, lambda manifest: manifest.update(format="a web app"))
    with pytest.raises(FileExistsError, match="not a bundle"):
        tiny.save(folder, overwrite=True)


def test_the_current_folder_and_the_home_folder_serve(tiny, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for place in (".", "~/bundle"):
        tiny.save(place)
        assert vadviz.load(place).methods == tiny.methods


def test_weights_that_are_damaged_or_another_bundles_are_refused(folder):
    vad, vae = (folder / f"{name}.safetensors" for name in ("vad", "vae"))
    content = vae.read_bytes()
    vae.write_bytes(content[: len(content) // 2].ljust(len(content), b"\0"))
    with pytest.raises(ValueError, match=r"vae\.safetensors has changed"):
        vadviz.load(folder)
    vae.write_bytes(content)
    other = vadviz.load(folder)
    other.model("vad").decoder.layers[0].bias += 1
    other.save(folder.with_name("other"))
    vad.write_bytes((folder.with_name("other") / vad.name).read_bytes())
    with pytest.raises(ValueError, match=r"vad\.safetensors has changed.*another bundle"):
        vadviz.load(folder)


@pytest.mark.parametrize("name", ["fashion-mnist", "menpo", "faces-68"])
def test_the_shipped_bundles_are_guarded_too(name, tmp_path):
    file = shutil.copytree(shipped("pretrained") / name, tmp_path / name) / "mean.safetensors"
    file.write_bytes(file.read_bytes()[:-40] + bytes(40))
    with pytest.raises(ValueError, match="has changed"):
        vadviz.load(file.parent)


@pytest.mark.parametrize("change", [lambda m: m.pop("methods"), lambda m: m.update(methods={})])
def test_a_manifest_with_no_methods_is_refused_and_can_be_replaced(tiny, folder, change):
    edit(folder, change)
    with pytest.raises(ValueError, match=r"damaged: manifest.json (lacks 'methods'|lists no methods)"):
        vadviz.load(folder)
    tiny.save(folder, overwrite=True)
    assert vadviz.load(folder).methods == tiny.methods


def test_what_is_saved_can_be_loaded_however_long_its_names(folder, tmp_path):
    bundle = vadviz.load(folder)
    bundle.about["names"] = ["x" * 200] * 12_288
    bundle.save(tmp_path / "wide")
    assert vadviz.load(tmp_path / "wide").about == bundle.about
    bundle.about["names"] *= 10
    with pytest.raises(ValueError, match="Shorten the names"):
        bundle.save(tmp_path / "wide", overwrite=True)
    assert len(vadviz.load(tmp_path / "wide").about["names"]) == 12_288
