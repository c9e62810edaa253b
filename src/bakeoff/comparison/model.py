"""model.json: an estimator's own JSON, with the rules for new rows and what testing found."""

import json
import warnings
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.errors import Refused
from bakeoff.outcomes import OUTCOMES, Outcome, Prediction
from bakeoff.reading.new_rows import Given, NewRows, completed, read_new_rows, stored_rules
from bakeoff.srl import from_json, storage
from bakeoff.srl.bare import BareModel
from bakeoff.srl.terms.columns import Column, Encoded, Factor
from bakeoff.srl.terms.encoding import Encoder
from bakeoff.srl.terms.links import MEANS
from bakeoff.store.files import MODEL, VERDICT

Json = dict[str, Any]


def used_columns(model: BareModel) -> dict[str, Column]:
    columns = {column.name: column for column in model.encoder_.columns}
    return {name: columns[name] for term in model.terms_ for name in term.columns}


def model_json(saved: Json, about: Json, threshold: float, learned: Json, training: Json) -> Json:
    """`saved` is the estimator's JSON, and `about` describes the table that it was fitted to."""
    columns = used_columns(storage.load_bare(saved))
    rules = stored_rules(about, {name: getattr(c, "levels", ()) for name, c in columns.items()})
    return saved | {
        "table": rules,
        "threshold": threshold,
        "learned": learned,
        "training": training,
    }


@dataclass(frozen=True)
class StoredModel:
    model: BareModel
    about: Json
    training: Json  # a summary of its rows and scores; release 0.1.0 kept none
    kind: type[Outcome]

    @classmethod
    def read(cls, folder: Path) -> "StoredModel":
        if not (folder / MODEL).is_file():
            if (folder / VERDICT).is_file():
                raise Refused(f"The comparison in {folder} found no readable model that predicts.")
            raise Refused(
                f"{folder} has no {MODEL}. Run `bakeoff compare` to its end with this --out."
            )
        try:
            return cls.of(json.loads((folder / MODEL).read_bytes()))
        except (ValueError, KeyError, TypeError) as error:
            raise Refused(
                f"{folder / MODEL} is damaged ({error}). Run `bakeoff compare` again to restore it."
            ) from error

    @classmethod
    def of(cls, saved: Json) -> "StoredModel":
        model = storage.load_bare(saved)
        about = completed(saved["table"]) | {"threshold": saved["threshold"]}
        about |= saved.get("learned", {})
        if about["horizon"]:
            about["hazard"] = model._hazard_by(about["horizon"])
        return cls(model, about, saved.get("training", {}), OUTCOMES[about["task"]])

    @cached_property
    def columns(self) -> dict[str, Column]:
        """The predictors that the equation uses. No other changes anything."""
        return used_columns(self.model)

    @property
    def needed(self) -> list[str]:
        return [*self.columns, *filter(None, [self.about["exposure"]])]

    @property
    def encoder(self) -> Encoder:
        return Encoder(list(self.columns.values()))

    def rows(self, given: Given) -> NewRows:
        return read_new_rows(given, self.about, self.needed)

    def encoded(self, predictors: pd.DataFrame) -> Encoded:
        for name, column in self.columns.items():
            try:
                with warnings.catch_warnings(action="ignore"):  # each row's note says so
                    if isinstance(column, Factor):
                        column.check_coding(predictors[name])
            except ValueError as error:
                advice = "If they are really new, pass them to --na-values."
                raise Refused(f"{error} {advice}") from None
        return self.encoder.encode(predictors)

    def linear_predictor(self, table: Encoded) -> np.ndarray:
        """By any class, and by row."""
        return self.model._selected().values(table, len(next(iter(table.values()))))

    def prediction(self, eta: np.ndarray) -> Prediction:
        return self.kind.from_equation(eta, MEANS[self.model.link_](eta), self.about)


def stored_estimator(folder: Path) -> Any:
    """The comparison's model as its scikit-learn estimator."""
    StoredModel.read(folder)  # for its refusals
    return from_json((folder / MODEL).read_text(encoding="utf-8"))
