import sys

import pytest

import vadviz


@pytest.mark.parametrize("package", ["pandas", "sklearn"])
def test_a_missing_extra_says_what_to_install(package, monkeypatch):
    for name in [name for name in sys.modules if name.partition(".")[0] == package]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.delitem(sys.modules, "vadviz.impute.imputer", raising=False)

    class Absent:
        def find_spec(self, name, path=None, target=None):
            if name == package:
                raise ModuleNotFoundError(f"No module named {name!r}", name=name)

    monkeypatch.setattr(sys, "meta_path", [Absent(), *sys.meta_path])
    with pytest.raises(ImportError, match="pip install pandas scikit-learn"):
        vadviz.VADImputer()
    assert all(getattr(vadviz, name) for name in vadviz.__all__)
