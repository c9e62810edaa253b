import ast
import re

import pytest

from bakeoff.engine.resources import PACKAGE
from bakeoff.outcomes import OUTCOMES

ORDER = ["srl", "errors", "options", "invalid_settings", "outcomes", "reading"]
ORDER += ["datasets", "models"]
ORDER += ["store", "render", "engine", "meta_analysis", "comparison", "api", "cli"]
SOURCES = sorted(path for path in PACKAGE.rglob("*.py") if path != PACKAGE / "__init__.py")


def layer(path):
    return path.relative_to(PACKAGE).with_suffix("").parts[0]


def imported(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("folder", ORDER)
def test_a_folder_imports_only_from_those_before_it(folder):
    assert {layer(path) for path in SOURCES} == set(ORDER)
    allowed = ORDER[: ORDER.index(folder) + 1]
    upward = [
        (path.name, name)
        for path in SOURCES
        if layer(path) == folder
        for name in imported(path)
        if name.startswith("bakeoff.") and name.split(".")[1] not in allowed
    ]
    assert upward == []


def test_few_lines_ask_which_task_it_is():
    tasks, kinds = "|".join(OUTCOMES), "|".join(kind.__name__ for kind in OUTCOMES.values())
    task, kind = rf"[\"']({tasks})[\"']", rf"\b({kinds})\b"
    asks = re.compile(
        rf"(==|!=|\bin) [\[(]?{task}|{task} (==|!=|if|else)|[=!]= {kind}\.task|{kind}\.task [=!]="
        rf"|(isinstance\(.*|\bis |\bif .* in \(.*){kind}|\.role [=!]="
    )
    found = [
        f"{path.name}: {line.strip()}"
        for path in SOURCES
        if layer(path) not in ("outcomes", "srl") and path.parent.name != "kinds"
        for line in path.read_text().splitlines()
        if asks.search(line)
    ]
    assert len(found) <= 5, found
