"""A stored result is a folder of files and a `record.json`, which is written last.

The record holds the checksum of each file and of itself, so a result is whole or it is absent.
"""

import json
from pathlib import Path
from typing import Any

from bakeoff.errors import Damaged, Refused
from bakeoff.store.files import checksum, fingerprint, json_text, sha256, write_bytes, write_text
from bakeoff.store.layout import RECORD, RESULT_FILES

FORMAT = 1
NOT_APPLICABLE = "not applicable"
WITHOUT_A_RESULT = ("failed", "timeout")
STATUSES = ["ok", *WITHOUT_A_RESULT, NOT_APPLICABLE]


def write_record(folder: Path, content: dict[str, Any], files: dict[str, bytes]) -> None:
    for name, data in files.items():
        write_bytes(folder / name, data)
    checksums = {name: checksum(data) for name, data in files.items()}
    record = json.loads(json.dumps({"format": FORMAT, **content, "files": checksums}))
    write_text(folder / RECORD, json_text(record | {"checksum": fingerprint(record)}))


def read_record(folder: Path) -> dict[str, Any]:
    """Return the record, once it and all its files have proved whole."""
    record, faulty = _examine(folder)
    if faulty:
        raise Damaged(faulty[0])
    return record


def changed_files(folder: Path) -> list[Path]:
    """List a result's files that are damaged, edited or gone, or none if it was never made."""
    was_made = (folder / RECORD).exists() or any(folder.glob("*.parquet"))
    return _examine(folder)[1] if was_made else []


def remove_result(folder: Path) -> None:
    """Remove a result with any copies and half-written files of it, but nothing of a user's."""
    for name in RESULT_FILES:
        kept_copies = folder.glob(f"{Path(name).stem}.kept-*")
        for path in [folder / name, *kept_copies, *folder.glob(f".{name}.*.tmp")]:
            path.unlink(missing_ok=True)
    if not any(folder.iterdir()):
        folder.rmdir()


def _examine(folder: Path) -> tuple[dict[str, Any], list[Path]]:
    try:
        record = json.loads((folder / RECORD).read_bytes())
        whole = record.pop("checksum") == fingerprint(record)
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError, AttributeError):
        whole = False
    if not whole:
        return {}, [folder / RECORD]
    if record["format"] > FORMAT:
        raise Refused(f"{folder / RECORD} was written by a newer bakeoff. Upgrade to read it.")
    files = {folder / name: expected for name, expected in record["files"].items()}
    return record, [path for path in files if not path.is_file() or sha256(path) != files[path]]
