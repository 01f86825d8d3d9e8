import socket

import numpy as np
import pytest

import vadviz
from tests.data.pictures import picture_png
from vadviz.cli import main
from vadviz.serving.lab import copy_notebooks


@pytest.mark.parametrize(
    "command", ["serve", "lab", "train", "evaluate", "reproduce", "export", "site", "impute"]
)
def test_help_has_an_example(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert f"example: vadviz {command}" in capsys.readouterr().out


def test_train_then_evaluate_writes_the_card(blobs, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    np.save("blobs.npy", blobs)
    assert (
        main(["train", "blobs.npy", "-o", "mine", "--epochs", "2", "--width", "8", "--missing-rate", "0.2"])
        == 0
    )
    assert main(["evaluate", "mine", "--data", "blobs.npy", "--items", "5", "--write"]) == 0
    card = (tmp_path / "mine" / "README.md").read_text(encoding="utf-8")
    bundle = vadviz.load("mine")
    error = vadviz.evaluate(bundle, blobs[:5], vadviz.random_mask("random", (5, 8, 10), 0.1), "mean")["mean"]
    assert f"| `mean` | 20% | {error['missing']:.3g} |" in card
    assert "| `vad` | 20% |" in capsys.readouterr().out
    assert sorted(file.name for file in tmp_path.iterdir()) == ["blobs.npy", "mine"]


@pytest.mark.parametrize("command", ["serve", "lab"])
def test_a_busy_port_is_one_line(command, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert main([command, "--port", str(port)]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert f"Port {port} is busy" in line


@pytest.mark.parametrize(
    "arguments", [["evaluate", "nowhere"], ["train", "absent.npy", "-o", "x"], ["train", "mnist", "-o", "x"]]
)
def test_a_mistake_is_one_line_that_names_it(arguments, capsys):
    assert main(arguments) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert arguments[1] in line


@pytest.mark.parametrize(
    "arguments",
    [
        ["--visitors", "0"],
        ["--visitors", "101"],
        ["--pool", "0"],
        ["--linger", "-1"],
        ["--host", ""],
        ["--prefix", "a b"],
        ["--frame-origin", "https://course.example", "--frame-origin", "*"],
        ["--token", "short"],
        ["--token", "has a space"],
        ["--token", "long-enough", "--no-token"],
    ],
)
def test_a_bad_server_setting_is_one_line(arguments, capsys):
    assert main(["serve", *arguments]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert arguments[0] in line


def test_an_empty_token_does_not_open_the_door(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["serve", "--token", ""])
    assert "--no-token" in capsys.readouterr().err


def test_export_writes_a_page_and_replaces_one_only_if_told(tiny, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    tiny.save("mine")
    (page := tmp_path / "page.html").write_text("my own page")
    assert main(["export", "mine", "-o", "page.html"]) == 1
    assert page.read_text() == "my own page" and "overwrite" in capsys.readouterr().err
    assert main(["export", "mine", "-o", "page.html", "--overwrite"]) == 0
    assert "<script" in page.read_text(encoding="utf-8") and "page.html" in capsys.readouterr().out


def test_lab_keeps_edits_and_restores_what_was_deleted(tmp_path):
    assert copy_notebooks(tmp_path) == []
    (tmp_path / "quick-start.ipynb").write_text("my edits")
    (tmp_path / "dashboard.ipynb").unlink()
    assert copy_notebooks(tmp_path) == ["quick-start.ipynb"]
    assert (tmp_path / "quick-start.ipynb").read_text() == "my edits"
    assert (tmp_path / "dashboard.ipynb").exists()


def test_lab_hands_out_the_homework_without_its_solution(tmp_path):
    copy_notebooks(tmp_path)
    (homework,) = tmp_path.rglob("homework*")
    assert 'raise NotImplementedError"' in homework.read_text("utf-8")


def test_train_and_evaluate_take_a_folder_of_images(blobs, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "images").mkdir()
    for index, blob in enumerate(blobs[:20]):
        (tmp_path / f"images/{index}.png").write_bytes(picture_png(blob))
    small = ["--epochs", "1", "--width", "8", "--puzzles", "0"]
    assert main(["train", "images", "-o", "mine", "--size", "4x6", *small]) == 0
    assert vadviz.load("mine").kind.item_shape == (4, 6)
    assert main(["evaluate", "mine", "--data", "images", "--items", "2"]) == 0
    assert "the first 2 test items" in capsys.readouterr().out


@pytest.mark.parametrize(("bundle", "wanted"), [("menpo", "landmark files"), ("fashion-mnist", "images")])
def test_evaluate_says_what_a_folder_must_hold(tmp_path, capsys, bundle, wanted):
    assert main(["evaluate", bundle, "--data", str(tmp_path)]) == 1
    assert f"holds no {wanted}" in capsys.readouterr().err
