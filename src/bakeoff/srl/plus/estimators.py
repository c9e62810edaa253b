"""srl_plus as scikit-learn estimators."""

from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from bakeoff.srl.base import TermClassifier, TermModel, TermRegressor
from bakeoff.srl.plus.evidence import screened_fdr, selected_z
from bakeoff.srl.plus.ladder import Model, choose, climb, on_all_rows
from bakeoff.srl.plus.rung import Data
from bakeoff.srl.plus.vocabulary import Vocabulary, learn_clipped_columns
from bakeoff.srl.selection import Fold
from bakeoff.srl.solver.families import FAMILIES, LINKS
from bakeoff.srl.terms.columns import Numeric
from bakeoff.srl.terms.encoding import Encoder

# Terms are sought on a sample of a long table: the wider the table, the smaller the sample.
SEARCH_CELLS = 15_000_000
LEAST_SEARCH_ROWS, MAX_SEARCH_ROWS = 2_000, 12_000


def _sample(data: Data, size: int, random_state: Any) -> Data:
    """Rows at random, with a rare class kept whole or up to half of the sample."""
    rows = check_random_state(random_state).permutation(len(data.y))
    if data.binary:
        rare = data.y[rows] == (data.y.mean() < 0.5)
        rows = np.concatenate([rows[rare][: size // 2], rows[~rare]])
    kept = np.zeros(len(data.y), bool)
    kept[rows[:size]] = True
    kept[[side[0] for fold in data.folds for side in fold]] = True  # so that no fold is empty
    position = np.cumsum(kept) - 1
    folds = [(position[a[kept[a]]], position[b[kept[b]]]) for a, b in data.folds]
    table = {name: cells[kept] for name, cells in data.table.items()}
    return replace(data, table=table, y=data.y[kept], folds=folds)


class _SRLPlus(TermModel):
    _parameter_constraints: dict[str, list[Any]] = {
        "cv": ["cv_object"],
        "n_jobs": [Integral, None],
        "random_state": ["random_state"],
    }

    def __init__(self, *, cv: Any = 10, n_jobs: int | None = None, random_state: Any = 0) -> None:
        self.cv = cv
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _fit(self, frame: pd.DataFrame, y: np.ndarray, folds: list[Fold]) -> None:
        columns = learn_clipped_columns(frame)
        self.encoder_ = Encoder(columns)
        table = self.encoder_.encode(frame)
        vocabulary = Vocabulary(columns, table, len(y))
        numeric = frozenset(column.name for column in columns if isinstance(column, Numeric))
        binary = isinstance(self, TermClassifier)
        data = Data(vocabulary, table, numeric, y, folds, binary, self.n_jobs)

        size = SEARCH_CELLS // max(len(vocabulary.entries), 1)
        size = min(max(size, LEAST_SEARCH_ROWS), MAX_SEARCH_ROWS)
        searched = data if len(y) <= size else _sample(data, size, self.random_state)
        models = climb(searched)
        chosen = choose(searched, models)
        self.designs_ = pd.DataFrame(
            {
                "design": model.rung.name,
                "link": LINKS[model.rung.family],
                "terms": model.rung.sizes[model.rung.best],
                "cv_error": model.rung.validation.error[model.rung.best],
                "chosen": model is chosen,
            }
            for model in models
        )
        self._keep(data, chosen if searched is data else on_all_rows(data, chosen))

    def _keep(self, data: Data, model: Model) -> None:
        rung, index = model.rung, model.rung.best
        full, *fold_fits = rung.fits
        in_folds = [fit.effects(index) for fit in fold_fits]
        # A term that only a fold found gets an infinite weight.
        others = [product for found in in_folds for product in found]
        products = list(dict.fromkeys(full.candidates.products + others))
        weights = np.full(len(products), np.inf)
        weights[: len(full.candidates.weights)] = full.candidates.weights

        path = full.path
        if rung.family == "poisson":
            path = replace(path, intercepts=path.intercepts + np.log(data.unit(rung.family)))
        terms = [data.vocabulary.term(product) for product in products]
        self.link_ = LINKS[rung.family]
        self._keep_path(terms, weights, rung.lambdas, path, index)
        self._keep_validation(rung.validation, data.y, FAMILIES[data.scoring], index)
        self.fold_support_ = np.array([[p in found for p in products] for found in in_folds], bool)

        self.candidate_counts_ = dict(+model.examined)
        self.z_, self.local_fdr_ = np.full((2, len(terms)), np.nan)
        chosen = np.flatnonzero(self.coef_)
        self.z_[chosen] = selected_z(data, rung)
        examined = np.array([model.examined[terms[j].kind] for j in chosen])
        self.local_fdr_[chosen] = screened_fdr(self.z_[chosen], examined)


class SRLPlusRegressor(TermRegressor, _SRLPlus):
    """A short equation of numbers, levels, logarithms, hinges, steps and their products.

    It has nothing to tune: cross-validation chooses how rich the terms are, whether a skewed
    outcome gets a log link, and lambda. Its CV scores have been through those choices, so they are
    flattered. It explains and saves itself as `SparsityRankedRegressor` does, and `designs_` lists
    the models that it tried.

    Parameters
    ----------
    cv : a number of folds, a splitter, or (train, test) index pairs.
    n_jobs : threads for the folds. The results do not depend on it.
    random_state : seeds the folds when `cv` is a number, and the sample of a long table.

    >>> from sklearn.datasets import make_friedman1
    >>> X, y = make_friedman1(500, noise=1, random_state=0)
    >>> SRLPlusRegressor().fit(X, y).cv_r2_ > 0.9
    True
    """


class SRLPlusClassifier(TermClassifier, _SRLPlus):
    """`SRLPlusRegressor` for two classes: the equation gives the log odds."""
