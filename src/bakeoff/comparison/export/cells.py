"""How an export reads a cell: as the schema does, or not at all.

No database or spreadsheet has the schema's reader. So the schema is asked what each likely
spelling means, and the export gets a table of the answers. Any other cell is *unread*, and its row
gets no result, unless it is a plain number or date, or a label that is surely new.

Besides the equation's functions, these expressions use those of `language.Language`.
"""

import string
import unicodedata
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.comparison.model import StoredModel
from bakeoff.reading import lexicon
from bakeoff.reading.columns.dates import YEARS
from bakeoff.reading.columns.labels import NUMERAL, yes_and_no
from bakeoff.reading.columns.numbers import DAYS
from bakeoff.reading.columns.rules import DateRule, FactorRule, NumberRule
from bakeoff.reading.matching import folded
from bakeoff.srl.terms.columns import Factor
from bakeoff.srl.terms.expressions import Expression, Name, Switch, call

Define = Callable[[str, Expression], Name]  # makes a labelled step of an expression

COMMON_ERRORS = {"#n/a", "#div/0!", "#name?", "#null!", "#num!", "#ref!", "#value!"}
FAR = 10  # widths of a duration's fitted range
NESTED = 10  # replacements in one step: parsers limit how deep an expression may be
DOT = "\u0307"  # which İ keeps in lower case
# Ranges of code points. Latin, Greek and Cyrillic letters are spelled out in an export.
ALPHABETS = [(0x20, 0x7E), (0xC0, 0x17F), (0x386, 0x3CE), (0x400, 0x45F)]
# Hebrew, Arabic, hiragana, katakana, Chinese and Hangul: each letter has just one form.
CASELESS = [(0x5D0, 0x5EA), (0x621, 0x64A), (0x3041, 0x3096), (0x30A1, 0x30FA)]
CASELESS += [(0x3400, 0x9FFF), (0xAC00, 0xD7A3)]


@dataclass(frozen=True)
class Read:
    """What an export knows of a cell. The last three are 1 or 0."""

    value: Expression  # a number or a level; the typical one if the cell is missing or unread
    is_missing: Expression
    is_unread: Expression
    is_new: Expression = 0


def read_cell(stored: StoredModel, name: str, cell: Expression, define: Define) -> Read:
    """Define the steps that read the cell of a predictor or of the exposure."""
    rule = stored.schema.rule(name)
    if isinstance(rule, FactorRule):
        return _read_label(stored, name, rule, cell, define)
    return _read_number(stored, name, rule, cell, define)


def _among(value: Expression, keys: Iterable[Any]) -> Expression:
    return Switch(value, dict.fromkeys(keys, 1), 0)


def _first(*cases: tuple[Expression, Expression], otherwise: Expression) -> Expression:
    """Give the value of the first case whose condition holds."""
    for condition, value in reversed(cases):
        otherwise = call("if", condition, value, otherwise)
    return otherwise


def _read_number(
    stored: StoredModel, name: str, rule: NumberRule | DateRule, cell: Expression, define: Define
) -> Read:
    column = stored.equation.columns.get(name)  # an exposure is none of them
    declared_keys, declared_numbers = stored.schema.declared_missing(name)
    is_missing = _among(_key(name, cell, declared_keys, define), _missing_words() + declared_keys)
    if isinstance(rule, DateRule):
        number = define(f"{name}, in days", call("days", cell))
        is_odd = _is_odd_date(number, declared_keys)
    else:
        number = define(f"{name}, as a number", call("number", cell))
        is_missing = call("if", call("known", number), _among(number, declared_numbers), is_missing)
        is_odd = _is_odd_number(number, rule, can_be_negative=column is not None)
        if stored.schema.decimal == ",":  # then the text 1.234 may mean 1234
            text = call("text", cell)
            has_stop = call("!=", text, call("replace", text, ".", ""))
            is_odd = call("if", call("is_text", cell) * has_stop, 1, is_odd)
    is_missing = define(f"{name} is missing", is_missing)
    is_unread = _first((is_missing, 0), (call("known", number), is_odd), otherwise=1)
    is_unread = define(f"{name} is unread", is_unread)

    typical = column.typical if column else 1
    widened = Switch(number, stored.float32_steps(name), number)
    value = define(name, call("if", is_missing + is_unread, typical, widened))
    return Read(value, is_missing, is_unread)


def _is_odd_number(number: Name, rule: NumberRule, can_be_negative: bool) -> Expression:
    """Is it one that the schema refuses, or what a database or spreadsheet makes of a duration?"""
    low = -rule.largest if can_be_negative else 0
    high = rule.largest
    if rule.is_duration:  # pandas gives SQLite a timedelta as a count of some small unit
        width = rule.range[1] - rule.range[0]
        low = max(low, rule.range[0] - FAR * width)
        high = rule.range[1] + FAR * width
    is_code = _among(number, [code for code in rule.codes if low <= code <= high])
    is_odd = call("if", call("between", number, low, high), is_code, 1)
    if rule.is_duration and rule.unit != DAYS:  # a spreadsheet keeps a time as a part of a day
        return call("if", call(">", number, 0) * call("<", number, 1), 1, is_odd)
    return is_odd


def _is_odd_date(days: Name, declared_keys: list[str]) -> Expression:
    """A date that --na-values names is missing only as it was spelled there."""
    ends = np.array([f"{YEARS[0]}-01-01", f"{YEARS[1]}-12-31"], "datetime64[D]").astype(int)
    declared = pd.to_datetime(declared_keys, format="%Y-%m-%d", exact=False, errors="coerce")
    codes = declared.dropna().to_numpy("datetime64[D]").astype(int)
    return call("if", call("between", days, *ends.tolist()), _among(days, codes.tolist()), 1)


def _read_label(
    stored: StoredModel, name: str, rule: FactorRule, cell: Expression, define: Define
) -> Read:
    column = stored.equation.columns[name]
    new = _unlike("new", rule.levels)
    unread = _unlike("unread", rule.levels)
    by_key, by_value = _meanings(stored, name, rule, unread)

    key = define(f"{name}, in lower case", _key(name, cell, by_key, define))
    search = call("stranger", key, _plain_characters(by_key, rule))
    usual = dict.fromkeys(["", *map(folded, rule.levels)], 0)  # these need no search, which is slow
    stranger = define(f"{name}, an odd character", Switch(key, usual, search))
    # A number among words is more likely another coding than a new level.
    new_number = new if any(map(NUMERAL.fullmatch, rule.levels)) else unread
    number = call("number", call("replace", key, ",", "."))
    unlisted = _first(
        (call("known", number), Switch(number, by_value, new_number)),
        *((call("between", stranger, *ends), new) for ends in [(0, 0), *CASELESS]),
        otherwise=unread,
    )
    # The case alone may tell levels apart, as in AA and Aa; and m² has no plain key.
    exact = [own for own in rule.levels if by_key.get(folded(own)) != own or not own.isascii()]
    listed = Switch(key, by_key, unlisted)
    spelled = Switch(call("text", cell), {own: own for own in exact}, listed)
    level = define(f"{name}, as a level", spelled)

    typical = column.labels[column.typical] if isinstance(column, Factor) else new
    value = define(name, Switch(level, {"": typical}, level))
    return Read(value, _among(level, [""]), _among(level, [unread]), _among(level, [new]))


def _meanings(
    stored: StoredModel, name: str, rule: FactorRule, unread: str
) -> tuple[dict[str, str], dict[Any, str]]:
    """Ask what the likely labels mean, by their keys and as numbers. "" stands for missing."""
    numerals = [level for level in rule.levels if NUMERAL.fullmatch(level)]
    values = [float(numeral.replace(",", ".")) for numeral in numerals]
    values += [float(np.float32(value)) for value in values]
    values += [float(f"{value:.15g}") for value in values]  # as SQLite and spreadsheets write it
    codes = ["0", "1", *rule.coded]
    texts = [*_missing_words(rule.levels), *lexicon.YES, *lexicon.NO, *lexicon.TICKS]
    texts += [code + zeros for code in codes for zeros in ("", ".0", ".00", ",0", ",00")]
    declared_keys, declared_numbers = stored.schema.declared_missing(name)

    column = stored.equation.columns[name]
    meant = _levels_of([*texts, *map(repr, values)], rule, column)
    by_key = {folded(text): meant[text] for text in sorted(texts) if text in meant}
    by_value = {value: meant[repr(value)] for value in values if repr(value) in meant}
    of_levels: dict[str, str] = {}  # a key that two levels share stands for neither
    for level in rule.levels:
        of_levels[folded(level)] = unread if folded(level) in of_levels else level
    by_key |= of_levels | dict.fromkeys(declared_keys, meant[""])
    by_key |= {unicodedata.normalize("NFD", key): level for key, level in by_key.items()}
    return by_key, by_value | dict.fromkeys(declared_numbers, meant[""])


def _levels_of(texts: list[str], rule: FactorRule, column: Any) -> dict[str, str]:
    """Give the level of each text that is not new, as the schema and then the equation read it."""
    spelled = rule.spelled(texts)
    positions = column.encode(pd.Series(spelled, dtype=object))
    found = {}
    for text, label, position in zip(texts, spelled, positions, strict=True):
        if position < len(column.levels):
            found[text] = column.levels[int(position)]
        elif label is None or label in rule.levels:
            found[text] = label or ""
    return found


def _missing_words(levels: Iterable[str] = ()) -> list[str]:
    """The rarer errors of spreadsheets are left unread, unless a # may be part of a new label."""
    words = lexicon.MISSING_WORDS
    if "#" not in "".join(levels):
        words = words - (lexicon.SPREADSHEET_ERRORS - COMMON_ERRORS) - {"#na", "#missing"}
    return sorted(words)


def _letters(keys: Iterable[str]) -> set[str]:
    """Give the characters of ALPHABETS, and the keys' own letters in both cases."""
    letters = {chr(code) for low, high in ALPHABETS for code in range(low, high + 1)}
    own = [each for each in "".join(keys) if unicodedata.category(each) in ("Ll", "Lo")]
    return (letters | set(own) | set("".join(own).upper())) - set(string.ascii_uppercase)


def _key(name: str, cell: Expression, keys: Collection[str], define: Define) -> Expression:
    """Fold the cell as far as it takes to match the keys. SQLite lowers only ASCII by itself."""
    listed = "\n".join(keys)
    letters = [each for each in sorted(_letters(keys)) if not each.isascii()]
    changed = [each for each in letters if folded(each) != each and folded(each) in listed]
    key: Expression = call("key", cell)
    for count, letter in enumerate(changed, 1):
        if count % NESTED == 0:
            key = define(f"{name}, partly in lower case", key)
        key = call("replace", key, letter, folded(letter))
    return key


def _plain_characters(keys: Collection[str], rule: FactorRule) -> str:
    """List the characters of which a label is surely new, if `_key` makes none of the keys."""
    plain = {
        each for each in _letters(keys) if each.isprintable() and not unicodedata.combining(each)
    }
    if DOT not in "".join(keys).replace(f"i{DOT}", ""):
        plain.add(DOT)
    if "#" not in "".join(rule.levels):
        plain.remove("#")
    if yes_and_no(rule.levels):  # `predict` refuses any amount there, such as $2
        plain -= set(string.digits)
    return "".join(sorted(plain))


def _unlike(word: str, levels: list[str]) -> str:
    marker = f"({word})"
    return _unlike(marker, levels) if marker in levels else marker
