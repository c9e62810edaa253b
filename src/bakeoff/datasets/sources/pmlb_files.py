"""PMLB's files, pinned by content: from a local copy, the cache, or the network."""

import csv
import hashlib
import os
from functools import cache
from pathlib import Path

import requests
from platformdirs import user_cache_path
from requests.adapters import HTTPAdapter
from urllib3 import BaseHTTPResponse, Retry

from bakeoff.errors import Refused

LOCAL_COPY_VARIABLE = "BAKEOFF_PMLB_DIR"
COMMIT = "872ec0a1f99ca0b55a8c8c5491da09a7da66ce13"
CLONE_ADVICE = (
    f"For a local copy, clone PMLB, run `git checkout {COMMIT}` and `git lfs pull` in it (its "
    f"master branch has renamed 24 of the datasets), and name it in {LOCAL_COPY_VARIABLE}."
)
PINS = Path(__file__).with_name("pmlb-sha256.csv")
DECLARED = "sha256.csv"  # in a local copy: the files that differ from PMLB's on purpose
PASSING = [429, 500, 502, 503, 504]  # HTTP statuses that are worth another try

Checksums = dict[str, str]  # by file name


def files_of(folder: Path) -> tuple[Path, Path]:
    return folder / f"{folder.name}.tsv.gz", folder / "metadata.yaml"


def pinned(name: str) -> Checksums:
    return _pins()[name]


@cache
def _pins() -> dict[str, Checksums]:
    return _listed(PINS)


def _listed(path: Path) -> dict[str, Checksums]:
    lines = csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines())
    try:
        return {
            line["dataset"]: {
                f"{line['dataset']}.tsv.gz": line["table_sha256"],
                "metadata.yaml": line["metadata_sha256"],
            }
            for line in lines
        }
    except KeyError as error:
        raise Refused(
            f"{path} needs the columns dataset, table_sha256, metadata_sha256."
        ) from error


def local_folder(name: str) -> Path | None:
    """Return the dataset's folder in the user's copy of PMLB, if they have named one."""
    root = os.environ.get(LOCAL_COPY_VARIABLE)
    return Path(root).expanduser() / "datasets" / name if root else None


def local_checksums(folder: Path) -> Checksums:
    """Hash a local dataset's files, each of which must be PMLB's own or be declared to differ."""
    name = folder.name
    declaration = folder.parents[1] / DECLARED
    declared = _listed(declaration).get(name, {}) if declaration.is_file() else {}
    found = {}
    for path in files_of(folder):
        if not path.is_file():
            raise Refused(
                f"{path} does not exist. {LOCAL_COPY_VARIABLE} must name a folder that holds "
                f"datasets/. {CLONE_ADVICE}"
            )
        content = path.read_bytes()
        found[path.name] = _sha256(content)
        if found[path.name] not in (pinned(name)[path.name], declared.get(path.name)):
            raise Refused(
                f"{path} {_fault(content)}. {CLONE_ADVICE} If it differs on purpose, give its "
                f"checksum in {declaration} (dataset,table_sha256,metadata_sha256)."
            )
    return found


def cache_folder(url: str) -> Path:
    return user_cache_path("bakeoff") / _sha256(url.encode())[:12]


def download(name: str, url: str) -> Path:
    """Fetch those of a dataset's files that the cache lacks, and return its folder there."""
    for path in _uncached(name, url):
        address = f"{url}/datasets/{name}/{path.name}"
        content = _get(address)
        if _sha256(content) != pinned(name)[path.name]:
            raise Refused(f"{address} {_fault(content)}. {CLONE_ADVICE}")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)  # half a file fails its checksum, and is fetched again
    return cache_folder(url) / name


def require_reachable(url: str, names: list[str]) -> None:
    """Stop before any job if these datasets can come neither from the cache nor the network."""
    if not any(_uncached(name, url) for name in names):
        return
    try:
        requests.head(url, timeout=4)
    except requests.RequestException as error:
        raise Refused(
            f"PMLB cannot be downloaded: there is no network connection to {url} "
            f"({type(error).__name__}). {CLONE_ADVICE} Or try `bakeoff run demo`, which needs no "
            "network."
        ) from error


def _uncached(name: str, url: str) -> list[Path]:
    return [
        path
        for path in files_of(cache_folder(url) / name)
        if not path.is_file() or _sha256(path.read_bytes()) != pinned(name)[path.name]
    ]


class _Patience(Retry):
    """Waits out a refusal that will pass, and says so. GitHub throttles anonymous downloads."""

    RETRY_AFTER_STATUS_CODES = frozenset([403, 429, 503])

    def sleep(self, response: BaseHTTPResponse | None = None) -> None:
        seconds = (response and self.get_retry_after(response)) or self.get_backoff_time()
        trouble = f"HTTP {response.status}" if response else "no answer"
        print(f"{self.history[-1].url}: {trouble}. Waiting {seconds:.0f} s.", flush=True)
        super().sleep(response)


def _get(address: str) -> bytes:
    # The waits add up to over an hour, by which GitHub counts its quota.
    retry = _Patience(
        total=23, backoff_factor=1, backoff_max=240, status_forcelist=PASSING, raise_on_status=False
    )
    with requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=retry))
        try:
            answer = session.get(address, timeout=30)
            if answer.ok:
                return answer.content
            trouble = f"HTTP {answer.status_code}"
        except requests.RequestException as error:
            trouble = type(error).__name__
    raise Refused(
        f"Could not download {address}: {trouble}. What has arrived is kept, so you can run again "
        f"later. {CLONE_ADVICE}"
    )


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _fault(content: bytes) -> str:
    if content.startswith(b"version https://git-lfs"):
        return "is a Git LFS pointer, not the data"
    if content.lstrip().startswith(b"<"):
        return "is an HTML page, not the data"
    return "is truncated or altered: its SHA-256 is not that of PMLB's file"
