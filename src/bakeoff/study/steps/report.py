"""Put a study's report.html together from the sections that other steps left, and from its fits."""

import json
from collections import defaultdict
from pathlib import Path

from bakeoff.outcomes import Outcome
from bakeoff.report import curves
from bakeoff.report.study_page import FitDetails, study_page
from bakeoff.store.results import StoredFit, read_dataset
from bakeoff.study import outputs
from bakeoff.study.findings import study_findings
from bakeoff.study.plan import Plan


def main(plan: Plan, *outlines: str) -> None:
    """The analysis's outline comes first, since it holds the answer."""
    findings, config = study_findings(plan), plan.config
    outcomes = {name: read_dataset(job.folder).outcome for name, job in plan.fetches.items()}
    details: dict[str, dict[str, FitDetails]] = defaultdict(dict)
    for fit in plan.fits:
        stored = StoredFit.read(fit.folder)
        if stored.repeats[0]["status"] == "ok":
            details[fit.dataset][fit.model] = _details(stored, outcomes[fit.dataset])
    sections = [section for path in outlines for section in json.loads(Path(path).read_bytes())]

    def read(name: str) -> bytes:
        return outputs.placed(config.results, name).read_bytes()

    page = study_page(config.name, findings, sections, read, details)
    outputs.write(config, {outputs.REPORT: page})


def _details(stored: StoredFit, whole: Outcome) -> FitDetails:
    first, predictions = stored.repeats[0], stored.predictions()
    test = predictions[(predictions["repeat"] == first["repeat"]) & (predictions["part"] == "test")]
    drawn = whole.take(test["row"].to_numpy()).curves(test) if test["y"].nunique() > 1 else {}
    return FitDetails(
        [curves.PLOTS[name](*curve) for name, curve in drawn.items()],
        first["chosen"],
        first.get("equation", ""),
        first.get("terms_by_kind", {}),
        first["warnings"],
    )
