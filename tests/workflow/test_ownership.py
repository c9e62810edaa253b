"""A study never destroys what is not its own, and never contradicts itself."""

import json

import pandas as pd
import pytest


@pytest.mark.parametrize("name", ["scores.csv", "report.html", "tables/paired.tex"])
def test_a_file_in_the_way_stops_the_study_before_it_starts(study, name):
    study.config["folder"] = "."
    (study.folder / "tables").mkdir()
    (study.folder / name).write_text("mine")
    assert name in study.bakeoff("run", code=2)
    assert (study.folder / name).read_text() == "mine"
    assert not (study.folder / "datasets").exists()


@pytest.mark.slow
def test_a_finished_study_keeps_edits_repels_another_and_stays_consistent(study):
    study.config["datasets"], study.config["models"] = ["192_vineyard", "parity5+5"], ["svm"]
    study.bakeoff("run")
    table, page = study.results / "tables/table2.tex", study.results / "report.html"
    made = table.read_text()
    table.write_text("my edit")
    assert "table2.kept-1.tex" in study.snakemake("results/tiny/tables/table2.tex")
    assert (table.read_text(), table.with_suffix(".kept-1.tex").read_text()) == (made, "my edit")

    first = study.config
    study.config = first | {"name": "second", "folder": "results/tiny"}
    assert "written by the study tiny" in study.bakeoff("run", code=2)

    study.config = first
    study.bakeoff("run", "--dataset", "parity5+5", "--force")
    whole, own = (
        pd.read_csv(study.results / folder / "scores.csv").query("dataset == 'parity5+5'")
        for folder in (".", "datasets/parity5+5")
    )
    assert list(whole["fit_seconds"]) == list(own["fit_seconds"]) and page.exists()

    study.config["seed"] = 5
    assert "from before a change" in study.bakeoff("status")
    assert "out of date" in study.bakeoff("run", "--dataset", "parity5+5")
    stale = ["scores.csv", "provenance.json", "report.html", "datasets/192_vineyard/scores.csv"]
    assert not any((study.results / name).exists() for name in stale) and not table.exists()
    study.snakemake("tables")
    provenance = json.loads((study.results / "provenance.json").read_text())
    assert provenance["config"]["seed"] == 5 and page.exists()


def test_neither_a_users_profile_nor_a_long_temporary_folder_matters(study, tmp_path_factory):
    profile = study.folder / "profile"
    profile.mkdir()
    (profile / "config.yaml").write_text("executor: slurm\njobs: 5\n")
    long = tmp_path_factory.mktemp("long") / ("t" * 87)
    long.mkdir()
    study.environment |= {"SNAKEMAKE_PROFILE": str(profile), "TMPDIR": str(long)}
    flags = ["--dataset", "parity5+5", "--model", "svm"]
    assert study.refitted_by(lambda: study.bakeoff("run", *flags)) == [("parity5+5", "svm")]
