"""A study's provenance.json as releases 0.1.0 and 0.2.0 wrote it."""

from typing import Any

FORMAT = 3


def upgraded(stored: dict[str, Any]) -> dict[str, Any]:
    """Add the keys of the config that release 0.1.0 lacked, with the values that it implied."""
    if stored.get("format", 2) >= FORMAT:
        return stored
    config = {"defaults": "paper"} | stored["config"]
    config["scoring"] = {"r2_variance": "test_rows"} | config["scoring"]
    return stored | {"config": config}
