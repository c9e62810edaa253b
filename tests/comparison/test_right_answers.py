"""Whole comparisons of awkward tables, each with the answer that it must give."""

import json
import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import bakeoff


@pytest.fixture(scope="module")
def spending(tmp_path_factory):
    """Three in four spend nothing, and the predictors explain about a tenth of the variance."""
    random = np.random.default_rng(3)
    visits = random.poisson(4, 400)
    income = random.lognormal(4, 0.4, 400).round(3)
    spends = random.random(400) < expit(0.45 * (visits - 4) + (income - 60) / 40 - 1.4)
    table = pd.DataFrame(
        {
            "visits": visits,
            "income": income,
            "cover": np.minimum(random.lognormal(7, 1, 400), 300).round(3),  # most are at the cap
            "spend": spends * random.lognormal(4, 0.9, 400).round(3),
        }
    )
    folder = tmp_path_factory.mktemp("spending") / "results"
    return table, bakeoff.compare(table, "spend", out=folder, subgroup=["income", "cover"], cores=1)


def test_a_sure_but_weak_signal_gives_a_model(spending):
    table, result = spending
    assert result.verdict.verdict != "nothing_predicts"
    assert result.verdict.transparent_score < 0.15
    assert result.predict(table)["prediction"].corr(table["spend"]) > 0.2


def test_no_file_for_sharing_holds_one_rows_value(spending, tmp_path):
    table, result = spending
    result.validate(table, out=tmp_path)
    cells = table[["income", "cover", "spend"]].stack()
    own = {value for value in cells.drop_duplicates(keep=False) if round(value, 2) != value}
    texts = [path.read_text() for path in (tmp_path / "validation.json", tmp_path / "report.html")]
    texts += [(result.folder / name).read_text() for name in ("verdict.json", "report.html")]
    texts.append(json.dumps(json.loads((result.folder / "model.json").read_text())["training"]))
    for text in texts:
        visible = re.sub(r"<[^>]*>", " ", text)  # a figure's coordinates are no values
        assert not own & set(map(float, re.findall(r"\d+\.\d+", visible)))


def test_the_report_predict_and_validate_agree_on_the_risk_before_a_day_of_many_events():
    random = np.random.default_rng(0)
    age = random.uniform(40, 80, 300).round()
    days = np.ceil(random.exponential(900 * np.exp((60 - age) / 20)))
    days[(days > 365) & (random.random(300) < 0.6)] = 365  # found at the yearly visit
    table = pd.DataFrame({"age": age, "days": np.minimum(days, 730), "died": 1 * (days < 730)})
    result = bakeoff.compare(table, "days", event="died", horizon=364, cores=1)
    risks = [
        result.verdict.performance.statistics["predicted"].value,
        result.predict(table)["risk"].mean(),
        result.validate(table).validation.statistics["predicted"].value,
    ]
    assert risks == pytest.approx([np.mean(days <= 364)] * 3, abs=0.015)


def test_validate_keeps_the_rows_of_a_class_called_none():
    random = np.random.default_rng(0)
    dose = random.uniform(0, 4, 1200).round(2)
    harm = np.array(["None", "Minor", "Major"])[
        np.digitize(dose + random.normal(size=1200), [2, 3])
    ]
    table = pd.DataFrame({"dose": dose, "harm": harm})
    result = bakeoff.compare(table[:200], "harm", positive="Major", cores=1)
    validation = result.validate(table[200:]).validation
    assert validation.rows_used == 1000
    assert validation.statistics["observed"].value == pytest.approx(np.mean(harm[200:] == "Major"))
    assert validation.statistics["observed_to_expected"].value == pytest.approx(1, abs=0.25)


def test_the_titanics_counts_get_the_verdict_of_its_people():
    """R's table of 32 lines, from the British Board of Trade's report."""
    levels = {
        "Survived": ["No", "Yes"],
        "Age": ["Child", "Adult"],
        "Sex": ["Male", "Female"],
        "Class": ["1st", "2nd", "3rd", "Crew"],
    }
    died = [0, 0, 35, 0, 0, 0, 17, 0, 118, 154, 387, 670, 4, 13, 89, 3]
    survived = [5, 11, 13, 0, 1, 13, 14, 0, 57, 14, 75, 192, 140, 80, 76, 20]
    table = pd.DataFrame(product(*levels.values()), columns=[*levels]).assign(Freq=died + survived)
    verdict = bakeoff.compare(table, "Survived", weights="Freq", cores=1).verdict
    assert (verdict.rows_used, verdict.events) == (2201, 711)
    assert verdict.verdict == "transparent_suffices"
    assert verdict.transparent_score == pytest.approx(0.77, abs=0.015)
