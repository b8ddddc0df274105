import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

import replicast
from replicast.core import datasets as registry

CONTENT = b"z\n2.5\n"


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A data set `toy`, and the file behind it on a loopback server."""
    file = tmp_path / "site" / "toy.csv"
    file.parent.mkdir()
    file.write_bytes(CONTENT)
    toy = registry.Dataset(
        "toy.csv", "audit", "A toy", "toy.csv", hashlib.sha256(CONTENT).hexdigest()
    )
    monkeypatch.setitem(registry.DATASETS, "toy", toy)
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=file.parent)
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("REPLICAST_DOWNLOAD_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("REPLICAST_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.delenv("REPLICAST_DATA", raising=False)
        yield file
        server.shutdown()


def test_a_download_is_cached(served):
    assert registry.local_copy("toy") is None
    listing = replicast.datasets("toy").to_frame().set_index("name")
    served.unlink()
    assert str(registry.locate("toy")) == listing.path["toy"]
    assert registry.locate("toy").read_bytes() == CONTENT


def test_a_damaged_cache_is_fetched_again(served):
    registry.locate("toy").write_text("cut sh")
    assert registry.locate("toy").read_bytes() == CONTENT


def test_a_changed_or_missing_download_is_refused(served, cli):
    served.write_text("z\n9\n")
    assert "another checksum" in cli("datasets", "toy").err
    served.unlink()
    assert "REPLICAST_DATA" in cli("datasets", "toy").err
    assert registry.local_copy("toy") is None


def test_a_local_folder_is_checked_too(served, monkeypatch):
    monkeypatch.setenv("REPLICAST_DATA", str(served.parents[1]))
    assert registry.locate("toy") == served
    served.write_text("z\n9\n")
    with pytest.raises(replicast.InputError, match="another checksum"):
        registry.locate("toy")


def test_the_public_files_have_the_recorded_checksums(shared, monkeypatch):
    monkeypatch.setenv("REPLICAST_DATA", str(shared / "data"))
    assert all(replicast.datasets("all").to_frame().path)


def test_shipped_examples_exist_and_say_that_they_are_simulated():
    for name, dataset in registry.DATASETS.items():
        if not dataset.remote:
            assert registry.locate(name).is_file()
            assert "simulated" in name
            assert "simulated" in dataset.about.lower()
