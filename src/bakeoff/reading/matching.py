"""Matching what a user typed with what a file holds."""

import difflib
import re
import unicodedata
from collections.abc import Iterable

from bakeoff.errors import Refused


def folded(text: object) -> str:
    """The text without what people do not mean: letter case, spacing and a final full stop."""
    plain = unicodedata.normalize("NFKC", str(text)).casefold()
    return " ".join(plain.split()).removesuffix(".")


def name_key(name: object) -> str:
    """`Dose mg` and `dose_mg` name the same column."""
    return folded(str(name).replace("_", " "))


def words(name: str) -> list[str]:
    """`patientID`, `Patient-Id` and `patient_id` all give `patient` and `id`."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def is_called(name: str, pattern: re.Pattern[str]) -> bool:
    """Whether the name's words, joined by spaces, match the pattern."""
    return bool(pattern.fullmatch(" ".join(words(name))))


def quoted_list(items: Iterable[object], most: int = 12) -> str:
    quoted = [repr(str(item)[:60]) for item in items]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def find(typed: str, names: Iterable[str], what: str) -> str:
    """The one of `names` that the user means. `what` names its kind, as in "--drop: no column"."""
    names = list(names)
    if typed in names:
        return typed
    alike = [name for name in names if name_key(name) == name_key(typed)]
    if len(alike) == 1:
        return alike[0]
    nearest = difflib.get_close_matches(typed, names, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    garbled = "" if "".join(names).isascii() else " If these look garbled, pass --encoding."
    raise Refused(
        f"{what} is called {typed!r}.{hint} There are: {quoted_list(names, 30)}.{garbled}"
    )
