"""The one description of a stored model that every export writes: from cells to results."""

import re
import string
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import count
from math import prod

import numpy as np
import pandas as pd

from bakeoff.comparison.model import StoredModel
from bakeoff.reading.columns.labels import scopes, without
from bakeoff.reading.columns.numbers import read_numbers
from bakeoff.reading.new_rows import spelled
from bakeoff.srl.explain.grouping import ranked_terms
from bakeoff.srl.terms.columns import Factor, Numeric
from bakeoff.srl.terms.expressions import (
    Expression,
    Name,
    Switch,
    call,
    exponential,
    of_level,
    of_number,
)
from bakeoff.srl.terms.pieces import Blank, Piece, Term, in_full

# What `predict` may take for a missing cell, in lower case.
BLANKS = ["", "na", "n/a", "n.a.", "nan", "nat", "<na>", "null", "none", "nil", "missing"]
BLANKS += ["unknown", "nd", "#n/a", "\\n", "-", "--", ".", "?"]
ANSWERS = ["yes", "no", "y", "n", "true", "false", "t", "f", "1", "0", "1.0", "0.0", "x"]
SPACES = " \t\xa0"
ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


@dataclass(frozen=True)
class Sum:
    """The linear predictor, or one class's score: an intercept, then a coefficient a term."""

    intercept: float
    coefficients: list[float]


@dataclass(frozen=True)
class Definition:
    name: str  # of ASCII letters, digits and underscores
    label: str  # for a reader, in the user's words
    value: Expression | Sum


@dataclass
class Program:
    """Each step reads cells, by the call `cell` with a position in `columns`, and earlier steps."""

    columns: list[str]
    notes: list[str] = field(default_factory=list)  # for whoever runs it
    steps: list[Definition] = field(default_factory=list)
    terms: list[tuple[str, Expression]] = field(default_factory=list)  # with labels
    results: dict[str, Expression] = field(default_factory=dict)


def program_of(stored: StoredModel) -> Program:
    return _Builder(stored).program


class _Builder:
    def __init__(self, stored: StoredModel) -> None:
        self.about, model = stored.about, stored.model
        in_file_order = [name for name in self.about["columns"] if name in stored.needed]
        self.program = program = Program(in_file_order)
        # In SQL the steps stand beside the table's own columns.
        self.taken = {name.lower() for name in [*model.column_names_, *stored.needed]}
        self.filled: dict[str, Name] = {}
        self.blank: dict[str, Expression] = {}
        for column in stored.columns.values():
            if isinstance(column, Factor):
                self._read_factor(column)
            else:
                self._read_number(column)
        exposure: Expression = None
        if name := self.about["exposure"]:
            exposure = call("if", self._is_blank(name), None, self._number(name))
            exposure = self._step(name, name, exposure)

        order = ranked_terms(model)
        terms = [model.terms_[j] for j in order]
        program.terms = [(term.name, self._term(term, stored)) for term in terms]
        units = [prod(piece.unit for piece in term.pieces) for term in terms]
        by_class = model.coef_[order].reshape(len(order), -1).T / units
        labels = self.about["classes"] if len(by_class) > 1 else [""]
        scores = [
            self._step(f"score {label}", f"score {label}".strip(), Sum(intercept, own.tolist()))
            for label, intercept, own in zip(
                labels, np.ravel(model.intercept_).tolist(), by_class, strict=True
            )
        ]
        means = self._means(model.link_, scores, labels)
        program.results = stored.kind.formulas(means, exposure, self.about)
        program.notes = self._notes(stored)

    def _step(self, wish: str, label: str, value: Expression | Sum) -> Name:
        plain = "_" + "_".join(re.findall("[a-z0-9]+", wish.lower()))[:40]
        names = (plain if number == 1 else f"{plain}_{number}" for number in count(1))
        name = next(name for name in names if name not in self.taken)
        self.taken.add(name)
        self.program.steps.append(Definition(name, label, value))
        return Name(name)

    def _cell(self, name: str) -> Expression:
        return call("cell", self.program.columns.index(name))

    def _number(self, name: str) -> Expression:
        is_date = self.about["columns"][name]["date_form"]
        return call("days" if is_date else "number", self._cell(name))

    def _declared(self, name: str) -> tuple[list[str], list[float]]:
        """What --na-values named for this column: as text, and as numbers."""
        given = self.about["na_values"]
        values = [*given, *(value for each in given for _, value in scopes(each))]
        cells = pd.Series(values, dtype=object, name=name)
        own = cells[without(cells, given, ".").isna()]
        return [text.strip() for text in own], read_numbers(own, ".").values.dropna().tolist()

    def _is_blank(self, name: str) -> Expression:
        texts, codes = self._declared(name)
        is_code: Expression = 0
        if codes and not self.about["columns"][name]["date_form"]:
            is_code = call("+", *(call("==", self._number(name), code) for code in set(codes)))
        words = dict.fromkeys([*BLANKS, *_in_lower_case(texts)], 1)
        return Switch(call("lower", call("text", self._cell(name))), words, is_code)

    def _read_number(self, column: Numeric) -> None:
        name = column.name
        self.blank[name] = self._step(f"{name} missing", f"{name} is missing", self._is_blank(name))
        value = self._number(name)
        value = call("clip", value, column.low, column.high) if column.clipped else value
        filled = call("if", self.blank[name], column.typical, value)
        self.filled[name] = self._step(name, f"{name}, filled", filled)

    def _read_factor(self, column: Factor) -> None:
        name, known = column.name, self.about["columns"][column.name]["levels"]
        declared, codes = self._declared(name)
        declared += [form(code) for code in codes for form in (in_full, repr)]
        labels = _likely_spellings(known)
        labels |= dict.fromkeys(declared, labels[""])

        other = Factor(name, column.levels, True, 0).labels[-1]
        positions = column.encode(pd.Series(list(labels.values()), dtype=object))
        meant = [*column.levels, other]
        read = {
            t: "" if np.isnan(p) else meant[int(p)] for t, p in zip(labels, positions, strict=True)
        }
        exact = {_evenly_spaced(text): read[text] for text in [*known, *declared]}
        folded = {
            k: level for t, level in read.items() for k in _in_lower_case([_evenly_spaced(t)])
        }
        folded |= {text.lower(): level for text, level in exact.items()}
        text = self._step(f"{name} text", f"{name}, evenly spaced", call("label", self._cell(name)))
        lookup = Switch(call("lower", text), {k: v for k, v in folded.items() if v != other}, other)
        # The case alone may tell levels apart, as in AA and Aa; and languages lower İ differently.
        if apart := {k: v for k, v in exact.items() if folded[k.lower()] != v or not k.isascii()}:
            lookup = Switch(text, apart, lookup)
        level = self._step(f"{name} level", f"{name}, as a level", lookup)
        self.blank[name] = Switch(level, {"": 1}, 0)
        filled = Switch(level, {"": meant[column.typical]}, level)
        self.filled[name] = self._step(name, f"{name}, filled", filled)

    def _term(self, term: Term, stored: StoredModel) -> Expression:
        def value(piece: Piece) -> Expression:
            column, x = stored.columns[piece.column], self.filled[piece.column]
            if isinstance(piece, Blank):
                return self.blank[piece.column]
            if isinstance(column, Factor):
                return of_level(piece, x, list(column.levels))
            bounds = [ends for name, *ends in term.ranges if name == piece.column]
            return of_number(piece, call("clip", x, *bounds[0]) if bounds else x)

        return call("*", *map(value, term.pieces))

    def _means(self, link: str, scores: list[Name], labels: list[str]) -> list[Expression]:
        if link == "identity":
            return [scores[0]]
        if link == "logit":
            chance = call("/", 1, call("+", 1, exponential(call("-", 0, scores[0]))))
            return [self._step("chance", "chance", chance)]
        if link != "multinomial":
            return [self._step("exp score", "exp(score)", exponential(scores[0]))]
        top = self._step("top score", "top score", call("at_largest", *scores, *scores))
        sizes = [exponential(call("-", score, top)) for score in scores]
        total = self._step("total", "total", call("+", *sizes))
        return [
            self._step(f"chance {label}", f"chance of {label}", call("/", size, total))
            for label, size in zip(labels, sizes, strict=True)
        ]

    def _notes(self, stored: StoredModel) -> list[str]:
        notes = [
            f"Predicts {self.about['target']} as `bakeoff predict` does. A blank cell gets its "
            "column's typical value, and a new level counts as none of the known ones."
        ]
        for name in stored.needed:
            rule = self.about["columns"][name]
            if rule["date_form"]:
                notes.append(f"{name} is a date, as 2024-01-31 or 2024-01-31 13:45:00 in UTC.")
            elif unit := rule.get("unit"):
                scale = "a share of 1, as 0.87 for 87%" if unit == "%" else f"in {unit}"
                notes.append(f"{name} is a plain number, {scale}.")
        return notes


def _likely_spellings(levels: list[str]) -> dict[str, str | None]:
    """`predict`'s own rules say which level each means. SQLite writes a decimal to 15 digits."""
    texts = [*(form for level in levels for form in _likely_forms(level)), *BLANKS, *ANSWERS]
    decimals = [level for level in levels if re.fullmatch(r"-?[0-9]+\.[0-9]+", level)]
    shortened = {in_full(float(level)): level for level in decimals}
    return shortened | dict(zip(texts, spelled(texts, levels), strict=True))


def _likely_forms(level: str) -> list[str]:
    if re.fullmatch(r"-?[0-9]+", level):
        return [level, str(int(level)), f"{int(level)}.0"]
    return [level, level.removesuffix("."), level.removesuffix(".") + "."]


def _evenly_spaced(text: str) -> str:
    """What the call `label` makes of it."""
    return re.sub(f"[{SPACES}]+", " ", text).strip(" ")


def _in_lower_case(texts: Iterable[str]) -> list[str]:
    """SQLite lowers only the letters of ASCII, so it needs the usual spellings of the others."""
    forms = (form for text in texts for form in (text, text.lower(), text.upper(), text.title()))
    return [each for form in forms for each in (form.lower(), form.translate(ASCII_LOWER))]
