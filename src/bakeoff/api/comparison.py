"""A finished comparison, as Python sees it."""

import os
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from bakeoff.comparison.export.writing import export
from bakeoff.comparison.model import stored_estimator
from bakeoff.comparison.options import as_texts
from bakeoff.comparison.predict import REASONS, predictions
from bakeoff.comparison.validate import Validated, validate
from bakeoff.comparison.validation_page import framed
from bakeoff.comparison.verdict import Verdict
from bakeoff.engine.plan import outputs
from bakeoff.errors import Refused
from bakeoff.reading.formats.frames import as_pandas
from bakeoff.store.results import read_lines

PathLike = str | os.PathLike[str]


class Comparison:
    """The folder that `compare` wrote. In a notebook it shows its report."""

    def __init__(self, folder: Path, keep_alive: object = None) -> None:
        self.folder, self._keep_alive = folder.resolve(), keep_alive
        path = self.folder / outputs.VERDICT
        if not path.is_file():
            raise Refused(f"{folder} has no {path.name}. Run `compare` to its end with this `out`.")
        try:
            self.verdict = Verdict.model_validate_json(path.read_bytes())
        except ValueError as error:
            raise Refused(f"{path} is damaged. Run `compare` again to restore it.") from error

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A line for each model and test part, as in scores.csv. Scores are proportions."""
        return read_lines(self.folder / outputs.SCORES)

    @cached_property
    def model(self) -> Any:
        """The readable model, fitted to all rows, as its scikit-learn estimator.

        It takes clean columns. `predict` here also reads them as the training table was read.
        """
        return stored_estimator(self.folder)

    def predict(self, frame: Any, reasons: int = REASONS) -> pd.DataFrame:
        """The columns that `bakeoff predict` adds, with the frame's own index.

        A class that is a whole number, True or False is one here too, so it equals the outcome's.
        """
        return predictions(self.folder, as_pandas(frame), reasons)

    def validate(self, frame: Any, out: PathLike | None = None, subgroup: Any = None) -> Validated:
        """Test the model on further rows whose outcome is known. `out` keeps the report."""
        columns = as_texts(subgroup)
        return validate(self.folder, as_pandas(frame), _path(out) if out else None, columns)

    def export(self, out: PathLike, table: str | None = None) -> Path:
        """Write the model as .sql, .xlsx or .py. `table` is the one that a query reads."""
        export(self.folder, _path(out), table)
        return _path(out)

    def __repr__(self) -> str:
        return "\n".join([f"<Comparison in {self.folder}>", *self.verdict.in_words])

    def _repr_html_(self) -> str:
        return framed((self.folder / outputs.REPORT).read_text(encoding="utf-8"))


class FitsFailed(RuntimeError):
    """Some model has no result. `comparison` holds the verdict of the others."""

    def __init__(self, message: str, comparison: Comparison) -> None:
        super().__init__(
            f"{message}\nThe verdict of the other fits is in this error's `comparison`."
        )
        self.comparison = comparison


def load(folder: PathLike) -> Comparison:
    """Open the folder of a comparison, whether the command or Python made it."""
    return Comparison(_path(folder))


def _path(given: PathLike) -> Path:
    return Path(given).expanduser()
