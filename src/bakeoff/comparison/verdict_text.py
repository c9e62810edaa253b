"""A verdict in words, for the terminal and the page."""

from math import ceil, floor

from bakeoff.comparison.evidence.estimates import LEVEL
from bakeoff.comparison.evidence.performance import evidence_kind
from bakeoff.comparison.evidence.sections import FEW_EVENTS, left_out_in_words, meaning_of
from bakeoff.comparison.verdict import Verdict
from bakeoff.render.names import in_sentence, model_name
from bakeoff.render.tables import Column, Table
from bakeoff.render.text import MISSING, count, decimals, listing, margin, number, points

HEADLINES = {
    "transparent_better": "The transparent model predicts better than every black box.",
    "transparent_suffices": "A transparent model suffices.",
    "black_box_better": "A black box is better.",
    "cannot_tell": "These data cannot tell whether a transparent model suffices.",
    "nothing_predicts": "No model beats {guess}.",
}


def _lead(verdict: Verdict, box: str) -> tuple[str, str, str]:
    """The lead and its interval, rounded outward so that a margin as wide would suffice."""
    lead, low, high = verdict.lead_over(box)
    digits = max(1, len(f"{100 * verdict.margin:g}".partition(".")[2]))
    steps = 100 * 10**digits
    low = floor(low * steps + 1e-9) / steps
    high = ceil(high * steps - 1e-9) / steps
    return points(lead, digits, signed=True), points(low, digits), points(high, digits)


def _score(verdict: Verdict, value: float, with_unit: bool = False) -> str:
    """In points; or a loss, in its own units and to about a tenth of a point."""
    if verdict.scale < 0:
        return number(value, decimals(-verdict.scale, 3))
    return f"{points(value)} points" if with_unit else points(value)


def _beats_chance(verdict: Verdict, score: float) -> bool:
    chance = verdict.judged_by.chance
    if chance is None:
        chance = verdict.models[verdict.baseline].score or 0
    return (score - chance) / verdict.scale > 0


def _guess(verdict: Verdict) -> str:
    return evidence_kind(verdict.task).guess


def point_in_words(verdict: Verdict) -> str:
    """What a point is, if the metric is a loss."""
    if verdict.scale > 0:
        return ""
    loss = _score(verdict, -verdict.scale)
    metric = in_sentence(verdict.judged_by)
    return f"A lower {metric} is better, and a point is 1% of the baseline's, {loss}."


def in_words(verdict: Verdict) -> list[str]:
    """The headline, the evidence and the advice."""
    headline = HEADLINES[verdict.verdict].format(guess=_guess(verdict))
    if verdict.verdict == "nothing_predicts":
        advice = "No model is recommended. Other predictors, or many more rows, might change that."
        return [headline, _best_of_nothing(verdict), advice]
    advice = _advice(verdict)
    events = verdict.events
    if verdict.verdict.startswith("transparent") and events is not None and events < FEW_EVENTS:
        advice += f" It rests on only {count(events, 'event')}: test it on more rows."
    return [headline, _evidence(verdict), advice]


def _best_of_nothing(verdict: Verdict) -> str:
    scores = {name: each.score for name, each in verdict.models.items() if each.score is not None}
    baseline = scores.pop(verdict.baseline)
    best = max(scores.values(), key=lambda score: score / verdict.scale)
    start = f"The best {in_sentence(verdict.judged_by)} is {_score(verdict, best, with_unit=True)}"
    if not _beats_chance(verdict, best):
        return f"{start}, which is no better."
    return (
        f"{start}, against {_score(verdict, baseline)} for {_guess(verdict)}; luck alone can make "
        "such a gap."
    )


def _evidence(verdict: Verdict) -> str:
    own = _score(verdict, verdict.transparent_score, with_unit=True)
    if verdict.score_interval:
        ends = " to ".join(_score(verdict, end) for end in verdict.score_interval)
        own += f" ({LEVEL:.0%} interval {ends})"
    if verdict.judged_by == verdict.kind.headline:
        own += meaning_of(verdict.kind, verdict.transparent_score)
    box_score = verdict.transparent_score - verdict.difference
    lead, low, high = _lead(verdict, verdict.black_box)
    shown_gap = round(100 * verdict.transparent_score, 1) - round(100 * box_score, 1)
    adds_up = verdict.scale < 0 or number(shown_gap, signed=True) == lead
    return (
        f"On rows that it had not seen, the transparent model's {in_sentence(verdict.judged_by)} "
        f"is {own}. The best black box, {model_name(verdict.black_box)}, has "
        f"{_score(verdict, box_score)}. {'The' if adds_up else 'Before rounding, the'} transparent "
        f"model's lead is {lead} points ({verdict.interval_level:.0%} interval {low} to {high}). "
        f"{point_in_words(verdict)}"
    ).strip()


def _advice(verdict: Verdict) -> str:
    model = f"{model_name(verdict.transparent)}, with {count(verdict.n_terms, 'term')}"
    # The least sure comparison need not be that with the best black box.
    rival = min(verdict.against, key=lambda box: verdict.lead_over(box)[1])
    _, low, high = _lead(verdict, rival)
    at_worst = low.removeprefix("−")
    against = ""
    if rival != verdict.black_box:
        against = f"Against {model_name(rival)}, the interval is {low} to {high}. "

    if verdict.verdict == "transparent_better":
        return f"Use the transparent model: {model}."
    if verdict.verdict == "transparent_suffices":
        return (
            f"{against}At worst it is {at_worst} points behind any black box, within the margin of "
            f"{margin(verdict.margin)}. Use the transparent model: {model}."
        )
    if obstacle := _obstacle(verdict):
        return obstacle
    if verdict.verdict == "black_box_better":
        return (
            f"{_surest_loss(verdict)}{against}The transparent model ({model}) may be up to "
            f"{at_worst} points behind. Use it only if being able to read the model is worth that."
        )
    return (
        f"{_surest_loss(verdict)}{against}At worst the transparent model is {at_worst} points "
        f"behind a black box: that is the smallest margin that the data support, and yours is "
        f"{margin(verdict.margin)}. If you can accept {at_worst}, use it: {model}. More rows would "
        "narrow the interval."
    )


def _obstacle(verdict: Verdict) -> str:
    """Why no margin would make the transparent model suffice, if none would."""
    if not _beats_chance(verdict, verdict.transparent_score):
        is_headline = verdict.judged_by == verdict.kind.headline
        by = "" if is_headline else f" by {in_sentence(verdict.judged_by)}"
        return f"The transparent model is no better than {_guess(verdict)}{by}: do not use it."
    if verdict.verdict == "black_box_better":
        return ""
    failed = [
        model_name(name)
        for name, each in verdict.models.items()
        if each.status != "ok" and not each.transparent
    ]
    if failed:
        return f"{listing(failed)} failed, so the comparison is incomplete."
    if not verdict.beats_baseline:
        return (
            "There are too few rows. Allowing for the number of models tried, none is even shown "
            f"to beat {_guess(verdict)}."
        )
    return ""


def _surest_loss(verdict: Verdict) -> str:
    """A sentence on the black box that is most surely ahead, if the evidence did not show it."""
    surest = min(verdict.against, key=lambda box: verdict.lead_over(box)[2])
    _, low, high = _lead(verdict, surest)
    if verdict.verdict == "black_box_better":
        if verdict.lead_over(verdict.black_box)[2] >= 0:
            return f"It is surely behind {model_name(surest)}: that interval is {low} to {high}. "
    elif verdict.lead_over(surest)[2] < 0:
        return (
            f"It seems to be behind {model_name(surest)}, but one of {len(verdict.against)} black "
            "boxes could lead so by luck. "
        )
    return ""


def score_table(verdict: Verdict) -> Table:
    """Each model's mean test score, under that of the transparent choice."""
    rows = [
        ["Transparent choice", "transparent", _score(verdict, verdict.transparent_score), "", ""]
    ]
    for name, model in verdict.models.items():
        kind = "transparent" if model.transparent else "black box"
        rows.append(
            [
                model_name(name),
                "no predictors" if name == verdict.baseline else kind,
                model.status if model.score is None else _score(verdict, model.score),
                MISSING if model.n_terms is None else str(model.n_terms),
                "{} ({}, {})".format(*_lead(verdict, name)) if name in verdict.against else "",
            ]
        )
    headers = ["Model", "Kind", verdict.judged_by.short, "Terms", "Lead of the choice"]
    columns = [Column(header, at, text=at < 2) for at, header in enumerate(headers)]
    return Table("Mean scores on test rows", rows, columns)


def data_in_brief(verdict: Verdict) -> list[str]:
    """A paragraph on which rows and columns were used, and then the reader's notes."""
    rows = f"{verdict.rows_used:,}"
    if verdict.dropped_rows:
        rows += f" of {verdict.rows_used + sum(verdict.dropped_rows.values()):,}"
    sentences = [f"{rows} rows were used to predict {verdict.target}.", verdict.outcome_in_words]
    sentences += left_out_in_words(verdict.dropped_rows)
    if verdict.dropped_columns:
        reasons = [f"{name} ({why})" for name, why in verdict.dropped_columns.items()]
        sentences.append(f"Not among the predictors: {listing(reasons, 6)}.")
    return [" ".join(filter(None, sentences)), *verdict.notes]
