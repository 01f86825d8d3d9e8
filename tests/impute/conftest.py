import numpy as np
import pytest

from vadviz.cli import main
from vadviz.impute import filling


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def impute(capsys):
    """Runs the command, and returns what it printed. An error must be one line, with status 1."""

    def run(*arguments, fails=False):
        status = main(["impute", *map(str, arguments)])
        out, err = capsys.readouterr()
        assert status == int(fails), err
        assert not fails or len(err.splitlines()) == 1
        return err if fails else out + err

    return run


@pytest.fixture
def fill_with(monkeypatch):
    """Replaces the model, so that a test knows the fills. Returns a list of the sources that it was shown."""

    def replace(fills):
        def fill(source, request, bundle):
            shown.append(source)
            return np.where(np.isnan(source.values), fills, source.values), bundle

        shown = []
        monkeypatch.setattr(filling, "fill", fill)
        return shown

    return replace
