"""Learning curves: each model's test score against the number of its training rows."""

from math import ceil

import pandas as pd
from matplotlib.figure import Figure

from bakeoff.engine.config.config import Config
from bakeoff.meta_analysis import wording
from bakeoff.meta_analysis.exhibits import MARKERS, by_model
from bakeoff.meta_analysis.findings import Findings
from bakeoff.meta_analysis.statistics.scores import by_task, comparable
from bakeoff.render import text
from bakeoff.render.figures import COLOURS, Chart, label_log_axis, new_figure, short
from bakeoff.render.page import Section
from bakeoff.render.tables import Column, Table
from bakeoff.store import layout
from bakeoff.store.csv_files import read_csv
from bakeoff.store.scores import TEXT

MOST_PANELS = 12  # as many as fit on a page


def learning_curves_section(findings: Findings) -> Section | None:
    path = findings.study.path / layout.LEARNING_CURVES
    if not path.is_file():
        return None
    fits = read_csv(path, TEXT)
    fits = fits.reindex(columns=fits.columns.union(findings.scores.columns))
    curves = pd.concat(_curves(findings, task, own) for task, own in by_task(fits).items())
    if curves.empty:
        return None
    curves = curves.sort_values("is_mean", ascending=False, kind="stable")
    about = (
        "The test rows are the same at every size, and each training set holds the smaller ones. "
        "A curve ends with all of a dataset's training rows, and leaves out any size beyond them. "
        "R² is floored at 0. A model has no score at a size where one of its fits failed."
    )
    table = Table(
        "Test scores by the number of training rows.",
        curves,
        [Column("Training rows", "rows", "{:,}".format)],
        notes=[wording.paragraph([about, wording.including_development(findings)])],
        name="learning_curves",
        heading=lambda row: f"{row['panel']}: {row['measure']}",
    )
    table = by_model(findings, table, lambda row: text.number(row["mean"], 3))
    chart = curves_chart(findings, curves, "learning_curves", "Learning curves", about)
    scores = Section("The scores at each size", [table], folded=True)
    return Section("Learning curves", [chart, scores])


def learning_curves_methods(config: Config) -> str:
    if not config.splits.train_rows:
        return ""
    sizes = text.listing(f"{size:,}" for size in sorted(set(config.splits.train_rows)))
    return (
        f"For learning curves, each model was also tuned and fitted on nested subsets of {sizes} "
        "training rows, where a dataset had more, and scored on the same test rows. All other "
        "results rest on all training rows."
    )


def _curves(findings: Findings, task: str, fits: pd.DataFrame) -> pd.DataFrame:
    """Each dataset's curve, and first the mean curve of those that reach every size."""
    metric = findings.judged_by(task)
    fits = fits.assign(mean=comparable(fits, metric.name), failed=fits["status"] != "ok")
    points = fits.groupby(["dataset", "train_rows", "all_rows", "model"])[["mean", "failed"]].mean()
    points = points["mean"].mask(points["failed"] > 0).unstack().dropna(axis=1, how="all")
    curves = points.reset_index().assign(is_mean=False)

    counts = points.dropna().groupby("dataset").size()
    reaching = counts.index[counts == points.groupby("dataset").size().max()]
    if len(reaching) > 1:
        whole = curves[curves["dataset"].isin(reaching)]
        means = whole.groupby(whole.groupby("dataset").cumcount()).mean(numeric_only=True)
        name = f"Mean of {len(reaching)} datasets ({wording.TASKS[task].lower()})"
        curves = pd.concat([means.assign(dataset=name, is_mean=True), curves])

    curves = curves.assign(panel=curves["dataset"], rows=curves["train_rows"].round().astype(int))
    curves = curves.set_index(["panel", "rows", "is_mean"])[points.columns]
    return curves.stack().dropna().rename("mean").reset_index().assign(measure=metric.label)


def curves_chart(
    findings: Findings, points: pd.DataFrame, name: str, title: str, caption: str
) -> Chart:
    """Draw each model's `mean` against its `rows`, in each `panel`, with any `se` on both sides.

    A model that ignores the predictors is left out, as it would squeeze the others.
    """
    if points["panel"].nunique() > MOST_PANELS:
        caption += f" Only the first {MOST_PANELS} panels are drawn; the table has all."
    models = [model for model in findings.models if model not in findings.study.baselines]
    panels = [own for _, own in points.groupby("panel", sort=False)][:MOST_PANELS]
    return Chart(_figure(findings, panels, models or findings.models), caption, title, name)


def _figure(findings: Findings, panels: list[pd.DataFrame], models: list[str]) -> Figure:
    across = min(len(panels), 2 if len(panels) <= 8 else 3)
    down = ceil(len(panels) / across)
    figure, axes = new_figure(down, across, width=min(4.2 * across, 6.2), height=1 + 1.5 * down)
    legend = {}
    for ax, points in zip(axes, panels, strict=False):
        for place, model in enumerate(models):
            own = points[points["model"] == model].sort_values("rows")
            aside = 1.03 ** (place - (len(models) - 1) / 2)  # so that no point hides another
            legend[short(findings.label(model), lines=1)] = ax.errorbar(
                own["rows"] * aside,
                own["mean"],
                own.get("se"),
                color=COLOURS[place % len(COLOURS)],
                marker=MARKERS[place % len(MARKERS)],
                markersize=3.5,
                linewidth=1,
            )
        sizes = points["rows"].unique()
        ax.set(xscale="log", xlim=(sizes.min() / 1.3, sizes.max() * 1.3))
        ax.set_ylabel(short(points["measure"].iloc[0], 22))
        ax.set_title(short(points["panel"].iloc[0], 72 // across), size=9)
        label_log_axis(ax.xaxis)
    for ax in axes[len(panels) :]:
        ax.remove()
    figure.supxlabel("Training rows", size=9)
    figure.legend(legend.values(), legend.keys(), loc="outside upper center", ncols=across + 2)
    return figure
