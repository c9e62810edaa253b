"""What goes into a manuscript, from the shipped studies and from one that tries to break it."""

import io
import json
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from PIL import Image

from bakeoff.engine.config.loading import load_config
from bakeoff.engine.resources import REFERENCE, STUDIES
from bakeoff.errors import Refused
from bakeoff.meta_analysis.citations import references
from bakeoff.meta_analysis.retabulating import TablesOptions, make_tables
from bakeoff.meta_analysis.sections.methods import settings_table, study_methods
from bakeoff.meta_analysis.study import development_data, read_study
from bakeoff.models import KINDS, kind_of
from bakeoff.render.figures import Chart

LABELS = [
    r"\input{/nowhere} & 100% $x^2$ #1 ~ {",
    "A generalised additive model with penalised splines and tensor products, version 1",
    "A generalised additive model with penalised splines and tensor products, version 2",
    "W" * 60,
    "[optional] *starred* --dashes-- !`",
    "Größe ąę λ-net Ω 模型 🙂",
    "<script>alert(1)</script>",
    "two\nlines\tand\x07a bell",
    "a_long_name_with_many_underscores_and_no_space_in_it",
    "twin",
    "twin",
    "=SUM(A1)",
]
PHONE = 328  # pixels of a figure on a screen of 360


def hostile_study(folder):
    """A dozen models on part of a shipped study, some of whose fits failed at length."""
    shutil.copytree(REFERENCE / "pmlb", folder, ignore=shutil.ignore_patterns("tables", "figures"))
    scores, predictions = pd.read_csv(folder / "scores.csv"), folder / "predictions.parquet"
    scores = scores[scores["dataset"].str.contains("^[1-5G]|hung|parity|boxing")]
    again = scores.assign(model=scores["model"] + "2", test_auc=scores["test_auc"] ** 1.1)
    scores = pd.concat([scores, again], ignore_index=True)
    scores["label"] = scores["model"].map(dict(zip(scores["model"].unique(), LABELS, strict=True)))
    failed = np.arange(len(scores)) % 97 == 5
    scores["reason"] = np.where(failed, "Error: " + "/a/long/path" * 30 + " \\end{x} %" * 900, "")
    scores.assign(status=np.where(failed, "failed", "ok")).to_csv(
        folder / "scores.csv", index=False
    )
    rows = pd.read_parquet(predictions)
    pd.concat([rows, rows.assign(model=rows["model"] + "2")]).to_parquet(predictions)
    return folder


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """For a study's name: its folder of tables, its figures unrendered, and what was left out."""
    done = {}

    def make(name):
        if name not in done:
            out, charts = tmp_path_factory.mktemp(name), {}

            def keep(chart):
                charts[chart.name] = chart
                blank = io.BytesIO()  # in the figure's shape, which is all that LaTeX minds
                Image.new("1", tuple(map(int, 20 * chart.figure.get_size_inches()))).save(
                    blank, "png"
                )
                return {f"{chart.name}.png": blank.getvalue()}

            source = hostile_study(out / "study") if name == "hostile" else REFERENCE / name
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(Chart, "files", keep)
                patch.setattr(Chart, "html", lambda chart: "")
                done[name] = out, charts, make_tables([source], out, TablesOptions())[1]
        return done[name]

    return make


SHIPPED = sorted(path.name for path in REFERENCE.iterdir())


@pytest.mark.parametrize("study", [*SHIPPED, "hostile"])
def test_the_manuscript_compiles_and_fits_the_page(made, study):
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex on the PATH")
    out = made(study)[0]
    source = (out / "manuscript.tex").read_text()
    # A table may shrink by a tenth, so one that needs more is left overfull.
    shrinking = r"\renewcommand\resizebox[3]{\scalebox{.9}{#3}}\begin{document}"
    source = source.replace(r"\begin{document}", shrinking)
    if study == "hostile":
        source = source.replace("{article}", "[a4paper]{article}")
    (out / "all.ltx").write_text(source)
    pdflatex = ["pdflatex", "-draftmode", "-halt-on-error", "-interaction=nonstopmode", "all.ltx"]
    for command in (pdflatex, ["bibtex", "all"], pdflatex):
        done = subprocess.run(command, cwd=out, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0 and "Warning--" not in done.stdout, done.stdout[-2000:]
    log = (out / "all.log").read_text(errors="replace")
    assert not re.findall(r"Overfull.*|Float too large.*|Missing character.*", log)
    labels = re.findall(r"newlabel\{(\w+:\w+)", (out / "all.aux").read_text())
    exhibits = [f"tab:{path.stem}" for path in out.glob("*.csv")]
    exhibits += [f"fig:{path.stem}" for path in out.glob("*.png")]
    assert sorted(labels) == sorted(exhibits)
    cited = "Tibshirani1996" if study == "simulation" else "Hall1992"
    assert rf"\cite{{{cited}}}" in (out / "methods.tex").read_text()


def test_every_model_of_ours_cites_what_the_bibliography_has():
    said = " ".join(kind_of(kind).METHOD for kind in KINDS)
    assert set(references(said, [])) == set(re.findall(r"@(\w+)", said)) > {"Breiman2001"}


@pytest.mark.parametrize("study", SHIPPED)
def test_the_committed_tables_follow_from_the_committed_scores(made, study):
    out = made(study)[0]
    pooled = ["table2", "table3", "paired", "sensitivity", "metric_ranks", "hard"]
    for name in ["excess_loss", "simulation_leads"] if study == "simulation" else pooled:
        committed = pd.read_csv(REFERENCE / study / "tables" / f"{name}.csv")
        pd.testing.assert_frame_equal(pd.read_csv(out / f"{name}.csv"), committed, rtol=1e-4)


def test_a_clone_has_all_of_the_papers_tables_and_figures(made):
    out, charts, left_out = made("pmlb")
    assert all((out / f"table{number}.tex").exists() for number in range(1, 8))
    assert {f"figure{number}" for number in range(1, 8)} <= set(charts)
    assert left_out == ["Equations and chosen settings: they need the folders of the fits."]
    named = {
        name for ax in charts["figure3"].figure.axes for name in ax.get_legend_handles_labels()[1]
    }
    assert named == set(load_config().case_studies.datasets)


def test_figure_2_and_the_headline_have_one_sign(made):
    charts = made("pmlb")[1]
    headline, mixed = (charts[name].figure.axes[-1] for name in ("headline", "figure2"))
    leads = [ax.collections[1].get_offsets()[:, 0] for ax in (headline, mixed)]
    assert list(np.sign(leads[0])) == list(np.sign(leads[1])) == [1, 1, -1, 1, -1]


@pytest.mark.parametrize("study", ["pmlb", "as-published"])
def test_figure_5_is_not_flat(made, study):
    for ax in made(study)[1]["figure5"].figure.axes:
        assert max(np.ptp(line.get_ydata()) for line in ax.lines) > 0.01


def test_figures_are_legible_on_a_phone(made):
    for chart in made("pmlb")[1].values():
        smallest = min(t.get_fontsize() for t in chart.figure.findobj(Text) if t.get_text())
        assert smallest * PHONE / (72 * chart.figure.get_figwidth()) >= 9.5, chart.name


def test_the_headline_of_extended_rests_on_its_reserved_datasets(made):
    reserved = set(load_config([STUDIES / "extended.yaml"]).analysis.subsets["reserved"])
    study = read_study(REFERENCE / "extended")
    assert study.dataset_names - study.designed_on["srl_plus"] == reserved
    assert "magic" not in development_data("srl_plus", "pmlb", revision=2)
    assert set(pd.read_csv(made("extended")[0] / "paired.csv")["datasets"]) == {10, 23}


def test_the_methods_name_all_that_bakeoff_sets_in_a_black_box(tmp_path):
    stored = json.loads((REFERENCE / "real/provenance.json").read_text())
    shutil.copy(REFERENCE / "real/scores.csv", tmp_path)

    def catboost():
        (tmp_path / "provenance.json").write_text(json.dumps(stored))
        return settings_table([read_study(tmp_path)]).rows.set_index("model").loc["catboost"]

    stored["config"]["settings"]["catboost"] = {"patience": 11, "grid": {"depth": [4, 7]}}
    stored["models"]["catboost"]["revision"] = kind_of("catboost").REVISION
    assert catboost()["grid"] == "depth = {4, 7}, learning_rate = {0.06}"
    assert "max_rounds = 2000, patience = 11, one_hot_max_size = 10" in catboost()["settings"]
    stored["models"]["catboost"]["revision"] = 0  # today's code cannot speak for that one
    assert list(catboost()[["grid", "settings"]]) == ["depth = {4, 7}", "patience = 11"]


def test_the_methods_follow_the_records(tmp_path):
    stored = json.loads((REFERENCE / "pmlb/provenance.json").read_text())
    stored["config"] |= {"name": "mine", "extends": "pmlb", "seed": 77}
    stored["config"]["splits"] |= {"scheme": "cross_validation", "parts": 4, "folds": 7}
    stored["config"]["settings"]["svm"]["grid"] = {"C": [3, 9]}
    stored["config"]["settings"]["svm"] |= {"description": "our own", "cite": "@book{, year=1}"}
    stored["code"]["commit"] = "abc123"
    (tmp_path / "provenance.json").write_text(json.dumps(stored))
    scores = pd.read_csv(REFERENCE / "pmlb/scores.csv").query("model in ['srl', 'svm']")
    is_own = scores.eval("model == 'svm' or dataset == 'banana'")
    scores["libraries"] = np.where(is_own, "numpy 2.1", "numpy 2.0")
    scores.loc[is_own, "study"] = "mine"
    scores.to_csv(tmp_path / "scores.csv", index=False)
    study = read_study(tmp_path)
    said = " ".join(study_methods(study))
    assert references(said, [study.provenance.config])["svm1"] == "@book{svm1, year=1}"
    assert settings_table([study]).rows[["study", "model", "versions"]].to_numpy().tolist() == [
        ["mine", "svm", "numpy 2.1"],
        ["mine", "srl", "numpy 2.1"],
        ["pmlb", "srl", "numpy 2.0"],
    ]
    for part in [
        *("112 datasets", "fewer than 10,000 rows", "split by 4-fold", "tuning was by 7-fold"),
        *("seed 77", "SVM is our own [@svm1].", "The other fits were run by", "commit abc123"),
        *("scores of SRL were taken over from the study pmlb", "on banana they were fitted afresh"),
    ]:
        assert part in said
    (tmp_path / "provenance.json").write_text("{}")
    with pytest.raises(Refused, match="cannot be read as a study's provenance"):
        read_study(tmp_path)
