"""The words that tables use for "missing", yes and no, and events. Each list stands here once.

The sets are finite and hold the keys that `label_key` makes, so an export can spell them out. The
patterns are for the words of a label or a name, joined by spaces.
"""

import re
import string

from bakeoff.reading.matching import folded, words

_ERRORS = """
    #n/a #div/0! #name? #null! #num! #ref! #value! #spill! #calc! #error!
    #nv #bezug! #wert! #zahl! #nom? #nombre! #nul! #valeur!
    #n/d #¡div/0! #¿nombre? #¡nulo! #¡num! #¡ref! #¡valor!
    #nome? #nullo! #rif! #valore! #nulo! #núm! #valor!
    #n/b #deel/0! #getal! #leeg! #naam? #verw! #waarde!
    #n/d! #adr! #arg! #dziel/0! #liczba! #nazwa? #zero!
    #н/д #дел/0! #знач! #имя? #пусто! #ссылка! #число!
"""  # in English, German, French, Spanish, Italian, Portuguese, Dutch, Polish and Russian
SPREADSHEET_ERRORS = frozenset(_ERRORS.split())
SPECIAL_MISSING = frozenset(f".{letter}" for letter in string.ascii_lowercase + "_")  # Stata, SAS

# Missing in every column. The key of a lone full stop is the empty text.
NO_LABEL = SPREADSHEET_ERRORS | SPECIAL_MISSING | {"", "n/a", "nan", "<na>", "null", "\\n"}
# Missing among numbers. Among labels, `NA` may be North America and `-` the opposite of `+`.
PLACEHOLDERS = frozenset(
    {"na", "n.a", "n./a", "n.d", "n/d", ".", "..", "...", "#na", "#missing"}
    | {mark * count for mark in "-–—?" for count in range(1, 6)}
)
NOTHING = frozenset({"none", "nil"})  # a class, or zero, as often as a missing value
MAYBE_MEANT = NOTHING | {"unknown", "missing", "nd", "nat"}  # missing only among numbers
MISSING_WORDS = NO_LABEL | PLACEHOLDERS | MAYBE_MEANT

YES = frozenset({"yes", "y", "true", "t", "ja", "wahr", "oui", "vrai", "si", "sí", "sim", "да"})
NO = frozenset({"no", "n", "false", "f", "nein", "falsch", "non", "faux", "não", "nee", "нет"})
TICKS = frozenset({"x", "✓"})
BLANK = "(blank)"  # the second level of a column that is ticked or left blank

AFFIRMATIVE = frozenset({"positive", "pos", "+", "present", "case"})
NEGATIVE = re.compile(r"(no|non|not|never)(\b|_)|(negative|absent|control|none|nil)$")

# Events after which a row is no longer followed, and others that a study may wait for.
ENDING = (
    r"events?|deaths?|dth|died|dead|deceased|expired|mortality|relapsed?|recurr(ed|ence)|"
    r"progress(ed|ion)|fail(ed|ure)?|(ver|ge)storben|d[ée]c[éèe]d[ée]e?|d[ée]c[èe]s|muert[oae]|"
    r"morte|[óo]bito|fallecid[oa]|eventos?|[ée]v[ée]nement|ereignis|rezidiv|r[ée]cidiv[ea]|"
    r"rechute|reca[íi]da"
)
EVENT = (
    rf"{ENDING}|churn(ed)?|cancell?ed|default(ed)?|prepaid|attrit(ed|ion)|exited|quit|resigned|"
    r"terminated|converted|(re)?arrest(ed)?|readmi(tted|ssion)|discharged?|transplant(ed)?|"
    r"recovered|graduated|broken?|to[dt]"
)
CENSORING = r"cens(or(ed|ing|ship)?|ur\w+)?|cnsr|zensiert|alive|living|vivante?|viv[oa]|leb(t|end)"
NO_EVENT = (
    rf"{CENSORING}|surviv(ed|es?|or|ing)|active|ongoing|current|retained|still|stay(ed|s)|"
    r"remain(ed|s|ing)|running|working|intact|none|nil|ltfu|lost to f\w+"
)
LOSS = r"lost|withdr[ae]wn?|drop(ped)? ?out|moved|emigrated"  # to follow-up, if rows may die
STATUS = r"((os|pfs|dfs|rfs|efs|dss) ?)?f?u?stat(us)?|delta"
_NOT = "no|non|not|never|without|w o|kein(e[rn]?)?|nicht|ohne|sans|pas|sin|sem|senza|libre"
_NEGATED = re.compile(rf"\b({_NOT})( yet| evidence of| de?)? \w+|\w+ ?(free|frei)\b")


def label_text(cell: object) -> str:
    """Write a cell as a label. A whole number has no decimals."""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def label_key(cell: object) -> str:
    """Make the key that all spellings of a label share, such as `Yes` and `yes`, or 2 and 2.0."""
    key = folded(cell)
    whole, _, fraction = key.replace(",", ".").partition(".")
    return whole if fraction in ("0", "00") and whole.lstrip("-").isdigit() else key


def is_missing(cell: object) -> bool:
    """Say whether the cell would mean "missing" in a column of numbers."""
    is_short = len(str(cell).strip()) < 16  # which spares time stamps the making of a key
    return is_short and label_key(cell) in MISSING_WORDS


def answer(cell: object) -> bool | None:
    """Read a cell as yes or no. None if it is neither."""
    key = label_key(cell)
    if key in YES or key in TICKS or key == "1":
        return True
    if key in NO or key in ("0", BLANK):
        return False
    return None


def mentions(text: str, pattern: str) -> bool:
    """Say whether some words of a label or a name match the pattern."""
    return bool(re.search(rf"\b({pattern})\b", " ".join(words(text))))


def denies_event(text: str) -> bool:
    """Say whether a label or a name speaks of being spared, as `alive` and `event_free` do."""
    return mentions(text, NO_EVENT) or bool(_NEGATED.search(" ".join(words(text))))


def says_event(label: str) -> bool | None:
    """Read a label as an event, like `1:DECEASED`, or as none, like 0. None if it is neither."""
    if mentions(_NEGATED.sub("", " ".join(words(label))), EVENT):
        return True
    if mentions(label, rf"({_NOT}) ({CENSORING}|surviv\w+)"):
        return True
    if mentions(label, r"non \w+"):
        return None  # as a cause of death, `non-cancer` is an event too
    return False if denies_event(label) or answer(label) is False else None
