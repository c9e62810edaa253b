import numpy as np
import pandas as pd

from bakeoff.models.contract import Training
from bakeoff.models.kinds.srl import Kind
from bakeoff.outcomes import Regression


def test_only_the_final_fit_has_intervals_and_they_know_the_groups():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.normal(size=60)})
    outcome = Regression(X["x"].to_numpy() + rng.normal(size=60))
    rows = np.arange(60)
    folds = [(rows[:30], rows[30:]), (rows[30:], rows[:30])]
    scored, final = (
        Kind().fit(Training(X, outcome, folds, 0, groups=rows // 5, is_final=is_final))
        for is_final in (False, True)
    )
    assert scored.explanation.model["uncertainty"] is None
    assert final.explanation.model["uncertainty"]["freedom"] == 11
    assert final.explanation.model["coef_"] == scored.explanation.model["coef_"]
