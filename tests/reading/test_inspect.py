import itertools
import json
import shlex
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from bakeoff.cli.app import app
from bakeoff.datasets.dataset import Dataset
from bakeoff.errors import Refused
from bakeoff.reading.user_file import UserFile

ROWS = 120


def inspect(*arguments):
    return CliRunner().invoke(app, ["inspect", *map(str, arguments)], catch_exceptions=False).stdout


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "row": range(ROWS),
            "dose": rng.uniform(1, 9, ROWS).round(2),
            "ward": rng.choice(["ICU", "ED"], ROWS),
            "y": rng.choice(["yes", "no"], ROWS),
        }
    )


def test_what_is_shown(table, tmp_path):
    table.loc[0, "dose"] = table.loc[1, "y"] = None
    table.loc[2, "ward"] = "HDU"
    table.to_csv(tmp_path / "t.csv", index=False)
    used = table.drop(1)
    assert json.loads(inspect(tmp_path / "t.csv", "--target", "y", "--json")) == {
        "task": "binary",
        "rows_used": ROWS - 1,
        "positive_class": "yes",
        "dropped_rows": {"no value of y": 1},
        "dropped_columns": {"row": "a row ID: whole numbers that count the rows"},
        "notes": [],
        "columns": {
            "dose": {"kind": "number", "missing": 1, "range": [used.dose.min(), used.dose.max()]},
            "ward": {"kind": "factor", "missing": 0, "levels": list(used.ward.unique())},
        },
    }
    text = inspect(tmp_path / "t.csv", "--target", "y")
    assert all(part in text for part in ("Rows used: 119", "1 missing", "3 levels", "a row ID"))


def faults(table, rng):
    """Columns that are each refused, under names that a shell would trip on."""
    return {
        "it's known": table.y.map({"yes": "gone", "no": "here"}),
        "-age=": rng.choice([*range(20, 60), 999, 999], ROWS),
        "$(level) *": rng.choice([*map(str, range(30)), ">=90", "not sure"], ROWS),
        "zip; code": rng.choice(["02134", "10001", "94110"], ROWS),
        "patient": rng.permutation(ROWS) // 4,
        "visit date": rng.integers(45_000, 45_050, ROWS),
        "follow-up days": rng.integers(0, 60, ROWS),
    }


@pytest.mark.parametrize("seed", range(12))
def test_the_advised_command_settles_every_objection(table, tmp_path, seed):
    rng = np.random.default_rng(seed)
    columns = faults(table, rng)
    chosen = list(map(str, rng.choice(list(columns), rng.integers(1, 6), replace=False)))
    table = table.assign(**{name: columns[name] for name in chosen})
    if seed % 3 == 0:
        table.loc[:2, "y"] = "unknown"
    header, rows = table.to_csv(index=False).split("\n", 1)
    file = tmp_path / "my table's.csv"
    file.write_text(
        header + "\n" + ",mg,,\n".replace("\n", "," * len(chosen) + "\n") * (seed % 2) + rows
    )
    with pytest.raises(Refused) as refusal:
        inspect(file, "--target", "y", "--json", "--drop", "ward")
    *causes, command = str(refusal.value).splitlines()
    assert all(repr(name) in "".join(causes) for name in chosen)
    assert shlex.split(command)[:2] == ["bakeoff", "inspect"]
    assert "ward" in json.loads(inspect(*shlex.split(command)[2:]))["dropped_columns"]


def test_the_advice_may_take_an_option_away(table, tmp_path):
    table.to_csv(tmp_path / "t.csv", index=False)
    with pytest.raises(Refused, match="2 groups") as refusal:
        inspect(tmp_path / "t.csv", "--target", "y", "--group", "ward")
    assert str(refusal.value).endswith("t.csv --target y")


def test_no_command_is_advised_that_would_fail(table, tmp_path):
    table[["y"]].assign(copy=table.y).to_csv(tmp_path / "t.csv", index=False)
    with pytest.raises(Refused, match="No column is left") as refusal:
        inspect(tmp_path / "t.csv", "--target", "y")
    assert "bakeoff inspect" not in str(refusal.value)


def test_a_study_is_told_the_options_to_write(table, tmp_path):
    table.assign(copy=table.y).to_csv(tmp_path / "t.csv", index=False)
    with pytest.raises(Refused) as refusal:
        Dataset.of_file(UserFile(path=tmp_path / "t.csv", target="y"))
    assert str(refusal.value).endswith('{"drop": ["copy"]}')


def offered(*arguments):
    """Give the options of each command that a refusal offers, under its condition."""
    with pytest.raises(Refused) as refusal:
        inspect(*arguments)
    lines = str(refusal.value).splitlines()
    return {
        condition: shlex.split(command)[2:]
        for condition, command in itertools.pairwise(lines)
        if command.startswith("bakeoff inspect ")
    }


def test_each_label_has_a_whole_command_with_its_count(table, tmp_path):
    status = ["it's back"] * 30 + ["died"] * 20 + ["censored"] * 70
    table = table.assign(days=(100 * table["dose"]).round()).drop(columns="dose")
    table.assign(status=status).to_csv(tmp_path / "t.csv", index=False)
    events = offered(tmp_path / "t.csv", "--target", "days", "--drop", "ward")
    assert list(events) == [
        """If "it's back" of 'status' is the event (30 rows):""",
        "If 'died' of 'status' is the event (20 rows):",
        "If 'censored' of 'status' is the event (70 rows):",
        "If 'status' is an ordinary predictor:",
    ]
    relapse, *_, ordinary = events.values()
    assert "(regression)" in inspect(*ordinary)
    competing, censored, missing = offered(*relapse).values()
    assert competing[-4:] == ["--competing", "died", "--drop", "ward"]
    assert "which 30 rows reached" in inspect(*censored)
    assert "Rows used: 100" in inspect(*missing)


def test_help_needs_no_pandas():
    code = "import sys, bakeoff.cli.app; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
