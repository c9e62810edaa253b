import numpy as np
import pandas as pd
import pytest

from bakeoff.meta_analysis.exhibits import verdicts_chart
from bakeoff.meta_analysis.peterson.main_tables import table2
from bakeoff.meta_analysis.report import Report
from bakeoff.meta_analysis.sections.answer import answer, details
from bakeoff.meta_analysis.sections.ranks import ranks_section
from bakeoff.meta_analysis.sections.sensitivity import sensitivity_section
from bakeoff.render.manuscript import markdown

WOBBLE = np.resize([1, -1], 20)


def against_forest(lead, spread):
    """The SRL leads the forest by `lead`, give or take `spread`."""
    return pd.DataFrame({"srl": 0.8, "rf": 0.8 - lead + spread * WOBBLE})


def words(section):
    return " ".join(item for item in section.items if isinstance(item, str))


@pytest.mark.parametrize(
    ("lead", "spread", "opening", "relation"),
    [
        (0.05, 0.01, "SRL predicts better than every black box", "is better than RF"),
        (-0.05, 0.01, "SRL predicts worse than RF on binary outcomes", "is worse than RF"),
        (0, 0.01, "no black box predicts better than SRL by as much as 2", "equivalent to RF"),
        (0, 0.1, "cannot rule out that it loses more than 2 points to RF", "be told from RF"),
    ],
)
def test_the_answer_follows_the_numbers(analyse, fits, lead, spread, opening, relation):
    findings = analyse(fits(against_forest(lead, spread)))
    first, _, third = answer(findings)
    verdicts, terms = details(findings)
    assert opening in first
    assert third.endswith("this study has no lasso.")
    assert relation in verdicts
    assert "“Equivalent” means within 2 points" in terms


def test_the_same_rivals_in_two_tasks_are_named_once(analyse, fits):
    behind = against_forest(-0.05, 0.01)
    findings = analyse(pd.concat([fits(behind), fits(behind, "regression")]))
    assert answer(findings)[0].endswith("worse than RF on continuous and binary outcomes.")


def test_it_quotes_the_interval_and_the_ranks(analyse, fits):
    findings = analyse(fits(against_forest(-0.05, 0.01)))
    assert answer(findings)[1] == (
        "The mean lead of SRL over the strongest black box is −5.0 points of AUC on 20 datasets "
        "with a binary outcome (against RF; 95% interval −5.5 to −4.5)."
    )
    assert words(ranks_section(findings)).endswith(
        "RF has the best mean rank, 1.00 among 2 models, and SRL has 2.00; "
        "the rank tests set SRL apart from RF."
    )


def test_one_interval_among_eight_that_just_misses_0_is_no_verdict(analyse, fits):
    scores = against_forest(-0.03, 0.05)
    assert "predicts worse than RF" in answer(analyse(fits(scores)))[0]
    for number in range(7):
        scores[f"box{number}"] = 0.8 + 0.05 * np.roll(WOBBLE, number)
    findings = analyse(fits(scores))
    forest = findings.comparisons.set_index("model").loc["rf"]
    assert forest["ci_high"] < 0 and forest["p_different_holm"] == pytest.approx(0.14, abs=0.005)
    assert forest["verdict"] == "cannot tell"
    assert answer(findings)[0].startswith("No black box is shown to predict better")
    assert "allow for the 8 comparisons" in details(findings)[-1]


@pytest.mark.parametrize(
    ("real", "simulated", "overall", "on_real"),
    [
        (-0.08, 0.08, "No black box is shown", "on average, SRL predicts worse than RF"),
        (0, -0.15, "On average, SRL predicts worse", "on average, no black box predicts better"),
        (0.05, 0.07, "On average, SRL predicts better", None),
    ],
)
def test_the_details_open_with_another_answer_on_the_real_datasets(
    analyse, fits, real, simulated, overall, on_real
):
    scores = against_forest(np.repeat([real, simulated], 10), 0.01)
    origin = {f"b{number}": "real" if number < 10 else "simulated" for number in range(20)}
    findings = analyse(fits(scores), {"origin": origin})
    assert answer(findings)[0].startswith(overall)
    below = details(findings)[0]
    if on_real:
        assert f"The real datasets alone give another answer: {on_real}" in below
    else:
        assert "real datasets" not in below


def test_the_headline_leaves_out_development_data_and_their_duplicates(analyse, fits):
    twins = pd.DataFrame({"first": ["b0", "b5"], "second": ["b1", "b6"], "duplicate": True})
    scores = against_forest(0, 0.01)
    scores.loc[[1, 2], "srl"] = 1
    findings = analyse(fits(scores), {"duplicates": twins}, development={"srl": ["b0", "b2"]})
    [row] = findings.comparisons.itertuples()
    assert (row.datasets, row.verdict) == (16, "equivalent")
    assert findings.rankings["binary"].models["datasets"].tolist() == [16, 16]
    assert details(findings)[-1] == (
        "Comparisons with SRL leave out the 3 datasets on which it was designed. "
        "Duplicates count once, so 17 datasets count as 16."
    )


def test_a_rivals_development_data_stays_in_the_other_pairs(analyse, fits):
    scores = against_forest(np.repeat([-0.15, 0], [14, 6]), 0.01).assign(nn=0.7 - 0.01 * WOBBLE)
    alone = analyse(fits(scores))
    seen = {"designed": [f"b{number}" for number in range(14)]}
    beside = analyse(fits(scores.assign(designed=0.9)), development=seen)
    rows = beside.comparisons.set_index("model")
    assert rows["datasets"].to_dict() == {"designed": 6, "nn": 20, "rf": 20}
    assert rows.loc[["nn", "rf"], "difference"].tolist() == alone.comparisons["difference"].tolist()
    assert "designed (on 6 datasets)" in details(beside)[0]

    ranking = beside.rankings["binary"]
    assert ranking.models["datasets"].tolist() == [6] * 4
    tested = ranking.pairs.set_index(["first", "second"])[["wins", "ties", "losses"]].sum(axis=1)
    assert (tested["rf", "nn"], tested["designed", "nn"]) == (20, 6)


def test_ranks_over_all_tasks_cover_all_tasks(analyse, fits):
    binary = fits(against_forest(0.05, 0.01).assign(only_binary=0.9))
    numeric = fits(against_forest(-0.05, 0.01).head(8), "regression")
    findings = analyse(pd.concat([binary, numeric]))
    pooled = findings.rankings["both"].models.set_index("model")
    assert pooled["datasets"].to_dict() == {"srl": 28, "rf": 28}
    assert pooled["mean_rank"]["srl"] == pytest.approx((20 * 1 + 8 * 2) / 28)
    [_, ranks, _] = ranks_section(findings).items[2:]
    assert "too few scores to rank only_binary over all tasks." in ranks.notes[0]


def brittle():
    """A newcomer that is always a little behind, and fails on the three hard datasets."""
    srl = np.array([0.9, 0.8, 0.85, 0.75, 0.3, 0.4, 0.2])
    behind = np.array([0.01, 0.02, 0.01, 0.02, np.nan, np.nan, np.nan])
    return pd.DataFrame({"srl": srl, "rf": srl + 0.01 * WOBBLE[:7], "brittle": srl - behind})


def test_a_newcomer_that_fails_on_hard_datasets_is_not_flattered(analyse, fits):
    findings = analyse(fits(brittle(), "regression"))
    said = " ".join(details(findings))
    assert "brittle lacks scores on 3 of the 7 datasets with a continuous outcome (failed)" in said
    assert "brittle (on 4 datasets)" in said
    table = table2(findings)
    means = [line for line in markdown(table).splitlines() if line.startswith("| Test R²")]
    assert means == [
        "| Test R²; mean (SD) | 82.5 (6) | 81.0 (7) | 82.5 (8) |",
        "| Test R²; mean (SD) | 60.0 (29) | – | 60.1 (29) |",
    ]
    assert [heading for heading, _ in table.blocks] == [
        "Continuous: the 4 datasets on which all of these models have a score",
        "Continuous: all 7 datasets",
    ]
    sized = analyse(fits(brittle(), "regression").assign(size=5, n_terms=5, transparent=True))
    terms = Report(sized, [sized.study]).finish()["terms.md"].decode()
    assert "| SRL | 82.5 |" in terms and "| brittle | 81.0 |" in terms


def test_a_reference_that_failed_wins_only_where_it_has_a_score(analyse, fits):
    scores = against_forest(0.05, 0.01)
    scores.loc[:4, "srl"] = np.nan
    headline = answer(analyse(fits(scores)))[0]
    assert headline.startswith("On average over the datasets where SRL has a score, SRL predicts")


def test_a_failure_on_a_hard_split_is_no_lead(analyse, fits):
    easy = fits(against_forest(0.01, 0.001)).assign(repeat=0)
    hard = fits((against_forest(0.01, 0.001) - 0.2).assign(rf=np.nan)).assign(repeat=1)
    findings = analyse(pd.concat([easy, hard]))
    assert findings.comparisons["difference"].item() == pytest.approx(0.01)
    assert "| Test AUC; mean (SD) | 80.0 (0) | 79.0 (0) |" in markdown(table2(findings))


def test_it_says_if_all_is_development_data_or_a_name_is_unknown(analyse, fits):
    scores = fits(against_forest(0, 0.01))
    every = {"srl": [f"b{number}" for number in range(20)]}
    unfair = analyse(scores, development=every)
    assert "on 20 development datasets" in answer(unfair)[1]
    assert "no fair test" in details(unfair)[-1]
    misspelt = analyse(scores, development={"slr": ["b20"]})
    assert "not in the study: slr and b20." in details(misspelt)[-1]


def test_a_dataset_that_decides_a_verdict_is_named(analyse, fits):
    scores = against_forest(0, 0.01)
    scores.loc[7, "rf"] = 0.5
    said = words(sensitivity_section(analyse(fits(scores))))
    assert "against RF (to “equivalent” without b7)" in said


def test_a_baseline_does_not_stretch_the_headlines_axis(analyse, fits):
    findings = analyse(fits(against_forest(0, 0.01).assign(baseline=0.5)))
    chart = verdicts_chart(findings, findings.comparisons, "headline")
    assert chart.figure.axes[0].get_xlim()[1] < 3 and "Baseline would stretch" in chart.caption
