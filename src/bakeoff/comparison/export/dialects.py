"""The SQL of each database, where it differs from what SQLite and DuckDB share."""

from bakeoff.comparison.export.language import PLAIN_DATE, PLAIN_NUMBER, ZONE
from bakeoff.comparison.export.program import Program
from bakeoff.comparison.export.sql import SOURCE, Sql
from bakeoff.srl.terms.expressions import Switch
from bakeoff.store.files import fingerprint

STANDARD_EXTREMES = {"max": "GREATEST", "min": "LEAST"}


class Sqlite(Sql):
    EXTREMES = {"max": "MAX", "min": "MIN"}


class _WithPatterns(Sql):
    """DuckDB and PostgreSQL read a cell from its text, so a `real` is the decimal that it shows."""

    EXTREMES = STANDARD_EXTREMES

    def number(self, cell: str) -> str:
        text = self.text(cell)
        return f"CASE WHEN {text} ~ '{PLAIN_NUMBER}' THEN CAST({text} AS DOUBLE PRECISION) END"

    def days(self, cell: str) -> str:
        text = self.text(cell)
        kinds = {"TIMESTAMP": f"{PLAIN_DATE})?$", "TIMESTAMPTZ": f"{PLAIN_DATE}{ZONE})$"}
        cases = [
            (f"{text} ~ '{pattern}'", f"EXTRACT(EPOCH FROM CAST({text} AS {kind}))")
            for kind, pattern in kinds.items()
        ]
        return f"CAST({self.choice(cases, 'NULL')} AS DOUBLE PRECISION) / 86400"


class DuckDb(_WithPatterns):
    FENCE = ""


class PostgreSql(_WithPatterns):
    """Each stage is a lateral join, so a condition on the table's columns can use its indexes."""

    CONDITIONS = Sql.CONDITIONS | {"is_text": "JSON_TYPEOF(TO_JSON({})) = 'string'"}

    def quoted(self, text: str) -> str:
        """A backslash would otherwise depend on `standard_conforming_strings`."""
        if "\\" in text:
            return "E" + super().quoted(text.replace("\\", "\\\\"))
        return super().quoted(text)

    def text(self, cell: str) -> str:
        """JSON has dates in ISO 8601 whatever the `DateStyle`. No locale changes collation C."""
        return f"(COALESCE(TO_JSON({cell}) #>> '{{}}', '') COLLATE \"C\")"

    def stranger(self, text: str, plain: str) -> str:
        return f"ASCII(LTRIM({text}, {plain}))"

    def name(self, name: str) -> str:
        return f"step_{self.stage_of[name]}.{name}"

    def select(self, results: list[str], table: str) -> list[str]:
        """`OFFSET 0` keeps each step from being pasted into all its uses."""
        stages = dict(enumerate(self.stages(), 1))
        working = "".join(f", step_{number}.*" for number in stages)
        joins = [
            f"CROSS JOIN LATERAL (\n    SELECT\n{columns}\n    OFFSET 0\n) AS step_{number}"
            for number, columns in stages.items()
        ]
        return ["SELECT", *results, f"    {SOURCE}.*{working}", f"FROM {table} AS {SOURCE}", *joins]


class MySql(Sql):
    """For MariaDB too."""

    CONDITIONS = Sql.CONDITIONS | {"is_text": "CHARSET({}) <> 'binary'"}
    EXTREMES = STANDARD_EXTREMES

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.suffix = fingerprint(repr(program.steps))[:4]

    def alias(self, name: str) -> str:
        """No two columns of a stage may share a name, and the table may be another model's view."""
        return f"{name}_{self.suffix}"

    def identifier(self, name: str) -> str:
        return "`" + name.replace("`", "``") + "`"

    def quoted(self, text: str) -> str:
        """A backslash would otherwise depend on `sql_mode`, and an accent on the client."""
        if "\\" in text or not text.isascii():
            return f"_utf8mb4 X'{text.encode().hex()}'"
        return super().quoted(text)

    def subject(self, switch: Switch) -> str:
        """A collation may ignore case, accents and final spaces."""
        written = super().subject(switch)
        is_text = isinstance(next(iter(switch.table)), str)
        return f"CAST({written} AS BINARY)" if is_text else written

    def join(self, *texts: str) -> str:
        return f"CONCAT({', '.join(texts)})"

    def text(self, cell: str) -> str:
        return f"COALESCE(CONVERT({cell} USING utf8mb4) COLLATE utf8mb4_bin, '')"

    def stranger(self, text: str, plain: str) -> str:
        quotation = self.join(self.quoted("[^\\Q"), plain, self.quoted("\\E]"))
        found = f"REGEXP_SUBSTR({text}, {quotation})"
        return f"COALESCE(ORD(CONVERT({found} USING utf32)), 0)"

    def number(self, cell: str) -> str:
        return (
            f"CASE WHEN {self.text(cell)} REGEXP '{PLAIN_NUMBER}' THEN CAST({cell} AS DOUBLE) END"
        )

    def days(self, cell: str) -> str:
        text = self.without_utc(cell)
        days = f"TIMESTAMPDIFF(MICROSECOND, '1970-01-01', CAST({text} AS DATETIME(6))) / 86400e6"
        return f"CASE WHEN {text} REGEXP '{PLAIN_DATE})?$' THEN {days} END"


DIALECTS: dict[str, type[Sql]] = {
    "sqlite": Sqlite,
    "duckdb": DuckDb,
    "postgresql": PostgreSql,
    "mysql": MySql,
}
