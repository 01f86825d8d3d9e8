import errno
import subprocess
import sys
from pathlib import Path

import pytest

from tests.data.test_formats import GAPPED, pts
from vadviz.impute import filling

TEXT, FILLED = "a,b\n1,5\n,2\n3,9\n", "a,b\n1,5\n7,2\n3,9\n"


@pytest.fixture(autouse=True)
def _inputs(_in_scratch, fill_with):
    fill_with(7)
    Path("in.csv").write_text(TEXT)
    Path("faces").mkdir()
    Path("faces/a.pts").write_text(pts(GAPPED))


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_the_input_is_replaced_only_by_its_own_name_and_when_asked(impute, link):
    link(Path("link.csv"), "in.csv")
    for options in (["in.csv"], ["faces/../in.csv"], ["link.csv"], ["link.csv", "--overwrite"]):
        assert "is the input" in impute("in.csv", "-o", *options, fails=True)
    assert Path("in.csv").read_text() == TEXT
    Path("in.csv").chmod(0o600)
    impute("in.csv", "-o", "in.csv", "--overwrite")
    assert Path("in.csv").read_text() == FILLED and Path("in.csv").stat().st_mode & 0o777 == 0o600


def test_a_file_that_appears_during_training_is_kept(impute, monkeypatch):
    def fill(source, request, bundle):
        Path("out.csv").write_text("mine")
        return source.values, bundle

    monkeypatch.setattr(filling, "fill", fill)
    assert "--overwrite" in impute("in.csv", "-o", "out.csv", fails=True)
    assert Path("out.csv").read_text() == "mine"


def test_a_folder_keeps_what_else_it_holds(impute):
    Path("out").mkdir()
    Path("out/notes.txt").write_text("mine")
    assert "--overwrite" in impute("faces", "-o", "out", fails=True)
    assert "inside the input" in impute("faces", "-o", "faces/out", fails=True)
    impute("faces", "-o", "out", "--overwrite")
    assert sorted(file.name for file in Path("out").iterdir()) == ["a.pts", "notes.txt"]
    Path("out/a.pts").unlink()
    Path("out/a.pts").symlink_to("../faces/a.pts")
    assert "an input" in impute("faces", "-o", "out", "--overwrite", fails=True)


@pytest.mark.parametrize(
    ("arguments", "named"), [("in.csv -o in.csv --overwrite", "in.csv"), ("faces -o out", "a.pts")]
)
def test_a_full_disk_leaves_everything_as_it_was(impute, monkeypatch, arguments, named):
    def full(file, mode="r", *options, opened=Path.open, **more):
        if mode == "wb":
            file.write_text("half")
            raise OSError(errno.ENOSPC, "No space left on device")
        return opened(file, mode, *options, **more)

    before = set(Path().rglob("*"))
    monkeypatch.setattr(Path, "open", full)
    assert f"{named}: No space" in impute(*arguments.split(), fails=True)
    assert set(Path().rglob("*")) == before and Path("in.csv").read_text() == TEXT


def test_a_mistake_and_a_copy_need_no_torch():
    Path("ragged.csv").write_text(TEXT + "1,2,3\n")
    Path("whole.csv").write_text(FILLED)
    script = (
        "import sys; from vadviz.cli import main\n"
        "assert main('impute ragged.csv -o out.csv'.split()) == 1\n"
        "assert main('impute whole.csv -o new/out.csv'.split()) == 0\n"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
    assert Path("new/out.csv").read_text() == FILLED
