"""What each predictor of an equation does, in words and as a table."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.comparison.evidence.performance import evidence_kind
from bakeoff.comparison.model import StoredModel
from bakeoff.render import text
from bakeoff.render.tables import Column, Table
from bakeoff.srl.equation import Equation
from bakeoff.srl.explain import shapes

Row = Mapping[str, Any]  # with an `estimate`, and its interval from `low` to `high`

MOST_LINES = 8  # of one predictor
LARGEST_EXPONENT = 700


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


def as_change(row: Row) -> str:
    """'+12.3 (4.1 to 20.5)'."""
    digits = text.decimals(np.fmin(abs(row["estimate"]), row["high"] - row["low"]), 2)
    ends = (text.number(row[end], digits) for end in ("low", "high"))
    return _with_interval(text.number(row["estimate"], digits, signed=True), *ends)


def _with_interval(estimate: str, low: str, high: str) -> str:
    return estimate if low == text.MISSING else f"{estimate} ({low} to {high})"


def effects_of(equation: Equation) -> pd.DataFrame:
    """Each `predictor`'s `shape`, and its effects along each stretch or at each level."""
    frames = [
        shapes.effects(equation, name).assign(predictor=name, shape=shape)
        for name, shape in shapes.shapes(equation).items()
    ]
    effects = pd.concat(frames, ignore_index=True)
    return effects[list(dict.fromkeys(["predictor", "shape", *effects]))]


def effects_in_words(effects: pd.DataFrame, predicted: str) -> str:
    """Say in which direction each predictor moves what is `predicted`, the strongest first."""
    names: dict[str, list[str]] = {}
    unsure = []
    for name, own in effects.groupby("predictor", sort=False):
        if ((own["low"] <= 0) & (own["high"] >= 0)).all():
            unsure.append(str(name))
        else:
            names.setdefault(_direction(own), []).append(str(name))
    sentences: list[str] = []
    for verb, alike in names.items():
        subject = "It" if sentences else f"The {predicted}"
        sentences.append(f"{subject} {verb} {text.listing(alike, 8)}.")
    if unsure:
        sentences.append(
            f"The model {'also ' if names else ''}uses {text.listing(unsure, 8)}, but these rows "
            "leave the direction of the effect unsure."
        )
    joint = effects["predictor"][effects["shape"].str.contains("depends on")].unique()
    if len(joint):
        sentences.append(f"The effects of {text.listing(joint, 8)} depend on other predictors.")
    return " ".join(sentences)


def _direction(effects: pd.DataFrame) -> str:
    is_number = [not isinstance(end, str) for end in effects["end"]]
    signs = tuple(np.sign(effects["estimate"][is_number]))
    if "class" in effects or effects["shape"].iloc[0].startswith(("depends", "cyclic")):
        return "varies with"
    verbs = {
        (): "differs by",
        (1,): "rises with",
        (-1,): "falls with",
        (1, -1): "first rises and then falls with",
        (-1, 1): "first falls and then rises with",
    }
    return verbs.get(signs, "varies with")


def effect_table(effects: pd.DataFrame, stored: StoredModel, forced: Collection[str]) -> Table:
    """A line for each stretch of a curve and each level, with a column for each class."""
    rows = []
    for name, own in effects.groupby("predictor", sort=False):
        lines = _lines(own, stored.schema.is_date(str(name)))
        label = f"{name} (forced)" if name in forced else name
        rows += [lines[0] | {"name": label}, *(line | {"shape": ""} for line in lines[1:])]
    ratio = ratio_name(stored)
    shown = as_ratio if ratio else as_change
    header = ratio or f"Change in {stored.schema.outcome.target}"
    columns = [
        Column("Predictor", "name"),
        Column("Shape", "shape", text=True),
        Column("Going from", "going", text=True),
    ]
    note = (
        "In brackets, 95% intervals. A number goes from its 10th to its 90th percentile, in "
        "stretches if its curve turns. A level is set against the commonest one. The other "
        "predictors stay at their medians or commonest levels."
    )
    if stored.equation.link.has_scores:
        for at, label in enumerate(stored.equation.classes):
            columns.append(Column(str(label), at, shown, group=header))
        note += " The odds are those of each class against the rest."
    else:
        columns.append(Column(header, 0, shown))
    return Table("What each predictor does", rows, columns, [note], "effects", data=effects)


def _lines(effects: pd.DataFrame, is_day: bool) -> list[dict[Any, Any]]:
    """One predictor's lines, with each class's effect by its position."""
    changes = [own for _, own in effects.groupby(["start", "end"], sort=False)]
    shape = effects["shape"].iloc[0]
    if len(changes) > MOST_LINES:
        shape += f"; the {MOST_LINES} largest of {len(changes)} effects"
        largest = np.argsort([own["estimate"].abs().max() for own in changes])[-MOST_LINES:]
        changes = [changes[at] for at in sorted(largest)]
    lines = []
    for own in changes:
        ends = (text.significant(own[end].iloc[0], is_day=is_day) for end in ("start", "end"))
        line = {"name": "", "shape": shape, "going": " to ".join(ends)}
        lines.append(line | dict(enumerate(own.to_dict("records"))))
    return lines
