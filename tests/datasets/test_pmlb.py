import gzip
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from bakeoff.datasets.sources import pmlb, pmlb_files
from bakeoff.datasets.sources.pmlb import catalog
from bakeoff.errors import Refused

ROWS = b"x\tg\ttarget\n1.5\t10\t1\n2.5\t9\t2\n\t9\t2\n3.5\t9\t1\n"
# With the time in them, test names would differ between workers.
TABLE, CUT = gzip.compress(ROWS, mtime=0), gzip.compress(ROWS[:-8], mtime=0)
METADATA = b"features:\n- {name: x, type: continuous}\n- {name: g, type: nominal}\n"
POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:0a\nsize 12\n"
PAGE = b"<!DOCTYPE html><html>Too many requests</html>"
FAULTS = [
    ("toy.tsv.gz", POINTER, "Git LFS pointer"),
    ("toy.tsv.gz", PAGE, "HTML page"),
    ("toy.tsv.gz", TABLE[:-9], "truncated"),
    ("toy.tsv.gz", CUT, "truncated or altered"),
    ("toy.tsv.gz", b"", "truncated"),
    ("metadata.yaml", METADATA.replace(b"nominal", b"ordinal"), "altered"),
]


def sha256(content):
    return hashlib.sha256(content).hexdigest()


@pytest.fixture
def toy(monkeypatch, tmp_path):
    pins = {"toy.tsv.gz": sha256(TABLE), "metadata.yaml": sha256(METADATA)}
    monkeypatch.setattr(pmlb_files, "_pins", lambda: {"toy": pins})
    monkeypatch.setattr(pmlb_files, "cache_folder", lambda url: tmp_path / "cache")
    folder = tmp_path / "datasets" / "toy"
    folder.mkdir(parents=True)
    (folder / "toy.tsv.gz").write_bytes(TABLE)
    (folder / "metadata.yaml").write_bytes(METADATA)
    return folder


@pytest.fixture
def server(toy, monkeypatch):
    """Each request for a file gets the next of its answers, and then the last one again."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            served.requests.append(self.path)
            answers = served.answers[self.path.removeprefix("/datasets/toy/")]
            answer = answers.pop(0) if len(answers) > 1 else answers[0]
            status, *wait = answer if isinstance(answer, tuple) else (200,)
            self.send_response(status)
            if wait:
                self.send_header("Retry-After", *wait)
            self.end_headers()
            self.wfile.write(answer if status == 200 else b"")

    with HTTPServer(("127.0.0.1", 0), Handler) as served:
        served.answers = {"toy.tsv.gz": [TABLE], "metadata.yaml": [METADATA]}
        served.requests, served.url, served.waits = [], f"http://127.0.0.1:{served.server_port}", []
        monkeypatch.setattr("time.sleep", served.waits.append)
        threading.Thread(target=served.serve_forever, args=(0.01,)).start()
        yield served
        served.shutdown()


def test_every_dataset_of_the_catalog_is_pinned():
    assert all(len(pmlb_files.pinned(name)) == 2 for name in catalog())


def test_a_download_is_typed_by_its_metadata_and_cached(server):
    pmlb_files.download("toy", server.url)
    dataset = pmlb.read(pmlb_files.download("toy", server.url))
    assert len(server.requests) == 2
    assert (dataset.outcome.task, list(dataset.outcome.values)) == ("binary", [0, 1, 0])
    assert list(dataset.predictors["x"]) == [1.5, 2.5, 3.5]
    assert list(dataset.predictors["g"].cat.categories) == ["9", "10"]


def test_a_damaged_cache_is_fetched_again(server):
    cached = pmlb_files.download("toy", server.url) / "toy.tsv.gz"
    cached.write_bytes(CUT)
    pmlb_files.download("toy", server.url)
    assert cached.read_bytes() == TABLE


def test_throttling_is_outlasted_for_minutes_and_the_wait_is_shown(server, capsys):
    server.answers["toy.tsv.gz"] = [*[(429,)] * 8, (403, "90"), (503,), TABLE]
    assert len(pmlb.read(pmlb_files.download("toy", server.url)).outcome) == 3
    assert server.waits == [2, 4, 8, 16, 32, 64, 128, 90, 240]
    assert "HTTP 403. Waiting 90 s." in capsys.readouterr().out


@pytest.mark.parametrize("status", [404, 429])
def test_what_has_arrived_is_kept_when_the_rest_cannot(server, tmp_path, status):
    server.answers["metadata.yaml"] = [(status,)]
    with pytest.raises(Refused, match=f"metadata.yaml: HTTP {status}.*{pmlb_files.COMMIT}"):
        pmlb_files.download("toy", server.url)
    assert [path.name for path in (tmp_path / "cache/toy").iterdir()] == ["toy.tsv.gz"]
    assert (sum(server.waits) > 3600) if status == 429 else not server.waits


@pytest.mark.parametrize(("name", "content", "cause"), FAULTS)
def test_what_is_not_the_data_is_refused_and_never_cached(server, tmp_path, name, content, cause):
    server.answers[name] = [content]
    with pytest.raises(Refused, match=f"{name}.*{cause}"):
        pmlb_files.download("toy", server.url)
    assert not (tmp_path / "cache/toy" / name).exists()


@pytest.mark.parametrize(("name", "content", "cause"), FAULTS)
def test_what_is_not_the_data_is_refused_in_a_local_copy(toy, name, content, cause):
    (toy / name).write_bytes(content)
    with pytest.raises(Refused, match=f"toy/{name}.*{cause}.*{pmlb_files.COMMIT}"):
        pmlb_files.local_checksums(toy)


def test_a_local_copy_may_declare_what_differs(toy, tmp_path):
    (toy / "toy.tsv.gz").write_bytes(CUT)
    header = "dataset,table_sha256,metadata_sha256\n"
    (tmp_path / "sha256.csv").write_text(f"{header}toy,{sha256(CUT)},{sha256(METADATA)}\n")
    assert pmlb_files.local_checksums(toy)["toy.tsv.gz"] == sha256(CUT)
    (toy / "toy.tsv.gz").write_bytes(CUT[:-1])
    with pytest.raises(Refused, match="toy.tsv.gz"):
        pmlb_files.local_checksums(toy)
