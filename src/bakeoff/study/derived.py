"""Tables, figures and pages: files that follow from the fits, and whose number varies.

The workflow knows one output of each step. A hidden list beside it holds the checksums of all
that the step wrote, so that a damaged file is made again and an outdated one is removed.
"""

import json
import os
from pathlib import Path

from bakeoff.study.files import sha256, write_bytes, write_json

SUFFIX = ".files"


def write_derived(output: Path, content: bytes, others: dict[Path, bytes]) -> None:
    """Write the others and then, as the sign that all are there, the step's output."""
    names = {os.path.relpath(path, output.parent): path for path in [*others, output]}
    for name, checksum in listed(output).items():
        if name not in names and _is_whole(output.parent / name, checksum):
            (output.parent / name).unlink()
    for path, data in (others | {output: content}).items():
        write_bytes(path, data)
    write_json(_list_of(output), {name: sha256(path) for name, path in names.items()})


def listed(output: Path) -> dict[str, str]:
    """What was last written with this output: path from its folder -> checksum."""
    try:
        return dict(json.loads(_list_of(output).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}


def clear_damaged(folder: Path) -> None:
    """Remove each output in the folder that is not whole, or one of whose files is not."""
    for path in folder.glob(f".*{SUFFIX}"):
        output = folder / path.stem[1:]
        files = listed(output)
        if not files or not all(_is_whole(folder / name, files[name]) for name in files):
            output.unlink(missing_ok=True)


def _list_of(output: Path) -> Path:
    return output.with_name(f".{output.name}{SUFFIX}")


def _is_whole(path: Path, checksum: str) -> bool:
    return path.is_file() and sha256(path) == checksum
