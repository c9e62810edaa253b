"""One SELECT, in the SQL that SQLite and DuckDB share."""

import re
from functools import partial
from typing import ClassVar

from bakeoff.comparison.export.language import (
    SPACES,
    Language,
    Spelling,
    function,
    one_line,
    replaced,
)
from bakeoff.comparison.export.program import Program, Step, Sum
from bakeoff.srl.terms.expressions import Name, Switch, nodes

SOURCE = "source"
NEW_LINE = "\n            "
ORDER = (
    "It gives the results, the table's columns, and its working, named with a _. The first steps "
    "read the cells. The equation is under the heading `score`."
)
KEYS_A_LINE = 12
DIGITS = "0123456789"
DATE_PARTS = ["1, 4", "6, 2", "9, 2", "12, 2", "15, 2"]  # the start and length of each


class Sql(Language):
    """Each of `dialects` differs from this where it must, or can gain."""

    NOTHING = "NULL"
    INDICATOR = "CASE WHEN {} THEN 1 ELSE 0 END"
    CONDITIONS = Language.CONDITIONS | {
        "is_text": "LOWER(TYPEOF({})) IN ('text', 'varchar')",
        "known": "{} IS NOT NULL",
        "between": "{} BETWEEN {} AND {}",
    }
    EXTREMES: ClassVar[dict[str, str]] = {}  # the names of `max` and `min`
    # A limit that is never reached keeps the database from pasting each step into all its uses.
    FENCE: ClassVar[str] = f"\n    LIMIT {2**62} OFFSET 0"

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.stage_of: dict[str, int] = {}
        for step in program.steps:  # a SELECT cannot read its own columns
            parts = [t for _, t in program.terms] if isinstance(step.value, Sum) else [step.value]
            read = [node.name for part in parts for node in nodes(part) if isinstance(node, Name)]
            self.stage_of[step.name] = 1 + max(map(self.stage_of.__getitem__, read), default=0)

    def spellings(self) -> dict[str, Spelling]:
        names = ["exp", "sqrt", "abs", "sin", "cos", "power"]
        return {
            **{name: function(name.upper()) for name in names},
            "log": "LN({})",
            "/": "({} * 1e0 / {})",  # whole numbers would be divided as such
            "max": partial(self.extreme, "max"),
            "min": partial(self.extreme, "min"),
            "clip": self.clip,
            "text": self.text,
            "key": self.key,
            "number": self.number,
            "days": self.days,
            "replace": function("REPLACE"),
            "stranger": self.stranger,
            "join": self.join,
            "refusal": "NULL",
        }

    def identifier(self, name: str) -> str:
        return '"' + name.replace('"', '""') + '"'

    def cell(self, position: int) -> str:
        # Without the table's name, SQLite takes a column that it lacks for text.
        return f"{SOURCE}.{self.identifier(self.program.columns[position])}"

    def quoted(self, text: str) -> str:
        return "'" + text.replace("'", "''") + "'"

    def constant(self, value: float) -> str:
        """With an exponent it is a float, and not a decimal."""
        text = super().constant(value)
        return text if "e" in text or (value.is_integer() and abs(value) < 10_000) else f"{text}e0"

    def choice(self, cases: list[tuple[str, str]], otherwise: str) -> str:
        joint = NEW_LINE if any("\n" in condition for condition, _ in cases) else " "
        branches = [f"WHEN {condition} THEN {value}" for condition, value in cases]
        return f"CASE {joint.join(branches)}{joint}ELSE {otherwise} END"

    def switch(self, switch: Switch) -> str:
        subject = self.subject(switch)
        cases = []
        for value, keys in self.groups(switch).items():
            written = [self.written(key) for key in keys]
            starts = range(0, len(keys), KEYS_A_LINE)
            lines = [", ".join(written[start : start + KEYS_A_LINE]) for start in starts]
            cases.append((f"{subject} IN ({f',{NEW_LINE}    '.join(lines)})", value))
        return self.choice(cases, self.written(switch.otherwise))

    def subject(self, switch: Switch) -> str:
        """Write what a lookup compares with its keys."""
        return self.written(switch.text)

    def extreme(self, name: str, *values: str) -> str:
        """Write the `max` or the `min` of the values."""
        if self.EXTREMES:
            return f"{self.EXTREMES[name]}({', '.join(values)})"
        sign = ">=" if name == "max" else "<="
        cases = [
            (" AND ".join(f"{value} {sign} {later}" for later in values[place + 1 :]), value)
            for place, value in enumerate(values[:-1])
        ]
        return self.choice(cases, values[-1])

    def clip(self, x: str, low: str, high: str) -> str:
        if self.EXTREMES:
            return self.extreme("min", self.extreme("max", x, low), high)
        return self.choice([(f"{x} < {low}", low), (f"{x} > {high}", high)], x)

    def join(self, *texts: str) -> str:
        return f"({f'{NEW_LINE}|| '.join(texts)})"

    def text(self, cell: str) -> str:
        return f"COALESCE(CAST({cell} AS TEXT) COLLATE \"binary\", '')"

    def _replaced(self, text: str, pairs: list[tuple[str, str]]) -> str:
        quoted = [(self.quoted(old), self.quoted(new)) for old, new in pairs]
        return replaced(text, quoted, "REPLACE({}, {}, {})")

    def key(self, cell: str) -> str:
        """With no patterns to hand, a run of spaces becomes ⟦⟧⟦⟧⟦⟧, then ⟦⟧, then one space."""
        pairs = [(space, "⟦⟧") for space in " " + SPACES] + [("⟧⟦", ""), ("⟦⟧", " ")]
        pairs.append(("İ", "İ".casefold()))  # LOWER would make a plain i of it
        spaced = f"LOWER(TRIM({self._replaced(self.text(cell), pairs)}))"
        return self._replaced(self.join(spaced, self.quoted("⟧")), [(".⟧", ""), ("⟧", "")])

    def stranger(self, text: str, plain: str) -> str:
        return f"COALESCE(UNICODE(NULLIF(LTRIM({text}, {plain}), '')), 0)"

    def number(self, cell: str) -> str:
        """DuckDB raises an error for text that is no number, and SQLite reads it as 0."""
        text = f"LOWER(TRIM(CAST({cell} AS TEXT)))"
        rest = text
        for part in ("+-", DIGITS, ".", DIGITS):
            rest = f"LTRIM({rest}, '{part}')"
        checks = [
            f"RTRIM({rest}, '{DIGITS}') IN ('', 'e', 'e+', 'e-')",
            f"LTRIM({text}, '+-.') GLOB '[0-9]*' AND {text} GLOB '*[0-9.]'",
        ]
        cases = [  # the first two only save time
            f"TYPEOF({cell}) IN ('integer', 'real', 'INTEGER', 'BIGINT')",
            f"TYPEOF({cell}) = 'DOUBLE' AND INSTR({text}, 'nan') = 0",
            f"{NEW_LINE}AND ".join(checks),
        ]
        return self.choice([(case, f"CAST({cell} AS DOUBLE)") for case in cases], "NULL")

    def without_utc(self, cell: str) -> str:
        return self._replaced(self.text(cell), [("+00:00", ""), ("+00", ""), ("Z", "")])

    def days(self, cell: str) -> str:
        """The databases share no function of dates, so this counts from the digits."""
        text = self.without_utc(cell)
        shape = self._replaced(text, [("T", " "), *((digit, "0") for digit in "123456789")])
        shapes = ", ".join(f"'{'0000-00-00 00:00:00.'[:length]}'" for length in (10, 16, 19, 20))
        has_shape = f"SUBSTR({shape}, 1, 20) IN ({shapes})"
        has_shape += f"{NEW_LINE}AND REPLACE(SUBSTR({shape}, 21), '0', '') = ''"
        parts = [f"SUBSTR(CAST({cell} AS TEXT), {place})" for place in DATE_PARTS]
        parts.append(f"SUBSTR({text}, 18)")
        numbers = [f"CAST('0' || {part} AS DOUBLE)" for part in parts]
        return f"CASE WHEN {has_shape}{NEW_LINE}THEN {_days_since_1970(*numbers)} END"

    def stages(self) -> list[str]:
        """Write the columns that each stage adds."""
        stages: dict[int, list[str]] = {}
        for step in self.program.steps:
            stages.setdefault(self.stage_of[step.name], []).append(self._column(step))
        return [",\n".join(stages[stage]) for stage in sorted(stages)]

    def _column(self, step: Step) -> str:
        value = "\n        ".join(self.step_lines(step.value, "--"))
        return f"        -- {one_line(step.label)}\n        {value} AS {self.alias(step.name)}"

    def alias(self, name: str) -> str:
        return name

    def name(self, name: str) -> str:
        return f"{SOURCE}.{self.alias(name)}"

    def query(self, table: str) -> str:
        is_path = re.fullmatch(r"\w+(\.\w+){1,2}", table)  # as in schema.table
        source = ".".join(map(self.identifier, table.split(".") if is_path else [table]))
        results = [
            f"    {self.written(value)} AS {self.identifier(name)},"
            for name, value in self.program.results.items()
        ]
        return "\n".join([*self.heading("--", ORDER), *self.select(results, source), ""])

    def select(self, results: list[str], source: str) -> list[str]:
        """A stage's own columns come first, so that they hide any of the table's of their names."""
        stages = []
        for number, columns in enumerate(self.stages(), 1):
            body = f"    SELECT\n{columns},\n        {SOURCE}.*\n    FROM {source} AS {SOURCE}"
            source = f"bakeoff_step_{number}"
            stages.append(f"{source} AS (\n{body}{self.FENCE}\n)")
        return [
            f"WITH {', '.join(stages)}",
            "SELECT",
            *results,
            f"    {SOURCE}.*",
            f"FROM {source} AS {SOURCE}",
        ]


def _days_since_1970(year: str, month: str, day: str, hour: str, minute: str, second: str) -> str:
    """There is no value for a day or a time that does not exist."""
    in_february = f"CASE WHEN FLOOR({year} / 4) = {year} / 4 THEN 29 ELSE 28 END"
    in_others = f"CASE WHEN {month} IN (4, 6, 9, 11) THEN 30 ELSE 31 END"
    checks = [
        f"{month} BETWEEN 1 AND 12 AND {hour} < 24 AND {minute} < 60",
        f"{day} BETWEEN 1 AND CASE {month} WHEN 2 THEN {in_february} ELSE {in_others} END",
    ]
    is_early = f"CAST({month} < 3 AS INTEGER)"  # years are counted from March
    years = f"({year} - {is_early})"
    summands = [
        f"365 * {years} - 719469",
        f"FLOOR({years} / 4) - FLOOR({years} / 100) + FLOOR({years} / 400)",
        f"FLOOR((153 * ({month} + 12 * {is_early} - 3) + 2) / 5) + {day}",
        f"(3600 * {hour} + 60 * {minute} + {second}) / 86400",
    ]
    is_valid = f"{NEW_LINE}AND ".join(checks)
    return f"CASE WHEN {is_valid}{NEW_LINE}THEN {f'{NEW_LINE}+ '.join(summands)} END"
