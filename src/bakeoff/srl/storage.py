"""A fitted model as versioned JSON: its selected terms and its CV curve, and nothing per row."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np

from bakeoff.srl.terms.columns import Factor, Numeric
from bakeoff.srl.terms.encoding import Encoder
from bakeoff.srl.terms.pieces import Piece, Term

if TYPE_CHECKING:
    from bakeoff.srl.base import TermModel

FORMAT, VERSION = "bakeoff.srl", 1
PLAIN = (
    "link_",
    "intercept_",
    "lambda_",
    "null_error_",
    "cv_r2_",
    "candidate_counts_",
    "column_names_",
    "n_features_in_",
)
BY_TERM = ("coef_", "penalty_weights_", "z_", "local_fdr_")
BY_LAMBDA = ("lambdas_", "cv_error_", "cv_se_", "expected_false_", "marginal_fdr_")
LABELS = ("classes_", "feature_names_in_")


def _numbers(array: np.ndarray) -> list[Any]:
    """JSON has no NaN."""
    return np.where(np.isfinite(array), array.astype(object), np.array(None)).tolist()


def _tagged(part: Any) -> dict[str, Any]:
    return {"type": type(part).__name__, **asdict(part)}


def _untagged(saved: dict[str, Any], classes: list[Any]) -> Any:
    fields = {name: tuple(v) if isinstance(v, list) else v for name, v in saved.items()}
    return {cls.__name__: cls for cls in classes}[fields.pop("type")](**fields)


def to_json(model: "TermModel", training_rows: bool) -> str:
    donors = model.encoder_.donors
    if donors is not None and not training_rows:
        raise ValueError(
            'A model with impute="knn" needs its training rows. Pass training_rows=True to save '
            'them with it, or fit with impute="simple".'
        )
    chosen = np.flatnonzero(model.coef_)
    parameters = {
        name: value.item() if isinstance(value, np.generic) else value
        for name, value in model.get_params(deep=False).items()
    }
    saved = {
        "format": FORMAT,
        "version": VERSION,
        "estimator": type(model).__name__,
        # Folds given as index pairs are per row, so only plain settings are kept.
        "parameters": {n: v for n, v in parameters.items() if isinstance(v, str | int | float)},
        "columns": [_tagged(column) for column in model.encoder_.columns],
        "terms": [
            {"kind": term.kind, "pieces": [_tagged(piece) for piece in term.pieces]}
            for term in (model.terms_[j] for j in chosen)
        ],
        **{name: getattr(model, name) for name in PLAIN},
        **{name: _numbers(getattr(model, name)[chosen]) for name in BY_TERM},
        **{name: _numbers(getattr(model, name)) for name in BY_LAMBDA if hasattr(model, name)},
        **{name: getattr(model, name).tolist() for name in LABELS if hasattr(model, name)},
        "training_rows": None if donors is None else _numbers(donors),
    }
    return json.dumps(saved, indent=1, allow_nan=False)


def load(text: str, estimators: list[type["TermModel"]]) -> "TermModel":
    saved = json.loads(text)
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise ValueError("This JSON is not a saved bakeoff.srl model.")
    if saved.get("version") != VERSION:
        raise ValueError(
            f"The model was saved in format version {saved.get('version')}, "
            f"and this release reads version {VERSION}."
        )
    try:
        return _restore(saved, estimators)
    except (KeyError, TypeError) as error:
        raise ValueError(f"The saved model is damaged: {error!r}.") from None


def _restore(saved: dict[str, Any], estimators: list[type["TermModel"]]) -> "TermModel":
    model = {cls.__name__: cls for cls in estimators}[saved["estimator"]](**saved["parameters"])
    model.__dict__.update({name: saved[name] for name in PLAIN})
    arrays = [*BY_TERM, *(name for name in BY_LAMBDA if name in saved)]
    model.__dict__.update({name: np.array(saved[name], float) for name in arrays})
    model.__dict__.update({name: np.array(saved[name]) for name in LABELS if name in saved})
    donors = saved["training_rows"]
    model.encoder_ = Encoder(
        [_untagged(column, [Numeric, Factor]) for column in saved["columns"]],
        None if donors is None else np.array(donors, float),
    )
    model.terms_ = [
        Term(term["kind"], tuple(_untagged(p, Piece.__subclasses__()) for p in term["pieces"]))
        for term in saved["terms"]
    ]
    return model
