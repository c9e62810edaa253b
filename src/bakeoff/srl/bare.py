"""TRANSITIONAL."""

from typing import Any

import numpy as np

from bakeoff.srl.terms.sums import TermSum


class BareModel:
    def __init__(self, equation: Any, folds: Any, names: Any) -> None:
        self.equation_, self.fold_models_, self.column_names_ = equation, folds, names
        self.encoder_, self.link_ = equation.encoder, equation.link.name
        self.terms_, self.coef_ = list(equation.terms), equation.coefs
        self.intercept_, self.rows_ = equation.intercept, equation.rows
        self.classes_ = np.array(equation.classes)

    def _selected(self) -> Any:
        return TermSum(self.equation_.terms, self.coef_, self.intercept_)

    def _hazard_by(self, horizon: float) -> float:
        return self.equation_.baseline.at(horizon)
