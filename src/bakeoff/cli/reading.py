"""The options that say how a file is read, and the command that shows the result."""

import json
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from bakeoff.errors import Refused

if TYPE_CHECKING:
    from bakeoff.datasets.dataset import Dataset
    from bakeoff.reading.user_file import FileOptions

Given = TypeVar("Given", bound="FileOptions")


def _option(meaning: str, metavar: str, panel: str) -> Any:
    return typer.Option(help=meaning, metavar=metavar, rich_help_panel=panel, show_default=False)


def _column(meaning: str) -> Any:
    return _option(meaning, "COLUMN", "Columns (repeat --drop, --keep and --categorical at will)")


def _outcome(meaning: str, metavar: str) -> Any:
    return _option(meaning, metavar, "Other kinds of outcome, and weights")


def _reading(meaning: str, metavar: str) -> Any:
    return _option(meaning, metavar, "Reading the file (seldom needed)")


File = Annotated[Path, typer.Argument(help="CSV, TSV, xlsx, Parquet, Stata, SPSS or SAS.")]
NaValues = Annotated[
    list[str] | None, _reading("Read this as missing, as in -999 or age=99. Repeatable.", "VALUE")
]
Sheet = Annotated[str | None, _reading("The workbook's sheet.", "NAME")]
Sep = Annotated[str | None, _reading("The character between cells, or 'tab'.", "CHAR")]
Decimal = Annotated[str | None, _reading("The decimal mark, '.' or ','.", "CHAR")]
Encoding = Annotated[str | None, _reading("The text's encoding, as in cp1251.", "NAME")]
SkipRows = Annotated[int, _reading("Skip this many rows under the header.", "N")]

Target = Annotated[str, typer.Option(help="The column to predict.", metavar="COLUMN")]
Positive = Annotated[
    str | None, typer.Option(help="The class that counts as the event.", metavar="LABEL")
]
Task = Annotated[str | None, _outcome("regression, binary, multiclass, count or survival.", "KIND")]
Event = Annotated[
    str | None, _outcome("The target is a time, and this says who had the event.", "COLUMN[=LABEL]")
]
Horizon = Annotated[
    float | None, _outcome("The time by which a risk is given; by default, the median.", "TIME")
]
Exposure = Annotated[str | None, _outcome("The target is a count over this much.", "COLUMN")]
Weights = Annotated[str | None, _outcome("How much each row counts.", "COLUMN")]
Group = Annotated[str | None, _column("Subjects: each stays on one side of a split.")]
Time = Annotated[str | None, _column("Train on the past and test on the future.")]
Subgroup = Annotated[list[str] | None, _column("Also score the model in each of its groups.")]
Drop = Annotated[list[str] | None, _column("Leave this column out.")]
Keep = Annotated[list[str] | None, _column("Use this column, whatever a guard says.")]
Categorical = Annotated[list[str] | None, _column("Its numbers are labels.")]


def file_options(kind: type[Given], context: typer.Context) -> Given:
    """The command's `file` argument and those of its options that `kind` has."""
    from bakeoff.invalid_settings import validated

    given = {name: value for name, value in context.params.items() if name in kind.model_fields}
    given = {name: value for name, value in given.items() if value not in (None, (), [])}
    return validated(kind, given | {"path": context.params["file"]})


@contextmanager
def advising(context: typer.Context) -> Iterator[None]:
    """End a refusal of the table with the command, as typed, that settles all its objections."""
    from bakeoff.reading.objections import Objected

    try:
        yield
    except Objected as refusal:
        if not refusal.changes:
            raise
        command = _command(context, refusal.changes)
        raise Refused(f"{refusal.causes}\nIf you agree, this settles it:\n{command}") from None


def _command(context: typer.Context, changes: Mapping[str, Any]) -> str:
    from bakeoff.reading.objections import flag

    values = context.params | dict(changes)
    file = str(values.pop("file"))
    parts = ["bakeoff", str(context.info_name), shlex.quote("./" * file.startswith("-") + file)]
    for option in context.command.params:
        value = values.get(str(option.name))
        if value is None or value == option.default:
            continue
        if isinstance(value, bool):
            parts.append((option.opts if value else option.secondary_opts)[0])
        else:
            each = value if isinstance(value, list | tuple) else [value]
            parts += [flag(option.opts[0].removeprefix("--"), item) for item in each]
    return " ".join(parts)


def inspect(
    context: typer.Context,
    file: File,
    target: Target,
    positive: Positive = None,
    task: Task = None,
    event: Event = None,
    horizon: Horizon = None,
    exposure: Exposure = None,
    weights: Weights = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    group: Group = None,
    time: Time = None,
    subgroup: Subgroup = None,
    drop: Drop = None,
    keep: Keep = None,
    categorical: Categorical = None,
    na_values: NaValues = None,
    sheet: Sheet = None,
    sep: Sep = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    skip_rows: SkipRows = 0,
) -> None:
    """Show how `compare` would read your table. Nothing is fitted or written."""
    from bakeoff.api.comparing import read
    from bakeoff.reading.user_file import UserFile

    with advising(context):
        dataset = read(file_options(UserFile, context))
    facts = _facts(dataset)
    print(json.dumps(facts, indent=2) if as_json else _in_words(facts, dataset))


def _facts(dataset: "Dataset") -> dict[str, Any]:
    """With the exact ranges and all levels, which a report leaves out."""
    about, columns = dataset.about, {}
    for name, known in about["columns"].items():
        values = dataset.predictors[name]
        columns[name] = {"kind": known["kind"], "missing": known["missing"]} | (
            {"levels": values.cat.categories.tolist()}
            if known["kind"] == "factor"
            else {"range": [float(values.min()), float(values.max())]}
        )
    return {
        "task": dataset.outcome.task,
        "rows_used": len(dataset.outcome),
        **{
            key: about[key]
            for key in ("positive_class", "dropped_rows", "dropped_columns", "notes")
        },
        "columns": columns,
    }


def _in_words(facts: dict[str, Any], dataset: "Dataset") -> str:
    from bakeoff.reading.matching import quoted_list

    about = dataset.about
    lines = [f"Outcome: {about['target']} ({facts['task']})"]
    if facts["positive_class"] is not None:
        lines.append(f"Positive class: {facts['positive_class']}")
    elif words := dataset.outcome.in_words(about):
        lines.append(words)
    if about["sheet"]:
        lines.append(f"Sheet: {about['sheet']}")
    if (about["header_row"] or 1) > 1:
        lines.append(f"Header: row {about['header_row']}")
    lines.append(f"Rows used: {facts['rows_used']:,}")
    lines += [f"Rows left out: {n:,} ({why})" for why, n in facts["dropped_rows"].items()]
    width = min(30, max(map(len, [*facts["columns"], *facts["dropped_columns"]])))
    lines += ["", "Predictors:"]
    for name, column in facts["columns"].items():
        if column["kind"] == "factor":
            holds = f"{len(column['levels']):,} levels: {quoted_list(column['levels'], 6)}"
        else:
            unit = about["columns"][name]["unit"].replace("%", "percentages, as shares of 1")
            holds = "numbers from {:.10g} to {:.10g}".format(*column["range"])
            holds += f" ({unit})" if unit else ""
        missing = f"; {column['missing']:,} missing" if column["missing"] else ""
        lines.append(f"  {name:{width}}  {holds}{missing}")
    if facts["dropped_columns"]:
        lines += ["", "Not used:"]
        lines += [f"  {name:{width}}  {why}" for name, why in facts["dropped_columns"].items()]
    return "\n".join(lines + ([""] + facts["notes"] if facts["notes"] else []))
