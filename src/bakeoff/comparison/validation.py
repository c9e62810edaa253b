"""What a stored model did on further labelled rows. validation.json holds the same."""

from bakeoff.comparison.evidence.performance import Measures, Performance
from bakeoff.comparison.evidence.profiles import Shift


class Validation(Performance):
    """docs/evidence.md explains the fields. Scores are proportions."""

    metric: str
    score: float
    interval: tuple[float, float] | None
    interval_level: float
    task: str
    target: str
    threshold: float
    rows_used: int
    events: int | None
    dropped_rows: dict[str, int]
    training: Measures  # the statistics of the comparison's test rows
    predictors: dict[str, Shift]
    curves: dict[str, dict[str, tuple[list[float], list[float]]]]  # by plot and line: x and y
    notes: list[str]
    in_words: list[str] = []
