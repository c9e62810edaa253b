"""Folders written by release 0.1.0, which kept no manifest.

Their fits stay where they are. Their scores, tables and pages cannot be made again from today's
keys, so they move to a folder of their own before new ones are written.
"""

import json
import sys
from pathlib import Path
from typing import Any

SHELF = "release-0.1.0"
TABLES_MARK = "..sections.json.files"
UNLISTED = ("duplicates.csv", "record.json", "compare.yaml", "datasets/*/scores.csv")


def recorded_files(folder: Path) -> dict[str, str]:
    """Read the checksums of a study's top-level files, by their names."""
    return _read(folder / "record.json").get("files", {})


def makers(folder: Path) -> dict[Path, str]:
    """Find the files that release 0.1.0 wrote here, and their makers. Their mark comes last."""
    plan = _read(folder / "plan.json")
    if "analysis_code" in plan and "format" not in plan:
        maker = f"the study {plan['config']['name']}"
        mark = folder / "plan.json"
        files = [folder / name for name in recorded_files(folder)]
        files += [path for pattern in UNLISTED for path in folder.glob(pattern)]
    elif (folder / TABLES_MARK).is_file():
        maker = "`bakeoff tables`"
        mark = folder / TABLES_MARK
        files = []
    else:
        return {}
    lists = [*folder.glob(".*.files"), *folder.glob("sections/.*.files")]
    for path in lists:
        for name in _read(path):
            files.append(folder / name[3:] if name.startswith("../") else path.parent / name)
    return dict.fromkeys([*files, *(path for path in lists if path != mark), mark], maker)


def shelve(folder: Path, maker: str) -> None:
    """Move this maker's files of that release into a folder of their own."""
    files = [path for path, by in makers(folder).items() if by == maker]
    if not files:
        return
    shelf = folder / SHELF
    while shelf.exists():
        shelf = shelf.with_name(f"{shelf.name}+")
    for path in filter(Path.exists, files):
        moved = shelf / path.relative_to(folder)
        moved.parent.mkdir(parents=True, exist_ok=True)
        path.rename(moved)
    print(f"The results of the earlier release are kept in {shelf}.", file=sys.stderr)


def _read(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
