import numpy as np
import pytest

from vadviz.formats.arrays import read_npy


def test_fortran_order_and_big_endian_read_like_any_other(tmp_path):
    array = np.arange(24.0).reshape(2, 3, 4)
    np.save(tmp_path / "a.npy", np.asfortranarray(array).astype(">f8"))
    assert np.array_equal(read_npy(tmp_path / "a.npy"), array)


def test_a_pickle_is_refused(tmp_path):
    np.save(tmp_path / "a.npy", np.array([{}], object))
    with pytest.raises(ValueError, match=r"a\.npy holds object"):
        read_npy(tmp_path / "a.npy")


@pytest.mark.parametrize("keep", [0, 5, 40, -8])
def test_a_cut_off_file_is_named(tmp_path, keep):
    np.save(file := tmp_path / "a.npy", np.zeros((3, 4)))
    file.write_bytes(file.read_bytes()[:keep])
    with pytest.raises(ValueError, match=r"a\.npy is cut off"):
        read_npy(file)
