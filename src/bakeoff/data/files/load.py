"""From a user's file to a dataset, or to a refusal that names the way forward."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.data.dataset import Dataset
from bakeoff.data.files import limits
from bakeoff.data.files.columns import as_factor, as_predictor, without
from bakeoff.data.files.dates import holds_dates, in_time_order
from bakeoff.data.files.identifiers import check_name, check_subjects, row_label
from bakeoff.data.files.leaks import leak
from bakeoff.data.files.missing_codes import check_missing_codes
from bakeoff.data.files.names import find
from bakeoff.data.files.numbers import decimal_mark, read_numbers
from bakeoff.data.files.options import UserFile
from bakeoff.data.files.outcome import Outcome, check_enough, read_outcome
from bakeoff.data.files.table import read_table
from bakeoff.errors import Refused
from bakeoff.outcomes import OUTCOMES


def load(spec: UserFile) -> Dataset:
    table = read_table(spec.path, [spec.target], spec.sheet, spec.sep, spec.encoding)
    spec = _with_real_names(spec, list(table.cells.columns))
    decimal = spec.decimal or decimal_mark(table.cells.drop(columns=spec.drop), table.sep)
    cells = pd.DataFrame(
        {name: without(column, spec.na_values, decimal) for name, column in table.cells.items()}
    )

    vouched = spec.target in spec.keep
    outcome = read_outcome(cells[spec.target], decimal, spec.positive, vouched)
    usable = outcome.values.notna()
    dropped_rows = table.skipped | {f"no value of {spec.target}": int((~usable).sum())}
    for name in filter(None, (spec.group, spec.time)):
        dropped_rows[f"no value of {name}"] = int((usable & cells[name].isna()).sum())
        usable &= cells[name].notna()
    cells, outcome = cells[usable], replace(outcome, values=outcome.values[usable])
    check_enough(outcome, spec.target, vouched)

    columns, units, dropped = _typed_columns(cells, spec, decimal)
    predictors = columns.drop(columns=list(dropped), errors="ignore")
    if predictors.columns.empty:
        reasons = "".join(f" {name!r} is dropped ({why})." for name, why in dropped.items())
        raise Refused(f"No column is left to predict {spec.target!r} from.{reasons}")
    notes = _guard(columns, predictors, outcome, spec)

    groups = _groups(cells[spec.group], outcome) if spec.group else None
    time = _time(cells[spec.time], decimal) if spec.time else None
    if groups is None and time is None and (groups := _copies(predictors)) is not None:
        notes.append(
            f"{len(groups) - groups.max() - 1:,} rows repeat the predictors of an earlier row. "
            "Such copies stay on one side of every split."
        )
    about: dict[str, Any] = {
        "target": spec.target,
        "positive_class": outcome.positive,
        "negative_class": outcome.negative,
        "group": spec.group,
        "time": spec.time,
        "sheet": table.sheet,
        "header_row": table.header_row,
        "decimal": decimal,
        "na_values": spec.na_values,
        "dropped_rows": {why: count for why, count in dropped_rows.items() if count},
        "dropped_columns": dropped,
        "columns": {name: _summary(column, units[name]) for name, column in predictors.items()},
        "notes": notes,
    }
    return Dataset(
        _in_order_of_content(predictors).reset_index(drop=True),
        OUTCOMES[outcome.task](outcome.values.to_numpy()),
        groups,
        time,
        about,
    )


def _with_real_names(spec: UserFile, names: list[str]) -> UserFile:
    for value in spec.na_values:
        if "=" in value:
            find(value.rpartition("=")[0], names, "--na-values: no column")
    real: dict[str, Any] = {}
    role_of: dict[str, str] = {}
    for option in ("target", "group", "time", "drop", "categorical", "keep"):
        typed = getattr(spec, option)
        if isinstance(typed, list):
            real[option] = found = [find(each, names, f"--{option}: no column") for each in typed]
        elif typed is not None:
            real[option] = find(typed, names, f"--{option}: no column")
            found = [real[option]]
        else:
            continue
        for name in found:
            if option != "keep" and role_of.setdefault(name, option) != option:
                raise Refused(f"Column {name!r} is given to both --{role_of[name]} and --{option}.")
    return spec.model_copy(update=real)


def _typed_columns(
    cells: pd.DataFrame, spec: UserFile, decimal: str
) -> tuple[pd.DataFrame, dict[str, str], dict[str, str]]:
    """The columns as numbers and factors, their units, and why some are not to be predictors."""
    columns, units, dropped = {}, {}, {}
    for name, raw in cells.drop(columns=spec.target).items():
        vouched = name in spec.keep or name in spec.categorical
        if name == spec.group:
            dropped[name] = "the subjects (--group): each stays on one side of every split"
        elif name == spec.time:
            dropped[name] = "the time (--time): models train on the past and test on the future"
        elif name in spec.drop:
            dropped[name] = "left out with --drop"
            columns[name] = as_factor(raw)  # it may still show that subjects repeat
        elif not vouched and holds_dates(raw):
            ignored = "" if spec.time else "; the folds ignore time unless it is given to --time"
            dropped[name] = f"a date{ignored}"
        else:
            reading = read_numbers(raw, decimal)
            if name in spec.categorical:
                column = as_factor(raw, merge_case=name not in spec.keep)
            else:
                column = as_predictor(raw, reading)
            columns[name], units[name] = column, reading.unit
            if column.nunique() < 2:
                dropped[name] = "only one value" if column.count() else "empty"
            elif not vouched and (why := row_label(column)):
                dropped[name] = why
    return pd.DataFrame(columns, index=cells.index), units, dropped


def _guard(
    columns: pd.DataFrame, predictors: pd.DataFrame, outcome: Outcome, spec: UserFile
) -> list[str]:
    """Refuse what would make the scores wrong. Returns a note on each leak that the user kept."""
    if spec.group is None:
        settled = [name for name in columns if name in spec.keep]
        check_subjects(columns.drop(columns=settled), predictors, outcome.values, spec.drop)
    limits.check_levels(predictors.select_dtypes("category").nunique().to_dict(), len(predictors))
    notes = []
    for name, column in predictors.items():
        is_factor = isinstance(column.dtype, pd.CategoricalDtype)
        how = leak(column, outcome.values, outcome.task)
        if how and name in spec.keep:
            notes.append(
                f"{name} gives the outcome away: {how}. It was kept with --keep, and the scores "
                "hold only if it is known before the outcome is."
            )
        elif how:
            raise Refused(
                f"Column {name!r} gives {spec.target!r} away: {how}. Pass --drop {name!r}, or "
                f"--keep {name!r} if it is really known before the outcome is."
            )
        elif not is_factor and name not in spec.keep:
            check_missing_codes(column)
            check_name(column)
    return notes


def _groups(cells: pd.Series, outcome: Outcome) -> np.ndarray:
    groups = pd.factorize(as_factor(cells), use_na_sentinel=False)[0]
    parts = {"in all": groups}
    if outcome.task == "binary":
        parts[f"of class {outcome.positive!r}"] = groups[outcome.values == 1]
        parts[f"of class {outcome.negative!r}"] = groups[outcome.values == 0]
    for which, members in parts.items():
        if (count := len(set(members))) < limits.PARTS:
            raise Refused(
                f"--group: {cells.name!r} has {count} groups with rows {which}; at least "
                f"{limits.PARTS} are needed, one for each test part."
            )
    return groups


def _time(cells: pd.Series, decimal: str) -> np.ndarray:
    reading = read_numbers(cells, decimal)
    is_counted = reading.is_numeric and reading.values.notna().all()
    time = reading.values.rank(method="dense").to_numpy() if is_counted else in_time_order(cells)
    if time.max() <= limits.PARTS:
        raise Refused(
            f"--time: {cells.name!r} has {time.max():.0f} different times; at least "
            f"{limits.PARTS + 1} are needed, one to start from and one for each test part."
        )
    return time


def _copies(predictors: pd.DataFrame) -> np.ndarray | None:
    """A group for each distinct row, if many rows are copies that chance would not make."""
    groups = pd.factorize(pd.util.hash_pandas_object(predictors, index=False))[0]
    distinct = groups.max() + 1
    if not 50 <= distinct <= 0.95 * len(groups):
        return None
    originals = predictors[~pd.Series(groups, predictors.index).duplicated()]
    # The chance that two rows agree in every column, were the columns unrelated.
    chance = np.prod(
        [(c.value_counts(normalize=True, dropna=False) ** 2).sum() for _, c in originals.items()]
    )
    return groups if chance * len(groups) ** 2 < 1 and originals.nunique().max() > 20 else None


def _summary(column: pd.Series, unit: str) -> dict[str, Any]:
    missing = int(column.isna().sum())
    if isinstance(column.dtype, pd.CategoricalDtype):
        return {"kind": "factor", "missing": missing, "levels": list(column.cat.categories)}
    return {
        "kind": "number",
        "missing": missing,
        "unit": unit,
        "range": [min(column.dropna()), max(column.dropna())],
    }


def _in_order_of_content(predictors: pd.DataFrame) -> pd.DataFrame:
    """Forests draw columns by position: this keeps their scores when a file's columns move."""
    ranks = {
        name: (column.cat.codes if column.dtype == "category" else column).rank().fillna(0)
        for name, column in predictors.items()
    }
    return predictors[sorted(ranks, key=lambda name: ranks[name].head(1000).tolist())]
