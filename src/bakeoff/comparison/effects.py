"""What each predictor of an equation does, in words and as a table."""

from collections.abc import Collection, Iterable, Mapping
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.comparison.evidence.performance import evidence_kind
from bakeoff.comparison.model import StoredModel
from bakeoff.render import text
from bakeoff.render.tables import Column, Table
from bakeoff.srl.equation import Equation
from bakeoff.srl.explain import shapes
from bakeoff.srl.terms.expressions import Defined, nodes

Row = Mapping[Any, Any]  # with an `estimate`, and its interval from `low` to `high`

MOST_LINES = 8  # of one predictor
LARGEST_EXPONENT = 700
HEADERS = ["Predictor", "Shape", "Going from"]
VERBS = {  # by the signs along a number; a factor has none
    (): "differs by",
    (1,): "rises with",
    (-1,): "falls with",
    (1, -1): "first rises and then falls with",
    (-1, 1): "first falls and then rises with",
}


def ratio_name(stored: StoredModel) -> str:
    """What the exponential of an effect is called, unless effects are differences."""
    is_difference = stored.equation.link.name == "identity"
    return "" if is_difference else evidence_kind(stored.schema.outcome.task).ratio


def as_ratio(row: Row, per: float = 1) -> str:
    """'1.75 (0.71 to 4.32)'."""
    logs = per * np.array([row["estimate"], row["low"], row["high"]])
    ratios = np.exp(np.minimum(logs, LARGEST_EXPONENT))
    # Enough decimals to tell the ends apart, and two figures of each.
    digits = text.decimals(np.ptp(ratios) or 1, 1)
    return _with_interval(*(_ratio(each, digits) for each in ratios))


def _ratio(value: float, digits: int) -> str:
    if value < 1e-4 or value > 1e6:
        return f"{value:.1e}"
    return text.number(value, max(digits, text.decimals(value, 3 if value >= 1 else 2)))


def _in_two_lines(row: Row) -> str:
    return as_ratio(row).replace(" (", "\n(")


def as_change(row: Row) -> str:
    """'+12.3 (4.1 to 20.5)'."""
    digits = text.decimals(np.fmin(abs(row["estimate"]) or np.nan, row["high"] - row["low"]), 2)
    ends = (text.number(row[end], digits) for end in ("low", "high"))
    return _with_interval(text.number(row["estimate"], digits, signed=True), *ends)


def _with_interval(estimate: str, low: str, high: str) -> str:
    return estimate if low == text.MISSING else f"{estimate} ({low} to {high})"


def effects_of(equation: Equation) -> list[Row]:
    """Each `predictor`'s `shape`, with its effect along each stretch or at each level."""
    return [
        {"predictor": name, "shape": shape, **effect}
        for name, shape in shapes.shapes(equation).items()
        for effect in shapes.effects(equation, name).to_dict("records")
    ]


def _by(effects: Iterable[Row], *keys: str) -> list[list[Row]]:
    return [list(alike) for _, alike in groupby(effects, itemgetter(*keys))]


def effects_in_words(effects: list[Row], predicted: str) -> str:
    """Say in which direction each predictor moves what is `predicted`, the strongest first."""
    names: dict[str, list[str]] = {}
    for own in _by(effects, "predictor"):
        names.setdefault(_direction(own), []).append(own[0]["predictor"])
    unsure = names.pop("", [])
    sentences: list[str] = []
    for verb, alike in names.items():
        subject = "It" if sentences else f"The {predicted}"
        sentences.append(f"{subject} {verb} {text.listing(alike, 8)}.")
    if unsure:
        sentences.append(
            f"The model {'also ' if names else ''}uses {text.listing(unsure, 8)}, but these rows "
            "leave the direction of the effect unsure."
        )
    joint = dict.fromkeys(each["predictor"] for each in effects if "depends on" in each["shape"])
    if joint:
        sentences.append(f"The effects of {text.listing(joint, 8)} depend on other predictors.")
    return " ".join(sentences)


def combinations(equation: Equation) -> list[str]:
    """The names of the ratios, differences and distances that the terms read."""
    found = (node for term in equation.terms for node in nodes(term.expression))
    pieces = (node.piece for node in found if isinstance(node, Defined))
    return list(dict.fromkeys(piece.name for piece in pieces if len(piece.columns) > 1))


def _direction(effects: list[Row]) -> str:
    """A verb for one predictor's effects; none, if every interval holds no effect."""
    if all(each["low"] <= 0 <= each["high"] for each in effects):
        return ""
    if "class" in effects[0] or effects[0]["shape"].startswith(("depends", "cyclic")):
        return "varies with"
    signs = [np.sign(each["estimate"]) for each in effects if not isinstance(each["end"], str)]
    return VERBS.get(tuple(signs), "varies with")


def effect_table(effects: list[Row], stored: StoredModel, forced: Collection[str]) -> Table:
    """A line for each stretch of a curve and each level, with a column for each class."""
    rows = []
    for own in _by(effects, "predictor"):
        name = own[0]["predictor"]
        labels = [f"{name} (forced)" if name in forced else name, own[0]["shape"]]
        changes = _by(own, "start", "end")
        if len(changes) > MOST_LINES:
            labels[1] += f"; the {MOST_LINES} largest of {len(changes)} effects"
            sizes = [max(abs(each["estimate"]) for each in change) for change in changes]
            changes = [changes[at] for at in sorted(np.argsort(sizes)[-MOST_LINES:])]
        is_day = stored.schema.is_date(name)
        for by_class in changes:
            ends = (text.significant(by_class[0][end], is_day=is_day) for end in ("start", "end"))
            rows.append([*labels, " to ".join(ends), *by_class])
            labels = ["", ""]
    ratio = ratio_name(stored)
    header = ratio or f"Change in {stored.schema.outcome.target}"
    columns = [Column(name, at, text=True) for at, name in enumerate(HEADERS)]
    note = (
        "In brackets, 95% intervals. A number goes from its 10th to its 90th percentile, or "
        "further and in stretches if its curve turns. A level is set against the commonest one. "
        "The other predictors stay at their medians or commonest levels."
    )
    if stored.equation.link.has_scores:
        for at, label in enumerate(stored.equation.classes, len(HEADERS)):
            columns.append(Column(str(label), at, _in_two_lines, group=header))
        note += " The odds are those of each class against the rest."
    else:
        columns.append(Column(header, len(HEADERS), as_ratio if ratio else as_change))
    if any(each["estimate"] in (each.get("low"), each.get("high")) for each in effects):
        note += (
            " Where an effect lies at an end of its interval, a more flexible model puts it "
            "elsewhere, so the equation's shape may be too simple there."
        )
    if any("depends on" in each["shape"] for each in effects):
        note += (
            " An effect that depends on others may pass through pairs of values that no row has."
        )
    data = pd.DataFrame(effects).assign(scale=f"log {ratio.lower()}" if ratio else "difference")
    return Table("What each predictor does", rows, columns, [note], "effects", data=data)
