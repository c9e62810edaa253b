"""The columns that belong to the outcome: its event, its exposure, and the rows' weights."""

import re

import pandas as pd

from bakeoff.errors import Refused
from bakeoff.reading.columns.column import Column, stray_text, strays_as_missing
from bakeoff.reading.columns.labels import NO, YES, as_factor, label_key
from bakeoff.reading.columns.numbers import MISSING, Reading
from bakeoff.reading.matching import is_called, quoted_list, words
from bakeoff.reading.objections import Objection, flag, refusal

ROLES = {
    "event": "the event, which is part of the outcome",
    "exposure": "the exposure, which multiplies every model's rate",
    "weights": "the weights in fitting, tuning and scoring",
}
HAPPENED = r"(event|death|died|dead|deceased|relapsed?|recurrence|progression|fail(ure|ed))"
CENSORED = r"(censor(ed|ing)?|cens|alive)"
EVENT_NAME = re.compile(
    rf"(.* )?({HAPPENED}|{CENSORED})( .*)?|"
    r"((os|pfs|dfs|rfs|vital|surv(ival)?) ?)?f?u?stat(us)?|delta"
)
TIME_NAME = re.compile(r".*(time|dur|surv|follow|tenure|days|weeks|months).*|[a-z]?(os|fs)|t|tte")
WEIGHT = r"(weights?|wgts?|wght|wts?)"
SURVEY_WEIGHT = re.compile(
    rf"(sampl(e|ing)|samp|survey|svy|design|final|fnl|person|per|household|hh|post ?strat\w*|"
    rf"analysis|case|freq(uency)?|raked?|ipw?|p) ?{WEIGHT}( \w+)?|wt ?(mec|int|ss)\w*( \w+)*|wght"
)


def read_event(cells: pd.Series, label: str | None) -> tuple[pd.Series, str]:
    """1 where the event happened and 0 where the time is censored, and the event's label."""
    name, classes = str(cells.name), as_factor(cells)
    classes = classes.cat.remove_categories(list(filter(MISSING.fullmatch, classes.cat.categories)))
    levels = {label_key(level): level for level in classes.cat.categories}
    if label is None:
        label = _plain_event(name, list(levels))
    if label is None or label_key(label) not in levels:
        raise Refused(
            f"--event: {name!r} has {quoted_list(levels.values())}. Say which of them is the "
            f"event, as in {flag('event', f'{name}=LABEL')}; all others count as censored."
        )
    label = levels[label_key(label)]
    return (classes == label).astype(float).where(classes.notna()), label


def _plain_event(name: str, keys: list[str]) -> str | None:
    """Under a name such as `censored` a 1 may mean either, as may a 2 beside a 1."""
    happened = [key for key in keys if re.fullmatch(HAPPENED, key)]
    if not re.search(CENSORED, name.casefold()):
        is_answer = all(
            key in ("0", "1") or YES.fullmatch(key) or NO.fullmatch(key) for key in keys
        )
        happened += [key for key in keys if is_answer and (key == "1" or YES.fullmatch(key))]
    return happened[0] if len(happened) == 1 and len(keys) <= 2 else None


def read_amounts(cells: pd.Series, reading: Reading, what: str) -> pd.Series:
    """Numbers that cannot be negative. `what` is one of them, as in "a weight"."""
    if not reading.unread.empty:
        text = f"{stray_text(cells, reading)} It must be {what}: correct it, or pass --na-values."
        raise refusal(text, **strays_as_missing(cells, reading))
    if len(negative := reading.values[reading.values < 0]):
        raise Refused(
            f"Row {negative.index[0]} has {negative.iloc[0]:g} in {cells.name!r}, but {what} "
            "cannot be negative. Correct it, or pass it to --na-values if it means missing."
        )
    return reading.values


def check_counts(counts: pd.Series, exposure: pd.Series, name: str, per: str | None) -> None:
    """`name` and `per` are their columns."""
    if len(broken := counts[counts % 1 > 0]):
        raise Refused(
            f"Row {broken.index[0]} has {broken.iloc[0]:g} in {name!r}, but a count is a "
            "whole number. Predict the count itself, and give its denominator to --exposure."
        )
    if len(impossible := counts[(exposure == 0) & (counts > 0)]):
        raise Refused(
            f"Row {impossible.index[0]} has {impossible.iloc[0]:g} {name}, but its "
            f"exposure {per!r} is 0. Correct it, or pass {flag('na_values', f'{per}=0')}."
        )


def are_time_and_event(time: Column, event: Column) -> bool:
    """Whether, by their names and values, one is how long each row was watched for the other."""
    if time.is_factor or len(time.distinct) <= 10 or time.distinct[0] < 0:
        return False
    if not 2 <= len(event.distinct) <= 3:
        return False
    labels = [label_key(label) for label in event.distinct.tolist()]
    is_coded = all(key.isdigit() or YES.fullmatch(key) or NO.fullmatch(key) for key in labels)
    says_so = any(re.fullmatch(f"{HAPPENED}|{CENSORED}", key) for key in labels)
    is_event = says_so or (is_coded and is_called(event.name, EVENT_NAME))
    if is_event and is_called(time.name, TIME_NAME):
        return True
    # As `edrel` is the time to `rel`: an event cuts the time short.
    short, long = ("".join(words(column.name)) for column in (event, time))
    medians = time.values.groupby(event.codes).median().drop(-1, errors="ignore")
    return is_coded and len(short) > 2 and short in long and medians.iloc[-1] < medians.iloc[0] / 2


def unnamed_event(time: Column, column: Column) -> Objection | None:
    if not are_time_and_event(time, column):
        return None
    name, labels = column.name, [label_key(label) for label in column.distinct.tolist()]
    # A proposal, for the user to agree to: R's survival package takes the highest code.
    likely = (min if re.search(CENSORED, name.casefold()) else max)(labels)
    event = name if _plain_event(name, labels) else f"{name}={likely}"
    return Objection(
        f"Column {name!r} seems to say whether {time.name!r} ended in an event or was censored. "
        f"Pass {flag('event', event)} to predict the time to that event (check its label), or "
        f"{flag('keep', name)} if it is an ordinary predictor.",
        {"event": event},
    )


def survey_weight(column: Column) -> Objection | None:
    """A bare `weight` is a body's, unless it averages 1 or is skewed as no bodies are."""
    if column.is_factor or column.distinct[0] < 0:
        return None
    values, name = column.values.dropna().to_numpy(), column.name
    is_scaled = abs(values.mean() - 1) < 0.01 or values.std() > 3 * values.mean()
    if not (is_called(name, SURVEY_WEIGHT) or (is_called(name, re.compile(WEIGHT)) and is_scaled)):
        return None
    return Objection(
        f"Column {name!r} looks like a survey weight. Pass {flag('weights', name)} to weight the "
        f"rows by it, {flag('drop', name)} to ignore it, or {flag('keep', name)} if it is an "
        "ordinary predictor.",
        {"drop": [name]},
    )
