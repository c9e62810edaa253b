"""What a saved model must hold. Nothing that is loaded is used before it is checked here."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from functools import cache, cached_property
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Discriminator,
    Field,
    NonNegativeInt,
    Tag,
    TypeAdapter,
    ValidationError,
)

from bakeoff.srl.baseline import Baseline
from bakeoff.srl.equation import Equation
from bakeoff.srl.explain.summary import Tuning
from bakeoff.srl.terms.columns import Factor, Numeric
from bakeoff.srl.terms.encoding import Encoder
from bakeoff.srl.terms.expressions import Call, Input, Label, Missing, nodes
from bakeoff.srl.terms.links import LINKS
from bakeoff.srl.terms.pieces.base import PIECES, Piece, Source
from bakeoff.srl.terms.pieces.levels import positions_of
from bakeoff.srl.terms.term import Term
from bakeoff.srl.upgrade import Json, upgraded

STRICT = ConfigDict(strict=True, allow_inf_nan=False)


def _reason(error: ValidationError) -> str:
    first = error.errors()[0]
    message = first["msg"].removeprefix("Value error, ")
    place = ".".join(map(str, first["loc"]))
    return f"{place}: {message[0].lower()}{message[1:]}"


@cache
def _adapter(annotation: Any) -> TypeAdapter[Any]:
    return TypeAdapter(dict[str, annotation], config=STRICT)


def _validated(name: str, value: Any, annotation: Any) -> Any:
    try:
        return _adapter(annotation).validate_json(json.dumps({name: value}))[name]
    except ValidationError as error:
        raise ValueError(_reason(error)) from None


def _piece(saved: Any) -> Piece:
    """A piece from its JSON, with each field checked against its annotation."""
    tag = saved.get("type") if isinstance(saved, dict) else None
    _require(isinstance(tag, str) and tag in PIECES, f"there is no piece of type {tag!r}")
    annotations = {field.name: field.type for field in fields(PIECES[str(tag)])}
    _require(saved.keys() - {"type"} == annotations.keys(), f"a {tag} has {list(annotations)}")
    values = {}
    for name, annotation in annotations.items():
        if annotation == Source:
            annotation = Piece if isinstance(saved[name], dict) else str
        if annotation is Piece:
            values[name] = _piece(saved[name])
        else:
            values[name] = _validated(name, saved[name], annotation)
    return PIECES[str(tag)](**values)


def _column_tag(saved: Any) -> Any:
    return str(saved.get("type")) if isinstance(saved, dict) else None


TaggedColumn = Annotated[
    Annotated[Numeric, Tag(Numeric.tag)] | Annotated[Factor, Tag(Factor.tag)],
    Discriminator(_column_tag),
]
Numbers = list[float | None]  # None is NaN
Coefs = list[float] | list[list[float]]
Bounds = tuple[float | None, float | None] | None


class _Entry(BaseModel):
    model_config = STRICT


class _Term(_Entry):
    kind: str
    pieces: Annotated[list[Annotated[Any, AfterValidator(_piece)]], Field(min_length=1)]

    def checked(self, encoder: Encoder) -> Term:
        term = Term(self.kind, tuple(self.pieces))
        _check_term(term, encoder)
        return term


class _Fold(_Entry):
    terms: list[NonNegativeInt]
    coefs: Coefs
    intercept: float | list[float]
    bounds: Bounds = None


class _Folds(_Entry):
    terms: list[_Term]
    models: list[_Fold]


class _Table(_Entry):
    data: dict[str, list[bool | int | float | str | None]]


class _Hazards(_Entry):
    time: Annotated[list[float], Field(min_length=1)]
    cumulative_hazard: list[float]


class _Baseline(_Entry):
    data: _Hazards


class Saved(_Entry):
    """The entries that every saved model has, in today's version."""

    estimator: str
    parameters: dict[str, Any]
    column_names_: list[str]
    n_features_in_: int
    feature_names_in_: list[str] = []
    columns: list[TaggedColumn]
    training_rows: list[Numbers] | None
    link_: str
    terms: list[_Term]
    coef_: Coefs
    intercept_: float | list[float]
    bounds: Bounds
    classes_: list[bool | int | float | str] = []
    baseline_: _Baseline | None = None
    folds: _Folds | None
    rows_: list[NonNegativeInt] | None
    importance_: list[float] | None
    z_: Numbers
    local_fdr_: Numbers
    tuning_: Tuning
    cv_error_: Numbers
    cv_se_: Numbers
    null_error_: float | None
    cv_r2_: float | None
    candidate_counts_: dict[str, int]

    @classmethod
    def read(cls, saved: Any) -> Self:
        """Upgrade parsed JSON, and check its types and lengths."""
        try:
            model = cls.model_validate_json(json.dumps(upgraded(saved)))
        except ValidationError as error:
            raise damaged(_reason(error)) from None
        with reporting_damage():
            model._check()
        return model

    def _check(self) -> None:
        names = self.column_names_
        _require(len(set(names)) == len(names) == self.n_features_in_, "its columns are miscounted")
        _require(self.feature_names_in_ in ([], names), "feature_names_in_ are not its columns")
        described = [column.name for column in self.columns]
        _require(len(set(described)) == len(described), "a column is described twice")
        for column in self.columns:
            _require(column.name in names, f"it was fitted to no column {column.name!r}")
            _require(column.is_consistent(), f"the entries of column {column.name!r} disagree")
        for name in ("z_", "local_fdr_", "rows_", "importance_"):
            values = getattr(self, name)
            _require(values is None or len(values) == len(self.terms), f"{name} needs one a term")
        settings = len(self.tuning_.values)
        _require(len(self.cv_error_) == len(self.cv_se_) == settings, "its CV curve is cut short")
        _require(0 <= self.tuning_.index < settings, "the chosen setting is not on its CV curve")
        _require(self.link_ in LINKS, f"there is no link {self.link_!r}")
        classes = {"logit": 2, "multinomial": max(np.size(self.intercept_), 3)}.get(self.link_, 0)
        _require(
            len(set(self.classes_)) == len(self.classes_) == classes,
            f"the {self.link_} link needs {classes} different classes_",
        )
        _require(
            (self.link_ == "hazard") == bool(self.baseline_), "baseline_ does not fit its link"
        )

    def attribute(self, name: str) -> Any:
        """An entry as an estimator holds it."""
        value = getattr(self, name)
        if value is None:
            return np.nan
        if not isinstance(value, list) or name == "column_names_":
            return value
        return np.array(value, float if None in value else None)

    def along_search(self, name: str, saved: Json, by_term: bool) -> Any:
        """A search's own entry: a number, or a list or a table with a row a setting or a term."""
        _require(name in saved, f"it lacks {name!r}")
        value = _validated(name, saved[name], float | Numbers | _Table | None)
        if value is None or isinstance(value, float):
            return value
        value = np.array(value, float) if isinstance(value, list) else pd.DataFrame(value.data)
        length = len(self.terms if by_term else self.tuning_.values)
        _require(len(value) == length, f"{name} needs {length} entries")
        return value

    def equation(self) -> Equation:
        """The equation, with its terms in the order in which they were saved."""
        with reporting_damage():
            terms = [term.checked(self._encoder) for term in self.terms]
            return replace(
                self._equation(terms, self.coef_, self.intercept_, self.bounds),
                baseline=self._baseline(),
                rows=None if self.rows_ is None else np.array(self.rows_, int),
                importance=None if self.importance_ is None else np.array(self.importance_),
            )

    def ranking(self, equation: Equation) -> list[int]:
        """The most important terms first. Where that was not measured, their z stands in."""
        sizes = self.z_ if self.importance_ is None else self.importance_
        return equation.ranking(np.nan_to_num(np.abs(np.array(sizes, float))))

    def fold_equations(self) -> list[Equation]:
        if self.folds is None:
            return []
        equations = []
        with reporting_damage():
            known = [term.checked(self._encoder) for term in self.folds.terms]
            for fold in self.folds.models:
                _require(max(fold.terms, default=-1) < len(known), "a fold lacks a term")
                terms = [known[j] for j in fold.terms]
                equations.append(self._equation(terms, fold.coefs, fold.intercept, fold.bounds))
        return equations

    def _equation(self, terms: list[Term], coefs: Any, intercept: Any, bounds: Bounds) -> Equation:
        link = LINKS[self.link_]
        shape = (len(self.classes_),) if link.has_scores else ()
        _require(np.shape(intercept) == shape, "the intercept does not fit its link")
        _require(
            len(coefs) == len(terms) and all(np.shape(coef) == shape for coef in coefs),
            "its coefficients do not match its terms",
        )
        if bounds is not None:
            ends = [end for end in bounds if end is not None]
            _require(bool(ends) and ends == sorted(ends) and not shape, "its bounds are no range")
        return Equation(
            self._encoder,
            link,
            tuple(terms),
            np.array(coefs, float).reshape(-1, *shape),
            np.array(intercept, float)[()],
            tuple(self.classes_),
            bounds,
        )

    @cached_property
    def _encoder(self) -> Encoder:
        if self.training_rows is None:
            return Encoder(self.columns)
        lengths = set(map(len, self.training_rows))
        _require(
            len(self.training_rows) == len(self.columns) and len(lengths) <= 1,
            "training_rows do not match its columns",
        )
        return Encoder(self.columns, np.array(self.training_rows, float))

    def _baseline(self) -> Baseline | None:
        if self.baseline_ is None:
            return None
        times = self.baseline_.data.time
        hazards = self.baseline_.data.cumulative_hazard
        rises = times == sorted(times) and hazards == sorted(hazards)
        _require(len(times) == len(hazards) and rises and hazards[0] >= 0, "baseline_ must rise")
        return Baseline(np.array(times), np.array(hazards))


def _check_term(term: Term, encoder: Encoder) -> None:
    """A term must read its columns as they are described, and have a value over their range."""
    for node in nodes(term.expression):
        if isinstance(node, Call) and node.function == "clip":
            low, high = node.arguments[1:]
            _require(low <= high, f"a range in {term.name} runs backwards")  # type: ignore[operator]
        if not isinstance(node, Input | Label | Missing):
            continue
        column = encoder.by_name.get(node.column)
        _require(column is not None, f"{term.name} reads the unknown column {node.column!r}")
        if isinstance(node, Label):
            levels = positions_of(column.levels) if isinstance(column, Factor) else {}
            agrees = bool(levels) and node.positions.items() <= levels.items()
        elif isinstance(node, Missing):
            agrees = column is not None and column.has_blanks
        else:
            agrees = isinstance(column, Numeric)
        _require(agrees, f"{term.name} does not agree with the column {node.column!r}")
    table = encoder.only(term.columns).typical_rows(3)
    for name in term.columns:
        column = encoder.by_name[name]
        if isinstance(column, Numeric):
            table[name][1:] = column.low, column.high
    with np.errstate(all="ignore"):
        has_values = isinstance(term.unit, float) and np.isfinite(term.values(table)).all()
    _require(has_values and term.unit > 0, f"{term.name} has no value for some ordinary rows")


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)


def damaged(reason: object) -> ValueError:
    return ValueError(f"The saved model is damaged: {reason}.")


@contextmanager
def reporting_damage() -> Iterator[None]:
    try:
        yield
    except (ArithmeticError, ValueError) as error:
        raise damaged(error) from None
