import json
import shutil
import socket

import pandas as pd
import pytest

MODELS = ["srl", "lasso", "nn", "rf", "svm", "xgb"]
DATASETS = ["192_vineyard", "parity5+5"]


def test_a_study_runs_from_selection_to_report_and_cores_do_not_matter(study):
    study.config["models"] = MODELS
    study.config["settings"]["xgb"] = {"grid": {"rounds": [5, 10], "subsample": [0.5]}}

    output = study.snakemake("all", cores=2)

    scores = study.scores()
    assert len(scores) == 12 and set(scores["status"]) == {"ok"}
    assert "Table 2" in output and "results/tiny" in output
    for name in ("tables/table1.tex", "tables/table2.csv", "figures/figure1.pdf", "report.html"):
        assert (study.results / name).stat().st_size > 0
    assert pd.read_csv(study.results / "selection.csv")["included"].sum() == 2
    provenance = json.loads((study.results / "provenance.json").read_text())
    assert len(provenance["inputs"]["parity5+5"]["parity5+5.tsv.gz"]) == 64
    assert provenance["declared_to_differ_from_pmlb"] == DATASETS
    assert "scikit-learn" in provenance["models"]["rf"]["packages"]
    # The catalog says 52 and 1,124 rows.
    assert list(pd.read_csv(study.results / "datasets.csv")["rows"]) == [80, 80]
    predictions = pd.read_parquet(study.results / "predictions.parquet")
    assert len(predictions) == 12 * 16 and "x" not in predictions

    shutil.rmtree(study.folder / ".snakemake")
    assert "Nothing to be done" in study.snakemake("tables", cores=1)

    study.snakemake("all", "--report", "workflow.html")
    shown = (study.folder / "workflow.html").read_text()
    assert all(name in shown for name in ("table3.csv", "paired.csv", "headline.png"))

    del study.environment["BAKEOFF_PMLB_DIR"]  # PMLB's own files differ from this copy's
    assert "12 of 12 fits are left" in study.bakeoff("status")

    study.environment["BAKEOFF_PMLB_DIR"] = "pmlb"
    shutil.rmtree(study.results)
    study.snakemake(cores=1)
    pd.testing.assert_frame_equal(study.scores(), scores, check_exact=True)


@pytest.mark.slow
def test_one_dataset_runs_alone_and_gives_the_scores_that_it_has_in_the_study(study):
    target = "results/tiny/datasets/parity5+5/scores.csv"
    assert "Test AUC" in study.snakemake(target)
    alone = pd.read_csv(study.folder / target)["test_auc"]
    assert "2 of 4 fits are left" in study.bakeoff("status")

    flags = ["--dataset", "parity5+5", "--model", "rf", "--force"]
    assert study.refitted_by(lambda: study.bakeoff("run", *flags)) == [("parity5+5", "rf")]
    assert {name for name, _ in study.refitted_by(study.snakemake)} == {"192_vineyard"}
    assert list(study.scores()["test_auc"].dropna()) == list(alone)


@pytest.mark.slow
def test_a_change_refits_exactly_what_it_touches(study):
    study.add_moody("own", "")
    study.config["datasets"] = DATASETS
    study.snakemake()

    study.config["settings"]["rf"]["grid"] = {"mtry": [1]}
    assert study.refitted_by(study.snakemake) == [(name, "rf") for name in DATASETS]

    with (study.folder / "moody.py").open("a") as source:
        source.write("# edited\n")
    assert study.refitted_by(study.snakemake) == [(name, "own") for name in DATASETS]

    (study.folder / "helpers/centre.py").write_text("from numpy import median as centre\n")
    assert study.refitted_by(study.snakemake) == [(name, "own") for name in DATASETS]

    study.write_data("192_vineyard", seed=1)
    assert study.refitted_by(study.snakemake) == [(DATASETS[0], m) for m in ("own", "rf", "svm")]

    study.config |= {"datasets": ["parity5+5"], "models": ["svm"]}
    assert study.refitted_by(study.snakemake) == []
    assert study.scores()[["dataset", "model"]].to_numpy().tolist() == [["parity5+5", "svm"]]

    study.config["seed"] = 5
    assert study.refitted_by(study.snakemake) == [("parity5+5", "svm")]


def test_a_dry_run_shows_the_plan_and_writes_nothing(study):
    assert "fit_model" in study.snakemake("all", "--dry-run")
    assert not study.results.exists()


def test_bad_config_is_refused_before_any_job(study):
    study.config["splits"] = {"fold": 3}
    assert "'folds'" in study.snakemake(code=2)
    assert "'folds'" in study.bakeoff("run", code=2)
    assert not study.results.exists()


def test_without_a_network_one_message_names_the_ways_out(study):
    del study.environment["BAKEOFF_PMLB_DIR"]
    study.environment["XDG_CACHE_HOME"] = str(study.folder / "cache")
    with socket.socket() as silent:  # bound, so that it is ours, but not listening
        silent.bind(("127.0.0.1", 0))
        study.config["pmlb_url"] = f"http://127.0.0.1:{silent.getsockname()[1]}"
        output = study.bakeoff("run", code=2)
    assert output.count("BAKEOFF_PMLB_DIR") == 1 and "git checkout 872ec0a" in output
    assert "no network" in output and "bakeoff run demo" in output


def test_init_writes_a_study_that_is_valid_and_overwrites_nothing(study):
    del study.environment["BAKEOFF_PMLB_DIR"]
    study.call("bakeoff", "init")
    assert "are left" in study.call("bakeoff", "status", "my-study.yaml")
    assert "exists" in study.call("bakeoff", "init", code=2)
