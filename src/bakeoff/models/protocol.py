"""The files that a script reads and writes. docs/guides/scripts.md describes them."""

import json
import warnings
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import BaseModel, BeforeValidator, Field

from bakeoff.errors import Refused
from bakeoff.invalid_settings import validated
from bakeoff.models.contract import Training
from bakeoff.models.process import ScriptError
from bakeoff.outcomes import Outcome

# The columns of train.csv, by the outcome's fields.
COLUMNS = {"values": "target", "event": "event", "exposure": "exposure", "weights": "weight"}
RESERVED = {*COLUMNS.values(), "fold"}
ROUNDING = 0.01  # by which a row's probabilities may miss a sum of 1


def _unboxed(value: Any) -> Any:
    """R has no scalars, so it may write 5 as [5]."""
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def _boxed(value: Any) -> Any:
    """It may also write ["age"] without the brackets."""
    return [value] if isinstance(value, str) else value


class About(BaseModel, coerce_numbers_to_str=True):
    size: Annotated[float | None, BeforeValidator(_unboxed), Field(ge=0, lt=np.inf)] = None
    predictors: Annotated[list[str] | None, BeforeValidator(_boxed)] = None
    versions: dict[str, Annotated[str, BeforeValidator(_unboxed)]] = {}


def names_in_files(predictors: pd.Index) -> dict[str, str]:
    """Each predictor's own name, with underscores after it while it is reserved or taken."""
    names = {name: name for name in predictors}
    for name in RESERVED.intersection(predictors):
        while names[name] in RESERVED or names[name] in predictors:
            names[name] += "_"
    return names


def write_task(folder: Path, training: Training, new: pd.DataFrame, **more: Any) -> None:
    """Write train.csv, test.csv and task.json, which has `more` in it too."""
    outcome = training.outcome
    names = names_in_files(training.predictors.columns)
    predictors = training.predictors.rename(columns=names)
    known = {COLUMNS[field]: values for field, values in outcome.arrays().items()}
    known["fold"] = np.zeros(len(outcome), dtype=int)
    for number, (_, held_out) in enumerate(training.folds, start=1):
        known["fold"][held_out] = number
    if outcome.has_classes:
        known["target"] = known["target"].astype(int)
    _write_table(predictors.assign(**known), folder / "train.csv")
    _write_table(new.rename(columns=names), folder / "test.csv")
    task = {
        "task": outcome.task,
        "seed": training.seed % 2**31,  # R's integers end there
        "factors": list(predictors.select_dtypes("category")),
        "classes": len(outcome.class_rows()),
    }
    (folder / "task.json").write_text(json.dumps(task | more))


def _write_table(table: pd.DataFrame, path: Path) -> None:
    """pyarrow is several times as fast, but in one column it would write a blank as no line."""
    from pyarrow import Table, csv

    if table.shape[1] > 1:
        csv.write_csv(Table.from_pandas(table, preserve_index=False, nthreads=1), path)
    else:
        table.to_csv(path, index=False)


def read_predictions(folder: Path, outcome: Outcome, rows: int) -> np.ndarray:
    """The responses in predictions.csv, which must be finite numbers, one for each of `rows`."""
    try:
        table = pd.read_csv(folder / "predictions.csv")
    except FileNotFoundError:
        raise ScriptError("the script wrote no predictions.csv in its folder") from None
    except ValueError as error:
        raise ScriptError(f"predictions.csv cannot be read: {error}") from None
    table = _response_columns(table, outcome)
    if len(table) != rows:
        raise ScriptError(f"predictions.csv has {len(table)} rows, but test.csv has {rows}")
    responses = table.apply(pd.to_numeric, errors="coerce").to_numpy(float)
    _require(np.isfinite(responses), "a value that is missing or is not a finite number")
    low, high = outcome.bounds
    _require((responses >= low) & (responses <= high), f"a value outside {low} to {high}")
    if responses.shape[1] == 1:
        return responses[:, 0]
    totals = responses.sum(axis=1, keepdims=True)
    _require(abs(totals - 1) <= ROUNDING, "probabilities that do not add up to 1")
    return responses / totals


def _response_columns(table: pd.DataFrame, outcome: Outcome) -> pd.DataFrame:
    table = table.drop(columns="Unnamed: 0", errors="ignore")  # R and pandas add the rows' names
    found = f"its columns are {', '.join(table.columns)}"
    codes = [str(code) for code in range(len(outcome.class_rows()))]
    if len(codes) <= 2:
        if "prediction" not in table:
            raise ScriptError(f"predictions.csv needs a column named prediction, and {found}")
        return table[["prediction"]]
    if table.shape[1] != len(codes):
        raise ScriptError(
            f"predictions.csv needs a column for each of {len(codes)} classes; {found}"
        )
    return table[codes] if set(table) == set(codes) else table


def _require(is_sound: np.ndarray, fault: str) -> None:
    """Fail the fit unless all predictions are sound, and name the first row that is not."""
    rows = np.flatnonzero(~is_sound.reshape(len(is_sound), -1).all(axis=1))
    if len(rows):
        where = f"{len(rows)} of its {len(is_sound)} rows, first in row {rows[0] + 1}"
        raise ScriptError(f"predictions.csv has {fault} in {where}")


def read_about(folder: Path, predictors: pd.Index) -> About:
    """What about.json tells, with the predictors under the table's own names."""
    path = folder / "about.json"
    try:
        about = validated(About, json.loads(path.read_bytes())) if path.exists() else About()
    except (ValueError, Refused) as error:
        raise ScriptError(f"about.json cannot be read: {error}") from None
    if about.predictors is None:
        return about
    used = set(about.predictors)
    names = names_in_files(predictors)
    unknown = used - set(names.values())
    if unknown:
        warnings.warn(f"about.json: '{min(unknown)}' is no column of test.csv", stacklevel=1)
    about.predictors = None if unknown else [own for own in names if names[own] in used]
    return about


def read_words(folder: Path) -> str:
    path = folder / "model.txt"
    return path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""
