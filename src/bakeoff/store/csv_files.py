"""Writing CSV that is safe to open in a spreadsheet, and reading it back."""

import io
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

FORMULA = r"\s*[-+=@]"
SIGNED_NUMBER = r"[-+][\d.,]+(?:[eE][-+]?\d+)?%?"


def to_csv(frame: pd.DataFrame) -> str:
    """Write a frame without its index. Text that a spreadsheet would run gets an apostrophe."""
    names = _guarded(pd.Series(frame.columns)).fillna("").tolist()
    cells = [
        column if column.dtype.kind in "iuf" else _guarded(column) for _, column in frame.items()
    ]
    table = pa.table([pa.array(column, from_pandas=True) for column in cells], names=names)
    try:
        return _written(table, "none")
    except pa.ArrowInvalid:  # some text needs quotes, which pyarrow then puts around all text
        return _written(table, "needed")


def read_csv(path: Path, text: Iterable[str] = ()) -> pd.DataFrame:
    """Read what `to_csv` wrote. The columns in `text` stay text even if they look like numbers."""
    frame = pd.read_csv(path, dtype=dict.fromkeys(text, str), keep_default_na=False, na_values=[""])
    for name in frame.select_dtypes("str"):
        frame[name] = unguarded(frame[name])
    return frame


def unguarded(text: pd.Series) -> pd.Series:
    """Remove the apostrophes that `to_csv` added."""
    return text.str.replace(f"^'({FORMULA})", r"\1", regex=True)


def _guarded(cells: pd.Series) -> pd.Series:
    text = cells.astype("str")
    is_formula = text.str.match(FORMULA)
    if is_formula.any():
        text = text.mask(is_formula & ~text.str.fullmatch(SIGNED_NUMBER), "'" + text)
    return text.mask(text == "")


def _written(table: pa.Table, quoting: str) -> str:
    options = pyarrow.csv.WriteOptions(quoting_style=quoting, quoting_header=quoting)
    content = io.BytesIO()
    pyarrow.csv.write_csv(table, content, options)
    return content.getvalue().decode()
