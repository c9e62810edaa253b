"""Score new rows with the model that a comparison stored. No library for fitting is loaded."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.comparison.model import StoredModel
from bakeoff.comparison.reasons import main_reasons
from bakeoff.errors import Refused
from bakeoff.reading.rows import Rows
from bakeoff.reading.user_file import FileOptions
from bakeoff.srl.inference import intervals
from bakeoff.srl.terms.columns import Encoded
from bakeoff.store.csv_files import to_csv
from bakeoff.store.ownership import Owner, set_aside

NOTE = "prediction_note"
REASON = "prediction_reason"
REASONS = 3


@dataclass(frozen=True)
class Scored:
    added: pd.DataFrame
    meaning: str  # of the added columns, in words
    skipped: dict[str, int]  # rows that are no data, by reason


def score(stored: StoredModel, rows: Rows, reasons: int = REASONS) -> Scored:
    """Give the columns that `bakeoff predict` adds to the rows."""
    table = stored.encoded(rows.predictors)
    eta = stored.equation.linear_predictor(table)
    exposure = _exposure(stored, rows)
    added: dict[str, Any] = stored.columns_at(eta, exposure)
    meaning = stored.answers.meaning()
    if intervals.uncertainty_of(stored.equation):
        for name, limit in _confidence_limits(stored, table, exposure).items():
            added.setdefault(name, limit)  # a class may have that name
        names = stored.answers.estimated()
        meaning += f"\n`{names[0]}_low` to `{names[0]}_high` is a 95% confidence interval."
    if reasons:
        cells = {n: own.where(rows.predictors[n].notna()) for n, own in rows.written.items()}
        for rank, texts in enumerate(main_reasons(stored.equation, table, eta, cells, reasons), 1):
            added[f"{REASON}_{rank}"] = texts.array
        meaning += "\nA reason is what a cell does, beside its column's typical value"
        meaning += ", to the odds of that class against the next." if eta.ndim > 1 else "."
    added[NOTE] = _notes(stored, rows, table)
    return Scored(pd.DataFrame(added, rows.cells.index), meaning, rows.skipped)


def _confidence_limits(stored: StoredModel, table: Encoded, exposure: Any) -> dict[str, np.ndarray]:
    n_rows = len(next(iter(table.values())))
    horizon = stored.schema.outcome.horizon
    ends = intervals.of_predictions(stored.equation, table, n_rows, horizon=horizon)
    by_name = ends.reshape(n_rows, -1, 2).transpose(1, 2, 0) * exposure
    limits: dict[str, np.ndarray] = {}
    for name, (low, high) in zip(stored.answers.estimated(), by_name, strict=True):
        limits |= {f"{name}_low": low, f"{name}_high": high}
    return limits


def score_frame(
    stored: StoredModel, frame: pd.DataFrame, reasons: int = REASONS, na_values: Any = ()
) -> pd.DataFrame:
    """Give those columns with the frame's own index, and classes as the values that they were."""
    added = score(stored, stored.rows(frame, na_values), reasons).added.set_axis(frame.index)
    labels = stored.schema.outcome.classes
    if set(labels) == {"TRUE", "FALSE"}:
        added["prediction"] = added["prediction"] == "TRUE"
    elif labels and all(re.fullmatch(r"0|-?[1-9][0-9]*", label) for label in labels):
        added["prediction"] = added["prediction"].map({label: int(label) for label in labels})
    return added


def score_file(stored: StoredModel, file: FileOptions, out: Path, reasons: int = REASONS) -> Scored:
    """Write the file's rows and those columns to `out`, as CSV."""
    if out.suffix.lower() != ".csv":
        raise Refused(f"--out: the predictions are written as CSV, so {out} must end in .csv.")
    if out.resolve() == file.path.resolve():
        raise Refused(f"--out: {out} is the file to score, and would be lost. Name a new file.")
    owner = Owner(out.parent, "`bakeoff predict`")
    is_unlisted = out not in owner.manifest() and _holds_predictions(out)
    if not is_unlisted:
        owner.check([out])

    rows = stored.rows(file)
    scored = score(stored, rows, reasons)
    own = rows.cells.rename(columns={name: f"{name} (input)" for name in scored.added})
    content = to_csv(pd.concat([own, scored.added], axis="columns"))
    if is_unlisted:
        set_aside(out, "may have been edited")
    owner.write({out: content.encode()})
    return scored


def _holds_predictions(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.readline().replace(b'"', b"").rstrip().endswith(f",{NOTE}".encode())


def _exposure(stored: StoredModel, rows: Rows) -> np.ndarray | float:
    name = stored.schema.outcome.exposure
    if not name:
        return 1.0
    exposure = rows.predictors[name]
    if (exposure < 0).any():
        raise Refused(f"Row {exposure.idxmin()} has a negative exposure, {name!r}.")
    return exposure.to_numpy()


def _notes(stored: StoredModel, rows: Rows, table: Encoded) -> pd.Series:
    """Say what the schema doubts of each row, and where the equation caps a value."""
    notes = rows.notes

    def add(is_meant: np.ndarray, note: str) -> pd.Series:
        return notes.mask(is_meant, (notes + f"; {note}").str.removeprefix("; "))

    for name, caps in stored.equation.clipped_to(table).items():
        is_date = name in stored.needed and stored.schema.is_date(name)
        for cap in np.unique(caps[~np.isnan(caps)]).tolist():
            shown = np.datetime64(round(cap), "D") if is_date else f"{cap:.12g}"
            notes = add(caps == cap, f"{name} is capped at {shown}")
    if stored.equation.bounds:
        notes = add(stored.equation.capped(table), "the prediction is capped")
    return notes
