"""The files of Stata, SPSS and SAS, with their value labels and declared missing codes."""

from pathlib import Path
from typing import Any

import pandas as pd

from bakeoff.errors import Refused
from bakeoff.reading import limits
from bakeoff.reading.formats.frames import frame_cells

# By suffix: the program, and the format as pyreadstat calls it.
LABELLED = {
    ".dta": ("Stata", "dta"),
    ".sav": ("SPSS", "sav"),
    ".zsav": ("SPSS", "sav"),
    ".sas7bdat": ("SAS", "sas7bdat"),
    ".xpt": ("SAS", "xport"),
}
MOSTLY = 0.75  # a scale with only its ends labelled, or an age with 98 for "refused", is a number


def read_labelled(path: Path, encoding: str | None) -> pd.DataFrame:
    import pyreadstat

    program, kind = LABELLED[path.suffix.lower()]
    read = getattr(pyreadstat, f"read_{kind}")
    try:
        _, about = read(path, metadataonly=True, encoding=encoding)
        limits.check_size(about.number_rows or 0, about.number_columns)
        most_rows = min(limits.MOST_ROWS, limits.MOST_CELLS // max(about.number_columns, 1))
        frame, about = read(path, row_limit=most_rows + 1, encoding=encoding)
        labels = dict(about.variable_value_labels)
        for catalog in _catalogs(path) if program == "SAS" else []:
            formats = pyreadstat.read_sas7bcat(catalog, encoding=encoding)[1].value_labels
            labels |= {n: formats[f] for n, f in about.variable_to_label.items() if f in formats}
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise Refused(
            f"{path} cannot be read as a file of {program}: {error}. If its text is in an old "
            "code page, name that with --encoding."
        ) from error
    limits.check_size(*frame.shape)
    if frame.empty:
        raise Refused(f"{path} has no rows of data.")
    for name in (name for name, kind in about.readstat_variable_types.items() if kind == "float"):
        if frame[name].dtype == float:  # Stata's short floats would turn 4.3 into 4.300000191
            frame[name] = frame[name].to_numpy("float32").astype(str).astype(float)
    columns = {name: _labelled(column, labels.get(name, {})) for name, column in frame.items()}
    return frame_cells(pd.DataFrame(columns))


def _catalogs(path: Path) -> list[Path]:
    """SAS keeps value labels in a file beside the data. The table's own comes last, and wins."""
    paths = path.with_name("formats.sas7bcat"), path.with_suffix(".sas7bcat")
    return list(filter(Path.is_file, paths))


def _labelled(column: pd.Series, labels: dict[Any, str]) -> pd.Series:
    values = column.dropna().unique().tolist()
    if sum(value in labels for value in values) <= MOSTLY * len(values):
        return column
    return column.map({value: labels.get(value) or value for value in values}).astype("category")
