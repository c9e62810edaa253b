"""The case studies: Tables 4 to 7, Figures 4 to 7, and the appendix."""

import json
import warnings
from collections.abc import Mapping, Sequence
from functools import partial
from operator import itemgetter
from typing import Any

import pandas as pd

from bakeoff.engine.config.config import CaseStudies, EffectFigure, EffectPlot, ManySplits
from bakeoff.errors import Refused
from bakeoff.meta_analysis.exhibits import panels, stacked
from bakeoff.meta_analysis.findings import Findings
from bakeoff.meta_analysis.peterson.case_results import (
    CaseResults,
    Histogram,
    Records,
    Rows,
    standing_out,
)
from bakeoff.meta_analysis.peterson.exhibit_files import title
from bakeoff.meta_analysis.peterson.variants import APPENDIX, MANY_SPLITS
from bakeoff.meta_analysis.study import Study, read_study
from bakeoff.meta_analysis.wording import LABELS
from bakeoff.outcomes import OUTCOMES
from bakeoff.render.figures import BLUE, GREY, PALE, RED, Chart, new_figure, short
from bakeoff.render.tables import Column, Table
from bakeoff.render.text import MISSING, listing, number, points
from bakeoff.store import layout

DIGITS = {"cv_r2": 3, "test_r2": 3, "test_rmse": 2, "test_auc": 3, "fit_seconds": 2}


def case_exhibits(
    findings: Findings, cases: CaseStudies, study: Study, rows: Rows
) -> list[Table | Chart]:
    """Tables 4 to 7 show all of the `findings`; the rest is what `study` stored."""
    exhibits: list[Table | Chart] = [
        _scores_table(name, datasets, findings)
        for name, datasets in cases.scores.items()
        if findings.per_dataset["dataset"].isin(datasets).any()
    ]
    results = CaseResults.read(study.path / layout.CASE_STUDIES)
    for name, case in cases.effects.items():
        if case and name in results.models:
            exhibits.append(_effects_figure(name, case, results.models[name], rows.get(name)))
    if results.histograms:
        exhibits.append(_histograms_figure(results.histograms))
    many_splits = study.path / layout.variant_scores(MANY_SPLITS)
    if cases.many_splits and many_splits.is_file():
        exhibits += _many_splits(cases.many_splits, read_study(many_splits).scores)
    if cases.parity and results.importances:
        exhibits += _parity_tables(cases.parity, pd.Series(results.importances), results.sums)
    appendix = study.path / layout.variant_scores(APPENDIX)
    if cases.skewed and appendix.is_file():
        exhibits.append(_appendix_fits(read_study(appendix).scores))
    if results.terms:
        exhibits.append(_appendix_terms(_by_dataset(results.terms)))
    if results.described:
        exhibits.append(_appendix_datasets(_by_dataset(results.described)))
    return exhibits


def _by_dataset(tables: Mapping[str, Records]) -> pd.DataFrame:
    return stacked({name: pd.DataFrame(records) for name, records in tables.items()}, "dataset")


def _scores_table(name: str, datasets: list[str], findings: Findings) -> Table:
    fits = findings.per_dataset[findings.per_dataset["dataset"].isin(datasets)]
    metrics = [metric for metric in DIGITS if fits[metric].notna().any()]
    data = fits[["dataset", "model", *metrics]]
    scored = data["dataset"].unique()
    every = pd.MultiIndex.from_product([scored, findings.models], names=["dataset", "model"])
    rows = every.to_frame(index=False).merge(data, how="left")
    columns = [Column("Model", "model", findings.label)]
    columns += [Column(LABELS[key], key, partial(number, digits=DIGITS[key])) for key in metrics]
    caption = f"{title(name)}. Performance on {listing(scored)}."
    return Table(caption, rows, columns, name=name, heading=itemgetter("dataset"), data=data)


def _effects_figure(
    name: str, case: EffectFigure, stored: dict[str, Any], data: tuple[Any, Any] | None
) -> Chart:
    """The effects in an SRL, from its JSON. Without `data` there are no residuals."""
    from bakeoff.srl import from_json

    try:
        model = from_json(json.dumps(stored))
        plots = _with_effects(case.plots, model)
        figure, axes = panels(len(plots), 2.1)
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # see the caption
            for ax, plot in zip(axes, plots, strict=True):
                model.plot_effect(plot.x, plot.by, plot.at, data if plot.residuals else None, ax=ax)
                ax.set_ylabel(model.equation_.link.axis_label)  # the caption explains any band
                if ax.get_legend():
                    for entry in ax.get_legend().get_texts():
                        entry.set_fontsize("medium")
    except ValueError as error:
        raise Refused(f"case_studies.effects.{name}: {error}") from error
    caption = (
        f"{title(name)}. These are the effects in the SRL, fitted on all rows of {case.dataset}"
    )
    if case.settings.get("least_squares"):
        caption += ", by least squares on classes coded 0 and 1"
    has_intervals = model.equation_.uncertainty is not None
    band = "is a 95% confidence interval" if has_intervals else "spans the models of the folds"
    caption += (
        ". Other predictors sit at their median or commonest level, so products with them are "
        f"not shown. Any band or bar {band}."
    )
    flat = [asked.x for asked, plot in zip(case.plots, plots, strict=True) if plot != asked]
    if flat:
        caption += f" No selected term involves {listing(flat)}, so the strongest others are shown."
    if data is not None and any(plot.residuals for plot in plots):
        caption += " Points are partial residuals."
    return Chart(figure, caption, name=name)


def _with_effects(plots: Sequence[EffectPlot], model: Any) -> list[EffectPlot]:
    """The strongest predictors that are not yet shown take the place of those with no term.

    A name that is no predictor stays, so that plotting it fails.
    """
    strongest = list(model.equation_.columns)
    spare = (EffectPlot(x=x) for x in strongest if x not in {plot.x for plot in plots})
    without_term = set(model.feature_names_in_).difference(strongest)
    return [next(spare, plot) if plot.x in without_term else plot for plot in plots]


def _histograms_figure(outcomes: Mapping[str, tuple[Histogram, Histogram]]) -> Chart:
    figure, axes = new_figure(len(outcomes), 2, height=1.9 * len(outcomes))
    for row, (dataset, versions) in zip(axes.reshape(-1, 2), outcomes.items(), strict=True):
        for ax, bars, label in zip(row, versions, ("Outcome", "Normalised"), strict=True):
            ax.stairs(bars.counts, bars.edges, fill=True, color=BLUE)
            ax.set_xlabel(label)
        row[0].set(title=short(dataset, 30, 1), ylabel="Rows")
    caption = (
        "Figure 6. The outcomes are drawn as they are, and as normal quantiles of their ranks."
    )
    return Chart(figure, caption, name="figure6")


def _many_splits(case: ManySplits, scores: pd.DataFrame) -> list[Table | Chart]:
    labels = {
        "srl_linear": "SRL, no powers",
        "srl_powers": f"SRL, powers up to {case.poly}",
        "rf_untuned": "RF, untuned",
    }
    metric = OUTCOMES[scores["task"].iloc[0]].headline
    by_model = scores.groupby("model", sort=False)[metric.name]
    figure, [ax] = panels(1, 3.0)
    ax.boxplot(
        [values.dropna() for _, values in by_model],
        tick_labels=[short(labels[model], 15) for model, _ in by_model],
        widths=0.5,
        showmeans=True,
        patch_artist=True,
        boxprops={"facecolor": PALE},
        medianprops={"color": BLUE, "linewidth": 2},
        meanprops={"marker": "D", "markerfacecolor": RED, "markeredgecolor": "white"},
    )
    ax.axhline(metric.chance or 0, color=GREY, linestyle="--", linewidth=1)
    ax.set(xlabel="Model", ylabel=metric.label)
    splits = scores["repeat"].nunique()
    about = f"{metric.label} is summarised over {splits} random splits of {case.dataset}."
    caption = f"Figure 7. {about} Diamonds are means; the line is chance."

    names = {"count": "splits", "mean": "mean", "25%": "q1", "50%": "median", "75%": "q3"}
    spread = by_model.describe()[list(names)].rename(columns=names).astype({"splits": int})
    headers = {"mean": "Mean", "q1": "First quartile", "median": "Median", "q3": "Third quartile"}
    columns = [Column("Model", lambda row: labels[row["model"]]), Column("Splits", "splits")]
    columns += [Column(header, key, partial(number, digits=3)) for key, header in headers.items()]
    table = Table(about, spread.reset_index(), columns, name="many_splits")
    return [Chart(figure, caption, name="figure7"), table]


def _parity_tables(dataset: str, importances: pd.Series, sums: Records) -> list[Table]:
    bits = standing_out(importances)
    ranked = importances.sort_values(ascending=False).rename_axis("column")
    data = ranked.reset_index(name="importance").assign(stands_out=ranked.index.isin(bits))
    of_importances = [
        Column("Column", "column"),
        Column("Importance (%)", "importance", points),
        Column("Above the widest gap", lambda row: "yes" if row["stands_out"] else ""),
    ]
    of_sums = [
        Column("Sum", "sum", "{:g}".format),
        Column("Rows", "rows", "{:,}".format),
        Column("Mean outcome", "mean_outcome", partial(number, digits=2)),
    ]
    forest = f"These are a forest's importances on all rows of {dataset}."
    outcome = f"The outcome of {dataset} is tabulated by the sum of {listing(bits)}."
    return [
        Table(forest, data, of_importances, name="parity_importances"),
        Table(outcome, sums, of_sums, name="parity_sums"),
    ]


def _appendix_fits(scores: pd.DataFrame) -> Table:
    data = scores[["dataset", "cv_r2", "n_terms"]].copy()
    data.insert(1, "lambda", scores["model"].map({"srl_zv": "best", "srl_zv_1se": "1-SE"}))
    columns = [
        Column("Dataset", "dataset"),
        Column("λ", "lambda", text=True),
        Column(LABELS["cv_r2"], "cv_r2", partial(number, digits=3)),
        Column("Terms", "n_terms", partial(number, digits=0)),
    ]
    caption = "Appendix. The SRL is fitted on all rows, with the filter zv."
    return Table(caption, data, columns, name="appendix_fits")


def _appendix_terms(terms: pd.DataFrame) -> Table:
    columns = [
        Column("Term", "term"),
        Column("Coefficient", "coefficient", number),
        Column("z", "z", partial(number, digits=2)),
        Column("Local FDR", "local_fdr", partial(number, digits=3)),
    ]
    caption = "Appendix. The 1-SE models have these terms."
    return Table(caption, terms, columns, name="appendix_terms", heading=itemgetter("dataset"))


def _appendix_datasets(described: pd.DataFrame) -> Table:
    def summary(row: dict[str, Any]) -> str:
        if pd.isna(row["level"]):
            return "{median:,.5g} ({q1:,.5g}, {q3:,.5g})".format_map(row).replace("-", "−")
        return f"{row['count']:,.0f} ({points(row['share'])}%)"

    columns = [
        Column("Column", "column"),
        Column("Level", "level", lambda level: MISSING if pd.isna(level) else level, text=True),
        Column("Median (quartiles), or rows (share)", summary),
    ]
    caption = "Appendix. The case studies' datasets are described after cleaning."
    return Table(
        caption, described, columns, name="appendix_datasets", heading=itemgetter("dataset")
    )
