"""From the stored fits on one table to its verdict, its report and the model to take away.

It loads no library for fitting or plotting, which would take longer than all that it does.
"""

import numpy as np
import pandas as pd

from bakeoff.comparison import verdict_page
from bakeoff.comparison.evidence.performance import Measures, Tested
from bakeoff.comparison.evidence.profiles import Profile
from bakeoff.comparison.judging import Parts
from bakeoff.comparison.model import StoredModel, model_json, used_columns
from bakeoff.comparison.study import FINAL
from bakeoff.comparison.takeaway import explain, score_by_size
from bakeoff.comparison.verdict import NoVerdict, PartScores, preferred, verdict_on
from bakeoff.comparison.verdict_text import in_words
from bakeoff.datasets.dataset import Dataset
from bakeoff.datasets.sources.source import FileSource
from bakeoff.engine.plan import outputs
from bakeoff.engine.plan.plan import Plan
from bakeoff.errors import Stopped
from bakeoff.models import kind_of
from bakeoff.outcomes import Prediction
from bakeoff.reading.matching import find
from bakeoff.reading.subgroups import cuts_of, subgroups
from bakeoff.render.text import model_name
from bakeoff.srl import storage
from bakeoff.store.files import json_text
from bakeoff.store.results import StoredFit, read_dataset, read_lines, read_split


def main(plan: Plan) -> None:
    config, [fetch] = plan.config, plan.fetches.values()
    assert (options := config.analysis.verdict) and isinstance(fetch.source, FileSource)
    dataset = read_dataset(fetch.folder)
    outcome, about = dataset.outcome, dataset.about | {"threshold": options.threshold}
    lines, final_lines = (
        read_lines(config.results / name)
        for name in (outputs.SCORES, outputs.variant_scores(FINAL))
    )
    [baseline] = [fit.model for fit in plan.fits if not kind_of(fit.kind).USES_PREDICTORS]
    try:
        if (final := preferred(final_lines, baseline)) is None:
            raise NoVerdict("no transparent model could be fitted to all rows")
        headline = PartScores.of(lines, outcome.headline, baseline)
        scores = headline.by(lines, outcome.metric_named(config.analysis.metric))
    except NoVerdict as error:
        reasons = "; ".join(lines["reason"].dropna().unique()[:3])
        raise Stopped(f"There is no verdict, because {error}. {reasons}") from None

    parts = Parts.of(read_split(plan.fits[0].split.folder), dataset.groups)
    final_line = final_lines[final_lines["model"] == final].iloc[0]
    margin = config.analysis.margin / 100
    verdict = verdict_on(dataset, lines, scores, headline, parts, margin, final_line)
    profiles = {name: Profile.of(column) for name, column in dataset.predictors.items()}
    contents = verdict_page.Contents(dataset.about, config.splits, options.notes, profiles)

    files: dict[str, str | bytes] = {}
    if verdict.verdict != "nothing_predicts":
        fits, box = {fit.model: StoredFit.read(fit.folder) for fit in plan.fits}, verdict.black_box
        contents.by_size = score_by_size(fit.repeats for fit in fits.values())
        contents.black_boxes = headline.models[list(verdict.against)].mean()
        rows, own = _pooled(fits, headline.chosen)
        _, of_box = _pooled(fits, pd.Series(box, headline.chosen.index))
        subjects = np.arange(len(outcome)) if dataset.groups is None else dataset.groups
        tested = Tested(outcome, rows, subjects, about)
        cuts, groups = _subgroups(dataset, fetch.source.file.subgroup)
        verdict.performance = tested.performance(own, groups)
        contents.of_black_box = tested.statistics(of_box)
        for each in (headline, scores):
            _by_parts(verdict.performance.statistics, each, each.transparent, parts)
            _by_parts(contents.of_black_box, each, each.models[box], parts)
        if own_score := verdict.performance.statistics.get(verdict.metric):
            verdict.score_interval = own_score.interval
        both = {"transparent": own, model_name(box): of_box}
        contents.evidence = tested.outcome.evidence(both, tested.different_rows, about)

        [saved] = StoredFit.read(config.results / final_line["fit"]).models()
        if "classes_" in saved:  # it was fitted to their codes
            saved["classes_"] = about["classes"]
        if (model := storage.load_bare(saved)).terms_:
            in_parts = list(map(storage.load_terms, fits[final].models()))
            contents.takeaway = explain(model, in_parts, as_ratios=bool(outcome.ratio))
            training = verdict.performance.model_dump(include={"statistics"}) | {
                "predictors": {name: profiles[name].model_dump() for name in used_columns(model)},
                "subgroups": cuts,
            }
            learned = tested.outcome.learned(own, tested.different_rows)
            saved = model_json(saved, dataset.about, options.threshold, learned, training)
            contents.use = outcome.use_in_words(StoredModel.of(saved).about)
            files[outputs.MODEL] = json_text(saved)
    verdict.in_words = in_words(verdict)
    files[outputs.REPORT] = verdict_page.page(fetch.source.file.path.name, verdict, contents)
    files[outputs.VERDICT] = json_text(verdict.model_dump())
    outputs.write(config, files)


def _pooled(fits: dict[str, StoredFit], models: pd.Series) -> tuple[np.ndarray, Prediction]:
    """The rows of all test parts, and their predictions. `models` names one for each part."""
    tested = []
    for name, parts in models.groupby(models):
        rows = fits[name].predictions()
        tested.append(rows[(rows["part"] == "test") & rows["repeat"].isin(parts.index)])
    pooled = pd.concat(tested).sort_values(["repeat", "row"]).select_dtypes("number")
    return pooled["row"].to_numpy(), {name: column.to_numpy() for name, column in pooled.items()}


def _by_parts(statistics: Measures, scores: PartScores, own: pd.Series, parts: Parts) -> None:
    """A score that the verdict states is the mean over the parts, here as there."""
    if (key := scores.metric.key) in statistics and own.notna().all():
        statistics[key] = scores.measured(own, parts, statistics[key])


def _subgroups(
    dataset: Dataset, asked: list[str]
) -> tuple[dict[str, list[float]], dict[str, dict[str, np.ndarray]]]:
    """By column: where it is cut, and its groups."""
    columns = pd.concat([dataset.predictors, dataset.aside], axis="columns")
    rules = dataset.about["columns"] | dataset.about.get("aside", {})
    names = [find(typed, columns, "--subgroup: no column") for typed in asked]
    cuts = {name: cuts_of(columns[name]) for name in names}
    return cuts, {n: subgroups(columns[n], cuts[n], bool(rules[n].get("date_form"))) for n in names}
