"""From the stored fits on one table to its verdict, its report and the model to take away."""

from functools import cached_property

import pandas as pd

from bakeoff.comparison import verdict_page
from bakeoff.comparison.cross_validation import CrossValidation, NoVerdict, PartScores, preferred
from bakeoff.comparison.equation_section import equation_section
from bakeoff.comparison.evidence.estimates import Measures
from bakeoff.comparison.evidence.performance import evidence_of, measure, performance_of
from bakeoff.comparison.evidence.profiles import Profile
from bakeoff.comparison.evidence.subgroups import cuts_of, subgroups
from bakeoff.comparison.judging import Parts
from bakeoff.comparison.model import StoredModel
from bakeoff.comparison.study import FINAL
from bakeoff.comparison.verdict import Verdict, verdict_on
from bakeoff.comparison.verdict_text import data_in_brief, in_words
from bakeoff.datasets.sources.source import FileSource
from bakeoff.engine.plan.plan import Plan
from bakeoff.errors import Stopped
from bakeoff.models import kind_of
from bakeoff.reading.matching import find
from bakeoff.render.figures import Chart
from bakeoff.render.names import model_name
from bakeoff.render.page import Page, Section
from bakeoff.srl import storage
from bakeoff.store import layout
from bakeoff.store.files import json_text
from bakeoff.store.results import StoredFit, read_dataset, read_split
from bakeoff.store.scores import read_scores


def main(plan: Plan) -> None:
    """Write verdict.json and report.html, and model.json if a transparent model predicts."""
    folder = FittedTable(plan)
    verdict = folder.verdict()
    files = {}
    sections = []
    charts = []
    if verdict.verdict != "nothing_predicts":
        sections.append(folder.add_performance(verdict))
        charts = folder.charts(verdict)
        stored = folder.stored_model(verdict)
        if stored:
            files[layout.MODEL] = stored.to_json()
            sections.insert(0, folder.equation_section(stored))
    schema = folder.schema
    notes = folder.options.notes
    sections.append(
        verdict_page.comparison_section(verdict, schema, plan.config.splits, notes, charts)
    )
    sections.append(verdict_page.data_section(schema, folder.profiles))
    verdict.in_words = in_words(verdict)
    title = f"Predicting {verdict.target} in {folder.file.path.name}"
    brief, *alerts = data_in_brief(verdict)
    page = Page(title, verdict.in_words, [brief, *sections], alerts)
    files[layout.REPORT] = page.html()
    files[layout.VERDICT] = json_text(verdict.model_dump())
    plan.write(files)


class FittedTable:
    """A table and its fits, as the folder of a comparison holds them."""

    def __init__(self, plan: Plan) -> None:
        config = plan.config
        [fetch] = plan.fetches.values()
        self.dataset = read_dataset(fetch.folder)
        assert config.analysis.verdict and self.dataset.schema
        assert isinstance(fetch.source, FileSource)
        self.file = fetch.source.file
        self.options = config.analysis.verdict
        self.schema = self.dataset.schema
        self.margin = config.analysis.margin / 100
        self.fits = {fit.model: StoredFit.read(fit.folder) for fit in plan.fits}
        self.tested = self._cross_validation(plan)
        try:
            self.final = self._final_line(plan)
            metric = self.dataset.outcome.metric_named(config.analysis.metric)
            self.scores = self.tested.scores(metric)
        except NoVerdict as error:
            reasons = "; ".join(self.tested.lines["reason"].dropna().unique()[:3])
            raise Stopped(f"There is no verdict, because {error}. {reasons}") from None
        [self.estimator] = StoredFit.read(config.results / self.final["fit"]).models()

    def _cross_validation(self, plan: Plan) -> CrossValidation:
        dataset = self.dataset
        [baseline] = [fit.model for fit in plan.fits if not kind_of(fit.kind).USES_PREDICTORS]
        predictions = {name: fit.predictions() for name, fit in self.fits.items()}
        return CrossValidation(
            evidence_of(
                dataset.outcome, self.schema.outcome, self.options.threshold, dataset.groups
            ),
            dataset.predictors,
            read_scores(plan.config.results / layout.SCORES),
            {name: rows[rows["part"] == "test"] for name, rows in predictions.items() if len(rows)},
            baseline,
            Parts.of(read_split(plan.fits[0].split.folder), dataset.groups),
        )

    def _final_line(self, plan: Plan) -> pd.Series:
        """The line of scores of the transparent model that all rows prefer."""
        lines = read_scores(plan.config.results / layout.variant_scores(FINAL))
        name = preferred(lines, self.tested.baseline)
        if name is None:
            raise NoVerdict("no transparent model could be fitted to all rows")
        return lines[lines["model"] == name].iloc[0]

    def verdict(self) -> Verdict:
        return verdict_on(self.tested, self.scores, self.margin, self.schema, self.final)

    @cached_property
    def profiles(self) -> dict[str, Profile]:
        return {name: Profile.of(column) for name, column in self.dataset.predictors.items()}

    @cached_property
    def subgroup_columns(self) -> dict[str, pd.Series]:
        columns = pd.concat([self.dataset.predictors, self.dataset.aside], axis="columns")
        names = [find(typed, columns, "--subgroup: no column") for typed in self.file.subgroup]
        return {name: columns[name] for name in names}

    def add_performance(self, verdict: Verdict) -> Section:
        """Measure the transparent choice, put that in the verdict, and show it by the black box."""
        box = verdict.black_box
        evidence, of_choice = self.tested.pooled()
        _, of_box = self.tested.pooled(box)
        groups = {
            name: subgroups(column, cuts_of(column), self.schema.is_date(name))
            for name, column in self.subgroup_columns.items()
        }
        performance = performance_of(evidence, of_choice, groups)
        box_statistics = measure(evidence, of_box)
        for scores in (self.tested.headline, self.scores):
            _average_over_parts(performance.statistics, scores, scores.transparent)
            _average_over_parts(box_statistics, scores, scores.models[box])
        verdict.performance = performance
        if verdict.metric in performance.statistics:
            verdict.score_interval = performance.statistics[verdict.metric].interval
        exhibits = evidence.exhibits({"transparent": of_choice, model_name(box): of_box})
        return verdict_page.performance_section(verdict, evidence, box_statistics, exhibits)

    def charts(self, verdict: Verdict) -> list[Chart]:
        """The leads; and the score by the cap on terms, if a model records that."""
        repeats = [repeat for fit in self.fits.values() for repeat in fit.repeats]
        by_part = [repeat["score_by_size"] for repeat in repeats if "score_by_size" in repeat]
        by_size = pd.DataFrame(by_part, dtype=float).mean().rename(int).sort_index()
        charts = [verdict_page.lead_chart(verdict)]
        if len(by_size) > 1:
            boxes = self.tested.headline.models[list(verdict.against)].mean()
            charts.append(verdict_page.size_chart(verdict, by_size, boxes))
        return charts

    def stored_model(self, verdict: Verdict) -> StoredModel | None:
        """The model with what testing found of it; None if it has no terms."""
        assert verdict.performance
        estimator = self.estimator
        if "classes_" in estimator:  # it was fitted to their codes
            estimator = estimator | {"classes_": list(self.schema.outcome.classes)}
        equation = storage.load_equation(estimator)
        if not equation.terms:
            return None
        training = verdict.performance.model_dump(include={"statistics"}) | {
            "predictors": {name: self.profiles[name].model_dump() for name in equation.columns},
            "subgroups": {name: cuts_of(column) for name, column in self.subgroup_columns.items()},
        }
        evidence, prediction = self.tested.pooled()
        learned = evidence.learned(prediction)
        return StoredModel.of_fit(estimator, self.schema, self.options.threshold, training, learned)

    def equation_section(self, stored: StoredModel) -> Section:
        name = self.final["model"]
        folds = storage.load_folds(self.estimator)
        in_parts = [storage.load_equation(saved) for saved in self.fits[name].models()]
        return equation_section(stored, model_name(name), self.tested.table, folds, in_parts)


def _average_over_parts(statistics: Measures, scores: PartScores, by_part: pd.Series) -> None:
    """Make a score that the verdict states the mean over the parts, as it is there."""
    key = scores.metric.key
    if key in statistics and by_part.notna().all():
        statistics[key] = scores.measured(by_part, statistics[key])
