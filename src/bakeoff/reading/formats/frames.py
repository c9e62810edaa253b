"""From a table that has types of its own, such as a frame or a Parquet file, to cells."""

from datetime import timedelta
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow
import pyarrow.parquet
from pandas.api.types import is_scalar

from bakeoff.errors import Refused
from bakeoff.reading import limits
from bakeoff.reading.columns.labels import label_text
from bakeoff.reading.formats.grid import Cell, as_cell


def read_parquet(path: Path) -> pd.DataFrame:
    try:
        file = pyarrow.parquet.ParquetFile(path)
        limits.check_size(file.metadata.num_rows, file.metadata.num_columns)
        frame = file.read().to_pandas(ignore_metadata=True, integer_object_nulls=True)
    except (pyarrow.ArrowException, OSError) as error:
        raise Refused(f"{path} cannot be read as Parquet: {error}") from error
    # Parquet itself keeps only the categories that are text.
    saved = (file.schema_arrow.pandas_metadata or {}).get("columns", [])
    factors = {each["field_name"] for each in saved if each["pandas_type"] == "categorical"}
    return frame_cells(frame.astype(dict.fromkeys(factors & set(frame), "category")))


def as_pandas(table: Any) -> pd.DataFrame:
    """A frame of pandas, polars or pyarrow, unless it is past the limits."""
    import narwhals

    if not narwhals.dependencies.is_into_dataframe(table):
        raise Refused(f"A data frame is needed, not a {type(table).__name__}.")
    limits.check_size(*table.shape)
    return table if isinstance(table, pd.DataFrame) else narwhals.from_native(table).to_pandas()


def frame_cells(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with rows numbered from 1, and in each column numbers, text or categories."""
    columns = [_cells(column) for _, column in frame.reset_index(drop=True).items()]
    cells = pd.DataFrame(dict(enumerate(columns))).set_axis(range(1, len(frame) + 1))
    return cells.set_axis([str(name) for name in frame.columns], axis="columns")


def as_parquet(cells: pd.DataFrame) -> bytes:
    """A file that is read as these cells. It cannot mix numbers with text in a column."""
    mixed = cells.infer_objects().select_dtypes(object, exclude="str")
    texts = {name: column.map(label_text, na_action="ignore") for name, column in mixed.items()}
    return pd.DataFrame(dict(cells.items()) | texts).to_parquet(index=False)


def _cell(value: Any) -> Cell:
    if isinstance(value, timedelta):
        return str(pd.Timedelta(value))  # as in the frame's CSV file, which is read in days
    return as_cell(value if is_scalar(value) else str(value))


def _cells(column: pd.Series) -> pd.Series:
    if column.dtype.kind in "iuf":
        return column
    if column.dtype == object:
        values = column.where(column.notna(), None)
        return pd.Series(list(map(_cell, values)), dtype=object)
    codes, distinct = pd.factorize(column)
    cells = list(map(_cell, distinct.tolist()))
    if column.dtype == "category":
        cells = [None if cell is None else label_text(cell) for cell in cells]
    found = pd.Series([*cells, None], dtype=object).take(codes).reset_index(drop=True)
    return found.astype("category") if column.dtype == "category" else found
