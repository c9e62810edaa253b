"""A verdict in words, for the terminal and the page."""

from math import ceil, floor

from bakeoff.comparison.verdict import Verdict
from bakeoff.outcomes.estimates import LEVEL
from bakeoff.render.layout import decimals
from bakeoff.render.text import (
    MISSING,
    count,
    in_sentence,
    listing,
    margin,
    model_name,
    number,
    points,
)

FEW_EVENTS = 100
HEADLINES = {
    "transparent_better": "The transparent model predicts better than every black box.",
    "transparent_suffices": "A transparent model suffices.",
    "black_box_better": "A black box is better.",
    "cannot_tell": "These data cannot tell whether a transparent model suffices.",
    "nothing_predicts": "No model beats {guess}.",
}


def _score(verdict: Verdict, value: float) -> str:
    """In points; or a loss, in its own units and to about a tenth of a point."""
    return points(value) if verdict.scale > 0 else number(value, decimals(-verdict.scale, 3))


def _lead(verdict: Verdict, box: str) -> tuple[str, str, str]:
    """With its interval rounded outward, so that a margin as wide as its end would suffice."""
    lead, low, high = verdict.lead_over(box)
    digits = max(1, len(f"{100 * verdict.margin:g}".partition(".")[2]))
    steps = 100 * 10**digits
    low, high = floor(low * steps + 1e-9) / steps, ceil(high * steps - 1e-9) / steps
    return points(lead, digits, signed=True), points(low, digits), points(high, digits)


def point_in_words(verdict: Verdict) -> str:
    if verdict.scale > 0:
        return ""
    loss = _score(verdict, -verdict.scale)
    return f"A point is 1% of the baseline's {in_sentence(verdict.judge)}, {loss}."


def _chance(verdict: Verdict) -> float:
    chance = verdict.judge.chance
    return verdict.models[verdict.baseline].score or 0 if chance is None else chance


def in_words(verdict: Verdict) -> list[str]:
    """The headline, the evidence and the advice."""
    answer, metric, guess = verdict.verdict, in_sentence(verdict.judge), verdict.outcome.guess
    headline, unit = HEADLINES[answer].format(guess=guess), " points" * (verdict.scale > 0)
    scores = {name: each.score for name, each in verdict.models.items() if each.score is not None}
    if answer == "nothing_predicts":
        others = (score for name, score in scores.items() if name != verdict.baseline)
        best = max(others, key=lambda score: score / verdict.scale)
        luck = "luck alone can make such a gap"
        against = f"against {_score(verdict, scores[verdict.baseline])} for {guess}; {luck}"
        is_ahead = (best - _chance(verdict)) / verdict.scale > 0
        return [
            headline,
            f"The best {metric} is {_score(verdict, best)}{unit}, "
            + (f"{against}." if is_ahead else "which is no better."),
            "No model is recommended. Other predictors, or many more rows, might change that.",
        ]
    box, (lead, low, high) = verdict.black_box, _lead(verdict, verdict.black_box)
    own = _score(verdict, verdict.transparent_score) + unit
    if verdict.score_interval:
        ends = " to ".join(_score(verdict, end) for end in verdict.score_interval)
        own += f" ({LEVEL:.0%} interval {ends})"
    shown = [float(f"{100 * each:.1f}") for each in (verdict.transparent_score, scores[box])]
    adds_up = verdict.scale < 0 or number(shown[0] - shown[1], signed=True) == lead
    evidence = (
        f"On rows that it had not seen, the transparent model's {metric} is {own}, and the best "
        f"black box, {model_name(box)}, has {_score(verdict, scores[box])}. "
        f"{'The' if adds_up else 'Before rounding, the'} transparent model's lead is {lead} points "
        f"({verdict.interval_level:.0%} interval {low} to {high}). {point_in_words(verdict)}"
    )
    advice, events = _advice(verdict, guess), verdict.events
    if answer.startswith("transparent") and events is not None and events < FEW_EVENTS:
        advice += f" It rests on only {count(events, 'event')}: test it on more rows."
    return [headline, evidence.strip(), advice]


def _advice(verdict: Verdict, guess: str) -> str:
    answer, allowed = verdict.verdict, margin(verdict.margin)
    model = f"{model_name(verdict.transparent)}, with {count(verdict.n_terms, 'term')}"
    # The least sure comparison need not be that with the best black box.
    rival = min(verdict.against, key=lambda box: verdict.lead_over(box)[1])
    _, low, high = _lead(verdict, rival)
    at_worst = low.removeprefix("−")
    against = f"Against {model_name(rival)}, the interval is {low} to {high}. "
    against *= rival != verdict.black_box
    failed = [
        model_name(name)
        for name, each in verdict.models.items()
        if each.status != "ok" and not each.transparent
    ]
    if answer == "transparent_better":
        return f"Use the transparent model: {model}."
    if answer == "transparent_suffices":
        return (
            f"{against}At worst it is {at_worst} points behind any black box, within the margin of "
            f"{allowed}. Use the transparent model: {model}."
        )
    if (verdict.transparent_score - _chance(verdict)) / verdict.scale <= 0:
        by = (
            ""
            if verdict.metric == verdict.outcome.headline.key
            else f" by {in_sentence(verdict.judge)}"
        )
        return f"The transparent model is no better than {guess}{by}: do not use it."
    surest = min(verdict.against, key=lambda box: verdict.lead_over(box)[2])
    if answer == "black_box_better":
        sure = ""
        if verdict.lead_over(verdict.black_box)[2] >= 0:
            ends = " to ".join(_lead(verdict, surest)[1:])
            sure = f"It is surely behind {model_name(surest)}: that interval is {ends}. "
        return (
            f"{sure}{against}The transparent model ({model}) may be up to {at_worst} points "
            "behind. Use it only if being able to read the model is worth that."
        )
    if failed:
        return f"{listing(failed)} failed, so the comparison is incomplete."
    if not verdict.beats_baseline:
        return (
            "There are too few rows. Allowing for the number of models tried, none is even shown "
            f"to beat {guess}."
        )
    unsure = ""
    if verdict.lead_over(surest)[2] < 0:
        unsure = (
            f"It seems to be behind {model_name(surest)}, but one of {len(verdict.against)} black "
            "boxes could lead so by luck. "
        )
    return (
        f"{unsure}{against}At worst the transparent model is {at_worst} points behind a black box: "
        f"that is the smallest margin that the data support, and yours is {allowed}. If you can "
        f"accept {at_worst}, use it: {model}. More rows would narrow the interval."
    )


def score_rows(verdict: Verdict) -> list[list[str]]:
    """The header and the rows of the table of scores."""
    metric = verdict.judge.short
    rows = [["Model", "Kind", metric, "Terms", "Lead of the choice"]]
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
    own = _score(verdict, verdict.transparent_score)
    return [rows[0], ["Transparent choice", "transparent", own, "", ""], *rows[1:]]


def data_in_brief(verdict: Verdict) -> list[str]:
    rows = verdict.rows_used
    left_out = verdict.dropped_rows
    total = f" of {rows + sum(left_out.values()):,}" if left_out else ""
    sentences = [f"{rows:,}{total} rows were used to predict {verdict.target}."]
    sentences += filter(None, [verdict.outcome_in_words])
    sentences += [f"Left out: {count(n, 'row')} with {why}." for why, n in left_out.items()]
    if dropped := verdict.dropped_columns:
        reasons = (f"{name} ({why})" for name, why in dropped.items())
        sentences.append(f"Not among the predictors: {listing(reasons, 6)}.")
    return [" ".join(sentences), *verdict.notes]
