"""The case studies: Tables 4 to 7, Figures 6 and 7, and the appendix."""

from collections.abc import Callable, Mapping

import pandas as pd

from bakeoff.meta_analysis.peterson.case_results import Histogram
from bakeoff.meta_analysis.peterson.exhibit_files import title as numbered
from bakeoff.outcomes import METRICS
from bakeoff.render.style import (
    BLUE,
    COLUMN_WIDTH,
    GREY,
    PALE,
    RED,
    Chart,
    new_figure,
    panels,
    short,
)
from bakeoff.render.table import Table
from bakeoff.render.text import LABELS, MISSING, listing, number, points

DIGITS = {"cv_r2": 3, "test_r2": 3, "test_rmse": 2, "test_auc": 3, "fit_seconds": 2}


def scores_table(
    name: str, per_dataset: pd.DataFrame, models: list[str], label: Callable[[str], str]
) -> Table:
    """`per_dataset` has a line for each dataset and model that has a score."""
    metrics = [metric for metric in DIGITS if per_dataset[metric].notna().any()]
    rows = []
    for dataset, own in per_dataset.groupby("dataset", sort=False):
        rows.append([str(dataset)])
        for model, line in own.set_index("model").reindex(models).iterrows():
            rows.append([label(str(model)), *(number(line[m], DIGITS[m]) for m in metrics)])
    title = f"{numbered(name)}. Performance on {listing(per_dataset['dataset'].unique())}."
    header = ["Model", *(LABELS[metric] for metric in metrics)]
    return Table(name, title, header, rows, per_dataset[["dataset", "model", *metrics]])


def histograms_figure(outcomes: Mapping[str, tuple[Histogram, Histogram]]) -> Chart:
    """For each dataset, its outcome as it is and normalised."""
    figure, axes = new_figure(len(outcomes), 2, 1.9 * len(outcomes), COLUMN_WIDTH)
    for row, (dataset, versions) in zip(axes.reshape(-1, 2), outcomes.items(), strict=True):
        for ax, bars, label in zip(row, versions, ("Outcome", "Normalised"), strict=True):
            bins = bars.edges[:-1], bars.edges
            ax.hist(*bins, weights=bars.counts, color=BLUE, edgecolor="white", linewidth=0.5)
            ax.set_xlabel(label)
        row[0].set(title=short(dataset, 30, 1), ylabel="Rows")
    caption = "Figure 6. The outcomes as they are (left), and as normal quantiles of their ranks."
    return Chart("figure6", caption, figure)


def splits_exhibits(
    dataset: str, scores: pd.DataFrame, metric: str, spread: pd.DataFrame, poly: int
) -> list[Table | Chart]:
    labels = {
        "srl_linear": "SRL, no powers",
        "srl_powers": f"SRL, powers up to {poly}",
        "rf_untuned": "RF, untuned",
    }
    labels = {model: labels[model] for model in spread["model"]}
    figure, [ax] = panels(1, 3.0)
    ax.boxplot(
        [scores.loc[scores["model"] == model, metric].dropna() for model in labels],
        tick_labels=[short(label, 15) for label in labels.values()],
        widths=0.5,
        showmeans=True,
        patch_artist=True,
        boxprops={"facecolor": PALE},
        medianprops={"color": BLUE, "linewidth": 2},
        meanprops={"marker": "D", "markerfacecolor": RED, "markeredgecolor": "white"},
    )
    ax.axhline(METRICS[metric].chance or 0, color=GREY, linestyle="--", linewidth=1)
    ax.set(xlabel="Model", ylabel=LABELS[metric])
    about = f"{LABELS[metric]} over {scores['repeat'].nunique()} random splits of {dataset}."
    rows = [
        [labels[line.model], str(line.splits)]
        + [number(value, 3) for value in (line.mean, line.q1, line.median, line.q3)]
        for line in spread.itertuples()
    ]
    header = ["Model", "Splits", "Mean", "First quartile", "Median", "Third quartile"]
    return [
        Chart("figure7", f"Figure 7. {about} Diamonds are means; the line is chance.", figure),
        Table("many_splits", about, header, rows, spread),
    ]


def appendix_fits_table(scores: pd.DataFrame) -> Table:
    choices = {"srl_zv": "best", "srl_zv_1se": "1-SE"}
    data = scores.assign(**{"lambda": scores["model"].map(choices)})
    data = data[["dataset", "lambda", "cv_r2", "n_terms"]]
    rows = [
        [dataset, choice, number(cv_r2, 3), number(terms, 0)]
        for dataset, choice, cv_r2, terms in data.itertuples(index=False)
    ]
    title = "Appendix. The SRL with the filter zv, fitted on all rows."
    header = ["Dataset", "λ", LABELS["cv_r2"], "Terms"]
    return Table("appendix_fits", title, header, rows, data, text_columns=2)


def appendix_terms_table(terms: Mapping[str, pd.DataFrame]) -> Table:
    rows = []
    for dataset, own in terms.items():
        rows.append([dataset])
        rows += [
            [line.term, number(line.coefficient), number(line.z, 2), number(line.local_fdr, 3)]
            for line in own.itertuples()
        ]
    data = pd.concat(terms, names=["dataset"]).reset_index("dataset")
    title = "Appendix. The terms of the 1-SE models."
    return Table("appendix_terms", title, ["Term", "Coefficient", "z", "Local FDR"], rows, data)


def descriptive_table(described: Mapping[str, pd.DataFrame]) -> Table:
    rows = []
    for dataset, own in described.items():
        rows.append([dataset])
        for line in own.itertuples():
            if pd.isna(line.level):
                value = f"{line.median:,.5g} ({line.q1:,.5g}, {line.q3:,.5g})"
                rows.append([line.column, MISSING, value.replace("-", "−")])
            else:
                rows.append([line.column, line.level, f"{line.count:,.0f} ({points(line.share)}%)"])
    header = ["Column", "Level", "Median (quartiles), or rows (share)"]
    data = pd.concat(described, names=["dataset"]).reset_index("dataset")
    title = "Appendix. The case studies' datasets, after cleaning."
    return Table("appendix_datasets", title, header, rows, data, text_columns=2)


def parity_tables(
    dataset: str, importances: pd.Series, bits: list[str], sums: pd.DataFrame
) -> list[Table]:
    ranked = importances.sort_values(ascending=False).rename("importance")
    data = ranked.rename_axis("column").reset_index()
    data["stands_out"] = data["column"].isin(bits)
    return [
        Table(
            "parity_importances",
            f"A forest's importances on all rows of {dataset}.",
            ["Column", "Importance (%)", "Above the widest gap"],
            [
                [name, points(value), "yes" if name in bits else ""]
                for name, value in ranked.items()
            ],
            data,
        ),
        Table(
            "parity_sums",
            f"The outcome of {dataset} by the sum of {listing(bits)}.",
            ["Sum", "Rows", "Mean outcome"],
            [[f"{r.sum:g}", f"{r.rows:,}", number(r.mean_outcome, 2)] for r in sums.itertuples()],
            sums,
        ),
    ]
