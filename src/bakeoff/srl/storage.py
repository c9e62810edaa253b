"""A fitted model as versioned JSON: its selected terms and its CV curve, and nothing per row."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import fields, is_dataclass, replace
from functools import partial
from math import isfinite
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bakeoff.srl.bare import BareModel
from bakeoff.srl.plus import pieces  # noqa: F401 (its pieces join the family of Piece)
from bakeoff.srl.terms.columns import Column, Factor, Numeric, without_levels
from bakeoff.srl.terms.encoding import Encoder
from bakeoff.srl.terms.pieces import Piece, Term
from bakeoff.srl.terms.sums import TermSum, nonzero_terms

if TYPE_CHECKING:
    from bakeoff.srl.base import TermModel

FORMAT, VERSION = "bakeoff.srl", 2
MAX_FOLDS = 30  # leave-one-out would otherwise save a model for each row
ALWAYS = (
    "link_",
    "intercept_",
    "tuning_",
    "cv_error_",
    "cv_se_",
    "null_error_",
    "cv_r2_",
    "candidate_counts_",
    "column_names_",
    "n_features_in_",
)
OPTIONAL = ("classes_", "feature_names_in_", "baseline_")
BY_TERM = ("coef_", "z_", "local_fdr_", "rows_", "importance_")


def as_plain(model: "TermModel", training_rows: bool = False) -> dict[str, Any]:
    """What `to_json` writes."""
    donors = model.encoder_.donors
    if donors is not None and not training_rows:
        raise ValueError(
            'A model with impute="knn" needs its training rows. Pass training_rows=True to save '
            'them with it, or fit with impute="simple".'
        )
    chosen, selected, fitted = nonzero_terms(model.coef_), model._selected(), vars(model)
    kept = {
        "format": FORMAT,
        "version": VERSION,
        "estimator": type(model).__name__,
        "parameters": _parameters(model),
        "columns": _columns(model.encoder_, selected.columns),
        "terms": selected.terms,
        **{name: fitted[name] for name in (*ALWAYS, *OPTIONAL, *model._saved) if name in fitted},
        **{n: fitted[n][chosen] for n in (*BY_TERM, *model._saved_by_term) if n in fitted},
        "folds": _folds(model) if "fold_models_" in fitted else None,
        "training_rows": donors,
    }
    return _plain(kept)


def _parameters(model: "TermModel") -> dict[str, Any]:
    """Folds given as index pairs are per row, and a splitter or a generator is not plain."""
    return {
        name: value
        for name, value in model.get_params(deep=False).items()
        if name not in ("cv", "random_state") or isinstance(value, int | np.integer | None)
    }


def _columns(encoder: Encoder, used: set[str]) -> list[Column]:
    """An unused factor's levels stay private, unless the search for neighbours needs them."""
    return [
        replace(without_levels(column.name), has_blanks=column.has_blanks)
        if isinstance(column, Factor) and column.name not in used and encoder.donors is None
        else column
        for column in encoder.columns
    ]


def _folds(model: "TermModel") -> dict[str, Any]:
    """Enough for the band of an effect, so unused columns are fixed at their typical values."""
    used, typical = model._selected().columns, model.encoder_.typical_rows(1)
    position: dict[Term, int] = {}
    models = [
        {
            "terms": [position.setdefault(term, len(position)) for term in fold.terms],
            "coefs": fold.coefs,
            "intercept": fold.intercept,
        }
        for fold in (whole.only(used, typical) for whole in model.fold_models_[:MAX_FOLDS])
    ]
    return {"terms": list(position), "models": models}


def _plain(value: Any) -> Any:
    """What JSON can hold. It has no NaN."""
    if isinstance(value, float):
        return float(value) if isfinite(value) else None
    if isinstance(value, str | int):
        return value
    if is_dataclass(value):
        parts = {field.name: getattr(value, field.name) for field in fields(value)}
        return {"type": type(value).__name__, **_plain(parts)}
    if isinstance(value, pd.DataFrame):
        return {"type": "DataFrame", "data": _plain(value.to_dict("list"))}
    if isinstance(value, np.ndarray | np.generic | pd.Index):
        return _plain(value.tolist())
    if isinstance(value, dict):
        return {str(name): _plain(part) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(part) for part in value]
    return value


def upgraded(saved: Any) -> dict[str, Any]:
    """Any released form of a saved model in today's, with a model.json's further keys kept."""
    if isinstance(saved, dict) and isinstance(inner := saved.get("estimator"), dict):
        saved = saved | inner  # the first model.json held the estimator under a key
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise ValueError("This JSON is not a saved bakeoff.srl model.")
    if saved.get("version") not in (1, VERSION):
        raise ValueError(
            f"The model was saved in format version {saved.get('version')}, "
            f"and this release reads versions up to {VERSION}."
        )
    return _from_version_1(saved) if saved["version"] == 1 else saved


def _from_version_1(saved: dict[str, Any]) -> dict[str, Any]:
    """Every model had a lambda path, and the sparsity-ranked lasso had only sparseR's ways."""
    lambdas, parameters = saved["lambdas_"], saved["parameters"]
    if saved["estimator"].startswith("SparsityRanked"):
        parameters = parameters | {"rare_share": 0.05, "clip": False}
    tuning = {"name": "lambda", "values": lambdas, "index": lambdas.index(saved["lambda_"])}
    return saved | {
        "version": 2,
        "parameters": parameters,
        "terms": [{"type": "Term", **term} for term in saved["terms"]],
        "tuning_": {"type": "Tuning", **tuning},
        "folds": None,
    }


def load(text: str, estimators: list[type["TermModel"]]) -> "TermModel":
    from bakeoff.srl.selection import Tuning

    with _reporting_damage():
        saved = upgraded(json.loads(text))
        model = {cls.__name__: cls for cls in estimators}[saved["estimator"]](**saved["parameters"])
        _restore(model, saved, {*model._saved, *model._saved_by_term})
        model.tuning_ = _built(saved["tuning_"], {"Tuning": Tuning})
    return model


def load_bare(saved: Any) -> BareModel:
    """From parsed JSON, and without loading an estimator."""
    model = BareModel()
    with _reporting_damage():
        _restore(model, upgraded(saved))
    return model


def load_terms(saved: Any) -> tuple[Term, ...]:
    return _built(upgraded(saved)["terms"], _classes())


@contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    except (KeyError, IndexError, TypeError) as error:
        raise ValueError(f"The saved model is damaged: {error!r}.") from None


def _family(cls: Any) -> list[Any]:
    return [cls, *(member for child in cls.__subclasses__() for member in _family(child))]


def _classes() -> dict[str, Any]:
    return {cls.__name__: cls for cls in (Numeric, Factor, Term, pd.DataFrame, *_family(Piece))}


def _built(value: Any, classes: dict[str, Any]) -> Any:
    if isinstance(value, list):
        return tuple(_built(part, classes) for part in value)
    if not isinstance(value, dict):
        return value
    if (cls := classes[value["type"]]) is pd.DataFrame:
        return cls(value["data"])
    return cls(**{name: _built(part, classes) for name, part in value.items() if name != "type"})


def _restore(model: Any, saved: dict[str, Any], own: Collection[str] = ()) -> None:
    """Set all that was saved but `tuning_`, whose class belongs to the searches."""
    built = partial(_built, classes=_classes())
    if lacking := [name for name in (*ALWAYS, "coef_") if name not in saved]:
        raise KeyError(*lacking)
    for name in saved.keys() & {*ALWAYS, *OPTIONAL, *BY_TERM, *own} - {"tuning_"}:
        value = saved[name]
        if isinstance(value, list) and name != "column_names_":
            value = np.array(value, float if None in value else None)
        setattr(model, name, built(value) if isinstance(value, dict) and "type" in value else value)
    donors, folds = saved["training_rows"], saved["folds"]
    columns = list(built(saved["columns"]))
    model.encoder_ = Encoder(columns, None if donors is None else np.array(donors, float))
    model.terms_ = list(built(saved["terms"]))
    model.coef_ = model.coef_.reshape(-1, *np.shape(model.intercept_))  # even with no term
    if folds is not None:
        terms = built(folds["terms"])
        model.fold_models_ = [
            TermSum(
                tuple(terms[j] for j in fold["terms"]),
                built(fold["coefs"]),
                built(fold["intercept"]),
            )
            for fold in folds["models"]
        ]
