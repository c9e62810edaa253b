import gzip
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from bakeoff.data import pmlb
from bakeoff.errors import Refused

TABLE = gzip.compress(b"x\tg\ttarget\n1.5\t10\t1\n2.5\t9\t2\n\t9\t2\n3.5\t9\t1\n")
METADATA = b"features:\n- {name: x, type: continuous}\n- {name: g, type: nominal}\n"
POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:0a\nsize 12\n"
PAGE = b"<!DOCTYPE html><html>Too many requests</html>"


@pytest.fixture
def server():
    """Each request for a file gets the next of its answers, and then the last one again."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            served.requests.append(self.path)
            answers = served.answers[self.path.removeprefix("/datasets/toy/")]
            answer = answers.pop(0) if len(answers) > 1 else answers[0]
            self.send_response(answer if isinstance(answer, int) else 200)
            self.end_headers()
            self.wfile.write(b"" if isinstance(answer, int) else answer)

    with HTTPServer(("127.0.0.1", 0), Handler) as served:
        served.answers = {"toy.tsv.gz": [TABLE], "metadata.yaml": [METADATA]}
        served.requests, served.url = [], f"http://127.0.0.1:{served.server_port}"
        threading.Thread(target=served.serve_forever, args=(0.01,)).start()
        yield served
        served.shutdown()


def test_a_download_is_typed_by_its_metadata_and_cached(server, tmp_path):
    pmlb.download("toy", server.url, tmp_path)
    dataset = pmlb.read(pmlb.download("toy", server.url, tmp_path))
    assert len(server.requests) == 2
    assert (dataset.outcome.task, list(dataset.outcome.values)) == ("binary", [0, 1, 0])
    assert list(dataset.predictors["x"]) == [1.5, 2.5, 3.5]
    assert list(dataset.predictors["g"].cat.categories) == ["9", "10"]


def test_a_passing_fault_is_retried(server, tmp_path):
    server.answers["toy.tsv.gz"] = [503, TABLE]
    assert len(pmlb.read(pmlb.download("toy", server.url, tmp_path)).outcome) == 3


@pytest.mark.parametrize(
    ("name", "answer", "cause"),
    [
        ("toy.tsv.gz", POINTER, "Git LFS pointer"),
        ("toy.tsv.gz", PAGE, "HTML page"),
        ("toy.tsv.gz", TABLE[:-9], "truncated"),
        ("toy.tsv.gz", b"", "truncated"),
        ("toy.tsv.gz", 404, "404"),
        ("metadata.yaml", PAGE, "HTML page"),
        ("metadata.yaml", METADATA[:30], "truncated"),
        ("metadata.yaml", METADATA[:40], "truncated"),
    ],
)
def test_what_is_not_the_data_is_refused_and_never_cached(server, tmp_path, name, answer, cause):
    good, server.answers[name] = server.answers[name], [answer]
    with pytest.raises(Refused, match=f"{name}.*{cause}"):
        pmlb.download("toy", server.url, tmp_path)
    assert not (tmp_path / "toy" / name).exists()
    server.answers[name] = good
    assert len(pmlb.read(pmlb.download("toy", server.url, tmp_path)).outcome) == 3


def test_a_pointer_in_a_local_copy_is_refused(tmp_path):
    (tmp_path / f"{tmp_path.name}.tsv.gz").write_bytes(POINTER)
    with pytest.raises(Refused, match="Git LFS pointer"):
        pmlb.read(tmp_path)
