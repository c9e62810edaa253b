"""The order in which a factor's levels are shown."""

import re
from calendar import day_name, month_name

import numpy as np

from bakeoff.srl.terms.columns import Factor

Rank = tuple[float, int]

NUMBER = re.compile(r"(?:(?<![\w.])-)?\d+(?:,\d{3})*(?:\.\d+)?")
BELOW = re.compile(r"<|≤|-inf|under|below|less|up to")
ABOVE = re.compile(r">|≥|\+|over|above|more")
FILLERS = re.compile(r"\b(than|to|or|and|inf)\b|s\b|[\W\d_]")
# The words of each step of a scale, from the least to the most.
SCALES = [
    [
        "none never",
        "low small mild poor short light rarely",
        "medium mid middle moderate intermediate normal average fair sometimes",
        "high large severe good long heavy often",
        "excellent always",
    ],
    ["no n false", "yes y true"],
    ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x"],
    *([f"{name} {name[:3]}".lower() for name in names] for names in (day_name, month_name[1:])),
]


def level_order(factor: Factor) -> np.ndarray | None:
    """The positions of a factor's levels in their natural order, or None if they have none.

    Unless the user ordered them, they go by their first number, as in "<=20", "20-50" and ">50", or
    by a scale such as low, medium and high. One level, such as "unknown", may be left over.
    """
    if factor.ordered:
        return np.arange(len(factor.levels))
    labels = [level.lower() for level in factor.levels]
    by_scale = ([_on_scale(label, scale) for label in labels] for scale in SCALES)
    for ranks in (_by_number(labels), *by_scale):
        if len(ranks) - ranks.count(None) >= max(len(ranks) - 1, 2):
            return np.array(sorted(range(len(ranks)), key=lambda at: ranks[at] or (np.inf, 0)))
    return None


def _by_number(labels: list[str]) -> list[Rank | None]:
    """None at all if the numbers go with different words, as in A2 and B1."""
    ranks: list[Rank | None] = []
    units = set()
    for label in labels:
        found = NUMBER.search(label)
        side = -1 if BELOW.match(label.lstrip("([ ")) else int(bool(ABOVE.search(label)))
        ranks.append((float(found[0].replace(",", "")), side) if found else None)
        units.add(FILLERS.sub("", ABOVE.sub("", BELOW.sub("", label))) if found else "")
    return ranks if len(units - {""}) <= 1 else []


def _on_scale(label: str, scale: list[str]) -> Rank | None:
    """By its last word, as in "stage IV". "Very" moves a step away from the middle."""
    words = re.findall(r"[a-z]+", label) or [""]
    for step, synonyms in enumerate(scale):
        if words[-1] in synonyms.split():
            return step, ("very" in words) * (1 if 2 * step >= len(scale) else -1)
    return None
