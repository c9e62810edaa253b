"""Score a file of new rows with the model that a comparison stored."""

import json
import re
from collections import UserString
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.data.files.new_rows import read_new_rows
from bakeoff.data.files.options import FileOptions
from bakeoff.errors import Refused
from bakeoff.report.table import to_csv
from bakeoff.report.text import count
from bakeoff.srl import from_json
from bakeoff.study.files import write_text
from bakeoff.study.own_table import MODEL, VERDICT

NOTE = "prediction_note"
SIGNED_NUMBER = re.compile(r"[-+][\d.,]+(e[-+]?\d+)?%?", re.IGNORECASE)


def score_file(folder: Path, file: FileOptions, out: Path) -> None:
    _check_output(out, file.path)
    model, saved = _stored_model(folder)
    about = saved["table"]
    used = dict.fromkeys(name for term in model.terms_ for name in term.columns)
    table = read_new_rows(file, about, used)
    predictors, notes = table.predictors, table.notes
    predictors = predictors.reindex(columns=model.column_names_)  # the others change nothing

    if about["positive_class"] is None:
        added = {"prediction": model.predict(predictors)}
    else:
        probability = model.predict_proba(predictors)[:, 1]
        labels = about["positive_class"], about["negative_class"]
        added = {
            "probability": probability,
            "prediction": np.where(probability >= saved["threshold"], *labels),
        }
    scores = pd.DataFrame(added | {NOTE: notes}, index=table.cells.index)
    own = table.cells.rename(columns={name: f"{name} (input)" for name in scores})
    write_text(out, to_csv(pd.concat([own, scores], axis="columns").map(_as_typed)))

    print(f"Scored {count(len(scores), 'row')}: {out}")
    if about["positive_class"] is not None:
        print(
            f"`probability` is that of {about['target']} = {about['positive_class']}, "
            f"which is the `prediction` from {saved['threshold']:g} up."
        )
    if noted := int((notes != "").sum()):
        print(f"Missing, new or out-of-range values in {count(noted, 'row')}: see `{NOTE}`.")
    for why, rows in table.skipped.items():
        if rows:
            print(f"Skipped {count(rows, 'row')}: {why}.")


def _as_typed(cell: object) -> object:
    """`to_csv` puts an apostrophe before text that starts with a sign. A number needs none."""
    return UserString(cell) if isinstance(cell, str) and SIGNED_NUMBER.fullmatch(cell) else cell


def _stored_model(folder: Path) -> tuple[Any, dict[str, Any]]:
    if not (folder / MODEL).is_file():
        if (folder / VERDICT).is_file():
            raise Refused(f"The comparison in {folder} found no readable model that predicts.")
        raise Refused(f"{folder} has no {MODEL}. Run `bakeoff compare` to its end with this --out.")
    try:
        saved = json.loads((folder / MODEL).read_bytes())
        return from_json(json.dumps(saved["estimator"])), saved
    except (ValueError, KeyError, TypeError) as error:
        raise Refused(
            f"{folder / MODEL} is damaged ({error}). Run `bakeoff compare` again to restore it."
        ) from error


def _check_output(out: Path, file: Path) -> None:
    """Only an earlier file of predictions is ever replaced."""
    if out.suffix.lower() != ".csv":
        raise Refused(f"--out: the predictions are written as CSV, so {out} must end in .csv.")
    if not out.exists():
        return
    if out.is_file() and out.resolve() != file.resolve():
        with out.open("rb") as existing:
            if existing.readline().rstrip().endswith(f",prediction,{NOTE}".encode()):
                return
    raise Refused(f"--out: {out} exists, and would be lost. Name a new file.")
