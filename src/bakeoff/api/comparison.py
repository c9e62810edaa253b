"""A finished comparison, as Python sees it."""

import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

import pandas as pd

from bakeoff import srl
from bakeoff.comparison.export.writing import export
from bakeoff.comparison.model import StoredModel
from bakeoff.comparison.predict import REASONS, score_frame
from bakeoff.comparison.validate import Validated, validate
from bakeoff.comparison.verdict import Verdict
from bakeoff.errors import Refused
from bakeoff.reading.formats.frames import as_pandas
from bakeoff.reading.user_file import as_texts
from bakeoff.render.page import framed
from bakeoff.store import layout
from bakeoff.store.scores import read_scores

PathLike = str | os.PathLike[str]
Content = TypeVar("Content")


class _Snapshot(Generic[Content]):
    """A file that is read at once. If it cannot be, only those who use it get the error."""

    def __init__(self, read: Callable[[], Content]) -> None:
        self._content: Content | Exception
        try:
            self._content = read()
        except (Refused, OSError) as error:
            self._content = error

    def get(self) -> Content:
        if isinstance(self._content, Exception):
            raise self._content
        return self._content


class Comparison:
    """The verdict on one table, and its readable model. In a notebook it shows its report.

    `compare` and `load` return one. It reads its folder once, so it goes on giving the same
    answers if the folder is used again, or removed.

    Attributes
    ----------
    verdict : Verdict
        The keys of verdict.json, as attributes. `verdict.in_words` has the printed paragraphs.
    scores : pandas.DataFrame
        A line for each model and test part, as in scores.csv. Scores are proportions.
    model : estimator
        The readable model, fitted to all rows, as its scikit-learn estimator. It takes clean
        columns, whereas `predict` here reads them as the training table was read.
    folder : pathlib.Path
        Where the files are.

    Examples
    --------
    >>> result = bakeoff.compare(loans, "defaulted", out="results/loans")  # doctest: +SKIP
    >>> print(result.model.equation())  # doctest: +SKIP
    >>> result.predict(applications)["probability"]  # doctest: +SKIP
    """

    def __init__(self, folder: Path, keep_alive: object = None) -> None:
        self.folder = folder.resolve()
        self._keep_alive = keep_alive  # a temporary folder lasts as long as this does
        path = self.folder / layout.VERDICT
        if not path.is_file():
            raise Refused(f"{folder} has no {path.name}. Run `compare` to its end with this `out`.")
        try:
            self.verdict = Verdict.model_validate_json(path.read_bytes())
        except ValueError as error:
            raise Refused(f"{path} is damaged. Run `compare` again to restore it.") from error
        self._stored = _Snapshot(lambda: StoredModel.read(self.folder))
        self._scores = _Snapshot(lambda: read_scores(self.folder / layout.SCORES))
        self._report = _Snapshot((self.folder / layout.REPORT).read_bytes)

    @property
    def scores(self) -> pd.DataFrame:
        """A line for each model and test part."""
        return self._scores.get()

    @cached_property
    def model(self) -> Any:
        """The readable model, as its scikit-learn estimator."""
        return srl.from_json(self._stored.get().to_json())

    def predict(self, frame: Any, reasons: int = REASONS, na_values: Any = ()) -> pd.DataFrame:
        """Score new rows, which are read as the training table was.

        Parameters
        ----------
        frame : data frame of pandas, polars or pyarrow
            It needs the columns that the equation uses, in any order.
        reasons : int, default 3
            How many of each row's main reasons to give.
        na_values : value, list, or dict of these by column, optional
            Cells that count as missing, besides those that did in training.

        Returns
        -------
        pandas.DataFrame
            The columns that `bakeoff predict` adds, with the frame's own index. A class that is a
            whole number, True or False is one here too, so that it equals the outcome's.

        Raises
        ------
        Refused
            If a column is lacking, or cannot be read as it was in training.

        Examples
        --------
        >>> result.predict(applications, reasons=0, na_values={"age": 999})  # doctest: +SKIP
        """
        return score_frame(self._stored.get(), as_pandas(frame), reasons, na_values)

    def validate(
        self, frame: Any, out: PathLike | None = None, subgroup: Any = None, na_values: Any = ()
    ) -> Validated:
        """Test the model on further rows whose outcome is known. Nothing is refitted.

        Parameters
        ----------
        frame : data frame of pandas, polars or pyarrow
            It needs the outcome, and the columns that the equation uses.
        out : path, optional
            A folder in which to keep report.html and validation.json.
        subgroup : column or list of columns, optional
            The model is also scored in each group of these.
        na_values : value, list, or dict of these by column, optional
            Cells that count as missing, besides those that did in training.

        Returns
        -------
        Validated
            In a notebook it shows its report. Its `validation` has the numbers.

        Examples
        --------
        >>> result.validate(next_year, subgroup="region").validation.score  # doctest: +SKIP
        """
        folder = Path(out).expanduser() if out else None
        return validate(self._stored.get(), as_pandas(frame), folder, as_texts(subgroup), na_values)

    def export(self, out: PathLike, table: str | None = None, dialect: str | None = None) -> Path:
        """Write the model as a SQL query, a workbook with live formulas, or a Python module.

        Parameters
        ----------
        out : path
            Its ending picks the form: .sql, .xlsx or .py.
        table : str, default "new_rows"
            The table that a query reads.
        dialect : {"sqlite", "duckdb", "postgresql", "mysql"}, optional
            The database that a query is for. Without one, it runs in SQLite and in DuckDB.

        Returns
        -------
        pathlib.Path
            The file that was written.

        Examples
        --------
        >>> result.export("loans.sql", "applications", dialect="postgresql")  # doctest: +SKIP
        """
        path = Path(out).expanduser()
        export(self._stored.get(), path, table, dialect)
        return path

    def __repr__(self) -> str:
        return "\n".join([f"<Comparison in {self.folder}>", *self.verdict.in_words])

    def _repr_html_(self) -> str:
        return framed(self._report.get().decode())


class FitsFailed(RuntimeError):
    """Some model has no result.

    Attributes
    ----------
    comparison : Comparison
        The verdict of the other models.
    """

    def __init__(self, message: str, comparison: Comparison) -> None:
        super().__init__(
            f"{message}\nThe verdict of the other fits is in this error's `comparison`."
        )
        self.comparison = comparison


def load(folder: PathLike) -> Comparison:
    """Open a finished comparison, whether the command or Python made it, in any release.

    Parameters
    ----------
    folder : path
        The `out` of `compare`.

    Returns
    -------
    Comparison

    Raises
    ------
    Refused
        If the folder has no verdict.

    Examples
    --------
    >>> result = bakeoff.load("results/loans")  # doctest: +SKIP
    >>> result.predict(applications)  # doctest: +SKIP
    """
    return Comparison(Path(folder).expanduser())
