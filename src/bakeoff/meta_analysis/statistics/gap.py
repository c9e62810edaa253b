"""When does transparency cost something? The gap to the black boxes, against traits of the data."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

TRAITS = ["rows", "features", "imbalance", "signal"]
SIZES = ["rows", "features"]  # on a log scale
MIN_RESIDUAL_DF = 5


@dataclass(frozen=True)
class Gap:
    rival: str
    datasets: pd.DataFrame  # dataset, gap, and the traits that are known and vary
    slopes: pd.DataFrame  # trait, datasets, estimate, ci_low, ci_high, p; empty if too few datasets


def gap(
    means: pd.DataFrame,
    reference: str,
    black_boxes: Collection[str],
    traits: pd.DataFrame,
    family: Mapping[str, str],
) -> Gap | None:
    """The strongest black box of the study less the reference. `traits` is indexed by dataset.

    The rival is the same on every dataset: taking each one's best would show a gap by luck alone.
    A duplicate family is one point.
    """
    if reference not in means or reference in black_boxes:
        return None
    gaps = means.filter(black_boxes).sub(means[reference], axis=0).dropna(axis=1, how="all")
    if gaps.empty:
        return None
    rival = gaps.mean().idxmax()
    points = pd.DataFrame({"gap": gaps[rival]}).join(traits)
    points = points.filter(["gap", *TRAITS]).dropna(axis=1, how="all").dropna()
    points = points.groupby(lambda name: family.get(name, name)).mean()
    varied = [trait for trait in TRAITS if trait in points and points[trait].nunique() > 1]
    points = points[["gap", *varied]]
    return Gap(rival, points.reset_index(names="dataset"), _slopes(points))


def _slopes(points: pd.DataFrame) -> pd.DataFrame:
    """One regression on all traits, with HC3 errors, since gaps vary more on small datasets."""
    design = points.drop(columns="gap").apply(lambda x: np.log10(x) if x.name in SIZES else x)
    design = design.assign(intercept=1.0)
    columns = ["trait", "datasets", "estimate", "ci_low", "ci_high", "p"]
    terms = design.shape[1]
    if len(design) - terms < MIN_RESIDUAL_DF or np.linalg.matrix_rank(design) < terms:
        return pd.DataFrame(columns=columns)
    from statsmodels.regression.linear_model import OLS  # slow to import, and seldom needed

    fit = OLS(points["gap"], design).fit(cov_type="HC3", use_t=True)
    table = pd.concat([fit.params, fit.conf_int(), fit.pvalues], axis=1).drop("intercept")
    table.insert(0, "datasets", len(design))
    return table.reset_index().set_axis(columns, axis=1)
