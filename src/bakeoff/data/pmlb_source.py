"""Where PMLB's files are. Light to import: the Snakefile uses it."""

import hashlib
import os
from pathlib import Path

from bakeoff.errors import Refused

LOCAL_COPY_VARIABLE = "BAKEOFF_PMLB_DIR"


def files_of(folder: Path) -> tuple[Path, Path]:
    return folder / f"{folder.name}.tsv.gz", folder / "metadata.yaml"


def local_folder(name: str) -> Path | None:
    """The dataset's folder in the user's copy of PMLB, if they have named one."""
    root = os.environ.get(LOCAL_COPY_VARIABLE)
    if not root:
        return None
    folder = Path(root).expanduser() / "datasets" / name
    for path in files_of(folder):
        if not path.is_file():
            raise Refused(
                f"{path} does not exist. {LOCAL_COPY_VARIABLE} must name a copy of PMLB: "
                "a folder that holds datasets/."
            )
    return folder


def cache_folder(url: str) -> Path:
    import pooch

    return pooch.os_cache("bakeoff") / hashlib.sha256(url.encode()).hexdigest()[:12]


def require_reachable(url: str, names: list[str]) -> None:
    """Stop before any job if these datasets can come neither from the cache nor the network."""
    import requests

    cache = cache_folder(url)
    if all(path.is_file() for name in names for path in files_of(cache / name)):
        return
    try:
        requests.head(url, timeout=4)
    except requests.RequestException as error:
        raise Refused(
            f"PMLB cannot be downloaded: there is no network connection to {url} "
            f"({type(error).__name__}). Set {LOCAL_COPY_VARIABLE} to a local copy of PMLB, "
            "or try `bakeoff run demo`, which needs no network."
        ) from error
