"""The verdict's sentences agree with its numbers, whichever the answer and the metric."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from bakeoff.comparison.cross_validation import CrossValidation
from bakeoff.comparison.evidence.performance import evidence_of
from bakeoff.comparison.judging import Parts
from bakeoff.comparison.verdict import verdict_on
from bakeoff.comparison.verdict_page import size_in_words
from bakeoff.comparison.verdict_text import in_words, score_table
from bakeoff.outcomes import Binary
from bakeoff.reading.outcome.rule import OutcomeRule
from bakeoff.reading.schema import Schema

SCHEMA = Schema(outcome=OutcomeRule(target="y", task="binary", classes=("0", "1")), columns={})
TABLE = evidence_of(Binary(np.arange(16.0) % 2), SCHEMA.outcome)
FLAT = pd.DataFrame({"repeat": np.arange(16) // 2, "row": np.arange(16), "score": 0.5})
MODELS = ["lasso", "rf", "xgb_tuned", "svm_rbf", "baseline"]


def lines_of(seed):
    random = np.random.default_rng(seed)
    auc = (
        0.8
        + random.normal(0, 0.015, (5, 1))
        + random.normal(0, 1, (5, 8)) * random.uniform(0, 0.02, (5, 1))
    )
    auc[-1] = 0.5
    lines = pd.DataFrame(
        {"model": np.repeat(MODELS, 8), "repeat": [*range(8)] * 5, "test_auc": auc.ravel()}
    )
    return lines.assign(
        transparent=lines["model"].isin(["lasso", "baseline"]),
        test_log_loss=0.6 * (1.5 - lines["test_auc"]),
        test_f1=0.0,
        status="ok",
        cv_loss=1.0,
        size=3,
        n_terms=3,
    )


def judged(lines, metric, margin):
    tested = CrossValidation(
        TABLE, FLAT[["score"]], lines, dict.fromkeys(MODELS, FLAT), "baseline", Parts(0.25)
    )
    scores = tested.scores(Binary.metric_named(metric))
    return verdict_on(tested, scores, margin, SCHEMA, lines.iloc[0])


@pytest.mark.parametrize("metric", ["auc", "log_loss"])
def test_the_worst_case_is_the_end_of_an_interval_in_the_same_words(metric):
    answers = Counter()
    for seed in range(14):
        verdict = judged(lines := lines_of(seed), metric, 0.02)
        words = " ".join(in_words(verdict))
        answers[verdict.verdict] += 1
        if verdict.verdict != "transparent_better":
            [worst] = re.findall(r"At worst it is ([\d.]+) points behind", words)
            assert f"from {worst} behind to" in words
            assert any(f"(−{worst}," in row[-1] for row in score_table(verdict).cells)
            assert 0 <= float(worst) - 100 * verdict.smallest_margin < 0.1
        if verdict.verdict == "cannot_tell":
            assert judged(lines, metric, float(worst) / 100).verdict == "transparent_suffices"
    assert {"transparent_suffices", "black_box_better", "cannot_tell"} <= set(answers)


def test_a_model_that_rests_on_few_events_is_recommended_with_a_caution():
    verdict = judged(lines_of(0), "test_auc", 0.5)
    advice = [in_words(verdict.model_copy(update={"events": n}))[2] for n in (35, 100, None)]
    assert ["only 35 events" in advice[0], *("event" in each for each in advice[1:])] == [1, 0, 0]


def test_the_score_is_explained_where_it_first_appears():
    verdict = judged(lines_of(0), "auc", 0.02)
    score = verdict.transparent_score
    assert (
        f"tells which is which {score:.0%} of the time (AUC = {score:.3f}" in in_words(verdict)[1]
    )


def test_no_paragraph_has_two_kinds_of_interval():
    paragraphs = in_words(judged(lines_of(0), "auc", 0.02))
    levels = [set(re.findall(r"(\d+)% interval", paragraph)) for paragraph in paragraphs]
    assert levels == [set(), {"95"}, {"90"}]


def test_a_loss_is_judged_in_hundredths_of_the_baselines_and_reported_in_its_own_units():
    by_auc, by_loss = (judged(lines_of(1), metric, 0.02) for metric in ("auc", "log_loss"))
    assert by_loss.lead_over("rf") == pytest.approx(by_auc.lead_over("rf"))
    box = by_loss.models[by_loss.black_box].score
    assert by_loss.difference == pytest.approx(by_loss.transparent_score - box)
    assert (by_loss.black_box, by_loss.scale) == (by_auc.black_box, pytest.approx(-0.6))


def test_a_metric_that_is_blind_to_a_good_ranking_does_not_say_that_nothing_predicts():
    verdict = judged(lines_of(0), "f1", 0.02)
    assert verdict.verdict == "cannot_tell"
    assert "no better than chance by F1" in in_words(verdict)[2]


@pytest.mark.parametrize(
    ("scores", "words"),
    [
        (
            [0.5, 0.79, 0.81, 0.815],
            "its top at 3 terms, and within 2 points of the best black box at 2 terms (5 fitted",
        ),
        ([0.5, 0.6, 0.7, 0.75], "A longer one may: try --max-terms 12."),
        (
            [0.5, 0.6, 0.6, 0.6],
            "its top at 2 terms (5 fitted numbers), and never within 2 points of the best",
        ),
    ],
)
def test_the_report_says_how_many_terms_are_enough(scores, words):
    assert words in size_in_words(pd.Series(scores, [1, 2, 3, 4]), 0.8, 0.02, numbers={2: 5})
