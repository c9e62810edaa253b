"""The event column of a time to an event: which label is the event, and what the others are."""

import re

import numpy as np
import pandas as pd

from bakeoff.errors import Refused
from bakeoff.reading import lexicon
from bakeoff.reading.columns.labels import declared_missing
from bakeoff.reading.lexicon import (
    BLANK,
    answer,
    denies_event,
    is_missing,
    label_key,
    mentions,
    says_event,
)
from bakeoff.reading.matching import is_called, quoted_list
from bakeoff.reading.objections import flag
from bakeoff.reading.outcome.coding import Coding, ValueLabels, as_labels, named_label
from bakeoff.reading.user_file import UserFile

CENSORED = 0
EVENT = 1
COMPETING = 2

MOST_OFFERED = 12  # labels for which a refusal spells out an option
LONGEST_SHARE = 0.2  # of the times; those rows are mostly censored, as they outlasted the study
SURE_Z = 3
MOST_RARE = 0.1  # share of new rows; a commoner label is not one of training's rare ones
MOST_BLANKS = 0.5  # for each censored row; more are unlikely to be merely missing
# In a name these may mark the spared, though as a label each may be an event.
MAYBE_SPARED = r"surv(ival)?|remission|healthy|well|ok|open|enrolled|subscribed|employed|success"
GOLDEN_RATIO = (5**0.5 - 1) / 2  # its multiples spread evenly between 0 and 1


class EventCoding(Coding):
    """The codes `CENSORED`, `EVENT` and `COMPETING`. A blank cell may be a label too."""

    def labels(self, code: int) -> tuple[str, ...]:
        """List the labels that have this code, without naming the rare ones."""
        named = tuple(label for label, each in self.codes.items() if each == code)
        has_rare = code == self.other or code in self.rare.values()
        return ("a rare label",) if has_rare and not named else named

    def apply(self, cells: pd.Series, decimal: str) -> pd.Series:
        """Give each cell's code. As in training, blanks are censored if no other row is."""
        codes = super().apply(cells, decimal)
        if BLANK in self.codes or not (codes == CENSORED).any():
            is_blank = event_labels(cells, decimal) == BLANK
            codes = codes.mask(is_blank & codes.isna(), self.codes.get(BLANK, CENSORED))
        return codes

    def _unlisted(self, label: str, share: float) -> float | None:
        if says_event(label) is False:
            return CENSORED
        if is_missing(label):
            return np.nan
        return self.other if share <= MOST_RARE else None


def event_labels(cells: pd.Series, decimal: str) -> pd.Series:
    """Read an event column. A blank, a dash and `NA` are one label; `unknown` and `?` are none."""
    labels = as_labels(cells, decimal).astype(object)
    is_unknown = cells.isin([cell for cell in cells.dropna().unique() if _says_unknown(cell)])
    blanks = [each for each in labels.dropna().unique() if label_key(each) in lexicon.PLACEHOLDERS]
    return labels.mask(labels.isin(blanks)).fillna(BLANK).mask(is_unknown)


def _says_unknown(cell: object) -> bool:
    key = label_key(cell)
    return key in lexicon.MAYBE_MEANT - lexicon.NOTHING or key.startswith(("?", "#"))


def learn_events(
    labels: pd.Series, times: pd.Series, typed: str | None, spec: UserFile, numbers: ValueLabels
) -> EventCoding:
    """Settle what each label means, or refuse. `typed` is the event's, if the user gave it."""
    name = str(labels.name)
    counts = labels.value_counts(sort=False)
    if BLANK in declared_missing(name, spec.na_values)[0]:
        counts = counts.drop(BLANK, errors="ignore")

    def meant(option: str, text: str) -> str:
        label = named_label(text, list(counts.index), numbers)
        if label is None:
            has = quoted_list(counts.index)
            raise Refused(f"--{option}: {name!r} has no label {text!r}. It has {has}.")
        return label

    event = plain_event(labels, times) if typed is None else meant("event", typed)
    if event is None:
        raise Refused(
            f"--event: it is not certain which label of {name!r} is the event. Pass one of: "
            f"{event_choices(labels)}."
        )
    censored = {meant("censored", text) for text in spec.censored}
    competing = {meant("competing", text) for text in spec.competing}
    if event in censored | competing or censored & competing:
        raise Refused(
            f"A label of {name!r} is given to two of --event, --censored and --competing."
        )
    codes = {event: EVENT} | dict.fromkeys(censored, CENSORED) | dict.fromkeys(competing, COMPETING)
    codes |= dict.fromkeys(_plainly_censored(name, counts, event, codes), CENSORED)
    _check_settled(name, counts, codes)
    codes = {label: codes[label] for label in counts.index if label in codes}
    return EventCoding.learn(codes, counts, numbers, named=[event, BLANK])


def event_choices(labels: pd.Series) -> str:
    """Offer each label as the event, with its count."""
    counts = labels.value_counts(sort=False)
    return "; ".join(
        f"{flag('event', f'{labels.name}={label}')} ({rows:,} rows)"
        for label, rows in counts.iloc[:MOST_OFFERED].items()
    )


def plain_event(labels: pd.Series, times: pd.Series) -> str | None:
    """Find the event's label, if nothing leaves a doubt about it.

    A label such as `dead` speaks for itself. A 1 or a yes takes its meaning from the column's name.
    Under `status` the times must not contradict it, and under an unknown name they must support it.
    """
    name = str(labels.name)
    found = list(labels.dropna().unique())
    candidates = [each for each in found if each != BLANK and says_event(each) is not False]
    if len(candidates) != 1:
        return None
    (event,) = candidates
    if says_event(event) or any(mentions(each, lexicon.CENSORING) for each in found):
        return event
    if denies_event(name) or mentions(name, MAYBE_SPARED) or (event.isdigit() and event != "1"):
        return None
    if answer(event) and mentions(name, lexicon.EVENT):
        return event
    is_status = answer(event) and is_called(name, re.compile(lexicon.STATUS))
    least_z = -SURE_Z if is_status else SURE_Z
    return event if _earliness(labels == event, times) > least_z else None


def _earliness(is_event: pd.Series, times: pd.Series) -> float:
    """Give the z score by which the longest times have fewer of these rows than the others."""
    is_long = times >= times.quantile(1 - LONGEST_SHARE)
    if is_long.nunique() < 2 or is_event.nunique() < 2:
        return 0.0
    return float(-is_event.corr(is_long) * np.sqrt(len(times)))


def _plainly_censored(name: str, counts: pd.Series, event: str, codes: dict[str, int]) -> list[str]:
    """Find those of the unsettled labels that can be no competing event."""
    others = [label for label in counts.index if label not in (event, BLANK)]
    blanks = 0 if event == BLANK else counts.get(BLANK, 0)
    is_only_other = len(others) == 1 and blanks <= MOST_BLANKS * counts[others].sum()
    lists_reasons = event == "0" and denies_event(name)  # as CDISC's CNSR does
    # A lost patient may still die, but a lost sale can no longer be won.
    can_be_lost = mentions(event, lexicon.ENDING)

    def is_censored(label: str) -> bool:
        if says_event(label) is not None:
            return not says_event(label)
        return is_only_other or lists_reasons or (can_be_lost and mentions(label, lexicon.LOSS))

    censored = [label for label in others if label not in codes and is_censored(label)]
    if blanks and BLANK not in codes and not censored and CENSORED not in codes.values():
        return [BLANK]
    return censored


def _check_settled(name: str, counts: pd.Series, codes: dict[str, int]) -> None:
    """Refuse labels with no meaning yet. A few blanks beside censored rows are missing."""
    unsettled = counts.drop(list(codes))
    censored = sum(counts[label] for label, code in codes.items() if code == CENSORED)
    if unsettled.get(BLANK, 0) <= MOST_BLANKS * censored:
        unsettled = unsettled.drop(BLANK, errors="ignore")
    if unsettled.empty:
        return
    choices = " ".join(
        f"For {label!r} ({rows:,} rows), pass {flag('competing', label)}, "
        f"{flag('censored', label)} or {flag('na_values', f'{name}={label}')}."
        for label, rows in unsettled.iloc[:MOST_OFFERED].items()
    )
    raise Refused(
        f"Column {name!r} has {quoted_list(unsettled.index)} beside the event. A competing event "
        "rules the event out, as death does a relapse, and taking it for censoring would overstate "
        "every risk. After censoring the event may still happen, unseen. A missing label leaves "
        f"its rows out. {choices}"
    )


def time_at_risk(times: np.ndarray, codes: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    """Keep a row with a competing event at risk until it would have been censored.

    One minus the Kaplan–Meier curve is then the cumulative incidence, and a Cox model is Fine and
    Gray's. The time of censoring is imputed from those who were followed for longer, at evenly
    spread quantiles. Up to the first censored time, the result is exact.
    """
    competing = np.flatnonzero(codes == COMPETING)
    if not len(competing):
        return times
    weights = np.ones(len(times)) if weights is None else weights
    distinct, place = np.unique(times, return_inverse=True)
    censored = np.bincount(place, weights * (codes == CENSORED))
    followed_longer = np.append(np.bincount(place, weights)[::-1].cumsum()[::-1][1:], 0)
    uncensored = np.cumprod(1 - censored / np.maximum(followed_longer + censored, 1e-300))

    competing = competing[np.argsort(times[competing], kind="stable")]
    quantiles = np.arange(1, len(competing) + 1) * GOLDEN_RATIO % 1
    before = np.append(1, uncensored)[place[competing]]
    ends = np.searchsorted(-uncensored, -quantiles * before)
    extended = times.copy()
    extended[competing] = distinct[np.minimum(ends, len(distinct) - 1)]
    return extended
