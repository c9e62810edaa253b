"""A finished comparison and a stored model, as Python sees them."""

import json
import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

import pandas as pd

from bakeoff import srl
from bakeoff.comparison.adapting import adapted
from bakeoff.comparison.export.writing import export
from bakeoff.comparison.model import StoredModel
from bakeoff.comparison.options import ModelOptions, Scaling
from bakeoff.comparison.predict import REASONS, score_frame
from bakeoff.comparison.validate import Validated, validate
from bakeoff.comparison.verdict import Verdict
from bakeoff.errors import Refused
from bakeoff.invalid_settings import validated
from bakeoff.reading.formats.frames import as_pandas
from bakeoff.reading.user_file import as_texts
from bakeoff.render.page import framed
from bakeoff.store import layout
from bakeoff.store.csv_files import read_csv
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


class ReadableModel:
    """A stored equation, which reads new rows as its training table was read.

    `load` returns one for an estimator's JSON file, or the folder of a recalibrated model.

    Attributes
    ----------
    model : estimator
        Its scikit-learn estimator. That takes clean columns, whereas `predict` here reads them.

    Examples
    --------
    >>> from bakeoff.srl import EquationRegressor
    >>> estimator = EquationRegressor(terms=["bmi"]).fit(later[["bmi"]], later["progression"])
    >>> with open("estimator.json", "w") as file:
    ...     print(estimator.to_json(), file=file)
    >>> len(bakeoff.load("estimator.json").predict(later))
    100
    """

    def __init__(self, read: Callable[[], StoredModel]) -> None:
        self._stored = _Snapshot(read)

    def _adapted(self, options: dict[str, Any]) -> StoredModel:
        return adapted(self._stored.get(), validated(ModelOptions, options))

    @cached_property
    def model(self) -> Any:
        """The readable model, as its scikit-learn estimator."""
        stored = self._stored.get()
        has_frontier = any(each["estimator"] == stored.saved["estimator"] for each in stored.sizes)
        return srl.from_json(
            json.dumps(stored.saved | ({"sizes": stored.sizes} if has_frontier else {}))
        )

    def with_terms(self, terms: int) -> "ReadableModel":
        """Take SRL+'s best equation of another size, from a comparison. Nothing is refitted.

        Parameters
        ----------
        terms : int
            The result has the longest equation of at most so many terms.

        Examples
        --------
        >>> len(result.with_terms(3).model.terms_)
        3
        """
        other = self._adapted({"size": terms})
        return ReadableModel(lambda: other)

    def predict(
        self, frame: Any, reasons: int = REASONS, na_values: Any = (), **options: Any
    ) -> pd.DataFrame:
        """Score new rows, which are read as the training table was.

        Parameters
        ----------
        frame : data frame of pandas, polars or pyarrow
            It needs the columns that the equation uses, in any order.
        reasons : int, default 3
            How many of each row's main reasons to give.
        na_values : value, list, or dict of these by column, optional
            Cells that count as missing, besides those that did in training.
        **options
            The command's `size`, `horizon`, `threshold`, `target`, `event`, `exposure`, `weights`.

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
        >>> result.predict(later, reasons=1).filter(like="prediction").columns.tolist()
        ['prediction', 'prediction_low', 'prediction_high', 'prediction_reason_1', ...]
        """
        return score_frame(self._adapted(options), as_pandas(frame), reasons, na_values)

    def validate(
        self,
        frame: Any,
        out: PathLike | None = None,
        subgroup: Any = None,
        na_values: Any = (),
        update: str | None = None,
        **options: Any,
    ) -> Validated:
        """Test the model on further rows whose outcome is known.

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
        update : {"intercept", "slope"}, optional
            Also store the model in `out`, recalibrated to these rows. `load(out)` opens it.
        **options
            The command's `size`, `horizon`, `threshold`, `target`, `event`, `exposure`, `weights`.

        Returns
        -------
        Validated
            In a notebook it shows its report. Its `validation` has the numbers.

        Examples
        --------
        >>> list(result.validate(later, subgroup="sex").validation.subgroups)
        ['sex']
        """
        folder = Path(out).expanduser() if out else None
        stored = self._adapted(options)
        return validate(stored, as_pandas(frame), folder, as_texts(subgroup), na_values, update)

    def export(
        self,
        out: PathLike,
        table: str | None = None,
        dialect: str | None = None,
        rows: Any = None,
        **options: Any,
    ) -> Path:
        """Write the model as a SQL query, a workbook with a scorecard, or a Python module.

        Parameters
        ----------
        out : path
            Its ending picks the form: .sql, .xlsx or .py.
        table : str, default "new_rows"
            The table that a query reads.
        dialect : {"sqlite", "duckdb", "postgresql", "mysql"}, optional
            The database that a query is for. Without one, it runs in SQLite and in DuckDB.
        rows : data frame, optional
            Rows with their outcome, on which a scorecard's bands are chosen and its loss is
            measured. By default they are a comparison's training rows.
        **options
            Those of `predict`, and a scorecard's `base_score`, `base_odds` and `points_to_double`.

        Returns
        -------
        pathlib.Path
            The file that was written.

        Examples
        --------
        >>> result.export("model.sql", "patients", dialect="postgresql").name
        'model.sql'
        """
        path = Path(out).expanduser()
        of_card = {name: options.pop(name) for name in Scaling.model_fields if name in options}
        given = None if rows is None else as_pandas(rows)
        export(self._adapted(options), path, table, dialect, validated(Scaling, of_card), given)
        return path


class Comparison(ReadableModel):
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
    >>> result.scores.query("model == 'rf'")["test_r2"].count().item()
    15
    >>> "bmi" in result.model.equation()
    True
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
        super().__init__(lambda: StoredModel.read(self.folder))
        self._scores = _Snapshot(lambda: _scores(self.folder))
        self._report = _Snapshot((self.folder / layout.REPORT).read_bytes)

    @property
    def scores(self) -> pd.DataFrame:
        """A line for each model and test part."""
        return self._scores.get()

    def __repr__(self) -> str:
        return "\n".join([f"<Comparison in {self.folder}>", *self.verdict.in_words])

    def _repr_html_(self) -> str:
        return framed(self._report.get().decode())


def _scores(folder: Path) -> pd.DataFrame:
    scores = read_scores(folder / layout.SCORES)
    if not (folder / layout.GIVEN_SCORES).exists():
        return scores
    return pd.concat([scores, read_csv(folder / layout.GIVEN_SCORES)], ignore_index=True)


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


def load(folder: PathLike) -> Any:
    """Open a finished comparison or a stored model, from any release.

    Parameters
    ----------
    folder : path
        The `out` of `compare` or of a validation with `update`, or an estimator's JSON file.

    Returns
    -------
    Comparison or ReadableModel
        The first for a comparison's folder. It has all the methods of the second.

    Raises
    ------
    Refused
        If the folder has neither a verdict nor a model.

    Examples
    --------
    >>> bakeoff.load("results").verdict.target
    'progression'
    """
    path = Path(folder).expanduser()
    if (path / layout.VERDICT).is_file() or not (path.is_file() or (path / layout.MODEL).is_file()):
        return Comparison(path)
    stored = StoredModel.read(path)
    return ReadableModel(lambda: stored)
