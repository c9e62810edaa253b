"""Each scored row's main reasons in words. For speed, they are written by whole columns."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow as pa

from bakeoff.srl.equation import Equation
from bakeoff.srl.explain.reasons import effects_by_row
from bakeoff.srl.terms.columns import Encoded

# What an effect on the linear predictor multiplies, by the link.
MULTIPLIED = {"logit": "odds ", "multinomial": "odds ", "log": "", "hazard": "hazard "}
NEGLIGIBLE = 0.005  # in the logarithm of a ratio, which would show as 1
NEGLIGIBLE_SHARE = 0.001  # of a row's strongest effect


def main_reasons(
    equation: Equation, table: Encoded, eta: np.ndarray, cells: Mapping[str, pd.Series], count: int
) -> list[pd.Series]:
    """Give columns of text such as `age = 71 (odds ×2.3)`, the strongest first. Some may be "".

    `cells` has each predictor as it was written, and blank where it was read as missing.
    """
    by_name = effects_by_row(equation, table, equation.typical_rows(1), _contrast(eta))
    effects = np.array(list(by_name.values()))
    strengths = np.abs(effects)
    link = equation.link.name
    least = NEGLIGIBLE if link in MULTIPLIED else NEGLIGIBLE_SHARE * strengths.max(axis=0)
    causes = pd.concat([_causes(name, cells[name]) for name in by_name], ignore_index=True)
    rows = np.arange(effects.shape[1])
    reasons = []
    for _ in range(min(count, len(by_name))):
        best = strengths.argmax(axis=0)
        cause = causes.take(best * len(rows) + rows).reset_index(drop=True)
        reason = cause + _sizes(effects[best, rows], link)
        reasons.append(reason.where(strengths[best, rows] > least, ""))
        strengths[best, rows] = -1
    return reasons


def _contrast(eta: np.ndarray) -> np.ndarray | None:
    """With several classes, set the likeliest against the next."""
    if eta.ndim == 1:
        return None
    first, second = np.argsort(-eta, axis=0, kind="stable")[:2]
    classes = np.arange(len(eta))[:, None]
    return 1.0 * (classes == first) - (classes == second)


def _causes(name: str, cells: pd.Series) -> pd.Series:
    """Arrow writes numbers far more quickly than pandas, and whole ones without a decimal."""
    typed = pa.array(cells if cells.dtype.kind in "iuf" else cells.astype("str"), from_pandas=True)
    text = pd.Series(typed.cast(pa.large_string()), dtype="str")
    return (f"{name} = " + text).fillna(f"{name} is missing")


def _sizes(effects: np.ndarray, link: str) -> pd.Series:
    """Write them to three figures, of which few differ, so that each is spelled once."""
    values = np.exp(effects.clip(-300, 300)) if link in MULTIPLIED else effects
    unit = 10.0 ** (np.floor(np.log10(np.abs(values).clip(1e-300))) - 2)
    codes, distinct = pd.factorize((values / unit).round() * unit)
    form = f" ({MULTIPLIED[link]}×{{:.12g}})" if link in MULTIPLIED else " ({:+.12g})"
    return pd.Series(pd.array(list(map(form.format, distinct.tolist())), dtype="str").take(codes))
