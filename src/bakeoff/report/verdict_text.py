"""A verdict in words, for the terminal and the page."""

from math import ceil

from bakeoff.analysis.verdict import Verdict
from bakeoff.report.text import MISSING, count, interval, listing, margin, model_name, points

HEADLINES = {
    "transparent_better": "The transparent model predicts better than every black box.",
    "transparent_suffices": "A transparent model suffices.",
    "black_box_better": "A black box is better.",
    "cannot_tell": "These data cannot tell whether a transparent model suffices.",
    "nothing_predicts": "No model beats {guess}.",
}


def in_words(verdict: Verdict) -> list[str]:
    """The headline, the evidence and the advice."""
    answer, metric = verdict.verdict, verdict.outcome.headline.short
    guess, chance = verdict.outcome.guess, verdict.outcome.headline.chance or 0
    headline = HEADLINES[answer].format(guess=guess)
    scores = {name: each.score for name, each in verdict.models.items() if each.score is not None}
    if answer == "nothing_predicts":
        best = max(score for name, score in scores.items() if name != verdict.baseline)
        luck = "luck alone can make such a gap"
        against = f"against {points(scores[verdict.baseline])} for {guess}; {luck}"
        return [
            headline,
            f"The best {metric} is {points(best)} points, "
            + (f"{against}." if best > chance else "which is no better."),
            "No model is recommended. Other predictors, or many more rows, might change that.",
        ]
    box, (low, high) = model_name(verdict.black_box), verdict.interval
    evidence = (
        f"On rows that it had not seen, the transparent model's {metric} is "
        f"{points(verdict.transparent_score)} points, and the best black box, {box}, has "
        f"{points(scores[verdict.black_box])}. The difference is "
        f"{points(verdict.difference, signed=True)} ({verdict.interval_level:.0%} interval "
        f"{points(low)} to {points(high)})."
    )
    return [headline, evidence, _advice(verdict, guess)]


def _advice(verdict: Verdict, guess: str) -> str:
    answer, allowed = verdict.verdict, margin(verdict.margin)
    model = f"{model_name(verdict.transparent)}, with {count(verdict.n_terms, 'term')}"
    at_worst = f"{ceil(verdict.smallest_margin * 1000) / 10:g}"
    failed = [
        model_name(name)
        for name, each in verdict.models.items()
        if each.status != "ok" and not each.transparent
    ]
    if answer == "transparent_better":
        return f"Use the transparent model: {model}."
    if answer == "transparent_suffices":
        return (
            f"At worst it is {at_worst} points behind any black box, within the margin of "
            f"{allowed}. Use the transparent model: {model}."
        )
    if verdict.transparent_score <= (verdict.outcome.headline.chance or 0):
        return f"The transparent model is no better than {guess}: do not use it."
    if answer == "black_box_better":
        return (
            f"The transparent model ({model}) may be up to {at_worst} points behind. "
            "Use it only if being able to read the model is worth that."
        )
    if failed:
        return f"{listing(failed)} failed, so the comparison is incomplete."
    if not verdict.beats_baseline:
        return f"There are too few rows even to show that any model beats {guess}."
    return (
        f"At worst the transparent model is {at_worst} points behind a black box: that is the "
        f"smallest margin that the data support, and yours is {allowed}. If you can accept "
        f"{at_worst}, use it: {model}. More rows would narrow the interval."
    )


def score_rows(verdict: Verdict) -> list[list[str]]:
    """The header and the rows of the table of scores."""
    rows = [["Model", "Kind", verdict.outcome.headline.short, "Terms", "Lead of the choice"]]
    for name, model in verdict.models.items():
        kind = "transparent" if model.transparent else "black box"
        gap = verdict.against.get(name)
        rows.append(
            [
                model_name(name),
                "no predictors" if name == verdict.baseline else kind,
                model.status if model.score is None else points(model.score),
                MISSING if model.n_terms is None else str(model.n_terms),
                interval(gap.difference, *gap.interval) if gap else "",
            ]
        )
    choice = ["Transparent choice", "transparent", points(verdict.transparent_score), "", ""]
    return [rows[0], choice, *rows[1:]]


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
