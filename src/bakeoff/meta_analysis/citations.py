"""The BibTeX entries that a study's methods cite: ours, and those of a user's `cite`."""

import re
from collections.abc import Iterable
from importlib.resources import files

from bakeoff.engine.config.config import Config

ENTRY = re.compile(r"(@\w+\s*\{)\s*([^\s,{}]*)\s*(,.*?)\s*(?=@\w+\s*\{|\Z)", re.DOTALL)


def entries(bibtex: str, stem: str = "") -> dict[str, str]:
    """Each entry by its key. One without a key, as R's citation() writes it, gets a number."""
    found = {}
    for number, (start, key, fields) in enumerate(ENTRY.findall(bibtex), start=1):
        key = key or f"{stem}{number}"
        found[key] = start + key + fields
    return found


def users_entries(config: Config, model: str) -> dict[str, str]:
    return entries(config.settings.get(model, {}).get("cite") or "", model)


def references(text: str, configs: Iterable[Config]) -> dict[str, str]:
    """The entries that this text cites as [@key], by key."""
    known = entries((files("bakeoff.meta_analysis") / "references.bib").read_text("utf-8"))
    for config in configs:
        for model in config.models:
            known |= users_entries(config, model)
    return {key: entry for key, entry in known.items() if f"@{key}]" in text or f"@{key};" in text}
