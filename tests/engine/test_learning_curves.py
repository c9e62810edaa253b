import pandas as pd
import pytest

from bakeoff.errors import Refused
from bakeoff.meta_analysis.findings import Findings
from bakeoff.meta_analysis.sections.learning_curves import learning_curves_section
from bakeoff.meta_analysis.study import read_study

STUDY = {"source": "bundled", "datasets": ["ccard", "engel", "statecrime"]}


def test_a_further_size_refits_nothing(planned):
    def folders(*sizes):
        plan = planned(**STUDY, splits={"train_rows": list(sizes)})
        return {fit.folder for fit in plan.all_fits}

    assert folders() < folders(30) < folders(20, 30)


def test_sizes_stay_out_of_the_scores_and_end_with_a_datasets_rows(planned, scored):
    plan = planned(**STUDY, splits={"train_rows": [20, 50], "folds": 3})
    assert len(scored(plan)) == 3
    lines = pd.read_csv(plan.config.results / "learning_curves.csv")
    sizes = lines.groupby("dataset")["train_rows"].agg(sorted).to_dict()
    assert sizes == {"ccard": [20, 50, 58], "engel": [20, 50, 188], "statecrime": [20, 41]}

    findings = Findings(read_study(plan.config.results), plan.config.analysis)
    [table] = learning_curves_section(findings).items[1].items
    heading, cells = table.blocks[0]
    at_20 = lines.query("train_rows == 20 and dataset != 'statecrime'")["test_r2"].clip(0).mean()
    assert heading.startswith("Mean of 2 datasets") and cells[0] == ["20", f"{at_20:.3f}"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"splits": {"train_rows": [5]}}, "10"),
        ({"splits": {"train_rows": [20], "test_share": 0}}, "needs test rows"),
        ({"variants": {"v": {"splits": {"train_rows": [20]}}}}, "not for a variant"),
    ],
)
def test_sizes_that_give_no_curve_are_refused(planned, keys, message):
    with pytest.raises(Refused, match=f"train_rows.*{message}"):
        planned(**STUDY, **keys)


def test_a_study_whose_sizes_are_all_too_large_keeps_its_last_points(planned, scored):
    plan = planned(**STUDY | {"datasets": ["ccard"]}, splits={"train_rows": [500], "folds": 3})
    scored(plan)
    findings = Findings(read_study(plan.config.results), plan.config.analysis)
    [table] = learning_curves_section(findings).items[1].items
    assert [row[0] for row in table.cells] == ["58"]
