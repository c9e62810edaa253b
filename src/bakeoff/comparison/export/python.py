"""A Python module with one function, which needs only the standard library."""

from bakeoff.comparison.export.language import Language, by_value, halves, nodes, one_line
from bakeoff.comparison.export.program import SPACES, Program, Sum
from bakeoff.srl.terms.expressions import Call, Switch

SHORT_LIST = 6
TEXT = """def text(cell):
    return "" if cell is None else str(cell).strip()
"""
DAYS = """def days(cell):
    moment = datetime.fromisoformat(str(cell).strip())
    return moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp() / 86400
"""


def _at_largest(*arguments: str) -> str:
    sizes, values = (f"[{', '.join(half)}]" for half in halves(arguments))
    return f"max(zip({sizes}, {values}), key=lambda pair: pair[0])[1]"


class Python(Language):
    NOTHING = "None"
    SPELLINGS = {
        "number": "float({})",
        "days": "days({})",
        "text": "text({})",
        "label": f're.sub({f"[{SPACES}]+"!r}, " ", text({{}}))',
        "lower": "{}.lower()",
        **{name: f"math.{name}({{}})" for name in ("exp", "log", "sqrt")},
        "/": "({} / {})",
        "power": "{} ** {}",
        "clip": "min(max({}, {}), {})",
        "at_least": "max({}, {})",
        "at_most": "min({}, {})",
        **{sign: f"({{}} {sign} {{}})" for sign in (">", ">=", "<=", "==", "!=")},
        **dict.fromkeys(["if", "choose"], "({1} if {0} else {2})"),
        "at_largest": _at_largest,
        "times_if_known": "(None if {0} is None else {0} * {1})",
    }

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.lists: dict[tuple[str, ...], str] = {}  # the long ones, which stand at the top

    def cell(self, position: int) -> str:
        return f"row[{self.program.columns[position]!r}]"

    def quoted(self, text: str) -> str:
        return repr(text)

    def lookup(self, lookup: Switch) -> str:
        text, otherwise = self.written(lookup.text), self.written(lookup.otherwise)
        if len(groups := by_value(lookup)) == 1:
            [(value, keys)] = groups.items()
            among = repr(keys)
            if len(keys) > SHORT_LIST:
                among = self.lists.setdefault(tuple(keys), f"TEXTS_{len(self.lists) + 1}")
            return f"({self.written(value)} if {text} in {among} else {otherwise})"
        items = (f"\n        {key!r}: {self.written(v)}," for key, v in lookup.table.items())
        return f"{{{''.join(items)}\n    }}.get({text}, {otherwise})"

    def module(self) -> str:
        steps, body = self.program.steps, []
        for step in steps:
            if isinstance(step.value, Sum):
                value = "\n    ".join(self.summed(step.value, "#"))
            else:
                value = self.written(step.value)
            body += [f"    # {one_line(step.label)}", f"    {step.name} = {value}"]
        results = self.program.results.items()
        parts = (node for s in steps if not isinstance(s.value, Sum) for node in nodes(s.value))
        has_dates = any(isinstance(node, Call) and node.function == "days" for node in parts)
        lines = [
            '"""A model exported by bakeoff."""\n',  # so no comment can be taken for an encoding
            *self.heading("#"),
            "\nimport math\nimport re" + "\nfrom datetime import datetime, timezone" * has_dates,
            f"\nCOLUMNS = {self.program.columns!r}",
            *(f"{name} = {list(texts)!r}" for texts, name in self.lists.items()),
            "\n\ndef predict(row):",
            '    """The results for one row, which maps each of COLUMNS to its cell."""',
            *body,
            "    return {",
            *(f"        {name!r}: {self.written(value)}," for name, value in results),
            "    }\n\n",
            TEXT + f"\n\n{DAYS}" * has_dates,
        ]
        return "\n".join(lines)


def module(program: Program) -> str:
    return Python(program).module()
