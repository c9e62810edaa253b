import shutil

import pandas as pd
import pytest


def test_case_studies_repairs_and_the_audit_reach_the_report(study):
    numeric, binary = study.config["datasets"]
    effect = {"x": "x", "by": "g", "residuals": True}
    (study.folder / "cells.csv").write_text(
        "table,group,statistic,model,published\n"
        "1,overall,datasets,,2\n1,binary,datasets,,7\n5,absent,test_auc,rf,0.9\n"
    )
    study.config |= {
        "models": ["srl", "svm"],
        "scoring": {"auc_from_labels": ["svm"]},
        "repairs": {"decision_values": {"scoring": {"auc_from_labels": []}}},
        "audit": {"tables": "cells.csv"},
        "case_studies": {
            "scores": {"table4": [numeric], "table5": [binary]},
            "effects": {
                "figure4": {"dataset": numeric, "plots": [effect]},
                "figure5": {"dataset": binary, "factors": ["g"], "plots": [effect]}
                | {"settings": {"least_squares": True}},
            },
            "skewed": [numeric],
            "many_splits": {"dataset": binary, "repeats": 3, "poly": 3},
        },
    }

    study.bakeoff("run")

    def table(name):
        return pd.read_csv(study.results / "tables" / f"{name}.csv")

    assert list(table("audit")["verdict"]) == ["within", "outside", "missing"]
    changes = table("repairs_means").query("change != 0")
    assert changes[["metric", "model"]].to_numpy().tolist() == [["test_auc", "svm"]]
    assert list(table("table5")["test_auc"]) == list(study.scores()["test_auc"].dropna())
    assert list(table("many_splits")["splits"]) == [3, 3]  # the study has no forest
    best, sparse = table("appendix_fits")["cv_r2"]
    assert best > sparse > 0.5
    page = (study.results / "report.html").read_text()
    assert all(f"Figure {number}." in page for number in (4, 5, 6, 7))
    assert "by least squares" in page and "partial residuals" in page

    # What the study passes on gives the same tables, without its data and fits.
    kept = shutil.copytree(study.results, study.folder / "kept")
    shutil.rmtree(kept / "datasets")
    output = study.call("bakeoff", "tables", kept, "--out", "again")
    assert "\n- Table 6: their datasets" in output and "Equations and chosen settings" in output
    with_residuals = set(kept.glob("tables/fig_figure[45].tex"))  # their captions say so
    for path in {*kept.glob("tables/*"), kept / "figures/figure6.png"} - with_residuals:
        assert (study.folder / "again" / path.name).read_bytes() == path.read_bytes(), path.name
    assert "partial residuals" not in (study.folder / "again/report.html").read_text()


@pytest.mark.slow
def test_choosing_again_from_a_finished_search_gives_the_scores_of_a_new_search(study):
    def tuned_by(metric):
        grids = {"rf": {"mtry": [1, 3]}, "xgb": {"rounds": [5, 200], "subsample": [0.5, 1]}}
        return {name: {"grid": grid, "binary_metric": metric} for name, grid in grids.items()}

    study.config |= {"datasets": ["parity5+5"], "models": ["rf", "xgb"]}
    study.config |= {"settings": tuned_by("accuracy")}
    study.config |= {"variants": {"again": {"settings": tuned_by("log_loss")}}}
    study.snakemake()
    by_accuracy = study.scores()
    again = pd.read_csv(study.results / "variants" / "again.csv").drop(columns="fit_seconds")

    study.config |= {"settings": tuned_by("log_loss"), "variants": {}}
    study.snakemake("collect_scores", "--forceall")

    pd.testing.assert_frame_equal(again, study.scores(), check_exact=True)
    assert list(again["test_log_loss"]) != list(by_accuracy["test_log_loss"])
