"""Figures 4 and 5: the effects in an SRL that was fitted on all rows."""

import json
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from bakeoff.engine.config.analysis_options import EffectFigure, EffectPlot
from bakeoff.errors import Refused
from bakeoff.meta_analysis.peterson.exhibit_files import title
from bakeoff.render import style
from bakeoff.render.style import Chart
from bakeoff.render.text import listing


def effects_figure(
    name: str, case: EffectFigure, stored: dict[str, Any], data: tuple[Any, Any] | None
) -> Chart:
    """`stored` is the estimator's JSON. Without `data` there are no residuals."""
    from bakeoff.srl import from_json  # slow to import, and few studies need it
    from bakeoff.srl.explain.effects import find_column

    try:
        model = from_json(json.dumps(stored))
        for plot in case.plots:
            find_column(model, plot.x)
        plots = _with_effects(case.plots, model)
        figure, axes = style.panels(len(plots), 2.1)
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # see the caption
            for ax, plot in zip(axes, plots, strict=True):
                model.plot_effect(plot.x, plot.by, plot.at, data if plot.residuals else None, ax=ax)
                for entry in ax.get_legend().get_texts() if ax.get_legend() else []:
                    entry.set_fontsize("medium")
    except ValueError as error:
        raise Refused(f"case_studies.effects.{name}: {error}") from error
    caption = (
        f"{title(name)}. Effects in the SRL fitted on all rows of {case.dataset}"
        + (", by least squares on classes coded 0 and 1" * bool(case.settings.get("least_squares")))
        + ". Other predictors sit at their median or commonest level, so products with them are "
        "not shown."
    )
    if flat := [asked.x for asked, plot in zip(case.plots, plots, strict=True) if plot != asked]:
        caption += f" No selected term involves {listing(flat)}, so the strongest others are shown."
    if data is not None and any(plot.residuals for plot in plots):
        caption += " Points are partial residuals."
    return Chart(name, caption, figure)


def _with_effects(plots: Sequence[EffectPlot], model: Any) -> list[EffectPlot]:
    """The strongest predictors that are not yet shown take the place of those with no term."""
    terms = (model.terms_[j] for j in np.argsort(-np.abs(model.z_), kind="stable"))
    strongest = list(dict.fromkeys(column for term in terms for column in term.columns))
    spare = (EffectPlot(x=x) for x in strongest if x not in {plot.x for plot in plots})
    return [plot if plot.x in strongest else next(spare, plot) for plot in plots]
