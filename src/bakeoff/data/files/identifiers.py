"""Columns that name rows or subjects, and so predict nothing.

What is dropped depends on a column's values alone, so that no score depends on a name. A name may
only lead to a refusal, which the user settles.
"""

import re

import numpy as np
import pandas as pd
from scipy import stats

from bakeoff.data.files.names import listing, words
from bakeoff.errors import Refused

KEY_WORDS = {"id", "identifier", "uid", "uuid", "guid", "key", "no", "nr", "num", "number", "code"}
SUBJECT_NAME = re.compile(
    r"(u?subj(ect)?|pat(ient)?|participant|person|respondent|individual|cust(omer)?|client|user|"
    r"member|student|pupil|employee|borrower|account|household|family|child|animal|mouse|rat|"
    rf"donor|player)({'|'.join(KEY_WORDS)})?|mrn|pid|ptid"
)
CODE = re.compile(r"\D{1,12}\d{2,}|[0-9a-f-]{8,}", re.IGNORECASE)  # P001, or a hash
SERIAL_DAYS = (20_000, 60_000)  # 1954 to 2064, as a spreadsheet counts days


def _is_factor(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype)


def _is_whole(column: pd.Series) -> bool:
    return not _is_factor(column) and bool((column.dropna() % 1 == 0).all())


def _named_as_subject(name: str) -> bool:
    return bool(SUBJECT_NAME.fullmatch("".join(words(name))))


def _named_as_key(name: str) -> bool:
    return _named_as_subject(name) or words(name)[-1:] in (["id"], ["uid"], ["identifier"])


def row_label(column: pd.Series) -> str | None:
    """Why this column labels rows and measures nothing, if it does."""
    values = column.dropna()
    rows, distinct = len(values), values.nunique()
    if _is_factor(column):
        if distinct > max(rows / 2, 10):
            return f"an ID or free text: {distinct:,} different values in {rows:,} rows"
        return None
    if rows < 20 or distinct < 0.98 * rows or not _is_whole(column):
        return None
    # Measurements this close together would tie, as birthdays do.
    span = 2 * (values.quantile(0.75) - values.quantile(0.25))
    expected_ties = rows**2 / (2 * span)
    steps = np.diff(np.unique(values))
    if expected_ties > 9 + 5 * (rows - distinct) or steps.min() == steps.max():
        return "a row ID: whole numbers that count the rows"
    if values.min() >= 10**7 and len(f"{values.min():.0f}") == len(f"{values.max():.0f}"):
        return "a row ID: long whole numbers of one length, all different"
    return None


def check_name(column: pd.Series) -> None:
    """Refuse numbers that could be measurements, but whose name says that they are not."""
    name = str(column.name)
    if not _is_whole(column):
        return
    if _named_as_key(name) and column.nunique() > max(0.9 * column.count(), 10):
        kind = "an ID"
    elif (
        "date" in words(name)[-1:] + words(name)[:1] and column.dropna().between(*SERIAL_DAYS).all()
    ):
        kind = "a date, saved as a count of days"
    else:
        return
    raise Refused(
        f"By its name, column {name!r} is {kind}. Pass --drop {name!r} to leave it out, "
        f"or --keep {name!r} to use it as a number."
    )


def check_subjects(
    candidates: pd.DataFrame, predictors: pd.DataFrame, outcome: pd.Series, dropped: list[str]
) -> None:
    """Refuse a column that marks repeated subjects, whom a model could recognise in test rows."""
    # A row saved twice is a copy, and no second visit.
    fresh = ~pd.concat([candidates, outcome], axis="columns", ignore_index=True).duplicated()
    rows = len(candidates)
    candidates, predictors, outcome = candidates[fresh], predictors[fresh], outcome[fresh]
    suspects = []
    for name, column in candidates.items():
        if (traits := _subject_traits(column, predictors, outcome, name in dropped)) is not None:
            strength = _named_as_key(str(name)), _is_factor(column), len(traits), column.nunique()
            suspects.append((strength, name, traits))
    if suspects:
        (*_, subjects), name, traits = max(suspects, key=lambda suspect: suspect[0])
        same = f", each with its own {listing(traits, 3)}" if traits else ""
        raise Refused(
            f"Column {name!r} seems to mark repeated subjects: {subjects:,} of them in "
            f"{rows:,} rows{same}. A model could recognise a subject that it was "
            f"trained on, even without this column. Pass --group {name!r} to test on unseen "
            f"subjects, or --keep {name!r} if it is an ordinary predictor."
        )


def _subject_traits(
    column: pd.Series, predictors: pd.DataFrame, outcome: pd.Series, dropped: bool
) -> list[str] | None:
    """If the column marks subjects, the other columns that describe them; otherwise None.

    An ordinary factor also has repeated values and an effect on the outcome, so it takes more: the
    name of a key, values like codes, rows laid out by design, or traits that go with each value.
    """
    sizes = column.value_counts()
    repeated = sizes[sizes > 1]
    if len(repeated) < 8 or repeated.sum() < 0.1 * len(column):
        return None
    if not (_is_factor(column) or _is_whole(column)):
        return None
    named = _named_as_key(str(column.name))
    coded = _is_factor(column) and all(CODE.fullmatch(level) for level in sizes.index[:200])
    by_design = _in_runs(column) or repeated.var() < repeated.mean() / 4
    small = len(sizes) >= 15 and sizes.median() <= 25
    tiny = len(sizes) >= 15 and sizes.median() <= 6
    if not (named or coded or (small and (by_design or _is_factor(column) or _is_counter(sizes)))):
        return None
    traits = _traits(column, predictors.drop(columns=column.name, errors="ignore"))
    clustered = _outcome_clusters(column, outcome)
    if dropped and not (traits and clustered):
        return None  # without the column, nothing tells a model who is who
    is_subject = (
        _named_as_subject(str(column.name))
        or (named and (tiny or (small and by_design)))
        or (clustered and len(traits) >= 2)
        or (coded and tiny and (traits or clustered))
        or (small and by_design and clustered and _is_factor(column) and (coded or traits))
    )
    return traits if is_subject else None


def _in_runs(column: pd.Series) -> bool:
    codes = pd.factorize(column)[0]
    return np.count_nonzero(np.diff(codes)) < 1.2 * column.nunique()


def _is_counter(sizes: pd.Series) -> bool:
    return len(sizes) >= 0.95 * (sizes.index.max() - sizes.index.min() + 1)


def _traits(key: pd.Series, others: pd.DataFrame) -> list[str]:
    """The columns that hardly ever change within a subject, though they differ between subjects."""
    codes = pd.factorize(key)[0]
    order = np.argsort(codes, kind="stable")
    order = order[codes[order] >= 0]
    same = codes[order][1:] == codes[order][:-1]
    first, second = order[:-1][same], order[1:][same]
    traits = []
    for name, column in others.items():
        values = pd.factorize(column)[0]
        by_chance = 1 - np.sum((np.bincount(values + 1) / len(values)) ** 2)
        changes = np.mean(values[first] != values[second])
        steady = by_chance > 0.3 and changes <= 0.05 * by_chance
        if not steady and not _is_factor(column):  # such as a weight, measured at each visit
            numbers = column.to_numpy()
            moves = pd.Series((numbers[first] - numbers[second]) ** 2).mean()
            steady = by_chance > 0.9 and moves <= 0.02 * 2 * column.var()
            steady = steady and (_is_factor(key) or abs(key.rank().corr(column.rank())) < 0.5)
        if steady:
            traits.append(str(name))
    return traits


def _outcome_clusters(key: pd.Series, outcome: pd.Series) -> bool:
    """A one-way analysis of variance."""
    outcome = outcome[key.notna()]
    subjects, rows = key.nunique(), len(outcome)
    within = ((outcome - outcome.groupby(key, observed=True).transform("mean")) ** 2).sum()
    between = ((outcome - outcome.mean()) ** 2).sum() - within
    bar = stats.f.isf(0.01, subjects - 1, rows - subjects)
    return between / (subjects - 1) > bar * within / (rows - subjects)
