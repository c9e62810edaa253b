"""The JSON of earlier releases, rewritten once into today's version."""

from math import exp
from typing import Any

FORMAT = "bakeoff.srl"
VERSION = 3

Json = dict[str, Any]

# What version 2 added to each type of column.
NEW_IN_COLUMNS: dict[str, Json] = {
    "Numeric": {"has_blanks": False, "quantiles": []},
    "Factor": {"has_blanks": False},
}
# The tags of version 2's pieces of a number, and whether a range made any difference to each.
NUMBER_PIECES = dict.fromkeys(("Power", "Hinge", "Root", "RelativeLog", "Log"), True)
NUMBER_PIECES |= dict.fromkeys(("Ramp", "Step", "StepSign", "Code"), False)


def damaged(reason: object) -> ValueError:
    return ValueError(f"The saved model is damaged: {reason}.")


def upgraded(saved: Any) -> Json:
    """Any released form of a saved model in today's, with a model.json's further keys kept."""
    if isinstance(saved, dict) and isinstance(saved.get("estimator"), dict):
        saved = saved | saved["estimator"]  # the first model.json held the estimator under a key
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise ValueError("This JSON is not a saved bakeoff.srl model.")
    version = saved.get("version")
    if version not in (1, 2, VERSION):
        raise ValueError(
            f"The model was saved in format version {version}, "
            f"and this release reads versions up to {VERSION}."
        )
    try:
        if saved["version"] == 1:
            saved = _from_version_1(saved)
        if saved["version"] == 2:
            saved = _from_version_2(saved)
    except KeyError as error:
        raise damaged(f"it lacks {error}") from None
    except (ArithmeticError, AttributeError, TypeError, ValueError) as error:
        raise damaged(error) from None
    return saved


def _from_version_1(saved: Json) -> Json:
    """Every model had a lambda path, and the sparsity-ranked lasso had only sparseR's ways."""
    parameters = saved["parameters"]
    if saved["estimator"].startswith("SparsityRanked"):
        parameters = parameters | {"rare_share": 0.05, "clip": False}
    lambdas = saved["lambdas_"]
    tuning = {"name": "lambda", "values": lambdas, "index": lambdas.index(saved["lambda_"])}
    return saved | {
        "version": 2,
        "parameters": parameters,
        "columns": [NEW_IN_COLUMNS[column["type"]] | column for column in saved["columns"]],
        "terms": [term | {"ranges": []} for term in saved["terms"]],
        "tuning_": tuning,
        "folds": None,
    }


def _from_version_2(saved: Json) -> Json:
    """Ranges stood on a term or on a column. They now stand in the pieces that they clip."""
    columns = [dict(column) for column in saved["columns"]]
    clipped = {c["name"]: (c["low"], c["high"]) for c in columns if c.pop("clipped", False)}

    def term(old: Json) -> Json:
        ranges = {name: (low, high) for name, low, high in old["ranges"]} | clipped
        return {"kind": old["kind"], "pieces": [_piece(each, ranges) for each in old["pieces"]]}

    folds = saved["folds"]
    if folds is not None:
        folds = folds | {"terms": list(map(term, folds["terms"]))}
    terms = list(map(term, saved["terms"]))
    changes = {"version": 3, "columns": columns, "terms": terms, "folds": folds, "bounds": None}
    # A model that began in version 1 has none of these.
    unknown = {"rows_": None, "importance_": None, "frontier_": None}
    return unknown | saved | changes


def _piece(old: Json, ranges: dict[str, tuple[float, float]]) -> Json:
    if old["type"] not in NUMBER_PIECES:
        return old
    piece = dict(old)
    piece["source"] = piece.pop("column")
    if piece["source"] in ranges and NUMBER_PIECES[piece["type"]]:
        low, high = ranges[piece["source"]]
        piece["source"] = {"type": "Clipped", "source": piece["source"], "low": low, "high": high}
    if piece["type"] == "Log":  # log(x) - mean
        piece |= {"type": "RelativeLog", "typical": exp(piece["mean"])}
        del piece["mean"]
    return piece
