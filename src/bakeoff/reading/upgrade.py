"""Loading a stored schema, also from the descriptions that earlier releases kept in its place."""

from typing import Any

from bakeoff.outcomes import Binary, Regression
from bakeoff.reading.columns.rules import NumberRule
from bakeoff.reading.outcome.coding import ANY_OTHER, Coding
from bakeoff.reading.outcome.events import CENSORED, EVENT, EventCoding
from bakeoff.reading.outcome.rule import OutcomeRule
from bakeoff.reading.schema import Schema


def stored_schema(saved: dict[str, Any]) -> Schema:
    """Load the `table` of a model.json, or the description in a dataset's Parquet file."""
    return Schema.model_validate(saved if "outcome" in saved else _upgraded(saved))


def _upgraded(about: dict[str, Any]) -> dict[str, Any]:
    """Formats 1 and 2 had the outcome's facts among the others, and dates among the numbers."""
    upgraded = {"sep": ";" if about["decimal"] == "," else ","}  # format 1 did not keep it
    upgraded |= {key: value for key, value in about.items() if key in Schema.model_fields}
    columns = {
        name: _rule(rule)
        for name, rule in about["columns"].items()
        if name != about.get("exposure")
    }
    aside = {name: _rule(rule) for name, rule in about.get("aside", {}).items()}
    return upgraded | {"outcome": _outcome_rule(about), "columns": columns, "aside": aside}


def _rule(old: dict[str, Any]) -> dict[str, Any]:
    if old["kind"] == "factor":
        return {"level_count": len(old["levels"])} | old
    shared = {"missing": old["missing"], "range": old["range"]}
    if old.get("date_form"):
        return shared | {"kind": "date", "form": old["date_form"]}
    return shared | {"kind": "number", "unit": old["unit"]}


def _outcome_rule(about: dict[str, Any]) -> OutcomeRule:
    """Format 1 did not name the task."""
    two = [about[key] for key in ("negative_class", "positive_class") if about.get(key)]
    classes = about.get("classes") or two
    rule: dict[str, Any] = {
        key: about.get(key) for key in ("target", "event", "horizon", "exposure", "weights")
    }
    rule["task"] = about.get("task") or (Binary if classes else Regression).task
    for key in ("target_rule", "exposure_rule"):
        if about.get(key):
            rule[key] = NumberRule(unit=about[key]["unit"], range=about[key]["range"])
    if classes:
        codes = dict.fromkeys(classes[0].split(" or "), 0) if two else {}
        codes |= {label: code for code, label in enumerate(classes)}
        rule["class_coding"] = Coding(codes=codes, other=0 if ANY_OTHER in two else None)
    else:
        rule.setdefault("target_rule", NumberRule(unit=None))
    if rule["event"]:
        labels = about.get("event_labels", [])
        codes = dict.fromkeys(labels, CENSORED) | {about["event_label"]: EVENT}
        other = None if len(labels) == 2 else CENSORED
        rule["event_coding"] = EventCoding(codes=codes, other=other)
    return OutcomeRule(classes=tuple(classes), **rule)
