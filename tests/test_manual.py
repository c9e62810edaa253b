"""The manual's tutorials are followed as they are written, each in an empty folder."""

import doctest
import importlib
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import typer

import bakeoff
from bakeoff.cli.app import app
from bakeoff.engine.resources import REFERENCE, ROOT

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
BLOCK = re.compile(r"(?P<before>[^\n]*)\n+```(?P<language>\w+)\n(?P<code>.*?)```\n", re.DOTALL)


def tutorial(name):
    return (DOCS / "tutorials" / f"{name}.md").read_text(encoding="utf-8")


def run(command, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        command,
        cwd=folder,
        env=os.environ | {"PATH": path},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def words(text):
    """Leave out the numbers, whose last digits may depend on the machine."""
    return " ".join(re.sub(r"[-−+]?\d[\d.]*", "0", text).split())


def follow(text, folder):
    """Save a page's files and run its commands. Return what each block of commands printed."""
    printed = []
    for block in BLOCK.finditer(text):
        code = block["code"]
        if file := re.search(r"as `(\S+)`:$", block["before"]):
            (folder / file[1]).write_text(code, encoding="utf-8")
        elif block["language"] == "console":
            command, shown = code.removeprefix("$ ").split("\n", 1)
            done = run(["bash", "-c", command], folder)
            assert done.returncode == (2 if shown.startswith("Error") else 0), done.stdout
            assert words(shown) in words(done.stdout)
        elif block["language"] in ("sh", "python") and "do not run" not in block["before"]:
            program = ["bash", "-ec"] if block["language"] == "sh" else [sys.executable, "-c"]
            done = run([*program, code], folder)
            assert done.returncode == 0, done.stdout
            printed.append(done.stdout)
    return printed


def test_the_papers_study(tmp_path):
    _, _, status, _ = follow(tutorial("paper"), tmp_path)

    scores = pd.read_csv(tmp_path / "results/small/scores.csv").set_index(["dataset", "model"])
    assert list(scores["status"]) == ["ok"] * 12
    records = (tmp_path / "results/small").glob("datasets/*/fits/*/*/record.json")
    latest = max(records, key=lambda path: path.stat().st_mtime_ns)
    assert latest.parent == tmp_path / "results/small" / scores.at[("ccard", "srl"), "fit"]
    assert "none is left" in status
    for name in ("report.html", "table2.tex", "table3.tex"):
        assert (tmp_path / "paper" / name).stat().st_size > 0


def test_your_method_in_the_league(tmp_path):
    (tmp_path / "real").mkdir()  # the study as the wheel has it, without its predictions
    for name in ("scores.csv", "provenance.json", "intervals.csv"):
        shutil.copy(REFERENCE / "real" / name, tmp_path / "real")

    follow(tutorial("league").replace("extends: real", "extends: ./real"), tmp_path)

    results = tmp_path / "results/splines"
    scores = pd.read_csv(results / "scores.csv")
    assert set(scores["status"]) == {"ok"}
    assert scores.query("model == 'splines'")["dataset"].nunique() == 4
    assert not list(results.glob("datasets/*/fits/catboost"))
    stored = pd.read_csv(tmp_path / "real/intervals.csv").query("model == 'catboost'")
    shown = pd.read_csv(results / "tables/by_dataset.csv").merge(stored, on=["dataset", "model"])
    assert len(shown) == 4
    assert list(shown["ci_low_x"]) == pytest.approx(list(shown["ci_low_y"]))


@pytest.fixture(scope="module")
def own_table(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own-table")
    follow(tutorial("your-own-table"), folder)
    return folder


def test_your_own_table(own_table):
    assert len(bakeoff.load(own_table / "results").model.terms_) == 4
    scored = pd.read_csv(own_table / "scored.csv")
    assert scored["prediction"].corr(scored["progression"]) > 0.6
    assert (own_table / "checked/report.html").exists()
    assert (own_table / "model.xlsx").exists()


def test_the_examples_of_the_api_go_on_from_that_tutorial(own_table, tmp_path, monkeypatch):
    shutil.copytree(own_table, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    later = pd.read_csv("later.csv")
    result = bakeoff.load("results")
    names = {"bakeoff": bakeoff, "result": result, "later": later}
    modules = "comparison.verdict comparison.validate comparison.validation"
    for name in [*modules.split(), "api.comparison", "api.comparing"]:
        module = importlib.import_module(f"bakeoff.{name}")
        tried = doctest.testmod(module, extraglobs=names, optionflags=doctest.ELLIPSIS)
        assert tried.attempted > 0
        assert tried.failed == 0

    # The last example has used the folder again, which changes nothing that was loaded before.
    assert not bakeoff.load("results").predict(later).equals(result.predict(later))
    shutil.rmtree("results")
    original = bakeoff.load(own_table / "results")
    assert result.predict(later).equals(original.predict(later))
    assert result.validate(later).validation == original.validate(later).validation
    assert result.model.equation() == original.model.equation()
    assert result.scores.equals(original.scores)
    assert result._repr_html_() == original._repr_html_()
    assert result.export("a.sql").read_bytes() == original.export("a.sql").read_bytes()


def test_every_command_in_the_manual_has_the_options_that_it_is_given():
    commands = typer.main.get_command(app).commands
    text = "\n".join(page.read_text(encoding="utf-8") for page in PAGES).replace("\\\n", "")
    lines = re.findall(r"^(?:\$ |\./run )?bakeoff ([a-z]+)( [^`\n]*--.*)$", text, re.MULTILINE)
    assert len(lines) > 30
    for name, arguments in lines:
        known = {flag for each in commands[name].params for flag in each.opts + each.secondary_opts}
        typed = [word.partition("=")[0] for word in shlex.split(arguments, comments=True)]
        assert {word for word in typed if word.startswith("--")} <= known, arguments


def test_the_links_of_the_readme_lead_somewhere():
    """Sphinx checks those of the other pages."""
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", PAGES[0].read_text(encoding="utf-8"))
    assert targets
    assert not [target for target in targets if not (ROOT / target).exists()]
