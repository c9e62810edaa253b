import numpy as np
import pandas as pd
import pytest

from bakeoff.comparison.cross_validation import PartScores
from bakeoff.comparison.judging import Parts, choose, judge
from bakeoff.outcomes import Binary

WOBBLE = np.resize([-1.0, 1.0], 20)


def verdict(transparent, boxes, spread, margin=0.02):
    scores = pd.DataFrame({name: mean + spread * WOBBLE for name, mean in boxes.items()})
    steady = pd.Series(np.full(20, transparent))
    return judge(
        steady, scores, 0.5 + spread * pd.Series(np.sort(WOBBLE)), Parts(0.25), margin, 0.5
    )


def test_the_interval_is_widened_for_overlapping_training_sets():
    gap = Parts(test_to_train=0.25).mean(pd.Series([0.01, 0.02, 0.03, 0.04, 0.05]))
    se = np.sqrt((1 / 5 + 1 / 4) * 0.00025)
    assert (gap.lower(), gap.upper()) == pytest.approx((0.03 - 2.131847 * se, 0.03 + 2.131847 * se))


@pytest.mark.parametrize(
    ("transparent", "boxes", "spread", "answer"),
    [
        (0.80, {"a": 0.75, "b": 0.70}, 0.01, "transparent_better"),
        (0.80, {"a": 0.80, "b": 0.70}, 0.01, "transparent_suffices"),
        (0.80, {"a": 0.81, "b": 0.70}, 0.002, "transparent_suffices"),  # behind, but by little
        (0.80, {"a": 0.70, "b": 0.90}, 0.01, "black_box_better"),
        (0.50, {"a": 0.90, "b": 0.50}, 0.01, "black_box_better"),
        (0.80, {"a": 0.80, "b": 0.70}, 0.05, "cannot_tell"),
        (0.80, {"a": 0.853, "b": 0.70}, 0.05, "cannot_tell"),  # significant only if alone
        (0.80, {"a": 0.853}, 0.05, "black_box_better"),
        (0.80, {"a": np.nan, "b": 0.70}, 0.01, "cannot_tell"),  # a rival failed
        (0.52, {"a": 0.48, "b": 0.53}, 0.05, "nothing_predicts"),
        (0.70, {"a": 0.68, "b": 0.65}, 0.20, "cannot_tell"),  # promising, but too few rows
    ],
)
def test_answers(transparent, boxes, spread, answer):
    assert verdict(transparent, boxes, spread).answer == answer


def test_the_smallest_margin_is_where_the_answer_turns():
    boxes = {"a": 0.79, "b": 0.81}
    found = verdict(0.8, boxes, 0.05)
    assert found.black_box == "b"
    assert verdict(0.8, boxes, 0.05, found.smallest_margin * 1.001).answer == "transparent_suffices"
    assert verdict(0.8, boxes, 0.05, found.smallest_margin * 0.999).answer == "cannot_tell"


def test_more_parts_than_groups_are_no_more_evidence():
    differences = pd.Series(WOBBLE)
    lead = Parts(0.25, groups=6).mean(differences)
    assert (lead.df, lead.se**2) == (5, pytest.approx((1 / 6 + 0.25) * differences.var()))


@pytest.mark.parametrize(("box", "answer"), [(-2.0, "nothing_predicts"), (0.01, "cannot_tell")])
def test_a_negative_r2_is_never_recommended(box, answer):
    """Under a trend, every model may be far ahead of a baseline that is worse still."""
    transparent, boxes = pd.Series(-0.001 + WOBBLE / 1e3), pd.DataFrame({"a": box + WOBBLE / 50})
    assert judge(transparent, boxes, transparent - 5, Parts(0.25), 0.2, 0).answer == answer


def test_the_choice_is_by_tuning_loss_and_never_by_test_score():
    lines = pd.DataFrame(
        {
            "model": np.repeat(["lasso", "srl", "rf", "baseline"], 3),
            "repeat": [0, 1, 2] * 4,
            "test_auc": [0.1, 0.9, 0.5, 0.9, 0.1, np.nan, *[0.5] * 6],
            "cv_loss": [1.0, 2.0, 3.0, 2.0, 1.0, np.nan, 0, 0, 0, 4, 4, 4],
            "size": 1,
        }
    )
    scores = PartScores.of(
        lines.assign(transparent=lines["model"] != "rf"), Binary.headline, "baseline", Parts(0.25)
    )
    assert list(scores.chosen) == ["lasso", "srl", "lasso"]
    assert list(scores.transparent) == [0.1, 0.1, 0.5]


@pytest.mark.parametrize(
    ("losses", "baseline", "chosen"),
    [
        ([1, 1.005], 1.1, "short"),
        ([1, 1.02], 1.1, "long"),
        ([1, 1.04], 10, "short"),
        ([np.nan] * 2, 1, None),
    ],
)
def test_a_near_tie_goes_to_the_shorter_model(losses, baseline, chosen):
    fits = pd.DataFrame({"model": ["long", "short"], "size": [29, 18], "cv_loss": losses})
    assert choose(fits, baseline) == chosen


def test_a_model_without_terms_is_chosen_only_if_no_other_has_any():
    fits = pd.DataFrame({"model": ["empty", "weak"], "size": [0, 3], "cv_loss": [1, 0.995]})
    assert choose(fits, 1) == "weak"
    assert choose(fits.assign(cv_loss=[1, np.nan]), 1) == "empty"
