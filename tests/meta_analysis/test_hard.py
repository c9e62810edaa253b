import numpy as np
import pandas as pd
import pytest

from bakeoff.meta_analysis.sections.answer import answer
from bakeoff.meta_analysis.sections.hard import hard_methods, hard_section


def study(cv_leads, test_leads):
    """The forest's leads over the lasso and the SRL, as datasets by splits."""
    lines = []
    for (dataset, repeat), cv_lead in np.ndenumerate(cv_leads):
        test_lead = test_leads[dataset][repeat]
        for model, has_lead in [("srl", 0), ("lasso", 0), ("rf", 1)]:
            cv = 0.6 + has_lead * cv_lead
            lines.append((f"d{dataset}", repeat, model, cv, 0.6 + has_lead * test_lead))
    columns = ["dataset", "repeat", "model", "cv_score", "test_auc"]
    return pd.DataFrame(lines, columns=columns).assign(task="binary")


def chosen(findings):
    return findings.hard[["dataset", "repeat"]].to_numpy().tolist()


def test_each_split_is_chosen_by_its_own_training_rows(analyse):
    cv = [[0.03, 0.0], [0.019, 0.019], [0.0, 0.3]]
    findings = analyse(study(cv, [[0.01, 0.3], [0.3, 0.3], [0.3, 0.05]]))
    assert chosen(findings) == [["d0", 0], ["d2", 1]]
    assert chosen(analyse(study(cv, np.zeros((3, 2))))) == chosen(findings)
    forest = findings.hard_in(findings.view).set_index("model").loc["rf"]
    assert (forest["datasets"], forest["difference"]) == (2, pytest.approx(-0.03))
    assert answer(findings)[2].endswith("are too few to judge: 2 with a binary outcome.")


def test_the_answer_and_each_subset_show_the_hard_datasets_apart(analyse):
    leads = np.r_[np.linspace(0.08, 0.12, 7), np.zeros(5)][:, None]
    options = {"subsets": {"some": ["d0", "d1", "d9"]}, "development": {"srl": ["d0", "d6"]}}
    findings = analyse(study(leads, leads), **options)
    assert "that lead is −10.0 points of AUC on 5 hard unseen datasets" in answer(findings)[2]
    assert answer(findings)[2].endswith(", and SRL predicts worse.")
    table = hard_section(findings).items[2].rows.query("model == 'rf'")
    assert table[["subset", "datasets"]].to_numpy().tolist() == [["", 5], ["some", 2]]


def test_a_lead_over_a_lasso_that_is_worse_than_chance_counts_from_chance(analyse):
    scores = study([[0.09], [0.2]], np.zeros((2, 1)))
    assert chosen(analyse(scores.eval("cv_score = cv_score - 0.18"))) == [["d1", 0]]


def test_older_scores_are_chosen_by_their_log_loss_and_say_so(analyse):
    scores = study([[0.03], [-0.03]], np.zeros((2, 1))).eval("cv_loss = 1 - cv_score")
    findings = analyse(scores.assign(cv_score=scores["cv_score"].where(scores["model"] == "lasso")))
    assert chosen(findings) == [["d0", 0]]
    assert "2 points of log loss" in hard_methods(findings)
    unvalidated = analyse(scores.drop(columns=["cv_score", "cv_loss"]))
    assert answer(unvalidated)[2].endswith("no cross-validated scores of both.")


def test_older_scores_on_one_dataset_count_beside_newer_ones_on_another(analyse):
    scores = study([[0.03], [0.03]], np.zeros((2, 1))).eval("cv_loss = 1 - cv_score")
    is_older = (scores["dataset"] == "d0") & (scores["model"] == "lasso")
    findings = analyse(scores.assign(cv_score=scores["cv_score"].mask(is_older)))
    assert dict(findings.hard[["dataset", "measure"]].values) == {"d0": "cv_loss", "d1": "cv_score"}
