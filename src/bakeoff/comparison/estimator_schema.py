"""The schema of a model that was fitted in Python, as far as its own JSON tells."""

from typing import Any

import numpy as np

from bakeoff.outcomes import Binary, Count, Multiclass, Outcome, Regression, Survival
from bakeoff.reading.columns.rules import FactorRule, NumberRule, Rule
from bakeoff.reading.outcome.coding import Coding
from bakeoff.reading.outcome.events import CENSORED, EVENT, EventCoding
from bakeoff.reading.outcome.rule import OutcomeRule
from bakeoff.reading.schema import Schema
from bakeoff.reading.user_file import as_texts
from bakeoff.srl.equation import Equation
from bakeoff.srl.terms.columns import Column, Factor

# By link.
KINDS: dict[str, type[Outcome]] = {"logit": Binary, "multinomial": Multiclass, "hazard": Survival}
ANY_NUMBER = NumberRule(unit=None)


def schema_of(saved: dict[str, Any], equation: Equation) -> Schema:
    """Numbers have no unit, and an outcome that had no name is called y."""
    columns = {column.name: _rule(column) for column in equation.encoder.columns}
    return Schema(outcome=_outcome_rule(saved, equation), columns=columns)


def _rule(column: Column) -> Rule:
    if isinstance(column, Factor):
        return FactorRule(levels=list(column.levels), level_count=len(column.labels))
    return NumberRule(range=(column.low, column.high))


def _outcome_rule(saved: dict[str, Any], equation: Equation) -> OutcomeRule:
    names = saved.get("outcome_names_") or {}
    kind = KINDS.get(equation.link.name, Regression)
    if "exposure" in names or saved["parameters"].get("family") == "poisson":
        kind = Count
    rule: dict[str, Any] = {"target_rule": ANY_NUMBER}
    if equation.classes:
        classes = as_texts(equation.classes)
        codes = {label: code for code, label in enumerate(classes)}
        rule = {"classes": classes, "class_coding": Coding(codes=codes)}
    if equation.baseline:
        rule["event"] = names.get("event") or "event"
        rule["event_coding"] = EventCoding(codes={"0": CENSORED, "1": EVENT})
        rule["horizon"] = float(f"{np.median(equation.baseline.times):.2g}")
    if names.get("exposure"):
        rule |= {"exposure": names["exposure"], "exposure_rule": ANY_NUMBER}
    return OutcomeRule(target=names.get("target") or "y", task=kind.task, **rule)
