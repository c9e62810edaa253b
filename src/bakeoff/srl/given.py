"""The estimators of terms that the user gives: no search, and no shrinkage."""

import warnings
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from bakeoff.srl.base import TermModel
from bakeoff.srl.classification import TermClassifier
from bakeoff.srl.equation import Equation, nonzero_terms
from bakeoff.srl.explain.summary import Tuning
from bakeoff.srl.explain.terms_file import has_log_link, term_lines
from bakeoff.srl.inference.fitting import assessed
from bakeoff.srl.likelihood import Fit, fit_terms
from bakeoff.srl.regression import TermRegressor
from bakeoff.srl.sample import Sample
from bakeoff.srl.saved import SavedSearch
from bakeoff.srl.selection import CrossValidation, Fold
from bakeoff.srl.survival import TermSurvival
from bakeoff.srl.terms.columns import Encoded
from bakeoff.srl.terms.encoding import Encoder
from bakeoff.srl.terms.expressions import Label, nodes
from bakeoff.srl.terms.lines import Line, whole_text
from bakeoff.srl.terms.links import LINKS
from bakeoff.srl.terms.notation import variable
from bakeoff.srl.terms.reading import columns_for, read_terms
from bakeoff.srl.terms.term import Term

Found = Sequence[tuple[Line, Term]]

SEPARATIONS = {  # by link
    "log": "the outcome is 0 in all of a group of rows",
    "hazard": "a group of rows has no event, or all the first ones (a monotone likelihood)",
}


class SavedGiven(SavedSearch):
    notes_: list[str]


@dataclass(kw_only=True, eq=False, repr=False)
class _Given(TermModel):
    terms: Any = None
    strict: bool = True
    searched: list[str] | None = None
    intervals: bool = True
    cv: Any = 5
    random_state: Any = 0

    _saved = SavedGiven
    _rounds_weights = False

    def _folds(self, frame: pd.DataFrame, outcome: np.ndarray, groups: Any) -> list[Fold]:
        return [] if self.cv is None else super()._folds(frame, outcome, groups)

    def _fit(self, sample: Sample) -> None:
        if not isinstance(self.terms, Collection | None):
            raise ValueError("terms must be a text or a list of lines, such as a file's content.")
        family = sample.family
        strict = self.strict and self.terms is not None
        texts = list(map(variable, self.column_names_)) if self.terms is None else self.terms
        encoder = Encoder(columns_for(texts, sample.frame, strict))
        table = encoder.encode(sample.frame)
        constant = set(self.column_names_) - encoder.by_name.keys()
        found = read_terms(texts, encoder.by_name, table, constant, strict)
        terms = tuple(term for _, term in found)
        values = np.reshape([term.values(table) for term in terms], (len(terms), len(family)))

        fit = fit_terms(family, values)
        faults = _collinear_notes(fit, found)
        if faults and strict:
            raise ValueError(" ".join(faults[:5]))
        self.notes_ = faults + _separation_notes(fit, found, family.link)
        self.notes_ += _absent_level_notes(found, table)
        for note in self.notes_ if self.strict else ():
            warnings.warn(note, stacklevel=4)

        def equation(fit: Fit) -> Equation:
            link = LINKS[family.link]
            return Equation(encoder, link, terms, fit.coefs, fit.intercept)

        fitted = equation(fit)
        self._keep_equation(replace(fitted, forced=self._forced(fitted)), sample, table)
        if self.intervals:
            searched = bool(self.searched)
            [self._candidates] = assessed([self._candidates], 0, sample, table, searched)
        self.z_ = _z(self._candidates)
        self.local_fdr_ = np.full(len(terms), np.nan)
        self.candidate_counts_ = dict(Counter(term.kind for term in terms))
        self.tuning_ = Tuning("size", (len(terms),), 0)
        self.fold_models_ = [equation(each).nonzero() for each in self._validate(sample, values)]

    def _forced(self, equation: Equation) -> frozenset[Term]:
        lines = zip(equation.terms, term_lines(equation), strict=True)
        return frozenset(term for term, line in lines if line not in (self.searched or ()))

    def _validate(self, sample: Sample, values: np.ndarray) -> list[Fit]:
        """Refit the coefficients in each fold, and score the held-out rows."""
        family = sample.family
        fits = []
        predictions = []
        for train, test in sample.folds:
            seen = values[:, train]
            fit = fit_terms(family.take(train), seen)
            new = values[:, test].clip(seen.min(axis=1)[:, None], seen.max(axis=1)[:, None])
            fits.append(fit)
            eta = fit.intercept[..., None] + fit.coefs.T @ new
            predictions.append(family.prediction(eta)[None])
        if fits:
            self._keep_validation(CrossValidation.of(sample.folds, predictions, family), sample, 0)
        else:
            self.cv_error_ = self.cv_se_ = np.full(1, np.nan)
            self.cv_r2_ = self.null_error_ = np.nan
        return fits

    def _heading(self) -> str:
        lines = ["as given, with no search and no shrinkage"]
        if self.cv is not None:
            lines.append(f"{self._cv_scores()}: flattered if the terms were chosen on these rows")
        return "\n".join([*lines, *self.notes_])


def _named(found: Found, positions: Sequence[int]) -> str:
    """Some terms by their lines. Of a line that gives several, the terms are named too."""
    sizes = Counter(line for line, _ in found)
    names = []
    for line, count in Counter(found[j][0] for j in positions).items():
        its_terms = ", ".join(found[j][1].name for j in positions if found[j][0] == line)
        names.append(str(line) if count == sizes[line] else f"{its_terms} in {line}")
    return " and ".join(names)


def _collinear_notes(fit: Fit, found: Found) -> list[str]:
    notes = []
    for j, parts in fit.collinear.items():
        fault = f"is collinear with {_named(found, parts)}" if parts else "is the same in every row"
        notes.append(f"The term of {_named(found, [j])} {fault}, so it can have no coefficient.")
    return notes


def _separation_notes(fit: Fit, found: Found, link: str) -> list[str]:
    if not fit.separating:
        return []
    fault = SEPARATIONS.get(link, "some rows' class can be told, or ruled out, for certain")
    return [
        f"There is separation in {_named(found, fit.separating)}: {fault}. Only a slight penalty "
        "keeps the coefficients finite. Drop a term, merge levels or move a knot."
    ]


def _absent_level_notes(found: Found, table: Encoded) -> list[str]:
    """A table may name a level that no row has, but that may also be a misspelling."""
    notes = []
    for line, term in found:
        for label in {node for node in nodes(term.expression) if isinstance(node, Label)}:
            present = set(np.unique(table[label.column]).tolist())
            absent = [level for level, at in label.positions.items() if at not in present]
            if absent:
                notes.append(f"No row has the levels {absent}, which {line} names.")
    return notes


def _z(equation: Equation) -> np.ndarray:
    """Each coefficient over its standard error. With several classes, their widest contrast's."""
    if equation.uncertainty is None:
        return np.full(len(equation.terms), np.nan)
    errors = np.full(len(equation.terms), np.inf)
    errors[nonzero_terms(equation.coefs)] = equation.uncertainty.of_terms[:, 1]
    coefs = np.ptp(equation.coefs, axis=1) if equation.link.has_scores else equation.coefs
    return coefs / np.maximum(errors, 1e-100)


@dataclass(kw_only=True, eq=False, repr=False)
class EquationRegressor(TermRegressor, _Given):
    """The least-squares or Poisson fit of exactly the terms that you give.

    Inputs are clipped to their training range, and blanks are filled with the median or the
    commonest level. It explains and saves itself as `SparsityRankedRegressor` does.

    Parameters
    ----------
    terms : str or list of str, optional
        The text of a terms.txt, as any estimator's `terms_text()` gives it, or a list of its
        lines. By default each column is a line.
    strict : bool, default True
        Whether to refuse a level that no row has and a term that is constant or collinear, and to
        warn of separation. Pass False to refit the terms on a part of the rows, as in
        cross-validation: a term that cannot be fitted is then left out.
    searched : list of str, optional
        The lines of a `terms_text()` that a search of these same rows found. The confidence
        intervals then allow for that search. Without it they are the ordinary ones.
    family : {"auto", "gaussian", "poisson"}, default "auto"
        "poisson" gives a log link to any outcome that is not negative. "auto" takes it if there is
        an `exposure`, or if `terms` has the comment line `# link: log`.
    intervals : bool, default True
        False saves the time of the confidence intervals and of the summary's cautions.
    cv : int, splitter, (train, test) index pairs or None, default 5
        Only scores the equation. None saves that time.
    random_state : int, RandomState or None, default 0
        Seeds the folds when `cv` is a number.

    Attributes
    ----------
    equation_ : Equation
    terms_, coef_, z_
        In the order of the lines, and in the columns' own units.
    notes_ : list of str
        Which lines are collinear, separate the outcome, or name a level that no row has.
    cv_r2_, cv_predictions_, fold_models_
        Of the same terms, refitted in each fold.

    Examples
    --------
    >>> model = EquationRegressor(terms=["bmi", "max(bp - 90, 0)", "s1 / s3"]).fit(X, y)
    >>> model.coef_.round(1).tolist()
    [7.2, 1.7, 12.7]
    """

    family: Literal["auto", "gaussian", "poisson"] = "auto"

    def _has_log_link(self) -> bool:
        is_asked = isinstance(self.terms, Collection) and has_log_link(whole_text(self.terms))
        return is_asked if self.family == "auto" else self.family == "poisson"


class EquationClassifier(TermClassifier, _Given):
    """The logistic regression on exactly the terms that you give.

    With more than two classes it is multinomial, and the first class's score is 0.

    See Also
    --------
    EquationRegressor : Has the same parameters and attributes, and `family`.

    Examples
    --------
    >>> EquationClassifier(terms=["bmi", "bmi * (sex == 2)"]).fit(X, y > 140).coef_.shape
    (2,)
    """


class EquationSurvival(TermSurvival, _Given):
    """The Cox model of exactly the terms that you give, with Efron's rule for ties.

    See Also
    --------
    EquationRegressor : Has the same parameters and attributes, and `family`.

    Examples
    --------
    >>> EquationSurvival(terms=["bmi", "log(s5)"]).fit(X, outcome).predict_risk(X, 100).shape
    (442,)
    """
