"""Plain text as LaTeX that pdflatex can set with its default fonts."""

import re
import unicodedata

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
SYMBOLS |= {"ß": r"\ss{}", "æ": r"\ae{}", "Æ": r"\AE{}", "œ": r"\oe{}", "Œ": r"\OE{}"}
SYMBOLS |= {"ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}", "Ł": r"\L{}"}
# LaTeX's accent for each combining mark.
ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
LONGEST_WORD = 12  # letters; a longer one may break


def printable(text: str) -> str:
    """Replace each character that pdflatex would stop at by its code, such as (U+6A21)."""
    return "".join(
        character if character.isspace() or _command(character) else f"(U+{ord(character):04X})"
        for character in unicodedata.normalize("NFC", text)
    )


def escaped(text: str, breakable: bool = False) -> str:
    """Spell text in LaTeX. `breakable` lets a long word run over several lines."""
    words = []
    for word in printable(text).split():
        pieces = [word]
        if breakable and len(word) > LONGEST_WORD:
            pieces = re.findall(r".{1,11}[_./-]|.{1,5}", word)
        words.append(r"\allowbreak{}".join(map(_spelled, pieces)))
    return " ".join(words)


def _spelled(word: str) -> str:
    parts = re.split("(?<=-)(?=-)", word)  # two hyphens would join into a dash
    return "{}".join("".join(map(_command, part)) for part in parts)


def _command(character: str) -> str:
    """How LaTeX spells a character, or nothing if it cannot."""
    if character in SYMBOLS:
        return SYMBOLS[character]
    if character.isascii() and character.isprintable():
        return character
    parts = unicodedata.normalize("NFD", character)
    letter = parts[0]
    accent = ACCENTS.get(parts[1:])
    if accent and letter.isascii() and letter.isalpha():
        return rf"\{accent}{{{letter}}}"
    return ""
