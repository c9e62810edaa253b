"""From a table that has types of its own, such as a frame or a Parquet file, to cells."""

from datetime import timedelta
from pathlib import Path
from typing import Any

import narwhals
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset
from pandas.api.types import is_scalar

from bakeoff.errors import Refused
from bakeoff.reading import limits
from bakeoff.reading.formats.cells import Cell, as_cell
from bakeoff.reading.lexicon import label_text

ARROW = {".parquet": "Parquet", ".pq": "Parquet", ".feather": "Feather", ".arrow": "Feather"}


def read_arrow(path: Path) -> pd.DataFrame:
    """Read a Parquet or Feather file as cells."""
    name = ARROW[path.suffix.lower()]
    # In nanoseconds, Spark's old INT96 time stamps would wrap around after the year 2262.
    parquet = pyarrow.dataset.ParquetFileFormat(coerce_int96_timestamp_unit="us")
    try:
        file = pyarrow.dataset.dataset(path, format=parquet if name == "Parquet" else "feather")
        limits.check_size(file.count_rows(), len(file.schema))
        return frame_cells(_from_arrow(file.to_table()))
    except (pa.ArrowException, OSError) as error:
        raise Refused(f"{path} cannot be read as {name}: {error}") from error


def as_pandas(table: Any) -> pd.DataFrame:
    """Take a frame of pandas, polars or pyarrow, unless it is past the limits."""
    if not narwhals.dependencies.is_into_dataframe(table):
        raise Refused(f"A data frame is needed, not a {type(table).__name__}.")
    limits.check_size(*table.shape)
    if isinstance(table, pd.DataFrame):
        return table
    return _from_arrow(narwhals.from_native(table).to_arrow())


def _from_arrow(table: pa.Table) -> pd.DataFrame:
    saved = (table.schema.pandas_metadata or {}).get("columns", [])
    for place, field in enumerate(table.schema):
        if pa.types.is_date(field.type):  # Python's own dates end with the year 9999
            table = table.set_column(place, field.name, table[place].cast(pa.string()))
    frame = table.to_pandas(ignore_metadata=True, integer_object_nulls=True)
    # Parquet itself keeps only the categories that are text.
    factors = {each["field_name"] for each in saved if each["pandas_type"] == "categorical"}
    return frame.astype(dict.fromkeys(factors & set(frame), "category"))


def frame_cells(frame: pd.DataFrame) -> pd.DataFrame:
    """Number a frame's rows from 1, and leave in each column only numbers, text or categories."""
    columns = [_cells(column) for _, column in frame.reset_index(drop=True).items()]
    cells = pd.DataFrame(dict(enumerate(columns))).set_axis(range(1, len(frame) + 1))
    return cells.set_axis([str(name) for name in frame.columns], axis="columns")


def _cells(column: pd.Series) -> pd.Series:
    """Turn a typed column into cells."""
    if column.dtype.kind in "iuf":
        return _as_shown(column)
    if column.dtype == "category":
        return _as_categories(column)
    if column.dtype == object:
        cells = list(map(_cell, column.where(column.notna(), None)))
        return pd.Series(cells, column.index, dtype=object, name=column.name)
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        in_utc = column.dt.tz_convert(None)
        if not in_utc.dropna().dt.year.between(2, 9998).all():  # the years that a zone can have
            column = in_utc
    codes, distinct = pd.factorize(column)
    found = np.array([*map(_cell, distinct.tolist()), None], dtype=object)
    return pd.Series(found[codes], column.index, dtype=object, name=column.name)


def _as_shown(numbers: pd.Series) -> pd.Series:
    """Widen short floats by their decimals. Otherwise 0.3 would become 0.30000001."""
    if numbers.dtype.kind != "f" or numbers.dtype.itemsize == 8:
        return numbers
    values = numbers.to_numpy(f"f{numbers.dtype.itemsize}", na_value=np.nan)
    # Arrow is ten times as quick as NumPy, but prints a float16 with too many digits.
    text = pa.array(values.astype(str) if values.itemsize == 2 else values).cast(pa.string())
    return pd.Series(np.array(text.cast(pa.float64())), numbers.index, name=numbers.name)


def _as_categories(column: pd.Series) -> pd.Series:
    cells = _cells(pd.Series(column.cat.categories))
    labels = [None if cell is None else label_text(cell) for cell in cells.tolist()]
    places, levels = pd.factorize(np.array([*labels, None], dtype=object))
    factor = pd.Categorical.from_codes(places[column.cat.codes], levels, column.cat.ordered)
    return pd.Series(factor, column.index, name=column.name).cat.remove_unused_categories()


def _cell(value: Any) -> Cell:
    if isinstance(value, timedelta):
        return str(pd.Timedelta(value))  # as in the frame's CSV file, which is read in days
    return as_cell(value if is_scalar(value) else str(value))


def as_parquet(cells: pd.DataFrame) -> bytes:
    """Make a file that is read as these cells. It cannot mix numbers with text in a column."""
    mixed = cells.infer_objects().select_dtypes(object, exclude="str")
    texts = {name: column.map(label_text, na_action="ignore") for name, column in mixed.items()}
    return pd.DataFrame(dict(cells.items()) | texts).to_parquet(index=False)
