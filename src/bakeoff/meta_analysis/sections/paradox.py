"""Binary outcomes beyond AUC, and where accuracy would have misled."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd

from bakeoff.meta_analysis import wording
from bakeoff.meta_analysis.exhibits import metrics_table
from bakeoff.meta_analysis.findings import Findings
from bakeoff.meta_analysis.statistics.scores import TIE_DECIMALS, per_dataset, per_model
from bakeoff.outcomes import Binary
from bakeoff.render.page import Section
from bakeoff.render.tables import Column, Table
from bakeoff.render.text import count, points

BINARY_METRICS = [metric.name for metric in Binary.metrics if metric != Binary.headline]
USEFUL_AUC = 0.7
COLUMNS = [
    *("dataset", "by_auc", "auc", "accuracy", "majority_accuracy"),
    *("by_accuracy", "its_auc", "its_accuracy", "other_pick", "hides_useful_model"),
]


def paradox_section(findings: Findings) -> Section | None:
    fits = findings.scores[findings.scores["task"] == Binary.task]
    means = per_model(fits, BINARY_METRICS, "mean")
    if means.empty:
        return None
    misled = accuracy_misleads(fits)
    scored = fits.dropna(subset=Binary.headline.name)
    datasets = count(scored["dataset"].nunique(), "binary dataset")
    about = (
        "When one class is rare, always guessing the other is very accurate and of no use, so "
        f"accuracy stands beside that of the majority guess. Of {datasets}, accuracy would have "
        f"picked another model than AUC on {misled['other_pick'].sum()}, and "
        "could not tell a useful model from the majority guess on "
        f"{misled['hides_useful_model'].sum()}."
    )
    exhibits = [_metrics_table(findings, means), _misled_table(findings, misled)]
    return Section("The accuracy paradox", [about, *exhibits])


def accuracy_misleads(scores: pd.DataFrame) -> pd.DataFrame:
    """Find the binary datasets where accuracy does one of two things.

    It picks another model: none of the most accurate models has the best AUC. Or it hides a useful
    one: the model with the best AUC reaches USEFUL_AUC, yet is no more accurate than the majority
    guess. Ties go in accuracy's favour.
    """
    metrics = ["test_auc", "test_accuracy", "majority_accuracy"]
    means = per_dataset(scores, metrics).dropna().round(TIE_DECIMALS)
    rows = []
    for dataset, fits in means.groupby("dataset"):
        best = fits.sort_values(["test_auc", "test_accuracy"]).iloc[-1]
        accurate = fits.sort_values(["test_accuracy", "test_auc"]).iloc[-1]
        other_pick = accurate.test_auc < best.test_auc
        hidden = best.test_auc >= USEFUL_AUC and best.test_accuracy <= best.majority_accuracy
        if other_pick or hidden:
            picks = [*best[["model", *metrics]], *accurate[["model", *metrics[:2]]]]
            rows.append([dataset, *picks, other_pick, hidden])
    return pd.DataFrame(rows, columns=COLUMNS)


def _metrics_table(findings: Findings, means: pd.DataFrame) -> Table:
    notes = [
        "Each cell is a mean over the datasets where a metric is defined: precision is not, for a "
        "model that never predicts the positive class. Log loss and Brier score are better when "
        "lower. The majority guess is the commoner class of the test rows.",
        wording.on_shared_splits(findings),
        wording.including_development(findings),
    ]
    table = metrics_table(findings, means, {name: wording.LABELS[name] for name in BINARY_METRICS})
    title = "The models are scored by other metrics than AUC on the binary outcomes."
    return replace(table, title=title, notes=notes, name="binary_metrics")


def _misled_table(findings: Findings, misled: pd.DataFrame) -> Table:
    def accuracy(row: dict[str, Any]) -> str:
        return points(row["accuracy"]) + (" †" if row["hides_useful_model"] else "")

    def if_other(key: str, format: Callable[[Any], str], same: str = "") -> Callable[[Any], str]:
        return lambda row: format(row[key]) if row["other_pick"] else same

    by_auc = "Picked by AUC"
    by_accuracy = "Picked by accuracy"
    columns = [
        Column("Dataset", "dataset"),
        Column("Model", "by_auc", findings.label, text=True, group=by_auc),
        Column("AUC", "auc", points, group=by_auc),
        Column("Accuracy", accuracy, group=by_auc),
        Column("Majority guess", "majority_accuracy", points, group=by_auc),
        Column(
            "Model",
            if_other("by_accuracy", findings.label, "the same"),
            text=True,
            group=by_accuracy,
        ),
        Column("AUC", if_other("its_auc", points), group=by_accuracy),
        Column("Accuracy", if_other("its_accuracy", points), group=by_accuracy),
    ]
    note = (
        f"† This model is useful (an AUC of {points(USEFUL_AUC, 0)} or more), yet no more accurate "
        "than the majority guess. A tie in accuracy goes to the better AUC. On small test sets, "
        "some of these disagreements are chance."
    )
    notes = [note if len(misled) else "There is none."]
    title = "On these datasets, accuracy would have misled."
    return Table(title, misled, columns, notes, name="accuracy_misleads")
