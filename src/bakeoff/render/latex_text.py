"""Plain text as LaTeX that pdflatex can set with its default fonts, and how much room it takes."""

import re
import unicodedata
from functools import cache

SYMBOLS = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # After the end of a row, these would be read as arguments of \\.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "`": "{`}",
    "²": r"\textsuperscript{2}",
    "³": r"\textsuperscript{3}",
    "−": "$-$",
    "±": r"$\pm$",
    "×": r"$\times$",
    "÷": r"$\div$",
    "≤": r"$\le$",
    "≥": r"$\ge$",
    "†": r"$\dagger$",
    "‡": r"$\ddagger$",
    "µ": r"$\mu$",
    "λ": r"$\lambda$",
    "Λ": r"$\Lambda$",
    "ο": "o",
    "–": "--",
    "—": "---",
    "…": r"\dots{}",
    "“": "``",
    "”": "''",
    "‘": "`",
    "’": "'",
}
SYMBOLS |= {
    letter: rf"$\{unicodedata.name(letter).split()[-1].lower()}$"
    for letter in "αβγδεζηθικμνξπρστυφχψω"
}
SYMBOLS |= {
    letter: rf"$\{unicodedata.name(letter).split()[-1].capitalize()}$" for letter in "ΓΔΘΞΠΣΦΨΩ"
}
SYMBOLS |= {
    letter: rf"\{command}{{}}"
    for letter, command in zip(
        "ßæÆœŒøØłŁ", ["ss", "ae", "AE", "oe", "OE", "o", "O", "l", "L"], strict=True
    )
}
ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
# In ems of Computer Modern at 8 or 9 points, rounded up. Any other character counts as a capital.
WIDTHS = {
    character: width
    for width, characters in {
        0.30: "il.,:;'![]|",
        0.36: "fj- _",
        0.42: "Irst()²",
        0.48: "cez",
        0.54: "0123456789ago/*–",
        0.60: "Jbdhknpquvxy",
        0.90: "mw%#@",
        1.25: "MW—…æÆœŒ",
    }.items()
    for character in characters
}
CAPITAL = 0.84
LONGEST_WORD = 8  # ems; a longer one may break


def escaped(text: str, breakable: bool = False) -> str:
    """`breakable` lets long words run over several lines."""
    words = [pieces(word) if breakable else [word] for word in text.split()]
    spelled = (r"\allowbreak{}".join(map(_spelled, word)) for word in words)
    return " ".join(spelled)


def pieces(word: str) -> list[str]:
    """The parts between which a line may break: after a mark, if there is one in reach."""
    if width(word) <= LONGEST_WORD:
        return [word]
    marked = re.findall(r".{1,11}[_./-]|.{1,12}", unicodedata.normalize("NFC", word))
    return [piece for part in marked for piece in ([part] if width(part) <= LONGEST_WORD else part)]


def width(text: str) -> float:
    """Of its widest line, in ems."""
    lines = text.splitlines() or [""]
    return max(sum(map(_width, line)) for line in lines)


def least_width(text: str) -> float:
    """If it breaks wherever it may."""
    return max((width(piece) for word in text.split() for piece in pieces(word)), default=0)


def lines(text: str, room: float) -> int:
    """About how many it takes in so many ems."""
    count = 0
    for line in text.splitlines() or [""]:
        count, used = count + 1, 0.0
        for piece in (piece for word in line.split() for piece in pieces(word)):
            if used and used + width(piece) > room:
                count, used = count + 1, 0.0
            used += width(piece + " ")
    return count


def _spelled(word: str) -> str:
    characters = unicodedata.normalize("NFC", word)
    # Two hyphens would join into a dash.
    return "".join(
        "{}-" if before + character == "--" else _command(character) or _code(character)
        for before, character in zip(" " + characters, characters, strict=False)
    )


def _command(character: str) -> str | None:
    if character in SYMBOLS or (character.isascii() and character.isprintable()):
        return SYMBOLS.get(character, character)
    parts = unicodedata.normalize("NFD", character)
    letter, mark = parts[0], parts[1:]
    if letter.isascii() and letter.isalpha() and mark in ACCENTS:
        return rf"\{ACCENTS[mark]}{{{letter}}}"
    return None


def _code(character: str) -> str:
    """For a character that pdflatex would stop at."""
    return f"(U+{ord(character):04X})"


@cache
def _width(character: str) -> float:
    return WIDTHS.get(character, CAPITAL) if _command(character) else width(_code(character))
