"""The command that shows how a table is read."""

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bakeoff.cli.options import with_options
from bakeoff.reading.matching import quoted_list
from bakeoff.reading.user_file import UserFile

if TYPE_CHECKING:
    import pandas as pd

    from bakeoff.datasets.dataset import Dataset
    from bakeoff.reading.columns.rules import Rule
    from bakeoff.reading.schema import Schema


@with_options
def inspect(
    options: UserFile,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Show how `compare` would read your table. Nothing is fitted or written."""
    from bakeoff.api.comparing import read

    dataset = read(options)
    assert dataset.schema is not None
    if as_json:
        print(json.dumps(_facts(dataset, dataset.schema), indent=2))
    else:
        print(*_in_words(dataset, dataset.schema), sep="\n")


def _facts(dataset: "Dataset", schema: "Schema") -> dict[str, Any]:
    """Gather what was read, with the exact ranges and all levels, which a report leaves out."""
    columns: dict[str, Any] = {}
    for name, rule in schema.columns.items():
        values = dataset.predictors[name]
        if rule.kind == "factor":
            holds = {"kind": "factor", "levels": values.cat.categories.tolist()}
        else:
            holds = {"kind": "number", "range": [float(values.min()), float(values.max())]}
        columns[name] = holds | {"missing": rule.missing}
    return {
        "task": dataset.outcome.task,
        "rows_used": len(dataset.outcome),
        "positive_class": schema.outcome.positive_class,
        "dropped_rows": schema.dropped_rows,
        "dropped_columns": schema.dropped_columns,
        "notes": schema.notes,
        "columns": columns,
    }


def _in_words(dataset: "Dataset", schema: "Schema") -> list[str]:
    lines = [f"Outcome: {schema.outcome.target} ({schema.outcome.task})"]
    if schema.outcome.positive_class is not None:
        lines.append(f"Positive class: {schema.outcome.positive_class}")
    else:
        from bakeoff.comparison.evidence.performance import evidence_of

        lines += filter(None, [evidence_of(dataset.outcome, schema.outcome).description()])
    if schema.sheet:
        lines.append(f"Sheet: {schema.sheet}")
    if (schema.header_row or 1) > 1:
        lines.append(f"Header: row {schema.header_row}")
    lines.append(f"Rows used: {len(dataset.outcome):,}")
    lines += [f"Rows left out: {n:,} ({why})" for why, n in schema.dropped_rows.items()]
    width = min(30, max(map(len, [*schema.columns, *schema.dropped_columns])))
    lines += ["", "Predictors:"]
    for name, rule in schema.columns.items():
        missing = f"; {rule.missing:,} missing" if rule.missing else ""
        lines.append(f"  {name:{width}}  {_holds(dataset.predictors[name], rule)}{missing}")
    if schema.dropped_columns:
        lines += ["", "Not used:"]
        lines += [f"  {name:{width}}  {why}" for name, why in schema.dropped_columns.items()]
    if schema.notes:
        lines += ["", *schema.notes]
    return lines


def _holds(values: "pd.Series", rule: "Rule") -> str:
    if rule.kind == "factor":
        return f"{len(values.cat.categories):,} levels: {quoted_list(values.cat.categories, 6)}"
    numbers = f"numbers from {values.min():.10g} to {values.max():.10g}"
    unit = "percentages, as shares of 1" if rule.unit == "%" else rule.unit
    return f"{numbers} ({unit})" if unit else numbers
