"""The rules of docs/contributing/architecture.md that a program can check."""

import ast
import re
from graphlib import TopologicalSorter

import pytest

from bakeoff.engine.resources import PACKAGE, ROOT
from bakeoff.outcomes import OUTCOMES

ORDER = """
    srl errors options invalid_settings outcomes reading datasets models store render engine
    meta_analysis comparison api cli
""".split()  # noqa: SIM905
MODULES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in sorted(PACKAGE.rglob("*.py"))
}


def folder_of(module):
    return (module + ".").split(".")[1]


def imported_names(path):
    """Imports inside functions count, and so do those for type checking."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def imported_modules(module):
    names = (name for name in imported_names(MODULES[module]) if name.startswith("bakeoff."))
    return {name if name in MODULES else name.rpartition(".")[0] for name in names} - {module}


GRAPH = {module: imported_modules(module) for module in MODULES if module != "bakeoff"}


def imports_between(is_importer, is_imported):
    return [
        f"{module} imports {other}"
        for module, others in GRAPH.items()
        for other in others
        if is_importer(module) and is_imported(other)
    ]


@pytest.mark.parametrize("folder", ORDER)
def test_a_folder_imports_only_from_those_before_it(folder):
    assert {folder_of(module) for module in GRAPH} == set(ORDER)
    later = ORDER[ORDER.index(folder) + 1 :]
    assert not imports_between(lambda m: folder_of(m) == folder, lambda m: folder_of(m) in later)


def test_the_two_products_do_not_import_each_other():
    for one, other in [("meta_analysis", "comparison"), ("comparison", "meta_analysis")]:
        importers = [module for module in GRAPH if folder_of(module) == one]
        assert importers
        assert not [m for m in importers if other in map(folder_of, GRAPH[m])]


def test_a_report_does_not_need_the_papers_sections():
    def is_peterson(module):
        return module.startswith("bakeoff.meta_analysis.peterson")

    def is_general(module):
        # The two commands hand the paper's sections to the report.
        is_command = module.endswith((".report_step", ".retabulating"))
        return folder_of(module) == "meta_analysis" and not (is_peterson(module) or is_command)

    assert not imports_between(is_general, is_peterson)


def test_no_modules_import_each_other_in_a_circle():
    assert len(list(TopologicalSorter(GRAPH).static_order())) >= len(GRAPH)


def test_no_private_part_of_a_library_is_imported():
    private = [
        f"{module} imports {name}"
        for module, path in MODULES.items()
        for name in imported_names(path)
        if re.search(r"\._[a-z]|^unittest", name, re.IGNORECASE)
    ]
    assert not private
    assert "mock" not in "".join(path.read_text() for path in ROOT.glob("workflow/rules/*.smk"))


def test_few_lines_ask_which_task_it_is():
    tasks = "|".join(OUTCOMES)
    kinds = "|".join(kind.__name__ for kind in OUTCOMES.values())
    task = rf"[\"']({tasks})[\"']"
    kind = rf"\b({kinds})\b"
    asks = re.compile(
        rf"(==|!=|\bin) [\[(]?{task}|{task} (==|!=|if|else)|[=!]= {kind}\.task|{kind}\.task [=!]="
        rf"|(isinstance\(.*|\bis |\bif .* in \(.*){kind}|\.role [=!]="
    )
    found = [
        f"{path.name}: {line.strip()}"
        for module, path in MODULES.items()
        if folder_of(module) not in ("outcomes", "srl") and path.parent.name != "kinds"
        for line in path.read_text().splitlines()
        if asks.search(line)
    ]
    assert len(found) <= 5, found
