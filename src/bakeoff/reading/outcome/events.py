"""The event column of a time to an event: which label is the event, and what the others are."""

import re
from decimal import ROUND_DOWN, Context

import numpy as np
import pandas as pd

from bakeoff.errors import Refused
from bakeoff.reading import lexicon
from bakeoff.reading.columns.labels import declared_missing
from bakeoff.reading.columns.numbers import Reading, read_numbers
from bakeoff.reading.lexicon import BLANK, answer, denies_event, label_key, mentions, says_event
from bakeoff.reading.matching import is_called, quoted_list
from bakeoff.reading.objections import Objected, Objection, flag, refusal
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
# By how much a risk may fall short of the cumulative incidence: in itself, and as a share of it.
MOST_BIAS = 0.01
MOST_RELATIVE_BIAS = 0.05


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
            is_blank = event_labels(read_numbers(cells, decimal)) == BLANK
            codes = codes.mask(is_blank & codes.isna(), self.codes.get(BLANK, CENSORED))
        return codes

    def _unlisted(self, label: str, share: float) -> float | None:
        if says_event(label) is False:
            return CENSORED
        if lexicon.is_missing(label):
            return np.nan
        return self.other if share <= MOST_RARE else None


def event_labels(reading: Reading) -> pd.Series:
    """Read an event column. A blank, a dash and `NA` are one label; `unknown` and `?` are none."""
    cells = reading.cells
    labels = as_labels(reading).astype(object)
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

    event = _plain_event(labels, times) if typed is None else meant("event", typed)
    if event is None:
        doubt = f"--event: it is not certain which label of {name!r} is the event."
        raise Objected(ask_for_event(doubt, labels))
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


def ask_for_event(doubt: str, labels: pd.Series) -> Objection:
    """Offer each label as the event, with its count, and pick none."""
    offers = []
    choices = {}
    for label, rows in labels.value_counts(sort=False).iloc[:MOST_OFFERED].items():
        event = f"{labels.name}={label}"
        offers.append(f"{flag('event', event)} ({rows:,} rows)")
        choices[f"If {label!r} of {labels.name!r} is the event ({rows:,} rows)"] = {"event": event}
    return Objection(f"{doubt} Pass one of: {'; '.join(offers)}.", choices=choices)


def _plain_event(labels: pd.Series, times: pd.Series) -> str | None:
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
    options = " ".join(
        f"For {label!r} ({rows:,} rows), pass {flag('competing', label)}, "
        f"{flag('censored', label)} or {flag('na_values', f'{name}={label}')}."
        for label, rows in unsettled.iloc[:MOST_OFFERED].items()
    )
    text = (
        f"Column {name!r} has {quoted_list(unsettled.index)} beside the event. A competing event "
        "rules the event out, as death does a relapse, and taking it for censoring would overstate "
        "every risk. After censoring the event may still happen, unseen. A missing label leaves "
        f"its rows out. {options}"
    )
    first = unsettled.index[0]
    condition = f"If {first!r} ({unsettled.iloc[0]:,} rows)"
    choices = {
        f"{condition} rules the event out": {"competing": [first]},
        f"{condition} only ends follow-up": {"censored": [first]},
        f"{condition} means that the outcome is unknown": {"na_values": [f"{name}={first}"]},
    }
    raise Objected(Objection(text, choices=choices))


def until_horizon(rows: pd.DataFrame, horizon: float) -> pd.DataFrame:
    """End follow-up at the horizon, and keep the rows with a competing event at risk until then.

    One minus the Kaplan–Meier curve is then the cumulative incidence, and a Cox model is Fine and
    Gray's. That is exact if nobody is censored before the horizon. No row's time depends on another
    row, so test rows shape no model.
    """
    _check_censoring(rows, horizon)
    times = rows["values"].mask(rows["event"] == COMPETING, horizon)
    is_event = (rows["event"] == EVENT) & (times <= horizon)
    return rows.assign(values=times.clip(upper=horizon), event=np.where(is_event, EVENT, CENSORED))


def _check_censoring(rows: pd.DataFrame, horizon: float) -> None:
    """Refuse a horizon by which `until_horizon` falls short of Aalen and Johansen's estimate."""
    ends = pd.DataFrame({code: rows["event"] == code for code in (CENSORED, EVENT, COMPETING)})
    ends = ends.mul(rows.get("weights", 1.0), axis="index").groupby(rows["values"]).sum()
    at_risk = ends.sum(axis="columns").iloc[::-1].cumsum().iloc[::-1]
    free = (1 - (ends[EVENT] + ends[COMPETING]) / at_risk).cumprod().shift(fill_value=1)
    exact = (free * ends[EVENT] / at_risk).cumsum().loc[:horizon]
    staying = ends[COMPETING].cumsum().shift(fill_value=0)
    risk = 1 - (1 - ends[EVENT] / (at_risk + staying)).cumprod().loc[:horizon]
    is_too_low = exact - risk > np.minimum(MOST_BIAS, MOST_RELATIVE_BIAS * exact)
    if not is_too_low.tail(1).any():
        return
    longest = max(is_too_low.index[~is_too_low], default=0.0)
    shorter = float(Context(2, ROUND_DOWN).create_decimal(str(longest)))
    raise refusal(
        f"A row with a competing event stays at risk until the horizon of {horizon:g}, but so many "
        f"other rows are censored earlier that the risk would be {risk.iloc[-1]:.1%}, where the "
        f"cumulative incidence is {exact.iloc[-1]:.1%}. Compare the models with "
        f"{flag('horizon', f'{shorter:g}')}, or use only rows that entered early enough to be "
        "followed until the horizon.",
        horizon=shorter,
    )
