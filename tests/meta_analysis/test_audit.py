import numpy as np
import pandas as pd

from bakeoff.datasets.dataset import Dataset
from bakeoff.engine.resources import STUDIES
from bakeoff.meta_analysis.peterson import audit
from bakeoff.meta_analysis.peterson.case_results import find_parity, standing_out
from bakeoff.outcomes import Binary


def test_the_published_scores_pass_their_own_audit_and_shifted_ones_do_not(shared, analyse):
    findings = analyse(pd.read_csv(shared / "reference" / "published-scores.csv", dtype=str))
    cells = audit.read_cells(STUDIES / "paper" / "tables.csv").query("table > 1")
    audited = audit.audit_cells(cells, findings)
    assert set(audited["verdict"]) == {"within", "not judged"}
    exact = audited[~audited["published"].str.startswith("<")]
    assert (exact["difference"].abs() <= 0.51 * 10.0 ** -exact["digits"]).all()

    shifted = findings.scores.assign(test_auc=findings.scores["test_auc"] - 0.02)
    means = audit.means_table(findings.scores, shifted).rows.query("not within")
    assert sorted(means["model"]) == ["lasso", "rf", "srl", "svm"]


def test_a_fit_that_we_lack_does_not_count_as_agreeing():
    fits = pd.DataFrame({"model": ["srl", "lasso", "srl", "svm"]})
    agreement = audit.agreement_table(fits.assign(difference=[0.001, -0.003, np.nan, 0.01])).rows
    assert agreement[["close", "fits", "within"]].to_numpy().tolist() == [
        [1, 3, False],
        [1, 1, True],
    ]


def test_a_forest_finds_the_bits_of_a_parity():
    bits = pd.DataFrame(np.random.default_rng(0).integers(2, size=(200, 6)), columns=list("abcdef"))
    outcome = Binary(bits[["b", "c", "e"]].sum(axis=1).to_numpy() % 2.0)
    importances, sums = find_parity(Dataset(bits, outcome), seed=0)
    assert standing_out(pd.Series(importances)) == ["b", "c", "e"]
    assert [row["mean_outcome"] for row in sums] == [0, 1, 0, 1]
