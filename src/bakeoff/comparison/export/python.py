"""A Python module with one function to call, which needs only the standard library."""

import pprint

from bakeoff.comparison.export.language import (
    PLAIN_DATE,
    PLAIN_NUMBER,
    ZONE,
    Language,
    Spelling,
    function,
    is_table,
    one_line,
)
from bakeoff.comparison.export.program import Program
from bakeoff.srl.terms.expressions import Switch

LONG = 60  # characters of a constant that stands at the end of the module, under a name
HELPERS = f'''\
def text(cell):
    return "" if cell is None else str(cell).strip()


def key(cell):
    """What all spellings of a label share."""
    folded = unicodedata.normalize("NFKC", text(cell)).casefold()
    return " ".join(folded.split()).removesuffix(".")


def number(cell):
    is_plain = re.match("{PLAIN_NUMBER}", text(cell))
    return float(text(cell)) if is_plain else None


def days(cell):
    """Days since 1970."""
    pattern = "{PLAIN_DATE}"
    if not re.match(pattern + "{ZONE}?)?$", text(cell)):
        return None
    moment = datetime.fromisoformat(text(cell))
    return moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp() / 86400


def stranger(label, plain):
    """The code point of the label's first character that is not plain, or 0."""
    rest = label.lstrip(plain)
    return ord(rest[0]) if rest else 0


def refusal(reason):
    raise ValueError(reason.strip())

'''


class Python(Language):
    NOTHING = "None"
    INDICATOR = "({})"
    CONDITIONS = Language.CONDITIONS | {
        "==": "{} == {}",
        "!=": "{} != {}",
        "is_text": "isinstance({}, str)",
        "known": "{} is not None",
        "between": "{1} <= {0} <= {2}",
    }

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.constants: dict[str, str] = {}  # their names, by their code

    def spellings(self) -> dict[str, Spelling]:
        plain = ["abs", "max", "min", "text", "key", "number", "days", "stranger", "refusal"]
        return {
            **{name: function(name) for name in plain},
            **{name: function(f"math.{name}") for name in ("exp", "log", "sqrt", "sin", "cos")},
            "/": "({} / {})",
            "power": "pow({}, {})",
            "clip": "min(max({}, {}), {})",
            "replace": "{}.replace({}, {})",
            "join": function("", " + "),
        }

    def cell(self, position: int) -> str:
        return f"row[{self.program.columns[position]!r}]"

    def quoted(self, text: str) -> str:
        return self._literal(text)

    def _literal(self, value: object) -> str:
        code = pprint.pformat(value, width=96, compact=True, sort_dicts=False)
        if len(code) <= LONG:
            return code
        return self.constants.setdefault(code, f"TABLE_{len(self.constants) + 1}")

    def choice(self, cases: list[tuple[str, str]], otherwise: str) -> str:
        branches = "".join(f"{value} if {condition} else " for condition, value in cases)
        return f"({branches}{otherwise})"

    def switch(self, switch: Switch) -> str:
        subject = self.written(switch.text)
        otherwise = self.written(switch.otherwise)
        if is_table(switch):
            return f"{self._literal(dict(switch.table))}.get({subject}, {otherwise})"
        groups = self.groups(switch).items()
        cases = [(f"{subject} in {self._literal(keys)}", value) for value, keys in groups]
        return self.choice(cases, otherwise)

    def module(self) -> str:
        body = []
        for step in self.program.steps:
            value = "\n    ".join(self.step_lines(step.value, "#"))
            body += [f"    # {one_line(step.label)}", f"    {step.name} = {value}"]
        results = self.program.results.items()
        lines = [
            '"""A model exported by bakeoff."""\n',  # so no comment can be taken for an encoding
            *self.heading("#"),
            "\nimport math\nimport re\nimport unicodedata\nfrom datetime import datetime, timezone",
            f"\nCOLUMNS = {self.program.columns!r}",
            "\n\ndef predict(row):",
            '    """The results for one row, which maps each of COLUMNS to its cell."""',
            *body,
            "    return {",
            *(f"        {name!r}: {self.written(value)}," for name, value in results),
            "    }\n\n",
            HELPERS,
            *(f"{name} = {code}" for code, name in self.constants.items()),
        ]
        return "\n".join(lines) + "\n"
