import gzip
import hashlib
import struct
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest

from vadviz import load_data
from vadviz.datasets import fashion


def write_set(folder, shade, packed=True):
    folder.mkdir(parents=True)
    for prefix in ("train", "t10k"):
        images = struct.pack(">4I", 0x803, 3, 28, 28) + bytes([shade]) * 3 * 784
        labels = struct.pack(">2I", 0x801, 3) + bytes([0, 5, 9])
        for name, content in {
            f"{prefix}-images-idx3-ubyte": images,
            f"{prefix}-labels-idx1-ubyte": labels,
        }.items():
            (folder / (name + ".gz" * packed)).write_bytes(gzip.compress(content) if packed else content)


@pytest.fixture(autouse=True)
def mirror(tmp_path, monkeypatch):
    """A machine with no FashionMNIST, whose only mirror is on loopback."""
    folder = tmp_path / "mirror"
    write_set(folder, 30)
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    sums = {file.name: hashlib.md5(file.read_bytes()).hexdigest() for file in folder.iterdir()}
    monkeypatch.setattr(fashion, "ADDRESS", f"http://127.0.0.1:{server.server_port}/")
    monkeypatch.setattr(fashion, "MD5", sums)
    monkeypatch.setattr(fashion, "DEBIAN_FOLDER", tmp_path / "debian")
    monkeypatch.setenv("VADVIZ_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    yield folder
    server.shutdown()
    server.server_close()


def shade():
    return int(load_data("fashion-mnist", "test").items[0, 0, 0])


def test_the_data_folder_comes_before_debian_and_debian_before_a_download(tmp_path):
    assert shade() == 30
    write_set(tmp_path / "debian", 20)
    assert shade() == 20
    write_set(tmp_path / "data" / "FashionMNIST" / "raw", 10, packed=False)
    assert shade() == 10


def test_a_download_needs_no_torchvision_and_is_kept(mirror, monkeypatch):
    monkeypatch.setitem(sys.modules, "torchvision", None)  # so that importing it fails
    data = load_data("fashion-mnist")
    assert (data.items.shape, data.items.dtype) == ((3, 28, 28), np.uint8)
    assert [data.classes[label] for label in data.labels] == ["T-shirt", "Sandal", "Ankle boot"]
    for file in mirror.iterdir():
        file.unlink()
    assert np.array_equal(load_data("fashion-mnist").items, np.full((3, 28, 28), 30))


@pytest.mark.parametrize("damage", [lambda file: file.unlink(), lambda file: file.write_bytes(b"<html>")])
def test_a_failed_download_says_how_to_get_the_data_and_leaves_nothing(mirror, tmp_path, damage):
    damage(mirror / "t10k-labels-idx1-ubyte.gz")
    with pytest.raises(FileNotFoundError, match=r"apt install dataset-fashion-mnist.*VADVIZ_DATA"):
        shade()
    assert not list(tmp_path.glob("cache/vadviz/*"))


@pytest.mark.parametrize("packed", [True, False])
def test_a_cut_off_file_is_named(tmp_path, packed):
    write_set(tmp_path / "data", 10, packed)
    (file,) = (tmp_path / "data").glob("t10k-images*")
    file.write_bytes(file.read_bytes()[:-12])
    with pytest.raises(ValueError, match=r"t10k-images.* is cut off"):
        shade()
