import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bakeoff.errors import Refused
from bakeoff.meta_analysis import exhibit_files as report_names
from bakeoff.meta_analysis.peterson import exhibit_files as paper_names
from bakeoff.meta_analysis.retabulating import TablesOptions, make_tables
from bakeoff.render.figures import Chart


def scores(datasets=8, models=("srl", "rf", "nn"), tasks=("regression", "binary"), repeats=2):
    grid = [tasks, range(datasets), models, range(repeats)]
    fits = pd.MultiIndex.from_product(grid, names=["task", "dataset", "model", "repeat"]).to_frame(
        index=False
    )
    score = pd.Series(np.random.default_rng(0).uniform(0.5, 1, len(fits)))
    return fits.assign(
        dataset=fits["task"] + fits["dataset"].astype(str),
        status="ok",
        test_r2=score.where(fits["task"] == "regression"),
        test_auc=score.where(fits["task"] == "binary"),
        size=10,
    )


@pytest.fixture
def tables(tmp_path, monkeypatch):
    """Runs the command's function and gives its folder. Figures are built, but not rendered."""
    monkeypatch.setattr(Chart, "files", lambda chart: {f"{chart.name}.png": b""})
    monkeypatch.setattr(Chart, "html", lambda chart: "")

    def run(*frames, **options):
        paths = [tmp_path / f"{name}.csv" for name in ("scores", "more")[: len(frames)]]
        for frame, path in zip(frames, paths, strict=True):
            frame.to_csv(path, index=False)
        make_tables(paths, tmp_path / "out", TablesOptions(**options))
        return tmp_path / "out"

    return run


def numbers(line):
    return [float(n) for n in re.findall(r"-?\d+\.?\d*", line.replace("−", "-").replace("5%", ""))]


def test_the_published_scores_give_every_cell_of_tables_2_and_3(shared, tables):
    out = tables(pd.read_csv(shared / "reference/published-scores.csv", dtype=str))
    paper = (shared / "paper/peterson-2024.txt").read_text()
    for name, first_line, lines in [("table2", "Continuous\n", 11), ("table3", "Intercept 69", 6)]:
        published = paper[paper.index(first_line) :].splitlines()[:lines]
        ours = [line for line in (out / f"{name}.md").read_text().splitlines() if line[:1] == "|"]
        assert [numbers(line) for line in ours[2:]] == [numbers(line) for line in published]


def two_kinds_of_auc():
    frame = scores(tasks=["binary"])
    return frame.assign(task=frame["task"].where(frame["dataset"] < "binary4", "multiclass"))


def fail(frame, rows):
    return frame.assign(status=frame["status"].mask(frame.eval(rows), "failed"))


@pytest.mark.parametrize(
    ("frame", "table", "expected"),
    [
        (scores(datasets=2), "table3", "No mixed model for Test AUC: it needs at least 3 datasets"),
        (scores(datasets=1, repeats=1), "paired", "no interval from one dataset"),
        (scores(models=["rf"]), "table2", "| RF |"),
        (two_kinds_of_auc(), "metric_ranks", "| AUC | 4 |"),
        (scores(models=["rf", "lasso"], tasks=["binary"]), "paired", "Lasso is"),
        (scores(models=["mine", "rf"], tasks=["regression"]), "paired", "mine is"),
        (scores().assign(test_auc=1.0, test_r2=-1.0), "table3", "do not vary"),
        (scores().iloc[2:], "missing", "| regression0 | SRL | not run |"),
        (fail(scores(), "model == 'nn'"), "table2", "| Datasets scored | 8 | 0 | 8 |"),
        (fail(scores(), "model == 'srl' and task == 'binary'"), "table3", "reference model has no"),
        (fail(scores(), "dataset == 'binary1'"), "table2", "RF (failed) on binary1"),
        (fail(scores(), "repeat >= 0"), "table3", "no fit has a score"),
    ],
)
def test_a_small_or_broken_study_gets_its_tables_and_the_reason(tables, frame, table, expected):
    out = tables(frame)
    assert expected in (out / f"{table}.md").read_text()
    shown = re.sub(
        r"<(script|style)>.*?</\1>|<[^>]*>", " ", (out / "report.html").read_text(), flags=re.S
    )
    assert not re.search(r"\b(nan|None|inf)\b", shown)


def test_a_table_that_no_longer_applies_is_removed(tables):
    assert (tables(scores().iloc[2:]) / "missing.csv").exists()
    assert not (tables(scores()) / "missing.csv").exists()


def test_an_edited_table_is_kept(tables):
    (tables(scores()) / "table2.tex").write_text("my edit")
    out = tables(scores())
    assert (out / "table2.kept-1.tex").read_text() == "my edit"
    assert "toprule" in (out / "table2.tex").read_text()


@pytest.mark.parametrize("column", ["study", "split"])
def test_scores_from_different_splits_are_not_paired(tables, column):
    frame = scores()
    with pytest.raises(Refused, match=f"differ in their {column}"):
        tables(frame.assign(**{column: np.where(frame["model"] == "rf", "one", "other")}))


def test_scores_of_two_studies_are_paired_where_their_splits_are_the_same(tables):
    frame = scores()
    assert (
        tables(frame.assign(study=frame["model"], split=frame["dataset"])) / "paired.md"
    ).exists()


def test_a_loss_as_the_metric_reaches_intervals_ranks_and_the_mixed_model(tables):
    frame = scores()
    loss = frame["test_auc"] / 10 + frame["model"].map({"srl": 0.3, "rf": 0.5, "nn": 0.1})
    out = tables(frame.assign(test_log_loss=loss), metric="log_loss")
    paired = pd.read_csv(out / "paired.csv").set_index(["task", "model"])
    assert paired.loc["binary", "verdict"].to_dict() == {"nn": "worse", "rf": "better"}
    assert paired.loc[("binary", "rf"), "difference"] == pytest.approx(0.2, abs=0.02)
    assert set(paired.loc["regression", "metric"]) == {"test_r2"}
    assert list(pd.read_csv(out / "ranks.csv").query("task == 'binary'")["model"]) == [
        *("nn", "srl", "rf")
    ]
    mixed = pd.read_csv(out / "table3.csv").set_index(["metric", "term"])["estimate"]
    assert mixed["test_log_loss", "rf"] == pytest.approx(paired["difference"]["binary", "rf"])
    assert "| Best performance (%) | 0.0 | 100.0 | 0.0 |" in (out / "table2.md").read_text()


@pytest.mark.parametrize(("metric", "share"), [("rmse", 1), ("mae", 0.8)])
def test_an_error_is_compared_whatever_its_units(analyse, metric, share):
    frame = scores(tasks=["regression"])
    in_sds = np.sqrt(1 - frame["test_r2"])
    rmse = in_sds * 10.0 ** frame["dataset"].str[-1].astype(int)
    findings = analyse(frame.assign(test_rmse=rmse, test_mae=0.8 * rmse), metric=metric)
    means = share * in_sds.groupby(frame["model"]).mean()
    lead = findings.comparisons.set_index("model")["difference"]
    assert lead["rf"] == pytest.approx(means["rf"] - means["srl"])


def test_files_join_only_on_equal_split_keys(tables):
    first = scores().assign(split=lambda frame: frame["dataset"])
    more = first[first["model"] != "nn"].replace({"model": {"rf": "mine"}})
    more.loc[more["dataset"] == "binary0", "split"] = "another"
    out = tables(first, more)
    counts = pd.read_csv(out / "paired.csv").set_index(["task", "model"])["datasets"]
    assert counts["binary"].to_dict() == {"mine": 7, "nn": 8, "rf": 8}
    assert (
        "30 scores joined: mine on 15 datasets. 30 more were there already. "
        "Left out, for resting on other splits: binary0."
    ) in (out / "report.html").read_text()
    for keys in (first.assign(split="another"), first.drop(columns="split")):
        with pytest.raises(Refused, match="none with an equal key"):
            tables(first, keys)


def test_a_joined_model_with_a_known_name_and_other_scores_stays_apart(tables):
    first = scores(tasks=["binary"]).assign(split="same")
    out = tables(first, first[first["model"] == "rf"].eval("test_auc = test_auc - 0.1"))
    lead = pd.read_csv(out / "paired.csv").set_index("model")["difference"]
    assert lead["rf.more"] == pytest.approx(lead["rf"] + 0.1)
    assert "| RF | RF (more) |" in (out / "table2.md").read_text()


def test_a_label_names_a_model_wherever_readers_see_it(tables):
    frame = scores(models=["srl", "own_a", "own_b"]).assign(n_terms=3)
    out = tables(frame.assign(label=frame["model"].map({"own_a": "'=Mine", "own_b": "Other"})))
    for path in [*out.glob("*.md"), *out.glob("*.tex"), out / "report.html"]:
        assert "own_" not in path.read_text().replace("\\", ""), path
    assert "| SRL | =Mine | Other |" in (out / "table2.md").read_text()


def test_every_table_says_if_a_models_fits_differ_in_their_libraries(tables):
    frame = scores().assign(libraries="numpy 2.0; scikit-learn 1.7")
    assert "different versions" not in (tables(frame) / "table2.md").read_text()
    frame.loc[0, "libraries"] = "numpy 2.0; scikit-learn 1.8"
    out = tables(frame)
    for path in [*out.glob("*.md"), out / "report.html"]:
        if path.name == "answer.md":
            continue
        assert "(scikit-learn 1.7 and scikit-learn 1.8)" in path.read_text(), path


def test_no_stability_is_claimed_from_folds_that_share_rows(tables):
    out = tables(scores().assign(n_terms=3, stability=0.44))
    assert "tability" not in (out / "report.html").read_text()


def test_every_file_is_among_those_that_a_study_claims_in_advance(tables):
    made = {path.name for path in tables(scores().iloc[2:].assign(n_terms=3)).glob("[!.]*")}
    assert made - {*report_names.FILES, *paper_names.FILES} == {"report.html"}


def test_refusals(tables, tmp_path):
    with pytest.raises(Refused, match="is no model 'xbg'"):
        tables(scores(), reference="xbg")
    with pytest.raises(Refused, match="margin"):
        tables(scores(), margin=0)
    with pytest.raises(Refused, match="as a study's duplicates.csv"):
        tables(scores(), duplicates=tmp_path / "scores.csv")
    with pytest.raises(Refused, match="nearest valid one is 'log_loss'"):
        tables(scores(), metric="logloss")
    with pytest.raises(Refused, match="none of these fits has a score in test_brier"):
        tables(scores(), metric="Brier")
    with pytest.raises(Refused, match="--subset: 'binary9' is not a file, or among the"):
        tables(scores(), subsets={"some": ["binary9"]})
    with pytest.raises(Refused, match="--development: 'slr' is not among the models"):
        tables(scores(), development={"slr": ["binary1"]})
    (tmp_path / "out").mkdir()
    (tmp_path / "out/table2.tex").write_text("mine")
    with pytest.raises(Refused, match="In the way.*table2.tex"):
        tables(scores())
    assert (tmp_path / "out/table2.tex").read_text() == "mine"


def test_a_study_ends_in_a_report_and_a_deleted_figure_is_made_again(tmp_path):
    (tmp_path / "study.yaml").write_text(
        "{name: tiny, source: bundled, datasets: [engel, iris], models: [lasso, svm], "
        "analysis: {reference: lasso, stack: true, subsets: {flowers: [iris]}}}"
    )
    command = [Path(sys.executable).with_name("bakeoff"), "run", "study.yaml"]
    subprocess.run(command, cwd=tmp_path, check=True)
    results = tmp_path / "results/tiny"
    page = (results / "report.html").read_text()
    for part in (
        "Subset: flowers",
        "The equation of Lasso",
        "Precision against recall",
        "Table 1.",
    ):
        assert part in page
    stack = pd.read_csv(results / "tables/stack_by_dataset.csv")
    assert (stack["weight_lasso"] + stack["weight_svm"]).tolist() == pytest.approx([1, 1])
    assert stack["transparent_share"].equals(stack["weight_lasso"])
    figure = results / "figures/figure3.pdf"
    before = figure.read_bytes()
    figure.unlink()
    subprocess.run(command, cwd=tmp_path, check=True)
    assert figure.read_bytes() == before
