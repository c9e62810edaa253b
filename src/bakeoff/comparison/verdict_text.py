"""A verdict in words, for the terminal and the page."""

from math import ceil, floor

from bakeoff.comparison.cross_validation import GIVEN
from bakeoff.comparison.evidence.estimates import Measured
from bakeoff.comparison.evidence.performance import evidence_kind
from bakeoff.comparison.evidence.sections import FEW_EVENTS, left_out_in_words, score_in_words
from bakeoff.comparison.verdict import Edit, ModelScore, Verdict
from bakeoff.render.names import glossary, in_sentence, model_name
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
    return _in_points(verdict, *verdict.lead_over(box))


def _in_points(verdict: Verdict, lead: float, low: float, high: float) -> tuple[str, str, str]:
    """A lead and its interval, rounded outward so that a margin as wide would suffice."""
    digits = max(1, len(f"{100 * verdict.margin:g}".partition(".")[2]))
    steps = 100 * 10**digits
    low = floor(low * steps + 1e-9) / steps
    high = ceil(high * steps - 1e-9) / steps
    return points(lead, digits, signed=True), points(low, digits), points(high, digits)


def _gap(lead: str, unit: str = " ") -> str:
    """Put a signed lead in words: '1.2 behind'."""
    return f"{lead.lstrip('+−')}{unit}{'behind' if lead.startswith('−') else 'ahead'}"


def _gap_in_words(verdict: Verdict, lead: str, low: str, high: str) -> str:
    interval = f"{verdict.interval_level:.0%} interval from {_gap(low)} to {_gap(high)}"
    return f"{_gap(lead, ' points ')} ({interval})"


def _score(verdict: Verdict, value: float) -> str:
    """A score, to about a tenth of a point."""
    return number(value, decimals(-verdict.scale, 3) if verdict.scale < 0 else 3)


def size_of(verdict: Verdict) -> str:
    """'8 terms and 12 fitted numbers'."""
    terms = count(verdict.n_terms, "term")
    numbers = verdict.fitted_numbers
    return f"{terms} and {count(numbers, 'fitted number')}" if numbers else terms


def _beats_chance(verdict: Verdict, score: float) -> bool:
    chance = verdict.judged_by.chance
    if chance is None:
        chance = verdict.models[verdict.baseline].score or 0
    return (score - chance) / verdict.scale > 0


def _guess(verdict: Verdict) -> str:
    return evidence_kind(verdict.task).guess


def point_in_words(verdict: Verdict) -> str:
    """What a point is."""
    metric = in_sentence(verdict.judged_by)
    if verdict.scale > 0:
        return f"A point is 0.01 of {metric}."
    loss = _score(verdict, -verdict.scale)
    return f"A lower {metric} is better, and a point is 1% of the baseline's {loss}."


def in_words(verdict: Verdict) -> list[str]:
    """The headline, the scores, and the lead with the advice that follows from it."""
    headline = HEADLINES[verdict.verdict].format(guess=_guess(verdict))
    if verdict.verdict == "nothing_predicts":
        advice = "No model is recommended. Other predictors, or many more rows, might change that."
        return [headline, _best_of_nothing(verdict), advice]
    advice = _advice(verdict)
    events = verdict.events
    if verdict.verdict.startswith("transparent") and events is not None and events < FEW_EVENTS:
        advice += f" It rests on only {count(events, 'event')}: test it on more rows."
    cost = [cost_in_words(verdict, verdict.edit)] if verdict.edit else []
    return [headline, _scores_in_words(verdict), advice, *cost]


def _best_of_nothing(verdict: Verdict) -> str:
    scores = {name: each.score for name, each in verdict.models.items() if each.score is not None}
    baseline = scores.pop(verdict.baseline)
    best = max(scores.values(), key=lambda score: score / verdict.scale)
    start = f"The best {in_sentence(verdict.judged_by)} is {_score(verdict, best)}"
    if not _beats_chance(verdict, best):
        return f"{start}, which is no better."
    return (
        f"{start}, against {_score(verdict, baseline)} for {_guess(verdict)}; luck alone can make "
        "such a gap."
    )


def _scores_in_words(verdict: Verdict) -> str:
    own = Measured(value=verdict.transparent_score, interval=verdict.score_interval)
    model = "the transparent model"
    words = score_in_words(verdict.kind, verdict.judged_by, own, model, "rows that it had not seen")
    of_box = _score(verdict, verdict.transparent_score - verdict.difference)
    box = (
        glossary([verdict.black_box]).replace(": ", ", or ") or f"{model_name(verdict.black_box)}."
    )
    return f"{words} The best black box, at {of_box}, is {box} {point_in_words(verdict)}"


def _lead_in_words(verdict: Verdict, box: str) -> str:
    gap = _gap_in_words(verdict, *_lead(verdict, box))
    return f"Against {model_name(box)}, the transparent model is {gap}. "


def _advice(verdict: Verdict) -> str:
    name = "your equation" if verdict.edit else model_name(verdict.transparent)
    model = f"{name}, with {size_of(verdict)}"
    # The least sure comparison need not be that with the best black box, nor the surest loss.
    rival = min(verdict.against, key=lambda box: verdict.lead_over(box)[1])
    surest = min(verdict.against, key=lambda box: verdict.lead_over(box)[2])
    is_behind = verdict.lead_over(surest)[2] < 0
    boxes = [verdict.black_box, rival, *([surest] if is_behind else [])]
    leads = "".join(_lead_in_words(verdict, box) for box in dict.fromkeys(boxes))
    worst = f"At worst it is {_lead(verdict, rival)[1].removeprefix('−')} points behind"
    yours = f"your margin of {margin(verdict.margin)}"

    if verdict.verdict == "transparent_better":
        return f"{leads}Use it: {model}."
    if verdict.verdict == "transparent_suffices":
        return f"{leads}{worst}, which is within {yours}. Use it: {model}."
    obstacle = _obstacle(verdict)
    if obstacle:
        return leads + obstacle
    if verdict.verdict == "black_box_better":
        return f"{leads}{worst}. Use it only if being able to read it is worth that: {model}."
    if is_behind:
        leads += f"With {len(verdict.against)} black boxes, it could trail one so far by luck. "
    return (
        f"{leads}{worst}, which is more than {yours}. If you can accept that, use it: {model}. "
        "More rows would narrow the interval."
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


def _edit_lead(verdict: Verdict, edit: Edit) -> tuple[str, str, str]:
    ends = sorted(end / verdict.scale for end in edit.interval)
    return _in_points(verdict, edit.difference / verdict.scale, *ends)


def cost_in_words(verdict: Verdict, edit: Edit) -> str:
    """What the user's terms gain or lose against those that the search finds."""
    gap = _gap_in_words(verdict, *_edit_lead(verdict, edit))
    score = _score(verdict, edit.searched_score)
    return f"Against the searched equation, which scores {score}, your equation is {gap}."


def correction_in_words(verdict: Verdict, edit: Edit) -> str:
    """How the score of given terms allows for a search of the same rows."""
    corrected = _score(verdict, verdict.transparent_score)
    plain = _score(verdict, edit.uncorrected_score)
    words = "Terms that were found by searching these rows would flatter their own test score. "
    if corrected == plain:
        words += "Allowing for that makes no difference here. "
    else:
        words += (
            f"So the score of {corrected} is corrected, as far as your terms keep what the search "
            f"found. If you wrote them without having seen these rows, their score is {plain}. "
        )
    return words + (
        "Your own choice among the terms is not allowed for: if you kept those that did best on "
        "these rows, the score is still somewhat high, and only new rows can tell by how much."
    )


def _size(model: ModelScore) -> str:
    """Its terms, and in brackets its fitted numbers."""
    if model.n_terms is None:
        return MISSING
    numbers = model.fitted_numbers
    return f"{model.n_terms:,} ({numbers:,})" if numbers else f"{model.n_terms:,}"


def score_table(verdict: Verdict) -> Table:
    """Each model's mean test score, with the lead over it of the transparent choice."""
    bracketed = "{} ({}, {})".format
    rows = []
    for name, model in verdict.models.items():
        kind = "transparent" if model.transparent else "black box"
        rows.append(
            [
                "Your equation" if name == GIVEN else model_name(name),
                "no predictors" if name == verdict.baseline else kind,
                model.status if model.score is None else _score(verdict, model.score),
                _size(model),
                bracketed(*_lead(verdict, name)) if name in verdict.against else "",
            ]
        )
    if verdict.edit:
        score = _score(verdict, verdict.edit.searched_score)
        lead = bracketed(*_edit_lead(verdict, verdict.edit))
        rows.insert(1, ["Searched equation", "transparent", score, "", lead])
    else:
        score = _score(verdict, verdict.transparent_score)
        rows.insert(0, ["Transparent choice", "transparent", score, "", ""])
    headers = ["Model", "Kind", verdict.judged_by.short, "Terms\n(numbers)", "Lead over it"]
    columns = [Column(header, at, text=at < 2) for at, header in enumerate(headers)]
    return Table("Mean scores on test rows", rows, columns, name="scores")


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
