"""What a fit ran on. Its record keeps this, and a study's provenance is merged from the records."""

import importlib.metadata
import os
import platform
import shutil
import subprocess
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from bakeoff.models.imports import distributions
from bakeoff.store.files import fingerprint, sha256

PACKAGE = Path(__file__).parents[1]


def environment(libraries: Iterable[str]) -> dict[str, Any]:
    """Describe the code, the hardware, and these libraries, named as a model imports them."""
    modules = set(libraries) - {"bakeoff"}
    names = sorted({name for module in modules for name in distributions(module)})
    packages = {name: _version(name) for name in names}
    return {"code": code(), "packages": packages, "hardware": _hardware()}


def pooled(values: list[Any]) -> Any:
    """Merge descriptions: keep what all agree on, and list the values where they differ."""
    if all(isinstance(value, dict) for value in values):
        keys = dict.fromkeys(key for value in values for key in value)
        return {key: pooled([value[key] for value in values if key in value]) for key in keys}
    distinct = sorted(
        {v for each in values for v in (each if isinstance(each, list) else [each])}, key=str
    )
    return distinct[0] if len(distinct) == 1 else distinct


@cache
def code() -> dict[str, str | None]:
    root = PACKAGE.parents[1]
    commit = None
    if (root / ".git").exists() and shutil.which("git"):
        command = ["git", "-C", str(root), "describe", "--always", "--dirty", "--abbrev=12"]
        commit = subprocess.run(command, capture_output=True, text=True).stdout.strip() or None
    versions = {"python": platform.python_version(), "snakemake": _version("snakemake")}
    return {"version": _version("bakeoff"), "commit": commit, "source": source(), **versions}


@cache
def source() -> str:
    """Fingerprint this package. New code makes the tables again, though never a fit."""
    kinds = {".py", ".csv", ".html", ".css", ".js"}
    return fingerprint(
        [sha256(path) for path in sorted(PACKAGE.rglob("*")) if path.suffix in kinds]
    )


_version = cache(importlib.metadata.version)


@cache
def _hardware() -> dict[str, Any]:
    details = Path("/proc/cpuinfo")  # on Linux, platform.processor() tells only the architecture
    lines = details.read_text().splitlines() if details.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return {
        "system": platform.system(),
        "machine": platform.machine(),
        "processor": next(names, None) or platform.processor(),
        "cores": os.cpu_count(),
        "memory_gb": round(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30),
    }
