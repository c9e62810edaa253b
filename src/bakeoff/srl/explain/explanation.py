"""A fitted model in words and numbers: its summary and its equation."""

from dataclasses import dataclass
from math import prod
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bakeoff.srl.terms.columns import Factor
from bakeoff.srl.terms.pieces import Power, quoted, variable

if TYPE_CHECKING:
    from bakeoff.srl.base import TermModel

LEFT_SIDES = {"identity": "prediction", "logit": "log_odds", "log": "log_prediction"}


@dataclass(frozen=True, repr=False)
class Summary:
    heading: str
    terms: pd.DataFrame  # term, kind, coefficient, z, local_fdr; the surest first
    counts: pd.DataFrame  # kind, selected, candidates

    def __repr__(self) -> str:
        tables = [table for table in (self.counts, self.terms) if len(table)]
        texts = [table.to_string(index=False, float_format="{:.3g}".format) for table in tables]
        return "\n\n".join([self.heading, *texts])


def summarise(model: "TermModel") -> Summary:
    chosen = _selected(model)
    terms = pd.DataFrame(
        {
            "term": [model.terms_[j].name for j in chosen],
            "kind": [model.terms_[j].kind for j in chosen],
            "coefficient": model.coef_[chosen],
            "z": model.z_[chosen],
            "local_fdr": model.local_fdr_[chosen],
        }
    )
    counts = pd.DataFrame(
        [(kind, (terms["kind"] == kind).sum(), n) for kind, n in model.candidate_counts_.items()],
        columns=["kind", "selected", "candidates"],
    ).sort_values("kind", key=lambda kinds: kinds != "main", kind="stable", ignore_index=True)
    at = int(np.abs(model.lambdas_ - model.lambda_).argmin())
    heading = f"{len(terms)} of {counts['candidates'].sum()} terms at lambda = {model.lambda_:.4g}"
    if hasattr(model, "marginal_fdr_"):
        heading += f"; marginal FDR {model.marginal_fdr_[at]:.2f}"
    heading += (
        f"\nCV error {model.cv_error_[at]:.4g} (SE {model.cv_se_[at]:.2g}), "
        f"CV R² {model.cv_r2_:.3f}: tuning scores, so somewhat flattered"
    )
    return Summary(heading, terms, counts)


def _selected(model: "TermModel") -> np.ndarray:
    """The nonzero terms by rising local FDR, then by falling |z|."""
    chosen = np.flatnonzero(model.coef_)
    return chosen[np.lexsort((-np.abs(model.z_[chosen]), model.local_fdr_[chosen]))]


def equation_table(model: "TermModel", digits: int) -> pd.DataFrame:
    """Products and powers stay centred: multiplied out, a few terms would become many."""
    intercept, rows = model.intercept_, []
    for j in _selected(model):
        pieces = model.terms_[j].pieces
        coefficient = model.coef_[j] / prod(piece.unit for piece in pieces)
        match pieces:
            # Far from zero, an uncentred column would cancel the intercept's printed digits.
            case [Power(column, mean, sd, degree=1)] if abs(mean) < 100 * sd:
                intercept -= coefficient * mean
                rows.append((variable(column), coefficient))
            case _:
                rows.append((" * ".join(piece.formula(digits) for piece in pieces), coefficient))
    return pd.DataFrame([("(intercept)", intercept), *rows], columns=["term", "coefficient"])


def equation(model: "TermModel", digits: int) -> str:
    (_, intercept), *rows = equation_table(model, digits).itertuples(index=False)
    lines = [f"{LEFT_SIDES[model.link_]} = (", f"    {intercept:.{digits}g}"]
    lines += [f"    {'-' if b < 0 else '+'} {abs(b):.{digits}g} * {term}" for term, b in rows]
    return "\n".join([*lines, ")", *_notes(model, digits)])


def _notes(model: "TermModel", digits: int) -> list[str]:
    """What else a person needs to get the model's predictions by hand."""
    notes = []
    if model.link_ == "logit":
        notes.append(f"The odds are those of class {quoted(str(model.classes_[1]))}.")
    used = {name for j in np.flatnonzero(model.coef_) for name in model.terms_[j].columns}
    for column in model.encoder_.columns:
        if column.name not in used:
            continue
        rules = []
        if isinstance(column, Factor):
            typical = quoted(column.labels[column.typical])
        else:
            shown = digits + int(np.log10(max(abs(column.typical) / column.sd, 1)))
            typical = f"{column.typical:.{shown}g}"
            if column.clipped:
                rules.append(f"held within {column.low:.{shown}g} and {column.high:.{shown}g}")
        fill = typical if model.encoder_.donors is None else "from the nearest training rows"
        notes.append(f"{variable(column.name)}: {'; '.join([*rules, f'if missing, {fill}'])}.")
    return [f"# {' '.join(note.splitlines())}" for note in notes]
