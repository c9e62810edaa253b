import re

import numpy as np
import pandas as pd
import pytest

from bakeoff.datasets import generators
from bakeoff.datasets.sources.simulated import REVISION
from bakeoff.engine.config.loading import load_config
from bakeoff.engine.plan.planning import make_plan
from bakeoff.engine.resources import STUDIES
from bakeoff.engine.steps.data import check_ahead
from bakeoff.errors import Refused
from bakeoff.meta_analysis.findings import Findings
from bakeoff.meta_analysis.sections.simulations import simulation_answer, simulation_section
from bakeoff.meta_analysis.study import read_study
from bakeoff.render.tables import Table
from bakeoff.store.results import StoredFit, read_dataset

GENERATOR = """
def draw(rows, rng, noise=1):
    X = rng.normal(size=(rows, 4))
    signal = X[:, :2] @ rng.choice([-1.5, 1.5], 2)
    p = 1 / (1 + np.exp(-signal))
    y, mean = signal + noise * rng.normal(size=rows), signal
    truth = {{"predictors": [0, 1]}}
    {}
    return X, y, truth | {{"mean": mean}}
"""
CLASSES = "mean = np.c_[p / 2, p / 2, 1 - p]; y = rng.multinomial(1, mean).argmax(axis=1)"
KINDS = {
    "regression": "i = np.argsort(y); X, y, mean = X[i], y[i], mean[i]",
    "binary": "y, mean = np.where(rng.random(rows) < p, 'yes', 'no'), p",
    "multiclass": CLASSES,
    "count": "mean = np.exp(signal / 2); y = rng.poisson(mean)",
    "survival": "t = rng.exponential(np.exp(-signal)); y = {'time': t.clip(0, 3), 'event': t < 3}",
}


def grid(**keys):
    usual = {"generator": "mine.draw", "rows": [300], "replicates": 1, "test_rows": 1000}
    return {"simulations": {"a": usual | keys}, "splits": {"folds": 3}}


@pytest.mark.parametrize("task", KINDS)
def test_a_model_of_the_right_form_comes_close_to_the_truth(module, planned, scored, task):
    module(GENERATOR.format(KINDS[task]))
    keys = grid(task="count") if task == "count" else grid()
    scores = scored(planned(**keys, models=["lasso", "baseline"])).set_index("model")
    assert set(scores["task"]) == {task} and set(scores["scenario"]) == {"a, rows=300"}
    lasso, baseline = scores["excess_loss"]
    assert abs(lasso) < 0.15 * baseline
    assert scores["predictors_found"].tolist() == [1, 0]
    assert scores.loc["baseline", "predictors_false"] == 0


def test_the_measures_follow_from_the_stored_fit(module, planned, scored):
    module(GENERATOR.format("truth = {'predictors': ['x1', 'x2', 'x3']}"))
    plan = planned(**grid(rows=[40]))
    [line] = scored(plan).itertuples()
    stored, dataset = StoredFit.read(plan.fits[0].folder), read_dataset(plan.fits[0].split.data)
    assert stored.predictions()["part"].value_counts().to_dict() == {"test": 1000, "cv": 40}
    test = stored.predictions().query("part == 'test'")
    errors = (test["y"] - test["score"]) ** 2 - (test["y"] - dataset.truth.mean[test["row"]]) ** 2
    assert line.excess_loss == pytest.approx(errors.mean())
    used = set(stored.coefficients()["term"]) & {"x1", "x2", "x3"}
    assert (line.predictors_found, line.predictors_false) == (pytest.approx(len(used) / 3), 1)


@pytest.mark.parametrize("given", ["[1]", "{'x1'}", "'x1'", "np.arange(4) == 1"])
def test_true_predictors_go_by_name_position_or_mask(module, planned, given):
    module(GENERATOR.format(f"truth = {{'predictors': {given}}}"))
    [job] = planned(**grid()).fetches.values()
    assert job.source.load().truth.predictors == ["x1"]


def test_a_fit_depends_on_the_code_and_the_seed_but_not_on_the_rest_of_the_grid(module, planned):
    def folders(seed=1, **keys):
        return {fit.folder for fit in planned(**grid(**keys), seed=seed).fits}

    module(GENERATOR.format(""))
    few = folders(parameters={"noise": [2]})
    many = folders(parameters={"noise": [1, 2, [3], "a/b"]}, rows=[20, 300], replicates=3)
    assert few < many and len(many) == 24
    assert not few & folders(parameters={"noise": [2]}, seed=2)
    module(GENERATOR.format("y += 1"))
    assert not few & folders(parameters={"noise": [2]})


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("return X, y", "three values"),
        ("return X, y, mean", "must be a dict"),
        ("truth = {'predictor': [0]}", "nearest valid one is 'predictors'"),
        ("truth = {'predictors': ['x9']}", "'x9' is not a column"),
        ("truth = {'predictors': [4]}", "'4' is not a column"),
        ("X = X[:300]", "asked for 1300 rows"),
        ("X[0, 0] = np.inf", "infinite"),
        ("y[0] = np.nan", "missing"),
        ("y = 0 * y", "same value"),
        ("y = y.round()", "set `task`"),
        ("y = X", "one value a row"),
        ("y = y > 0", "between 0 and 1"),
        ("mean = mean[:, None]", "shape (1300,)"),
        ("y = {'time': y, 'event': y > 0}", "at least 0"),
        ("y += np.random.random(rows)", "one seed gave two"),
        ("X = np.eye(rows, 4); y = np.sqrt(np.arange(rows))", "two seeds gave one"),
    ],
)
def test_a_bad_generator_is_refused_before_any_job(module, planned, fault, message):
    module(GENERATOR.format(fault))
    plan = planned(**grid())
    with pytest.raises(Refused, match=rf"mine\.draw \(a, rows=300\).*{re.escape(message)}"):
        check_ahead(plan, plan.fetches)


@pytest.mark.parametrize(("path", "message"), [("mine.drew", "imported"), ("mine", "not a func")])
def test_a_generator_must_be_a_function(module, planned, path, message):
    module("")
    with pytest.raises(Refused, match=f"simulations.a: .*{message}"):
        planned(**grid(generator=path))


def test_the_shipped_generators_draw_what_their_revision_stands_for(module):
    plan = make_plan(load_config([STUDIES / "simulation.yaml"], {"seed": 2028}))
    firsts = [job.source for name, job in plan.fetches.items() if name.endswith("0.5.rows-100.1")]
    drawn = [source.load().outcome.values[0] for source in firsts]
    assert (REVISION, drawn) == (1, pytest.approx([0.940944, 1.335217, -0.200508, 0.396637], 1e-5))


@pytest.mark.parametrize("name", ["linear", "additive", "products", "surface"])
def test_a_shipped_generator_has_the_signal_and_noise_that_it_states(name):
    _, y, truth = getattr(generators, name)(5000, np.random.default_rng(0), noise=0.5)
    assert [truth["mean"].std(), (y - truth["mean"]).std()] == pytest.approx([1, 0.5], rel=0.03)


def test_the_report_keeps_scenarios_apart_and_pairs_the_replicates(tmp_path):
    index = [["easy, rows=50", "hard, rows=50"], range(4), ["srl", "rf"]]
    lines = pd.MultiIndex.from_product(index, names=["scenario", "draw", "model"]).to_frame()
    lead = lines["scenario"].str.startswith("hard") * 0.2 + lines["draw"] / 1000
    lines = lines.assign(
        dataset=lines["scenario"] + lines["draw"].astype(str),
        task="regression",
        test_r2=lines["draw"] / 10 + (lines["model"] == "rf") * lead,
        excess_loss=lines["draw"],
    )
    lines[:-1].to_csv(tmp_path / "scores.csv", index=False)
    findings = Findings(read_study(tmp_path / "scores.csv"), load_config().analysis)
    items = simulation_section(findings).items
    tables = {item.name: item.cells for item in items if isinstance(item, Table)}
    assert tables["excess_loss"][1] == ["hard, rows=50", "1.50 (0.65)", "1.00 (0.58)†"]
    assert [row[1] for row in tables["simulation_leads"]] == [
        "−0.2 (0.1)\nequivalent",
        "−20.1 (0.1)\nworse",
    ]
    beaten, as_good = simulation_answer(findings)
    assert "“hard”" in beaten and "“easy”" not in beaten and "“easy”" in as_good
