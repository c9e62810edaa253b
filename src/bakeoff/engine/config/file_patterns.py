"""A study's `files`, where a path is a folder or a pattern and so stands for many tables."""

import glob
import re
from pathlib import Path
from typing import Any

from bakeoff.errors import Refused

TABLE_FILE = re.compile(
    r"(?![.~])(.+?)\.(csv|tsv|xlsx|xlsm|xlsb|xls|ods|parquet|pq|dta|sav|zsav|sas7bdat|xpt)(\.gz)?",
    re.IGNORECASE,
)


def expanded(files: Any) -> Any:
    """Give each table that an entry finds that entry's options, and the name of its file."""
    if not isinstance(files, dict):
        return files
    found: dict[str, Any] = {}
    for key, entry in files.items():
        for name, each in _tables(key, entry):
            if name in found:
                raise Refused(f"files.{key}: a second table would be called {name}. Rename a file.")
            found[name] = each
    return found


def _tables(key: str, entry: Any) -> list[tuple[str, Any]]:
    path = entry.get("path") if isinstance(entry, dict) else None
    if not isinstance(path, str) or Path(path).is_file():
        return [(key, entry)]
    if Path(path).is_dir():
        paths = [each for each in Path(path).iterdir() if TABLE_FILE.fullmatch(each.name)]
    elif glob.escape(path) != path:
        paths = list(map(Path, glob.glob(path, recursive=True)))  # noqa: PTH207  it may be absolute
    else:
        return [(key, entry)]
    paths = sorted(filter(Path.is_file, paths))
    if not paths:
        raise Refused(f"files.{key}: {path} holds no table.")
    return [(_name(each), entry | {"path": str(each)}) for each in paths]


def _name(path: Path) -> str:
    match = TABLE_FILE.fullmatch(path.name)
    return re.sub(r"[^\w.+-]+", "_", match[1] if match else path.stem).lstrip(".+-")
