"""One SELECT in standard SQL, tested in SQLite and DuckDB."""

import re
from collections.abc import Sequence

from bakeoff.comparison.export.language import Language, by_value, halves, nodes, one_line
from bakeoff.comparison.export.program import SPACES, Definition, Program, Sum
from bakeoff.errors import Refused
from bakeoff.srl.terms.expressions import Name, Switch

SOURCE = "source"
FEW_VALUES = 3


def _identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _at_largest(*arguments: str) -> str:
    sizes, values = halves(arguments)
    cases = (
        f"WHEN {' AND '.join(f'{size} >= {later}' for later in sizes[at + 1 :] or [size])} "
        f"THEN {values[at]}"
        for at, size in enumerate(sizes)
    )
    return f"CASE {' '.join(cases)} END"


def _number(cell: str) -> str:
    """SQLite would read any text as 0. This gives it no value, where the others raise an error."""
    number = f"CAST({cell} AS DOUBLE PRECISION)"
    return f"CASE WHEN {number} = {cell} THEN {number} END"


def _label(cell: str) -> str:
    """With no patterns to hand, a run of spaces becomes ‹›‹›‹›, then ‹›, then one space."""
    text = f"CAST({cell} AS TEXT)"
    for old, new in [*((space, "‹›") for space in SPACES), ("›‹", ""), ("‹›", " ")]:
        text = f"REPLACE({text}, '{old}', '{new}')"
    return f"COALESCE(TRIM({text}), '')"


def _days(cell: str) -> str:
    """The databases share no function of dates, so this counts from the digits."""

    def part(start: int, length: int = 2) -> str:
        digits = f"NULLIF(SUBSTR(CAST({cell} AS TEXT), {start}, {length}), '')"
        return f"CAST({digits} AS DOUBLE PRECISION)"

    early = f"CAST({part(6)} < 3 AS INTEGER)"  # the year is counted from March
    year, month = f"({part(1, 4)} - {early})", f"({part(6)} + 12 * {early} - 3)"
    leaps = f"FLOOR({year} / 4) - FLOOR({year} / 100) + FLOOR({year} / 400)"
    day = f"365 * {year} + {leaps} + FLOOR((153 * {month} + 2) / 5) + {part(9)} - 719469"
    clock = f"COALESCE(3600 * {part(12)} + 60 * {part(15)}, 0) + COALESCE({part(18)}, 0)"
    return f"CASE WHEN CAST({cell} AS TEXT) LIKE '____-__-__%' THEN {day} + ({clock}) / 86400 END"


class Sql(Language):
    NOTHING = "NULL"
    SPELLINGS = {
        "number": _number,
        "days": _days,
        "text": "COALESCE(TRIM(CAST({} AS TEXT)), '')",
        "label": _label,
        "lower": "LOWER({})",
        "exp": "EXP({})",
        "log": "LN({})",
        "sqrt": "SQRT({})",
        "/": "({} * 1e0 / {})",  # whole numbers would be divided as such
        "power": "POWER({}, {})",
        # MIN and LEAST differ among databases, and some of them skip a NULL.
        "clip": "CASE WHEN {0} < {1} THEN {1} WHEN {0} > {2} THEN {2} ELSE {0} END",
        "at_least": "CASE WHEN {0} < {1} THEN {1} ELSE {0} END",
        "at_most": "CASE WHEN {0} > {1} THEN {1} ELSE {0} END",
        **{sign: f"CAST({{}} {sign} {{}} AS INTEGER)" for sign in (">", ">=", "<=")},
        "==": "CAST({} = {} AS INTEGER)",
        "!=": "CAST({} <> {} AS INTEGER)",
        "if": "CASE WHEN {} <> 0 THEN {} ELSE {} END",
        "choose": "CASE {} WHEN 1 THEN {} WHEN 0 THEN {} END",
        "at_largest": _at_largest,
        "times_if_known": "({} * {})",
    }

    def cell(self, position: int) -> str:
        # Without the table's name, SQLite takes a column that it lacks for text.
        return f"{SOURCE}.{_identifier(self.program.columns[position])}"

    def quoted(self, text: str) -> str:
        return "'" + text.replace("'", "''") + "'"

    def number(self, value: float) -> str:
        """With an exponent it is a float, and not a decimal."""
        text = super().number(value)
        return text if "e" in text or (value.is_integer() and abs(value) < 100) else f"{text}e0"

    def lookup(self, lookup: Switch) -> str:
        text, otherwise = self.written(lookup.text), self.written(lookup.otherwise)
        groups = {
            self.written(v): [*map(self.quoted, keys)] for v, keys in by_value(lookup).items()
        }
        if len(groups) <= FEW_VALUES:
            cases = [f"WHEN {text} IN ({', '.join(keys)}) THEN {v}" for v, keys in groups.items()]
        else:  # the text is worked out only once
            cases = [text, *(" ".join(f"WHEN {k} THEN {v}" for k in groups[v]) for v in groups)]
        joint = "\n            " if cases[1:] else " "
        return f"CASE {joint.join(cases)}{joint}ELSE {otherwise} END" if groups else otherwise

    def _stages(self) -> list[list[Definition]]:
        """A SELECT cannot read its own columns, so each step comes after all that it reads."""
        depth: dict[str, int] = {}
        stages: list[list[Definition]] = []
        for step in self.program.steps:
            terms = [term for _, term in self.program.terms]
            parts = terms if isinstance(step.value, Sum) else [step.value]
            read = [n.name for part in parts for n in nodes(part) if isinstance(n, Name)]
            depth[step.name] = 1 + max((depth[name] for name in read), default=-1)
            stages += [[]] if depth[step.name] == len(stages) else []
            stages[depth[step.name]].append(step)
        return stages

    def _column(self, step: Definition) -> str:
        if isinstance(step.value, Sum):
            value = "\n        ".join(self.summed(step.value, "--"))
        else:
            value = self.written(step.value)
        return f"        -- {one_line(step.label)}\n        {value} AS {step.name}"

    def query(self, table: str) -> str:
        is_path = re.fullmatch(r"\w+(\.\w+){1,2}", table)  # as in schema.table
        source = ".".join(map(_identifier, table.split(".") if is_path else [table]))
        parts = []
        for number, steps in enumerate(self._stages(), 1):
            columns = ",\n".join(["    SELECT *", *map(self._column, steps)])
            # A limit that is never reached keeps SQLite from pasting each step into all its uses.
            body = f"{columns}\n    FROM {source} AS {SOURCE}\n    LIMIT {2**62} OFFSET 0"
            source = f"bakeoff_step_{number}"
            parts.append(f"{source} AS (\n{body}\n)")
        results = self.program.results.items()
        final = "".join(f"    {self.written(v)} AS {_identifier(name)},\n" for name, v in results)
        order = "It gives the results, the table's columns, and its working, named with a _."
        lines = [*self.heading("--", order), f"WITH {', '.join(parts)}"]
        return "\n".join([*lines, f"SELECT\n{final}    *\nFROM {source}\n"])


def check_names(program: Program, predictors: Sequence[str]) -> None:
    for name in program.columns:
        if twins := [each for each in predictors if each != name and each.lower() == name.lower()]:
            raise Refused(
                f"SQL takes the columns {name!r} and {twins[0]!r} for one. Rename one of them, and "
                "run `compare` again."
            )


def query(program: Program, table: str) -> str:
    return Sql(program).query(table)
