"""A stored result is a folder of files and a `record.json`, which is written last.

The record holds the checksum of each file and of itself, so a result is whole or it is absent.
"""

import hashlib
import json
from pathlib import Path
from typing import Any

from bakeoff.errors import Damaged, Refused
from bakeoff.study.files import fingerprint, sha256, write_bytes, write_json

RECORD = "record.json"
FORMAT = 1


def write_record(folder: Path, content: dict[str, Any], files: dict[str, bytes]) -> None:
    for name, data in files.items():
        write_bytes(folder / name, data)
    checksums = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    record = json.loads(json.dumps({"format": FORMAT, **content, "files": checksums}))
    write_json(folder / RECORD, record | {"checksum": fingerprint(record)})


def read_record(folder: Path) -> dict[str, Any]:
    """The record, once it and all its files have proved whole."""
    try:
        record = json.loads((folder / RECORD).read_bytes())
        whole = record.pop("checksum") == fingerprint(record)
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
        whole = False
    if not whole:
        raise Damaged(folder / RECORD)
    if record["format"] > FORMAT:
        raise Refused(f"{folder / RECORD} was written by a newer bakeoff. Upgrade to read it.")
    for name, checksum in record["files"].items():
        if not (folder / name).is_file() or sha256(folder / name) != checksum:
            raise Damaged(folder / name)
    return dict(record)
