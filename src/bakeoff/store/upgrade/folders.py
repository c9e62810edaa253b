"""Folders written by release 0.1.0, which kept no manifest.

Their fits stay where they are. Their scores, tables and pages cannot be made again from today's
keys, so they move to a folder of their own before new ones are written.
"""

import json
import sys
from itertools import count
from pathlib import Path
from typing import Any

SHELF = "release-0.1.0"
UNLISTED = ("duplicates.csv", "record.json", "compare.yaml", "datasets/*/scores.csv")


def makers(folder: Path) -> dict[Path, str]:
    """The files that release 0.1.0 wrote here, with their makers. What marks them comes last."""
    plan, files = _read(folder / "plan.json"), []
    if "analysis_code" in plan and "format" not in plan:
        maker, mark = f"the study {plan['config']['name']}", folder / "plan.json"
        files += [folder / name for name in _read(folder / "record.json").get("files", {})]
        files += [path for pattern in UNLISTED for path in folder.glob(pattern)]
    elif (mark := folder / "..sections.json.files").is_file():
        maker = "`bakeoff tables`"
    else:
        return {}
    lists = [*folder.glob(".*.files"), *folder.glob("sections/.*.files")]
    for path in lists:
        names = _read(path)
        files += [folder / n[3:] if n.startswith("../") else path.parent / n for n in names]
    return dict.fromkeys([*files, *(path for path in lists if path != mark), mark], maker)


def shelve(folder: Path, maker: str) -> None:
    if not (files := [path for path, by in makers(folder).items() if by == maker]):
        return
    names = (folder / (SHELF + "+" * tries) for tries in count())
    shelf = next(name for name in names if not name.exists())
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
