"""Score a file of new rows with the model that a comparison stored."""

import json
import re
from collections import UserString
from pathlib import Path
from typing import Any

import pandas as pd

from bakeoff.data.dataset import Dataset
from bakeoff.data.files.new_rows import read_new_rows, stored_rules
from bakeoff.data.files.options import FileOptions
from bakeoff.errors import Refused
from bakeoff.outcomes import OUTCOMES
from bakeoff.report.table import to_csv
from bakeoff.report.text import count
from bakeoff.srl import from_json
from bakeoff.store.ownership import Owner, set_aside
from bakeoff.study.outputs import MODEL, VERDICT

NOTE = "prediction_note"
SIGNED_NUMBER = re.compile(r"[-+][\d.,]+(e[-+]?\d+)?%?", re.IGNORECASE)


def model_text(model: Any, dataset: Dataset, threshold: float) -> str:
    """model.json: the estimator's own JSON, with the rules by which new rows are read."""
    levels = {column.name: getattr(column, "levels", ()) for column in model.encoder_.columns}
    used = {name: levels[name] for name in _used(model)}
    own = {"table": stored_rules(dataset.about, used), "threshold": threshold}
    return json.dumps(json.loads(model.to_json()) | own, indent=1, ensure_ascii=False) + "\n"


def score_file(folder: Path, file: FileOptions, out: Path) -> None:
    owner = Owner(out.parent, "`bakeoff predict`")
    unlisted = _check_output(owner, out, file.path)
    model, saved = _stored_model(folder)
    about = saved["table"] | {"threshold": saved["threshold"]}
    # Release 0.1.0 knew two tasks, and did not name them.
    kind = OUTCOMES[about.get("task") or ("binary" if about["positive_class"] else "regression")]
    exposure = [about["exposure"]] if about.get("exposure") else []
    table = read_new_rows(file, about, [*_used(model), *exposure])
    # The columns that the equation does not use change nothing.
    new, notes = table.predictors.reindex(columns=[*model.column_names_, *exposure]), table.notes
    added, meaning = kind.answers(model, new, about)
    scores = pd.DataFrame(added | {NOTE: notes}, index=table.cells.index)
    own = table.cells.rename(columns={name: f"{name} (input)" for name in scores})
    text = to_csv(pd.concat([own, scores], axis="columns").map(_as_typed))
    if unlisted:
        set_aside(out, "may have been edited")
    owner.write({out: text.encode()})

    print(f"Scored {count(len(scores), 'row')}: {out}")
    if meaning:
        print(meaning)
    if noted := int((notes != "").sum()):
        print(f"Missing, new or out-of-range values in {count(noted, 'row')}: see `{NOTE}`.")
    for why, rows in table.skipped.items():
        if rows:
            print(f"Skipped {count(rows, 'row')}: {why}.")


def _used(model: Any) -> list[str]:
    return list(dict.fromkeys(name for term in model.terms_ for name in term.columns))


def _as_typed(cell: object) -> object:
    """`to_csv` puts an apostrophe before text that starts with a sign. A number needs none."""
    return UserString(cell) if isinstance(cell, str) and SIGNED_NUMBER.fullmatch(cell) else cell


def _stored_model(folder: Path) -> tuple[Any, dict[str, Any]]:
    if not (folder / MODEL).is_file():
        if (folder / VERDICT).is_file():
            raise Refused(f"The comparison in {folder} found no readable model that predicts.")
        raise Refused(f"{folder} has no {MODEL}. Run `bakeoff compare` to its end with this --out.")
    try:
        text = (folder / MODEL).read_text(encoding="utf-8")
        saved = json.loads(text)
        return from_json(text), {key: saved[key] for key in ("table", "threshold")}
    except (ValueError, KeyError, TypeError) as error:
        raise Refused(
            f"{folder / MODEL} is damaged ({error}). Run `bakeoff compare` again to restore it."
        ) from error


def _check_output(owner: Owner, out: Path, file: Path) -> bool:
    """Refuse what is in the way. True if it holds predictions of which the manifest is silent."""
    if out.suffix.lower() != ".csv":
        raise Refused(f"--out: the predictions are written as CSV, so {out} must end in .csv.")
    if out.resolve() == file.resolve():
        raise Refused(f"--out: {out} is the file to score, and would be lost. Name a new file.")
    if out.is_file() and out not in owner.manifest():
        with out.open("rb") as existing:
            if existing.readline().rstrip().endswith(f",prediction,{NOTE}".encode()):
                return True
    owner.check([out])
    return False
