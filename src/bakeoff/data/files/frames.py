"""From a table that has types of its own, such as a Parquet file, to cells."""

from pathlib import Path

import pandas as pd
import pyarrow
import pyarrow.parquet

from bakeoff.data.files import limits
from bakeoff.data.files.grid import as_cell
from bakeoff.errors import Refused


def read_parquet(path: Path) -> pd.DataFrame:
    try:
        file = pyarrow.parquet.ParquetFile(path)
        limits.check_size(file.metadata.num_rows, file.metadata.num_columns)
        frame = file.read().to_pandas(ignore_metadata=True, integer_object_nulls=True)
    except (pyarrow.ArrowException, OSError) as error:
        raise Refused(f"{path} cannot be read as Parquet: {error}") from error
    return frame_cells(frame)


def frame_cells(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with rows numbered from 1, and in each column numbers or text."""
    columns = [_cells(column) for _, column in frame.reset_index(drop=True).items()]
    cells = pd.DataFrame(dict(enumerate(columns))).set_axis(range(1, len(frame) + 1))
    return cells.set_axis([str(name) for name in frame.columns], axis="columns")


def _cells(column: pd.Series) -> pd.Series:
    if column.dtype.kind in "iuf":
        return column
    values = column.astype(object).where(column.notna(), None)
    return pd.Series([as_cell(value) for value in values], dtype=object)
