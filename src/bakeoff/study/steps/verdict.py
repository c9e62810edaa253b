"""From the stored fits on one table to its verdict, its report and the model to take away."""

import json
import sys

import numpy as np
import pandas as pd

from bakeoff.analysis.judging import Parts
from bakeoff.analysis.takeaway import explain, score_by_size
from bakeoff.analysis.verdict import NoVerdict, PartScores, preferred, verdict_on
from bakeoff.data.sources import FileSource
from bakeoff.models import kind_of
from bakeoff.outcomes.base import About, Outcome
from bakeoff.outcomes.evidence import Evidence
from bakeoff.report import verdict_page
from bakeoff.report.text import model_name
from bakeoff.report.verdict_text import in_words
from bakeoff.srl import from_json
from bakeoff.store.results import StoredFit, read_dataset, read_split
from bakeoff.study import outputs
from bakeoff.study.own_table import FINAL
from bakeoff.study.plan import Plan
from bakeoff.study.predict import model_text
from bakeoff.study.steps.score import scores_of


def main(plan: Plan) -> None:
    config, [fetch], finals = plan.config, plan.fetches.values(), plan.variants[FINAL]
    assert (options := config.analysis.verdict) and isinstance(fetch.source, FileSource)
    dataset, lines = read_dataset(fetch.folder), scores_of(plan.fits, config)
    fits = {fit.model: StoredFit.read(fit.folder) for fit in plan.fits}
    [baseline] = [fit.model for fit in plan.fits if not kind_of(fit.kind).USES_PREDICTORS]
    final_lines = scores_of(finals.fits, finals.config)
    try:
        if (final := preferred(final_lines, baseline)) is None:
            raise NoVerdict("no transparent model could be fitted to all rows")
        scores = PartScores.of(lines, dataset.outcome.headline, baseline)
    except NoVerdict as error:
        reasons = "; ".join(lines["reason"].dropna().unique()[:3])
        sys.exit(f"Error: there is no verdict, because {error}. {reasons}")

    parts = Parts.of(read_split(plan.fits[0].split.folder), dataset.groups)
    final_line = final_lines[final_lines["model"] == final].iloc[0]
    verdict = verdict_on(dataset, lines, scores, parts, config.analysis.margin / 100, final_line)
    verdict.in_words = in_words(verdict)
    model = from_json(StoredFit.read(config.results / final_line["fit"]).model_json())
    if hasattr(model, "classes_"):  # it was fitted to their codes
        model.classes_ = np.array(dataset.about["classes"])

    files: dict[str, str | bytes] = {}
    contents = verdict_page.Contents(dataset.about, config.splits, options.notes)
    if verdict.verdict != "nothing_predicts":
        contents.by_size = score_by_size(fits[name].repeats for name in fits)
        about = dataset.about | {"threshold": options.threshold}
        contents.of_outcome = _evidence(fits, scores, verdict.black_box, dataset.outcome, about)
        if model.terms_:
            fitted = [each["repeat"] for each in fits[final].repeats if each["status"] == "ok"]
            in_parts = [from_json(fits[final].model_json(number)) for number in fitted]
            contents.takeaway = explain(model, in_parts, as_ratios=bool(dataset.outcome.ratio))
            files[outputs.MODEL] = model_text(model, dataset, options.threshold)
    files[outputs.REPORT] = verdict_page.page(fetch.source.file.path.name, verdict, contents)
    files[outputs.VERDICT] = json.dumps(verdict.model_dump(), indent=1, ensure_ascii=False) + "\n"
    outputs.write(config, files)


def _evidence(
    fits: dict[str, StoredFit], scores: PartScores, box: str, whole: Outcome, about: About
) -> Evidence | None:
    """From test predictions, pooled over the parts, of the transparent choice and a black box."""
    pooled, chosen = {}, scores.chosen
    for label, models in {"transparent": chosen, box: pd.Series(box, chosen.index)}.items():
        tested = []
        for name, parts in models.groupby(models):
            rows = fits[name].predictions()
            tested.append(rows[(rows["part"] == "test") & rows["repeat"].isin(parts.index)])
        pooled[model_name(label)] = pd.concat(tested).sort_values(["repeat", "row"])
    rows = pooled["transparent"]["row"]
    return whole.take(rows.to_numpy()).evidence(pooled, rows.nunique(), about)
