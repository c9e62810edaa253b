"""What the report shows of each fit besides its scores, as far as a study's folder has it."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from bakeoff.errors import Damaged
from bakeoff.meta_analysis import curves
from bakeoff.meta_analysis.page import FitDetails
from bakeoff.meta_analysis.statistics.findings import Findings
from bakeoff.meta_analysis.statistics.uncertainty import outcome_of
from bakeoff.meta_analysis.stored import StoredStudy
from bakeoff.store.records import read_record

Details = dict[str, dict[str, FitDetails]]  # by dataset, then model


def fit_details(findings: Findings, studies: Sequence[StoredStudy]) -> Details:
    """Of each dataset's first split: curves from the predictions, the rest from its fits."""
    details: Details = defaultdict(lambda: defaultdict(FitDetails))
    first = findings.scores.sort_values("repeat").drop_duplicates(["dataset", "model"])
    fits = first[first["status"] == "ok"]
    if (predictions := findings.predictions) is not None:
        rows_of = predictions.groupby(["dataset", "model", "repeat"]).indices
        for fit in fits.itertuples():
            test = predictions.take(rows_of.get((fit.dataset, fit.model, fit.repeat), []))
            if test["y"].nunique() > 1:
                drawn = outcome_of(fit.task, test).curves({"score": test["score"].to_numpy()})
                plots = [curves.PLOTS[name](*curve) for name, curve in drawn.items()]
                details[fit.dataset][fit.model] = FitDetails(plots)
    for fit in fits[fits["fit"] != ""].itertuples():
        for folder in (study.path / fit.fit for study in studies):
            with suppress(Damaged):
                record = read_record(folder)["repeats"][0]
                details[fit.dataset][fit.model] = replace(
                    details[fit.dataset][fit.model],
                    chosen=record["chosen"],
                    equation=record.get("equation", ""),
                    terms_by_kind=record.get("terms_by_kind", {}),
                    warnings=record["warnings"],
                )
                break
    return details
