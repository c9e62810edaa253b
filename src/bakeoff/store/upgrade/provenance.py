"""A study's provenance.json as releases 0.1.0 and 0.2.0 wrote it."""

from pathlib import Path
from typing import Any

from bakeoff.store.layout import SCORES
from bakeoff.store.ownership import Owner
from bakeoff.store.upgrade.folders import recorded_files

FORMAT = 3


def upgraded(stored: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Add the keys that 0.1.0 lacked, and the scores' checksum, which both kept in other files."""
    if "format" in stored:
        if stored["format"] > FORMAT:
            raise ValueError("a newer bakeoff wrote it. Upgrade to read it.")
        return stored
    config = {"defaults": "paper"} | stored["config"]
    config["scoring"] = {"r2_variance": "test_rows"} | config["scoring"]
    _, checksums = Owner(folder, maker="").manifest().get(folder / SCORES, ("", []))
    checksum = checksums[-1] if checksums else recorded_files(folder).get(SCORES)
    code = {"python": stored["packages"].get("python")} | stored["code"]
    return stored | {"code": code, "config": config, "scores_sha256": checksum}
