"""Loading a stored schema, also from the descriptions that earlier releases kept in its place."""

from typing import Any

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
    return upgraded | {"outcome": OutcomeRule.from_about(about), "columns": columns, "aside": aside}


def _rule(old: dict[str, Any]) -> dict[str, Any]:
    if old["kind"] == "factor":
        return {"level_count": len(old["levels"])} | old
    shared = {"missing": old["missing"], "range": old["range"]}
    if old.get("date_form"):
        return shared | {"kind": "date", "form": old["date_form"]}
    return shared | {"kind": "number", "unit": old["unit"]}
