"""The lines of a file of terms, and their syntax. Python parses a line, and never runs it."""

import ast
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

MAX_TERMS = 500
LONGEST_LINE = 100_000  # characters: enough for a table of some hundred levels
MAX_OPERATIONS = 60  # in a line
OPERATIONS = ast.BinOp | ast.BoolOp | ast.Call | ast.cmpop
LONGEST_QUOTE = 70  # characters of a line that a message repeats
TOO_MANY = f"an equation may have at most {MAX_TERMS} terms"
KEYWORDS = {"in", "not", "if", "else", "and", "or", "True", "False"}
SPELLINGS = {"^": "**", "×": "*"}
ENTRY = re.compile(r"(?:[^#\n]*[\[{,] *\n)*.*\n")  # a table goes on after a [, a { or a comma
TOKEN = re.compile(
    r"""
    "(?:\\.|[^"\\])*"? | '(?:\\.|[^'\\])*'? | [#].* | [\^×]
    | `(?P<in_backticks>[^`]*)`
    | (?<![\w.]) (?P<word> (?![\d.]) (?:[\w.]|[^\0-\x7f\s])+ )
    """,
    re.VERBOSE,
)


@dataclass(frozen=True)
class Line:
    """A line that holds a term. Its number counts comments and empty lines too."""

    number: int
    text: str

    def __str__(self) -> str:
        text = self.text[:LONGEST_QUOTE].replace("\n", " ")
        if len(self.text) > LONGEST_QUOTE:
            text += "…"
        is_bracketed = re.fullmatch(r"\([^()]*\)", text)
        return f"line {self.number} {text if is_bracketed else f'({text})'}"

    @contextmanager
    def named_in_errors(self) -> Iterator[None]:
        try:
            yield
        except (SyntaxError, RecursionError, MemoryError, ArithmeticError, TypeError):
            raise ValueError(
                f"Cannot read {self}: it is not valid arithmetic. Check its brackets, compare with "
                "==, and put a name that has spaces or signs in `backticks`."
            ) from None
        except ValueError as error:
            raise ValueError(f"Cannot read {self}: {error}.") from None


def whole_text(terms: str | Iterable[str]) -> str:
    """From a file's text, or from a list of its lines."""
    text = terms if isinstance(terms, str) else "\n".join(str(line).rstrip() for line in terms)
    return re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))


def term_lines_of(terms: str | Iterable[str]) -> list[Line]:
    """The lines that are not empty, and no comments."""
    lines = []
    number = 1
    for entry in ENTRY.findall(f"{whole_text(terms)}\n"):
        if entry.strip() and not entry.lstrip().startswith("#"):
            lines.append(Line(number, entry.strip()))
        if len(lines) > MAX_TERMS:
            raise ValueError(f"Cannot read {lines[-1]}: {TOO_MANY}.")
        number += entry.count("\n")
    return lines


def syntax_tree(text: str, names: Collection[str]) -> ast.expr:
    """A line's tree, in which a Name may be any text. A column's name alone needs no backticks."""
    for whole in (text, text.partition("#")[0].strip()):
        if whole in names:
            return ast.Name(whole)
    if len(text) > LONGEST_LINE:
        raise ValueError(f"it has more than {LONGEST_LINE:,} characters")
    found: dict[str, str] = {}  # each name, by the identifier that stands in for it

    def for_python(token: re.Match[str]) -> str:
        if token.lastgroup is None or token[0] in KEYWORDS:
            return SPELLINGS.get(token[0], token[0])
        identifier = f"_{len(found)}"
        escaped = token[token.lastgroup].encode("ascii", "backslashreplace")
        found[identifier] = escaped.decode("unicode_escape")
        return f" {identifier} "

    tree = ast.parse(TOKEN.sub(for_python, text).strip(), mode="eval").body
    parts = list(ast.walk(tree))
    operations = sum(isinstance(part, OPERATIONS) for part in parts)
    if operations > MAX_OPERATIONS:
        raise ValueError(f"it has more than {MAX_OPERATIONS} operations")
    for part in parts:
        if isinstance(part, ast.Name):
            part.id = found.get(part.id, part.id)
    return tree
