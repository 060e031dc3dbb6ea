import gzip
import hashlib
import os
import pickle
import socket
import struct
import tarfile
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from helpers import ROOT, autograder, write

from autograder.datasets import sources
from autograder.datasets.formats import CIFAR_BATCHES, IDX_FILES
from autograder.errors import UserError

PIXELS = np.random.default_rng(0).integers(256, size=(20, 3072), dtype=np.uint8)
LABELS = np.arange(20, dtype=np.uint8) % 10


def idx_files():
    images = struct.pack(">4I", 2051, 20, 28, 28) + PIXELS[:, :784].tobytes()
    labels = struct.pack(">2I", 2049, 20) + LABELS.tobytes()
    contents = zip(IDX_FILES, [images, labels] * 2, strict=True)
    return {f"{name}.gz": gzip.compress(content) for name, content in contents}


def cifar_files(layout):
    if layout == "binary":
        batch = np.column_stack([LABELS, PIXELS]).tobytes()
        return {f"cifar-10-batches-bin/{name}.bin": batch for name in CIFAR_BATCHES}
    batch = pickle.dumps({b"data": PIXELS, b"labels": LABELS.tolist()}, protocol=layout)
    return {f"cifar-10-batches-py/{name}": batch for name in CIFAR_BATCHES}


def test_the_shipped_subset_is_balanced():
    splits = sources.load_dataset("fashion-mnist", ROOT).splits
    counts = {name: set(np.bincount(split.y)) for name, split in splits.items()}
    assert counts == {"train": {1000}, "practice": {200}, "test": {300}}


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("layout", ["binary", 2, 4, 5])
def test_cifar_layouts(tmp_path, layout, packed):
    folder = write(tmp_path / "files", cifar_files(layout))
    if packed:
        with tarfile.open(write(tmp_path / "tar", {}) / "cifar-10-any.tar.gz", "w:gz") as archive:
            archive.add(folder, "")
    splits = sources.load_full("cifar-10", tmp_path / "tar" if packed else folder).splits
    assert splits["train"].X.shape == (100, 3, 32, 32)
    assert splits["test"].X[3, 1, 2, 5] == PIXELS[3, 1024 + 2 * 32 + 5]
    assert splits["test"].y.tolist() == LABELS.tolist()


def test_a_pickle_cannot_run_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    write(tmp_path, cifar_files(2) | {"cifar-10-batches-py/test_batch": pickle.dumps(Trap())})
    with pytest.raises(UserError, match="mkdir"):
        sources.load_full("cifar-10", tmp_path)
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize(
    ("dataset", "files", "cut"),
    [
        ("mnist", idx_files(), 9),
        ("cifar-10", cifar_files("binary"), 9),
        ("cifar-10", cifar_files("binary"), 3073),
        ("cifar-10", cifar_files(2), 900),
    ],
    ids=["idx", "binary", "whole-record", "pickle"],
)
def test_a_truncated_file_is_refused(tmp_path, dataset, files, cut):
    last = list(files)[-1]
    write(tmp_path, files | {last: files[last][:-cut]})
    with pytest.raises(UserError, match="Fetch the files again"):
        sources.load_full(dataset, tmp_path)


@pytest.fixture
def served(tmp_path, monkeypatch):
    """Points MNIST at a server on loopback, and returns the folder that it serves."""
    folder = write(tmp_path / "served", files := idx_files())
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    )
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    hashes = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    url = f"http://127.0.0.1:{server.server_port}/"
    mnist = replace(sources.SOURCES["mnist"], url=url, sha256=hashes)
    monkeypatch.setitem(sources.SOURCES, "mnist", mnist)
    monkeypatch.setenv("AUTOGRADER_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield folder
    server.shutdown()


def test_a_download_is_cached(served):
    assert sources.load_full("mnist").splits["train"].X.shape == (20, 1, 28, 28)
    for path in served.iterdir():
        path.unlink()
    assert sources.load_full("mnist").splits["test"].y.tolist() == LABELS.tolist()


def test_a_wrong_checksum_leaves_nothing_in_the_cache(served, tmp_path):
    (served / f"{IDX_FILES[0]}.gz").write_bytes(b"cut short")
    with pytest.raises(UserError, match="wrong checksum"):
        sources.load_full("mnist")
    assert not list(tmp_path.glob("cache/*/*"))


def test_no_network_is_a_clear_error(served, tmp_path, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/"
        monkeypatch.setitem(sources.SOURCES, "mnist", replace(sources.SOURCES["mnist"], url=url))
        with pytest.raises(UserError, match="Could not download"):
            sources.load_full("mnist")
    assert not list(tmp_path.glob("cache/*/*"))


def test_one_line_switches_the_data_set_and_calibrate_proposes_a_threshold(toy):
    write(toy.root / "data/cifar-10", cifar_files("binary"))
    toy.edit("assignments/toy/assignment.toml", 'dataset = "spots"', 'dataset = "cifar-10"')
    assert "autograder calibrate -a toy" in autograder("grade", cwd=toy.root, status=1)
    assert "highest safe threshold" in autograder("calibrate", "--seeds", 3, cwd=toy.root)
