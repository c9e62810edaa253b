"""A model.json of formats 1 and 2 has no checksum of its own."""

import hashlib
from pathlib import Path
from typing import Any

from bakeoff.store.files import json_text
from bakeoff.store.ownership import Owner


def is_unsigned_original(saved: dict[str, Any], path: Path) -> bool:
    """Say whether this is such a file, and as it was written if its folder's manifest lists it."""
    if "checksum" in saved or "outcome" in saved["table"]:
        return False
    _, checksums = Owner(path.parent, "").manifest().get(path, ("", None))
    return checksums is None or hashlib.sha256(json_text(saved).encode()).hexdigest() in checksums
