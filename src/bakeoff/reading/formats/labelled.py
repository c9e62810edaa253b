"""The files of Stata, SPSS and SAS, with their value labels, dates and declared missing codes."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.errors import Refused
from bakeoff.reading import limits
from bakeoff.reading.formats.cells import as_cell, as_clock
from bakeoff.reading.formats.frames import frame_cells
from bakeoff.reading.formats.grid import FileTable
from bakeoff.reading.lexicon import label_text

# By suffix: the program, and the format as pyreadstat calls it.
LABELLED = {
    ".dta": ("Stata", "dta"),
    ".sav": ("SPSS", "sav"),
    ".zsav": ("SPSS", "sav"),
    ".sas7bdat": ("SAS", "sas7bdat"),
    ".xpt": ("SAS", "xport"),
}
MOSTLY = 0.75  # a scale with only its ends labelled, or an age with 98 for "refused", is a number

# A date is a number with a display format. By program: how such formats start, and what the number
# then counts. pyreadstat's own conversion knows few of them, and drops the days of a duration.
COUNTED = {
    "Stata": {
        r"%-?t[cC][HhMmSsAaPp:._!]+$": "duration in ms",
        r"%-?t[cC]": "ms",
        r"%-?t?d": "days",
        r"%-?tw": "weeks",
        r"%-?tm": "months",
        r"%-?tq": "quarters",
        r"%-?th": "half-years",
    },
    "SPSS": {
        r"[DM]?TIME": "duration in seconds",
        r"[AEJS]?DATE|YMDHMS|QYR|MOYR|WKYR": "seconds",
    },
    "SAS": {
        r"TIME|HHMM|HOUR|MMSS|NLTIM|(B|E|IS)8601(T[MZX]|LZ)": "duration in seconds",
        r"DATETIME|DATEAMPM|DT|MDYAMPM|NLDATM|EURDFDT|TOD|(B|E|IS)8601D[TZNX]": "seconds",
        r"DATE|DDMMYY|MMDDYY|MMYY|MONYY|YY|WEEKDAT|WORDDAT|JULIAN|NLDATE|EURDF": "days",
        r"(B|E|IS)8601DA|(YEAR|QTR|MONTH|MONNAME|DOWNAME)\d*\.?$": "days",
    },
}
ORIGINS = {"Stata": "1960-01-01", "SAS": "1960-01-01", "SPSS": "1582-10-14"}
MILLISECONDS = {"ms": 1, "seconds": 1000, "days": 86_400_000}
MONTHS = {"months": 1, "quarters": 3, "half-years": 6}


def read_labelled(path: Path, encoding: str | None) -> FileTable:
    """Read the file as cells. A column of value labels is a category in the order of its codes."""
    program = LABELLED[path.suffix.lower()][0]
    frame, metadata, labels = _read(path, encoding)
    limits.check_size(*frame.shape)
    if frame.empty:
        raise Refused(f"{path} has no rows of data.")
    columns = {}
    value_labels = {}
    for name, column in frame.items():
        display = metadata.original_variable_types.get(name) or ""
        units = [unit for start, unit in COUNTED[program].items() if re.match(start, display)]
        codes = sorted(column.dropna().unique().tolist()) if name in labels else []
        if sum(code in labels[name] for code in codes) > MOSTLY * len(codes):
            label_of = {code: label_text(as_cell(labels[name].get(code)) or code) for code in codes}
            value_labels[name] = {label: code for code, label in label_of.items()}
            factor = pd.CategoricalDtype(list(value_labels[name]), ordered=True)
            columns[name] = column.map(label_of).astype(factor)
        elif units and metadata.readstat_variable_types[name] != "string":
            columns[name] = _written_times(column.astype(float), units[0], ORIGINS[program])
        elif metadata.readstat_variable_types[name] == "float":
            columns[name] = column.astype("float32")  # as Stata keeps it, so that 4.3 stays 4.3
        else:
            columns[name] = column
    return FileTable(frame_cells(pd.DataFrame(columns)), value_labels=value_labels)


def _read(path: Path, encoding: str | None) -> tuple[pd.DataFrame, Any, dict[str, dict[Any, str]]]:
    """Give the raw values, pyreadstat's metadata, and by column the label of each code."""
    import pyreadstat  # few tables need it

    program, kind = LABELLED[path.suffix.lower()]
    read = getattr(pyreadstat, f"read_{kind}")
    # SAS keeps value labels in a file beside the data. The table's own comes last, and wins.
    catalogs = [path.with_name("formats.sas7bcat"), path.with_suffix(".sas7bcat")]
    try:
        _, metadata = read(path, metadataonly=True, encoding=encoding)
        limits.check_size(metadata.number_rows or 0, metadata.number_columns)
        most_rows = min(limits.MOST_ROWS, limits.MOST_CELLS // max(metadata.number_columns, 1))
        frame, metadata = read(
            path, row_limit=most_rows + 1, encoding=encoding, disable_datetime_conversion=True
        )
        labels = dict(metadata.variable_value_labels)
        for catalog in filter(Path.is_file, catalogs if program == "SAS" else []):
            known = pyreadstat.read_sas7bcat(catalog, encoding=encoding)[1].value_labels
            labels |= {
                name: known[f] for name, f in metadata.variable_to_label.items() if f in known
            }
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise Refused(
            f"{path} cannot be read as a file of {program}: {error}. If its text is in an old "
            "code page, name that with --encoding."
        ) from error
    return frame, metadata, labels


def _written_times(counts: pd.Series, unit: str, origin: str) -> pd.Series:
    """Write counts of the `unit` as text: a duration as 70:15:00, and a date as 2024-01-31."""
    if unit.startswith("duration"):
        seconds = counts / 1000 if unit.endswith("ms") else counts
        return seconds.map(as_clock, na_action="ignore")
    known = counts.dropna().clip(-1e14, 1e14)
    if unit in MONTHS:
        moments = np.datetime64(origin, "M") + known.to_numpy("int64") * MONTHS[unit]
    elif unit == "weeks":  # Stata gives every year 52, and starts them on the first of January
        years, weeks = np.divmod(known.to_numpy("int64"), 52)
        moments = (np.datetime64(origin, "Y") + years).astype("datetime64[D]") + 7 * weeks
    else:
        elapsed = (known * MILLISECONDS[unit]).clip(-1e18, 1e18).round()
        moments = np.datetime64(origin, "ms") + elapsed.to_numpy("int64")
    texts = np.datetime_as_string(moments, unit="auto")
    return pd.Series(texts, known.index, dtype="str").reindex(counts.index)
