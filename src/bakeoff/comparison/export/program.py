"""A stored model as steps from cells to results. Every export writes these same steps."""

import re
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from bakeoff.comparison.export.cells import Read, read_cell
from bakeoff.comparison.model import StoredModel
from bakeoff.reading.columns.rules import DateRule, NumberRule
from bakeoff.srl.terms.expressions import Expression, Leaf, Missing, Name, call, substituted


@dataclass(frozen=True)
class Sum:
    """The linear predictor, or one class's score: an intercept, then a coefficient a term."""

    intercept: float
    coefficients: list[float]


@dataclass(frozen=True)
class Step:
    name: str  # of ASCII letters, digits and underscores
    label: str  # for a reader, in the user's words
    value: Expression | Sum


@dataclass
class Program:
    """Each step reads earlier steps, and cells, by the call `cell` with a position in `columns`."""

    columns: list[str]
    reserved: set[str]  # in lower case; in SQL the steps stand beside the table's own columns
    notes: list[str]  # for whoever runs it
    steps: list[Step] = field(default_factory=list)
    terms: list[tuple[str, Expression]] = field(default_factory=list)  # with their labels
    results: dict[str, Expression] = field(default_factory=dict)
    remark: Expression = ""  # a text that names a row's unread cells and new levels
    unread: Expression = ""  # the part of it on unread cells
    reads: dict[str, Read] = field(default_factory=dict)  # by column

    def define(self, label: str, value: Expression | Sum) -> Name:
        """Add a step, and give the name by which later ones read it."""
        if isinstance(value, Name):
            return value
        plain = "_" + "_".join(re.findall("[a-z0-9]+", label.lower()))[:40]
        taken = self.reserved | {step.name for step in self.steps}
        names = (plain if number == 1 else f"{plain}_{number}" for number in count(1))
        name = next(name for name in names if name not in taken)
        self.steps.append(Step(name, label, value))
        return Name(name)

    def from_cells(self, expression: Expression) -> Expression:
        """Make an expression of the equation's columns read the steps that hold them."""

        def step(leaf: Leaf) -> Expression:
            read = self.reads[leaf.column]
            return read.is_missing if isinstance(leaf, Missing) else read.value

        return substituted(expression, step)

    def add_result(self, name: str, expression: Expression) -> None:
        """Add a result, which a row with an unread cell does not get."""
        is_read = call("==", self.unread, "")
        refusal = call("refusal", self.unread)
        self.results[name] = call("if", is_read, self.from_cells(expression), refusal)


def program_of(stored: StoredModel) -> Program:
    """Spell out what `predict` does, but for its reasons and notes."""
    reserved = {name.lower() for name in [*stored.equation.encoder.by_name, *stored.needed]}
    program = Program(stored.needed, reserved, _notes(stored))
    cells = {name: call("cell", position) for position, name in enumerate(program.columns)}
    complaints = []
    novelties = []
    for name, cell in cells.items():
        read = read_cell(stored, name, cell, program.define)
        program.reads[name] = read
        complaints.append(call("if", read.is_unread, f"{name} cannot be read. ", ""))
        if read.is_new:
            novelty = call("join", f"{name} has a new level: ", call("text", cell), ". ")
            novelties.append(call("if", read.is_new, novelty, ""))
    program.unread = program.define("unread", call("join", *complaints))
    program.remark = call("join", program.unread, *novelties)

    terms = stored.equation.terms
    program.terms = [(term.name, program.from_cells(term.expression)) for term in terms]
    for name, answer in stored.expressions(_scores(stored, program), program.define).items():
        program.add_result(name, answer)
    return program


def _scores(stored: StoredModel, program: Program) -> list[Expression]:
    equation = stored.equation
    intercepts = np.ravel(equation.intercept).tolist()
    coefficients = equation.coefs_in_units.reshape(-1, len(intercepts)).T.tolist()
    labels = ["score"]
    if equation.link.has_scores:
        labels = [f"score {label}" for label in stored.schema.outcome.classes]
    sums = map(Sum, intercepts, coefficients)
    return [program.define(label, total) for label, total in zip(labels, sums, strict=True)]


def _notes(stored: StoredModel) -> list[str]:
    notes = [
        f"Predicts {stored.schema.outcome.target} as `bakeoff predict` does. A blank cell gets its "
        "column's typical value, and a new level counts as none of the known ones. A row with a "
        "cell that cannot be read gets no result."
    ]
    if stored.schema.decimal == ",":
        notes.append("Training had decimal commas, so a number with decimals must not be text.")
    for name in stored.needed:
        rule = stored.schema.rule(name)
        if isinstance(rule, DateRule):
            notes.append(f"{name} is a date, as 2024-01-31 or 2024-01-31 13:45:00 in UTC.")
        elif isinstance(rule, NumberRule) and rule.unit:
            scale = "a share of 1, as 0.87 for 87%" if rule.unit == "%" else f"in {rule.unit}"
            notes.append(f"{name} is a plain number, {scale}.")
    return notes
