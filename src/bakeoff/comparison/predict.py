"""Score new rows with the model that a comparison stored. No library for fitting is loaded."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from bakeoff.comparison import scored_rows
from bakeoff.comparison.model import StoredModel
from bakeoff.errors import Refused
from bakeoff.reading.new_rows import NewRows
from bakeoff.reading.user_file import FileOptions
from bakeoff.srl.explain.reasons import effects_by_row
from bakeoff.srl.terms.columns import Encoded
from bakeoff.store.ownership import Owner, set_aside

NOTE, REASON = "prediction_note", "prediction_reason"
REASONS = 3


@dataclass(frozen=True)
class Scored:
    added: pd.DataFrame
    meaning: str
    skipped: dict[str, int]  # rows that are no data, by reason


def predictions(folder: Path, frame: pd.DataFrame, reasons: int = REASONS) -> pd.DataFrame:
    """The columns that `bakeoff predict` adds, with the frame's own index."""
    stored = StoredModel.read(folder)
    added = score(stored, stored.rows(frame), reasons).added.set_axis(frame.index)
    if typed := _typed(stored.about["classes"]):
        added["prediction"] = added["prediction"].map(typed)
    return added


def _typed(labels: list[str]) -> dict[str, int]:
    """Labels are stored as text. Empty unless all are whole numbers, or all are truth values."""
    if set(labels) == {"TRUE", "FALSE"}:
        return {"TRUE": True, "FALSE": False}
    are_whole = all(re.fullmatch(r"0|-?[1-9][0-9]*", label) for label in labels)
    return {label: int(label) for label in labels if are_whole}


def score_file(folder: Path, file: FileOptions, out: Path, reasons: int = REASONS) -> Scored:
    owner = Owner(out.parent, "`bakeoff predict`")
    unlisted = _check_output(owner, out, file.path)
    stored = StoredModel.read(folder)
    rows = stored.rows(file)
    scored = score(stored, rows, reasons)
    own = rows.cells.rename(columns={name: f"{name} (input)" for name in scored.added})
    content = scored_rows.csv_bytes(pd.concat([own, scored.added], axis="columns"))
    if unlisted:
        set_aside(out, "may have been edited")
    owner.write({out: content})
    return scored


def score(stored: StoredModel, rows: NewRows, reasons: int) -> Scored:
    table = stored.encoded(rows.predictors)
    eta = stored.linear_predictor(table)
    added, meaning = stored.kind.answers(stored.prediction(eta), rows.predictors, stored.about)
    if reasons:
        cells = {n: own.where(rows.predictors[n].notna()) for n, own in rows.written.items()}
        found = scored_rows.reasons(
            _effects(stored, table, eta), cells, stored.model.link_, reasons
        )
        added |= {f"{REASON}_{rank}": texts for rank, texts in enumerate(found, 1)}
        meaning += "\nA reason is what a cell does, beside its column's typical value"
        meaning += ", to the odds of that class against the next." if eta.ndim > 1 else "."
    return Scored(pd.DataFrame(added | {NOTE: rows.notes}, rows.cells.index), meaning, rows.skipped)


def _effects(stored: StoredModel, table: Encoded, eta: np.ndarray) -> dict[str, np.ndarray]:
    contrast = None
    if eta.ndim > 1:  # the likeliest class against the next
        first, second = np.argsort(-eta, axis=0, kind="stable")[:2]
        classes = np.arange(len(eta))[:, None]
        contrast = 1.0 * (classes == first) - (classes == second)
    return effects_by_row(stored.model._selected(), table, stored.encoder.typical_rows(1), contrast)


def _check_output(owner: Owner, out: Path, file: Path) -> bool:
    """Refuse what is in the way. True if it holds predictions of which the manifest is silent."""
    if out.suffix.lower() != ".csv":
        raise Refused(f"--out: the predictions are written as CSV, so {out} must end in .csv.")
    if out.resolve() == file.resolve():
        raise Refused(f"--out: {out} is the file to score, and would be lost. Name a new file.")
    if out.is_file() and out not in owner.manifest():
        with out.open("rb") as existing:
            if existing.readline().rstrip().endswith(f",{NOTE}".encode()):
                return True
    owner.check([out])
    return False
