"""A stored model: the schema that reads rows, the equation, and what testing found.

model.json is the estimator's own JSON with the keys of `_Additions`, and a checksum of the rest.
"""

import hashlib
import json
import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from bakeoff.comparison.answers import BY_TASK, Answers
from bakeoff.comparison.estimator_schema import schema_of
from bakeoff.comparison.spread import Spread
from bakeoff.errors import Refused
from bakeoff.outcomes import Outcome, Prediction
from bakeoff.reading.columns.rules import FactorRule
from bakeoff.reading.rows import Rows
from bakeoff.reading.schema import Given, Schema
from bakeoff.reading.upgrade import stored_schema
from bakeoff.srl import storage
from bakeoff.srl.equation import Equation
from bakeoff.srl.saved import SavedEquation
from bakeoff.srl.terms.columns import Column, Encoded, Factor
from bakeoff.srl.terms.expressions import (
    Call,
    Expression,
    Name,
    blank_key,
    call,
    evaluate,
    nodes,
    substituted,
)
from bakeoff.srl.terms.links import Define
from bakeoff.srl.upgrade import upgraded
from bakeoff.store.files import json_text
from bakeoff.store.layout import FRONTIER, MODEL, VERDICT
from bakeoff.store.upgrade.model import is_unsigned_original

Json = dict[str, Any]
COMPARISONS = {">", ">=", "<", "<=", "==", "!="}


class _Additions(BaseModel):
    """Release 0.1.0 kept only the first two."""

    table: Annotated[Schema, BeforeValidator(stored_schema)]
    threshold: float = Field(ge=0, le=1)
    learned: dict[str, Spread] = {}
    training: Json = {}


@dataclass(frozen=True)
class StoredModel:
    """All that `predict`, `validate` and the exports apply."""

    schema: Schema
    equation: Equation
    threshold: float
    spread: Spread | None  # of a number's prediction intervals
    training: Json  # a summary of its rows and scores
    saved: Json  # the content of model.json
    frontier: bytes = b""  # that of frontier.json, which is parsed only if it is needed
    table: Path | None = None  # the folder in which a comparison keeps the training rows

    @classmethod
    def of_fit(
        cls, estimator: Json, schema: Schema, threshold: float, training: Json, learned: Json
    ) -> Self:
        """Make the model of an estimator's JSON, and the schema of the table that it fitted."""
        levels = {
            name: column.levels if isinstance(column, Factor) else ()
            for name, column in _inputs(storage.load_equation(estimator)).items()
        }
        table = schema.only(levels).model_dump(mode="json")
        added = {"table": table, "threshold": threshold, "learned": learned, "training": training}
        return cls._of(estimator | added)

    @classmethod
    def read(cls, path: Path) -> Self:
        """Load the model in a folder, or an estimator's JSON file."""
        if path.is_file():
            return cls._of_file(path)
        if not (path / MODEL).is_file() and (path / VERDICT).is_file():
            raise Refused(f"The comparison in {path} found no readable model that predicts.")
        if not (path / MODEL).is_file():
            raise Refused(
                f"{path} is no file, and has no {MODEL}. Run `bakeoff compare` to its end with "
                "this --out."
            )
        return replace(
            cls._of_file(path / MODEL),
            frontier=(path / FRONTIER).read_bytes() if (path / FRONTIER).is_file() else b"",
            table=min(path.glob("datasets/table/data/*/"), default=None),
        )

    @classmethod
    def _of_file(cls, path: Path) -> Self:
        """Refuse a comparison's model that was changed after it was written."""
        remedy = "Restore it with `bakeoff compare`, or with the estimator's `to_json()`."
        try:
            saved = json.loads(path.read_bytes())
            if "table" not in saved and "checksum" not in saved:
                return cls._of_estimator(upgraded(saved))
            stored = cls._of(saved)
        except ValidationError as error:
            place = ".".join(map(str, error.errors()[0]["loc"]))
            raise Refused(f"{path} is damaged, at {place or 'its start'}. {remedy}") from error
        except (ValueError, LookupError, TypeError) as error:
            raise Refused(f"{path} is damaged ({error}). {remedy}") from error
        if saved.get("checksum") != _checksum(saved) and not is_unsigned_original(saved, path):
            raise Refused(
                f"{path} was edited after it was written, so its test results no longer hold. "
                f"{remedy}"
            )
        return stored

    @classmethod
    def _of_estimator(cls, saved: Json) -> Self:
        equation = storage.load_equation(saved)
        if not equation.terms:
            raise Refused("This model has no terms, so it predicts the same for every row.")
        return cls.of_fit(saved, schema_of(saved, equation), 0.5, {}, {})

    @classmethod
    def _of(cls, saved: Json) -> Self:
        added = _Additions.model_validate(saved)
        equation = storage.load_equation(saved)
        for name, column in equation.columns.items():
            rule = added.table.columns.get(name)
            if not rule or (isinstance(rule, FactorRule) and not isinstance(column, Factor)):
                raise ValueError(f"the table's rules do not fit the column {name!r}")
        spread = added.learned.get("spread")
        return cls(added.table, equation, added.threshold, spread, added.training, saved)

    @property
    def sizes(self) -> list[Json]:
        """SRL+'s best equation of each size, as its estimator's JSON. The shortest is first."""
        return self._frontier["sizes"] if self.frontier else []

    @cached_property
    def _frontier(self) -> Json:
        try:
            saved = json.loads(self.frontier)
            if saved["checksum"] == _checksum(saved):
                return saved
        except (ValueError, LookupError, TypeError):
            pass
        raise Refused(f"{FRONTIER} is damaged. Run `bakeoff compare` again to restore it.")

    def with_terms(self, most: int) -> Self:
        """Take the longest of `sizes` within a number of terms. It has no test results."""
        sizes = [each for each in self.sizes if each["terms"]]
        if not sizes:
            raise Refused(
                "This model was stored without other sizes. Run `bakeoff compare` again, or take "
                "`with_terms` of the fitted estimator."
            )
        within = [each for each in sizes if len(each["terms"]) <= most]
        if not within:
            raise Refused(f"The shortest equation has {len(sizes[0]['terms'])} terms, not {most}.")
        schema = Schema.model_validate(self._frontier["table"])
        other = self.of_fit(within[-1], schema, self.threshold, {}, {})
        return replace(other, frontier=self.frontier, table=self.table)

    def with_equation(self, equation: Equation, training: Json, learned: Json) -> Self:
        """Make the model of the same terms with other coefficients. It has no intervals."""
        estimator = upgraded(self.saved)
        saved_terms = SavedEquation.read(estimator).terms
        equation = equation.take([equation.terms.index(term) for term in saved_terms])
        equation = replace(equation, uncertainty=None)
        estimator = estimator | storage.plain(storage.equation_entries(equation))
        return self.of_fit(estimator, self.schema, self.threshold, training, learned)

    @property
    def stamp(self) -> str:
        return stamp(self.saved.get("seed"))

    def to_json(self) -> str:
        """Write the text of model.json."""
        return json_text(signed(self.saved))

    @cached_property
    def answers(self) -> Answers:
        kind = BY_TASK.get(self.schema.outcome.task, Answers)
        return kind(self.schema.outcome, self.equation, self.threshold, self.spread)

    @cached_property
    def needed(self) -> list[str]:
        """The columns that new rows must have, in the order of the training table."""
        predictors = [name for name in self.schema.columns if name in _inputs(self.equation)]
        exposure = self.schema.outcome.exposure
        return [*predictors, exposure] if exposure else predictors

    def rows(self, given: Given, na_values: Any = ()) -> Rows:
        """Read the rows of a file or a frame as those of training were read."""
        return self.schema.read(given, self.needed, na_values)

    def float32_steps(self, name: str) -> dict[Any, float]:
        """Give each value at which a column's terms jump, by the float32 that stands for it.

        A float32 of 0.3 is 0.30000001 once it is widened, and would cross the step `dose > 0.3`.
        """
        terms = [term for term in self.equation.terms if name in term.columns]
        parts = [node for t in terms for node in nodes(substituted(t.expression, lambda x: x))]
        tests = [node for node in parts if isinstance(node, Call) and node.function in COMPARISONS]
        steps = [side for test in tests for side in test.arguments if isinstance(side, float)]
        widened = {float(np.float32(step)): step for step in steps if abs(step) < 1e6}
        return {wide: step for wide, step in widened.items() if wide != step and wide not in steps}

    def encoded(self, predictors: pd.DataFrame) -> Encoded:
        """Make the equation's table of the predictors that `rows` has read."""
        clean = {}
        for name, column in _inputs(self.equation).items():
            clean[name] = predictors[name]
            if isinstance(column, Factor):
                _check_coding(column, predictors[name])
            else:
                clean[name] = predictors[name].replace(self.float32_steps(name))
        return self.equation.encode(pd.DataFrame(clean))

    def expressions(self, scores: list[Any], define: Define) -> dict[str, Expression]:
        """Give the answers as functions of the sum of terms, or of each class's sum."""
        low, high = self.equation.bounds or (None, None)
        if low is not None:
            scores = [define("raised score", call("max", score, low)) for score in scores]
        if high is not None:
            scores = [define("capped score", call("min", score, high)) for score in scores]
        means = self.equation.link.expressions(scores, define)
        return self.answers.expressions([define("mean", mean) for mean in means], define)

    def columns_at(self, eta: np.ndarray, exposure: Any = 1.0) -> dict[str, np.ndarray]:
        """Evaluate the answers at a linear predictor, and at an exposure if the outcome has one."""
        table: dict[Any, Any] = {}
        if name := self.schema.outcome.exposure:
            table = {name: exposure, blank_key(name): np.isnan(exposure)}

        def define(label: str, value: Any) -> Name:
            step = f"\0{len(table)}"  # no column has such a name
            table[step] = evaluate(value, table)
            return Name(step)

        scores = [define("score", score) for score in np.atleast_2d(eta)]
        answers = self.expressions(scores, define)
        return {name: evaluate(answer, table) for name, answer in answers.items()}

    def prediction(self, predictors: pd.DataFrame, outcome: Outcome) -> Prediction:
        """Predict in the form that the outcome's metrics take, with the answers beside it."""
        eta = self.equation.linear_predictor(self.encoded(predictors))
        return {**self.columns_at(eta), **outcome.prediction(response(self.equation, eta))}


def response(equation: Equation, eta: np.ndarray) -> np.ndarray:
    """Give a linear predictor in the form that an `Outcome` takes."""
    return eta if equation.baseline else equation.link.mean(eta).T


def _inputs(equation: Equation) -> dict[str, Column]:
    """The columns that the terms read, and any by which a blank's neighbours are found."""
    return equation.encoder.only(equation.columns).by_name


def stamp(seed: int | None) -> str:
    """Name this version, and any seed of the comparison, for a page and its files."""
    program = f"bakeoff {version('bakeoff')}"
    return program if seed is None else f"{program}, seed {seed}"


def signed(saved: Json) -> Json:
    """Add the checksum by which a change is noticed."""
    return saved | {"checksum": _checksum(saved)}


def _checksum(saved: Json) -> str:
    """It is of the content, so another layout or other line endings leave it as it is."""
    content = {key: value for key, value in saved.items() if key != "checksum"}
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _check_coding(column: Factor, labels: pd.Series) -> None:
    try:
        with warnings.catch_warnings(action="ignore"):  # each row's note says so
            column.check_coding(labels)
    except ValueError as error:
        raise Refused(f"{error} If they are really new, pass them to --na-values.") from None
