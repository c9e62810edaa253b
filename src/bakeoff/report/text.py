"""How names and numbers are spelled for readers."""

from collections.abc import Iterable
from math import isfinite

MISSING = "–"
MODELS = {
    "srl": "SRL",
    "srl_plus": "SRL+",
    "lasso": "Lasso",
    "nn": "NN",
    "rf": "RF",
    "svm": "SVM",
    "svm_rbf": "SVM (RBF)",
    "xgb": "XGB",
    "xgb_tuned": "XGB (tuned)",
    "ebm": "EBM",
    "baseline": "Baseline",
}
MODELS_IN_FULL = {
    "srl": "sparsity-ranked lasso",
    "srl_plus": "sparsity-ranked lasso with further kinds of term",
    "nn": "neural network",
    "rf": "random forest",
    "svm": "linear support vector machine",
    "svm_rbf": "support vector machine with a radial kernel",
    "xgb": "extreme gradient boosting",
    "ebm": "explainable boosting machine",
    "baseline": "the mean or the class share",
}
TASKS = {"regression": "Continuous", "binary": "Binary", "both": "Both tasks"}
METRICS = {
    "cv_r2": "CV R² (tuning score)",
    "test_r2": "Test R²",
    "test_rmse": "Test RMSE",
    "test_auc": "Test AUC",
    "test_accuracy": "Accuracy",
    "majority_accuracy": "Majority guess",
    "test_balanced_accuracy": "Balanced accuracy",
    "test_precision": "Precision",
    "test_recall": "Recall",
    "test_f1": "F1",
    "test_mcc": "MCC",
    "test_average_precision": "Average precision",
    "test_log_loss": "Log loss",
    "test_brier": "Brier score",
    "fit_seconds": "Run time (s)",
    "n_terms": "Terms",
    "stability": "Stability",
}
TASK_SCORES = {"regression": "Continuous outcomes: test R²", "binary": "Binary outcomes: test AUC"}


def model_name(model: str) -> str:
    return MODELS.get(model, model)


def glossary(models: Iterable[str]) -> str:
    """'SRL: sparsity-ranked lasso; RF: random forest.', or nothing if no name needs it."""
    known = [
        f"{MODELS[model]}: {MODELS_IN_FULL[model]}" for model in models if model in MODELS_IN_FULL
    ]
    return "; ".join(known) + "." if known else ""


def number(value: float, digits: int = 1, signed: bool = False) -> str:
    """Fixed decimals, with a true minus sign, no negative zero, and a dash if missing."""
    if not isfinite(value):
        return MISSING
    sign = "+" if signed and round(value, digits) else ""
    return f"{value:{sign}z,.{digits}f}".replace("-", "−")


def points(proportion: float, digits: int = 1, signed: bool = False) -> str:
    return number(100 * proportion, digits, signed)


def interval(estimate: float, low: float, high: float, digits: int = 1) -> str:
    """A difference and its interval, from proportions to points: '+1.2 (−0.3, 2.7)'."""
    ends = f" ({points(low, digits)}, {points(high, digits)})" if isfinite(low) else ""
    return points(estimate, signed=True) + ends


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else number(p, 3 if p < 0.1 else 2)


def metric(name: str, value: float) -> str:
    """A column of scores.csv: scores in points, anything else in its own units."""
    if name == "test_rmse" and isfinite(value):
        return number(value, 0) if value >= 1000 else f"{value:.4g}"
    digits = {"test_log_loss": 3, "test_brier": 3, "stability": 2, "fit_seconds": 2, "n_terms": 0}
    return number(value, digits[name]) if name in digits else points(value)


def term_kind(kind: str) -> str:
    name = kind.rstrip("0123456789")
    order = kind.removeprefix(name)
    if name == "interaction" and order:
        return f"Products of {int(order) + 1}"
    plain = {"main": "Main effects", "power2": "Squares", "power3": "Cubes"}
    return plain.get(kind, f"{name.replace('_', ' ').capitalize()} {order}".strip())


def setting(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def margin(proportion: float) -> str:
    return f"{100 * proportion:g} point{'' if proportion == 0.01 else 's'}"


def listing(words: Iterable[str], limit: int = 12) -> str:
    """'a, b and c'; past the limit, 'a, b and 5 more'."""
    words = list(words)
    if len(words) > limit:
        words = [*words[: limit - 1], f"{len(words) - limit + 1} more"]
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)


def count(n: int, noun: str) -> str:
    return f"{n:,.0f} {noun}{'' if n == 1 else 's'}"
