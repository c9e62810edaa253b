"""What a saved model must hold. Nothing that is loaded is used before it is checked here."""

import json
from collections.abc import Mapping
from dataclasses import fields, replace
from functools import cache, partial
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from pydantic import (
    AliasPath,
    Base64Bytes,
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    TypeAdapter,
    ValidateAs,
    ValidationError,
)

from bakeoff.srl.baseline import Baseline
from bakeoff.srl.equation import Equation
from bakeoff.srl.explain.summary import Tuning
from bakeoff.srl.inference.extras import numbers_of
from bakeoff.srl.inference.records import Caution, Extra, Uncertainty
from bakeoff.srl.terms.columns import Column, Factor, Numeric
from bakeoff.srl.terms.encoding import Encoder
from bakeoff.srl.terms.expressions import Call, Expression, Input, Label, Missing, nodes
from bakeoff.srl.terms.links import LINKS
from bakeoff.srl.terms.pieces.base import PIECES, Piece
from bakeoff.srl.terms.pieces.levels import positions_of
from bakeoff.srl.terms.term import Term
from bakeoff.srl.upgrade import damaged, upgraded

COLUMNS = {cls.tag: cls for cls in (Numeric, Factor)}
OPTIONAL = {"ordered"}  # the fields that a column or a piece may lack
BY_TERM = ("z_", "local_fdr_", "penalty_weights_")  # a search's other arrays are by setting


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise damaged(otherwise)


@cache
def _adapter(cls: Any) -> TypeAdapter[Any]:
    config = ConfigDict(allow_inf_nan=False)
    return TypeAdapter(cls | None, config=config)  # a bare dataclass may be given no config


def _tagged(saved: dict[str, Any], classes: Mapping[str, Any], noun: str) -> Any:
    """The dataclass that a "type" names, with each field checked against its annotation."""
    tag = str(saved.get("type"))
    if tag not in classes:
        raise ValueError(f"there is no {noun} of type {tag!r}")
    names = [field.name for field in fields(classes[tag])]
    if saved.keys() - OPTIONAL != {"type", *names} - OPTIONAL:
        raise ValueError(f"a {tag} has {names}")
    inner = {name: _piece(part) for name, part in saved.items() if isinstance(part, dict)}
    return _adapter(classes[tag]).validate_python(saved | inner)


_piece = partial(_tagged, classes=PIECES, noun="piece")
_column = partial(_tagged, classes=COLUMNS, noun="column")


class _Entry(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False, defer_build=True)

    @classmethod
    def read(cls, saved: Any) -> Self:
        """These entries of a saved model's parsed JSON, which may be in any released version."""
        try:
            return cls.model_validate_json(json.dumps(upgraded(saved)))
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"]))
            message = first["msg"].removeprefix("Value error, ")
            raise damaged(f"{place}: {message[0].lower()}{message[1:]}") from None


class _Term(_Entry):
    kind: str
    pieces: tuple[Annotated[Piece, ValidateAs(dict, _piece)], ...] = Field(min_length=1)


class _Frame(_Entry):
    data: dict[str, list[bool | int | float | str | None]]


class _Hazards(_Entry):
    times: list[float] = Field(validation_alias=AliasPath("data", "time"), min_length=1)
    hazards: list[float] = Field(validation_alias=AliasPath("data", "cumulative_hazard"))

    def baseline(self) -> Baseline:
        rises = self.times == sorted(self.times) and self.hazards == sorted(self.hazards)
        if not (len(self.times) == len(self.hazards) and rises and self.hazards[0] >= 0):
            raise ValueError("its times and hazards must rise together")
        return Baseline(np.array(self.times), np.array(self.hazards))


class _Packed(_Entry):
    shape: tuple[NonNegativeInt, NonNegativeInt, NonNegativeInt]
    exponent: int = Field(ge=-1100, le=1000)
    float32: Base64Bytes

    def array(self) -> np.ndarray:
        values = np.frombuffer(self.float32, "<f4").reshape(self.shape)
        if not (np.abs(values) <= 1).all():
            raise ValueError("its numbers must lie between -1 and 1")
        return np.ldexp(values.astype(float), self.exponent)


# Each is read as the first type of its ValidateAs, and then converted. None stands for NaN.
Number = Annotated[float, ValidateAs(float | None, np.float64)]
Array = Annotated[np.ndarray, ValidateAs(list[float | None], partial(np.array, dtype=float))]
Frame = Annotated[pd.DataFrame, ValidateAs(_Frame, lambda frame: pd.DataFrame(frame.data))]
Terms = list[Annotated[Term, ValidateAs(_Term, lambda term: Term(term.kind, term.pieces))]]
Packed = Annotated[np.ndarray, ValidateAs(_Packed, _Packed.array)]
Coefs = list[float] | list[list[float]]
Bounds = tuple[float | None, float | None] | None


class _Uncertainty(_Entry):
    terms: list[NonNegativeInt]  # positions among the equation's
    extras: tuple[Extra, ...]
    centres: list[float]
    scales: list[PositiveFloat]
    of_predictions: Packed
    of_effects: Packed
    leftover: NonNegativeFloat
    leftovers: dict[str, NonNegativeFloat]
    of_terms: list[tuple[float, NonNegativeFloat]]
    hazards: tuple[list[NonNegativeFloat], list[NonNegativeFloat]] | None
    freedom: PositiveFloat | None
    events: NonNegativeInt

    def uncertainty(self, equation: Equation) -> Uncertainty:
        count = len(equation.terms)
        functions = 1 + count + len(self.extras)
        shape = (np.size(equation.intercept), functions)
        times = [len(equation.baseline.times)] * 2 if equation.baseline else []
        columns = equation.columns
        agreements = [
            sorted(self.terms) == list(range(count)) and len(self.of_terms) == count,
            len(self.centres) == len(self.scales) == functions,
            self.of_predictions.shape == self.of_effects.shape,
            self.of_effects.shape[:2] == shape and self.of_effects.size,
            list(map(len, self.hazards or ())) == times,
            *(name in columns and at in numbers_of(columns[name]) for name, at in self.extras),
        ]
        require(all(agreements), "its uncertainty does not match its equation")
        converted: dict[str, Any] = {
            "terms": tuple(equation.terms[j] for j in self.terms),
            "centres": np.array(self.centres),
            "scales": np.array(self.scales),
            "of_terms": np.reshape(self.of_terms, (-1, 2)),
            "hazards": np.array(self.hazards) if times else None,
        }
        return Uncertainty(**dict(self) | converted)


class SavedEquation(_Entry):
    """The entries that predict and explain."""

    columns: list[Annotated[Column, ValidateAs(dict, _column)]]
    training_rows: list[Array] | None
    link_: str
    classes_: tuple[bool | int | float | str, ...] = ()
    baseline_: Annotated[Baseline, ValidateAs(_Hazards, _Hazards.baseline)] | None = None
    terms: Terms
    coef_: Coefs
    intercept_: float | list[float]
    bounds: Bounds
    rows_: list[NonNegativeInt] | None
    importance_: list[float] | None
    z_: Array
    forced: list[NonNegativeInt] = []
    redundant: list[NonNegativeInt] = []
    cautions: tuple[Caution, ...] = ()
    uncertainty: _Uncertainty | None = None

    def equation(self) -> Equation:
        """The equation, with its terms in the order in which they were saved."""
        for name in ("z_", "rows_", "importance_"):
            values = getattr(self, name)
            require(values is None or len(values) == len(self.terms), f"{name} needs one a term")
        link = self.link_
        require(link in LINKS, f"there is no link {link!r}")
        require((link == "hazard") == bool(self.baseline_), "baseline_ does not fit its link")
        classes = {"logit": 2, "multinomial": max(np.size(self.intercept_), 3)}.get(link, 0)
        require(
            len(set(self.classes_)) == len(self.classes_) == classes,
            f"the {link} link needs {classes} different classes_",
        )
        encoder = self._encoder()
        _check_terms(self.terms, encoder)
        marked = max(self.forced + self.redundant, default=-1)
        require(marked < len(self.terms), "a forced or redundant term is not among them")
        equation = replace(
            self._sum(encoder, self.terms, self.coef_, self.intercept_, self.bounds),
            baseline=self.baseline_,
            rows=None if self.rows_ is None else np.array(self.rows_, int),
            importance=None if self.importance_ is None else np.array(self.importance_),
            forced=frozenset(self.terms[j] for j in self.forced),
            redundant=frozenset(self.terms[j] for j in self.redundant),
            cautions=self.cautions,
        )
        if self.uncertainty is None:
            return equation
        return replace(equation, uncertainty=self.uncertainty.uncertainty(equation))

    def _encoder(self) -> Encoder:
        names = {column.name for column in self.columns}
        require(len(names) == len(self.columns), "a column is described twice")
        for column in self.columns:
            require(column.is_consistent(), f"the entries of column {column.name!r} disagree")
        donors = self.training_rows
        if donors is None:
            return Encoder(self.columns)
        fits = len(donors) == len(names) and len(set(map(len, donors))) <= 1
        require(fits, "training_rows do not match its columns")
        return Encoder(self.columns, np.array(donors))

    def _sum(
        self, encoder: Encoder, terms: list[Term], coefs: Any, intercept: Any, bounds: Bounds
    ) -> Equation:
        link = LINKS[self.link_]
        shape = (len(self.classes_),) if link.has_scores else ()
        require(np.shape(intercept) == shape, "the intercept does not fit its link")
        fits = len(coefs) == len(terms) and all(np.shape(coef) == shape for coef in coefs)
        require(fits, "its coefficients do not match its terms")
        if bounds is not None:
            ends = [end for end in bounds if end is not None]
            require(bool(ends) and ends == sorted(ends) and not shape, "its bounds are no range")
        coefs = np.reshape(coefs, (-1, *shape))
        intercept = np.array(intercept)[()]
        return Equation(encoder, link, tuple(terms), coefs, intercept, self.classes_, bounds)


class _Fold(_Entry):
    terms: list[NonNegativeInt]  # positions among the terms of all the folds
    coefs: Coefs
    intercept: float | list[float]
    bounds: Bounds = None


class _Folds(_Entry):
    terms: Terms
    models: list[_Fold]


class SavedFolds(SavedEquation):
    """The equation with its folds' equations, which only an estimator needs."""

    folds: _Folds | None

    def fold_equations(self, encoder: Encoder) -> list[Equation]:
        if self.folds is None:
            return []
        known = self.folds.terms
        _check_terms(known, encoder)
        equations = []
        for fold in self.folds.models:
            require(max(fold.terms, default=-1) < len(known), "a fold lacks a term")
            terms = [known[j] for j in fold.terms]
            equations.append(self._sum(encoder, terms, fold.coefs, fold.intercept, fold.bounds))
        return equations


class SavedSearch(_Entry):
    """What every search finds beside its equation. These are attributes of its estimator."""

    column_names_: list[str]
    n_features_in_: int
    tuning_: Tuning
    cv_error_: Array
    cv_se_: Array
    null_error_: Number
    cv_r2_: Number
    candidate_counts_: dict[str, int]
    z_: Array
    local_fdr_: Array

    def check(self, equation: Equation) -> None:
        """The search must have the equation's columns, and its arrays the right lengths."""
        names = set(self.column_names_)
        counted = len(names) == len(self.column_names_) == self.n_features_in_
        require(counted and names >= equation.encoder.by_name.keys(), "its columns are miscounted")
        settings = len(self.tuning_.values)
        require(0 <= self.tuning_.index < settings, "the chosen setting is not on its CV curve")
        for name, value in self:
            if isinstance(value, np.ndarray | pd.DataFrame):
                length = len(equation.terms) if name in BY_TERM else settings
                require(len(value) == length, f"{name} needs {length} entries")


class SavedPath(SavedSearch):
    """The sparsity-ranked lasso's search."""

    lambdas_: Array
    lambda_: float
    expected_false_: Array
    marginal_fdr_: Array
    penalty_weights_: Array


class SavedFrontier(SavedSearch):
    """srl_plus's search. It had no frontier in version 1."""

    frontier_: Frame | None


def _check_terms(terms: list[Term], encoder: Encoder) -> None:
    """Terms must read their columns as those are described, and have a value over their range."""
    ordinary_rows = encoder.typical_rows(3)
    for column in encoder.columns:
        if isinstance(column, Numeric):
            ordinary_rows[column.name][1:] = column.low, column.high
    for number, term in enumerate(terms, 1):
        try:
            for node in nodes(term.expression):
                _check_node(node, encoder.by_name)
            with np.errstate(all="ignore"):
                has_unit = isinstance(term.unit, float) and term.unit > 0
                if not (has_unit and np.isfinite(term.values(ordinary_rows)).all()):
                    raise ValueError("a piece has no value for some ordinary rows")
        except (ArithmeticError, ValueError) as error:
            raise damaged(f"in term {number}, {error}") from None


def _check_node(node: Expression, columns: Mapping[str, Column]) -> None:
    match node:
        case Call("clip", (_, float(low), float(high))) if low > high:
            raise ValueError("a range runs backwards")
        case Input(name) | Label(name) | Missing(name) if name not in columns:
            raise ValueError(f"a piece reads the unknown column {name!r}")
        case Input(name):
            agrees = isinstance(columns[name], Numeric)
        case Missing(name):
            agrees = columns[name].has_blanks
        case Label(name, positions):
            column = columns[name]
            levels = positions_of(column.levels) if isinstance(column, Factor) else {}
            agrees = bool(levels) and positions.items() <= levels.items()
        case _:
            return
    if not agrees:
        raise ValueError(f"a piece does not agree with the column {name!r}")
