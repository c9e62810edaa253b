import numpy as np
import pandas as pd

from bakeoff.engine.resources import STUDIES
from bakeoff.meta_analysis.peterson import audit
from bakeoff.meta_analysis.peterson import case_statistics as cases
from bakeoff.meta_analysis.peterson.audit_sections import read_cells
from bakeoff.meta_analysis.peterson.importance import forest_importances
from bakeoff.meta_analysis.stored import read_findings


def test_the_published_scores_pass_their_own_audit_and_shifted_ones_do_not(shared):
    findings = read_findings(shared / "reference" / "published-scores.csv", "srl", 2, None, None)
    cells = read_cells(STUDIES / "paper" / "tables.csv").query("table > 1")
    audited = audit.audit_cells(cells, findings)
    assert set(audited["verdict"]) == {"within", "not judged"}
    exact = audited[~audited["published"].str.startswith("<")]
    assert (exact["difference"].abs() <= 0.51 * 10.0 ** -exact["digits"]).all()

    shifted = findings.scores.assign(test_auc=findings.scores["test_auc"] - 0.02)
    means = audit.audit_means(findings.scores, shifted).query("not within")
    assert sorted(means["model"]) == ["lasso", "rf", "srl", "svm"]


def test_a_fit_that_we_lack_does_not_count_as_agreeing():
    fits = pd.DataFrame({"model": ["srl", "lasso", "srl", "svm"]})
    agreement = audit.agreement(fits.assign(difference=[0.001, -0.003, np.nan, 0.01]))
    assert agreement[["close", "fits", "within"]].to_numpy().tolist() == [
        [1, 3, False],
        [1, 1, True],
    ]


def test_a_forest_finds_the_bits_of_a_parity():
    bits = pd.DataFrame(np.random.default_rng(0).integers(2, size=(200, 6)), columns=list("abcdef"))
    outcome = bits[["b", "c", "e"]].sum(axis=1).to_numpy() % 2
    found = cases.standing_out(forest_importances(bits, outcome, seed=0))
    assert found == ["b", "c", "e"]
    assert list(cases.outcome_by_sum(bits[found], outcome)["mean_outcome"]) == [0, 1, 0, 1]
