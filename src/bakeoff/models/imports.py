"""The code that a user's model rests on: their own modules, and the libraries that those import."""

import ast
import hashlib
import importlib.metadata
import importlib.util
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.machinery import ModuleSpec
from pathlib import Path


@dataclass(frozen=True)
class Imports:
    own: dict[str, str]  # module -> the checksum of its file
    libraries: set[str]


def imports_of(paths: Iterable[str]) -> Imports:
    """All that these paths import. It reads source, so an import inside a function counts too."""
    found = Imports({}, set())
    waiting = [path.replace(":", ".") for path in paths]
    while waiting:
        parts = waiting.pop().split(".")
        if parts[0] in sys.stdlib_module_names:
            continue
        if _is_library(parts[0]):
            found.libraries.add(parts[0])
            continue
        for name in (".".join(parts[:end]) for end in range(1, len(parts) + 1)):
            spec = None if name in found.own else _spec(name)
            if spec is None or not spec.has_location:
                continue
            path = Path(str(spec.origin))
            found.own[name] = hashlib.sha256(path.read_bytes()).hexdigest()
            if path.suffix == ".py":
                waiting += _imported_by(path, spec.parent)
    return found


def modules_beside(script: Path) -> list[Path]:
    """The files in a Python script's folder that it imports, or that those import in turn."""
    found = [script] if script.suffix == ".py" else []
    for path in found:
        with suppress(SyntaxError):  # the fit will say so
            for module in {name.partition(".")[0] for name in _imported_by(path, None)}:
                files = [
                    *script.parent.glob(f"{module}.py"),
                    *script.parent.glob(f"{module}/**/*.py"),
                ]
                found += set(files) - set(found)
    return sorted(found[1:])


def distributions(module: str) -> list[str]:
    """The names of the installed packages that provide a top-level module."""
    return _distributions_by_module().get(module, [])


_distributions_by_module = cache(importlib.metadata.packages_distributions)


def _is_library(module: str) -> bool:
    """Whether it came from an index. One from a folder or from git changes under one version."""
    released = (
        importlib.metadata.distribution(name).read_text("direct_url.json") is None
        for name in distributions(module)
    )
    return module == "bakeoff" or any(released)


def _spec(name: str) -> ModuleSpec | None:
    try:
        return importlib.util.find_spec(name)
    except (ImportError, ValueError):  # the name is a class or a function, or is not installed
        return None


def _imported_by(path: Path, package: str | None) -> Iterator[str]:
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)
