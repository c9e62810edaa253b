import numpy as np
import pandas as pd
import pytest

from bakeoff.datasets.dataset import Dataset
from bakeoff.reading.user_file import UserFile


@pytest.fixture
def loans():
    rng = np.random.default_rng(1)
    rows = 200
    share = rng.uniform(0, 1, rows).round(2)
    return pd.DataFrame(
        {
            "income": rng.choice(np.arange(12_000, 150_000), rows, replace=False),
            "share": share,
            "change": rng.normal(0, 900, rows).round(1),
            "region": rng.choice(["east", "west", "north"], rows),
            "y": (rng.uniform(0, 1.5, rows) < share).astype(int),
        }
    )


@pytest.fixture
def read(tmp_path):
    """Save a frame, text or bytes, and load it as `bakeoff compare` would."""

    def read(content, name="table.csv", target="y", **options):
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False)
        if isinstance(content, str):
            content = content.encode()
        (tmp_path / name).write_bytes(content)
        return Dataset.of_file(UserFile(path=tmp_path / name, target=target, **options))

    return read


@pytest.fixture
def same():
    """Whether two datasets look alike to a model, which sees no names."""

    def numbers(dataset):
        columns = [
            column.cat.codes if column.dtype == "category" else column
            for _, column in dataset.predictors.items()
        ]
        return np.column_stack([*columns, dataset.outcome.values])

    return lambda one, other: np.array_equal(numbers(one), numbers(other), equal_nan=True)


@pytest.fixture
def read_again():
    """Read one new column by a schema."""

    def read_again(schema, name, cells):
        return schema.read(pd.DataFrame({name: cells}), [name]).predictors[name].tolist()

    return read_again
