import numpy as np
import pandas as pd
import pytest

from bakeoff.models.contract import Training
from bakeoff.models.encoding import MatrixEncoder
from bakeoff.models.kinds import svm
from bakeoff.models.tuning import Trained, thinned_folds
from bakeoff.outcomes import Binary

ROWS = np.arange(400)
RARE = (ROWS % 20 == 0) * 1.0
FOLDS = [(ROWS[200:], ROWS[:200]), (ROWS[:200], ROWS[200:])]
TRAINING = Training(pd.DataFrame({"x": RARE}), Binary(RARE), FOLDS, seed=0)


def chosen(**settings):
    """Neither candidate ever says 1, but the second knows where the events are."""

    def learner(x, y, tried, seed):
        return [Trained(lambda new, c=c: 0.02 + c["slope"] * new[:, 0], 0) for c in tried]

    candidates = [{"slope": 0.0}, {"slope": 0.4}]
    encoder = MatrixEncoder(TRAINING.predictors)
    return svm.Kind(**settings).tune(TRAINING, encoder, candidates, learner).chosen["slope"]


def test_log_loss_sees_what_accuracy_takes_for_a_tie():
    assert (chosen(), chosen(binary_metric="accuracy")) == (0.4, 0.0)


def test_a_sure_mistake_costs_the_log_of_the_clip():
    assert Binary(np.ones(1)).loss({"probability": np.zeros(1)}) == pytest.approx(-np.log(1e-5))


def test_a_sample_for_tuning_keeps_the_rare_class_in_every_fold():
    folds = thinned_folds(TRAINING, 100)
    assert [len(held_out) for _, held_out in folds] == [50, 50]
    assert all(2 <= RARE[held_out].sum() <= 3 for _, held_out in folds)


def test_the_encoder_drops_the_first_level_and_fills_cells_from_the_training_rows():
    table = pd.DataFrame({"g": pd.Categorical(["a", "b", "b", None]), "x": [1, 2, 9, np.nan]})
    assert MatrixEncoder(table.head(3))(table).tolist() == [[0, 1], [1, 2], [1, 9], [1, 2]]
