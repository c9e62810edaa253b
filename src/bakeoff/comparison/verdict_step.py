"""From the stored fits on one table to its verdict, its report and the model to take away."""

import json
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd

from bakeoff.comparison import verdict_page
from bakeoff.comparison.cross_validation import (
    GIVEN,
    CrossValidation,
    NoVerdict,
    PartScores,
    preferred,
)
from bakeoff.comparison.evidence.estimates import Measures
from bakeoff.comparison.evidence.hazards import hazard_tests
from bakeoff.comparison.evidence.performance import evidence_of, measure, performance_of
from bakeoff.comparison.evidence.profiles import Profile
from bakeoff.comparison.evidence.subgroups import cuts_of, subgroups
from bakeoff.comparison.judging import Parts
from bakeoff.comparison.model import Json, StoredModel, signed, stamp
from bakeoff.comparison.study import FINAL
from bakeoff.comparison.verdict import Edit, Verdict, verdict_on
from bakeoff.comparison.verdict_text import in_words
from bakeoff.datasets.sources.source import FileSource
from bakeoff.engine.plan.plan import Plan
from bakeoff.errors import Stopped
from bakeoff.models import kind_of
from bakeoff.reading.matching import find
from bakeoff.srl import storage
from bakeoff.srl.equation import Equation
from bakeoff.srl.explain.latex import equation_latex
from bakeoff.srl.explain.terms_file import term_lines, terms_text
from bakeoff.store import layout
from bakeoff.store.csv_files import read_csv, to_csv
from bakeoff.store.files import json_text
from bakeoff.store.results import StoredFit, read_dataset, read_split
from bakeoff.store.scores import TEXT

SEARCHED_TERMS = "terms.searched.txt"
INHERITED = 0.25  # with a larger share, given terms' confidence intervals allow for the search


def main(plan: Plan) -> None:
    """Write the verdict and its report, and the model to take away if there is one."""
    assert plan.config.analysis.verdict
    terms = plan.config.analysis.verdict.terms
    folder = FittedTable(plan) if terms is None else EditedTable(plan, terms)
    verdict = folder.verdict()
    files = folder.further_files()
    of_black_box: Measures = {}
    stored = None
    if verdict.verdict != "nothing_predicts" or verdict.edit:
        of_black_box = folder.add_performance(verdict)
        stored = folder.stored_model(verdict)
    if stored:
        files[layout.MODEL] = stored.to_json()
        files[layout.EQUATION] = f"% {stored.stamp}\n{equation_latex(stored.equation)}\n"
    verdict.in_words = in_words(verdict)
    repeats = [repeat for fit in folder.fits.values() for repeat in fit.repeats]
    findings = verdict_page.Findings(
        verdict=verdict,
        tested=folder.tested,
        schema=folder.schema,
        splits=plan.config.splits,
        notes=folder.options.notes,
        of_black_box=of_black_box,
        by_size=[repeat["score_by_size"] for repeat in repeats if "score_by_size" in repeat],
        numbers_by_size=folder.numbers_by_size(),
        stored=stored,
        in_parts=folder.in_parts(),
    )
    page = verdict_page.page(findings, folder.file.path.name, stamp(folder.seed))
    files[layout.REPORT] = page.html()
    files |= page.files()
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
        self.seed = config.seed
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
        self.saved = _estimators(self.fits)
        final = {fit.model: StoredFit.read(fit.folder) for fit in plan.variants[FINAL].fits}
        on_all_rows = {name: own[min(own)] for name, own in _estimators(final).items()}
        self.estimator = on_all_rows[self.final["model"]]
        self.sizes = [each for own in on_all_rows.values() for each in own.get("sizes", [])]

    def _cross_validation(self, plan: Plan) -> CrossValidation:
        dataset = self.dataset
        [baseline] = [fit.model for fit in plan.fits if not kind_of(fit.kind).USES_PREDICTORS]
        predictions = {name: fit.predictions() for name, fit in self.fits.items()}
        return CrossValidation(
            evidence_of(
                dataset.outcome, self.schema.outcome, self.options.threshold, dataset.groups
            ),
            dataset.predictors,
            read_csv(plan.config.results / layout.SCORES, TEXT),
            {name: rows[rows["part"] == "test"] for name, rows in predictions.items() if len(rows)},
            baseline,
            Parts.of(read_split(plan.fits[0].split.folder), dataset.groups),
        )

    def _final_line(self, plan: Plan) -> pd.Series:
        """The line of scores of the transparent model that all rows prefer."""
        lines = read_csv(plan.config.results / layout.variant_scores(FINAL), TEXT)
        name = preferred(lines, self.tested.baseline)
        if name is None:
            raise NoVerdict("no transparent model could be fitted to all rows")
        return lines[lines["model"] == name].iloc[0]

    def verdict(self) -> Verdict:
        verdict = verdict_on(self.tested, self.scores, self.margin, self.schema, self.final)
        verdict.fitted_numbers = self.equation.fitted_numbers
        for name, by_part in self.saved.items():
            numbers = [
                each["fitted_numbers"] for each in by_part.values() if "fitted_numbers" in each
            ]
            if numbers:  # an earlier release did not count them
                verdict.models[name].fitted_numbers = round(np.median(numbers))
        return verdict

    @cached_property
    def equation(self) -> Equation:
        return storage.load_equation(self.estimator)

    @cached_property
    def subgroup_columns(self) -> dict[str, pd.Series]:
        columns = pd.concat([self.dataset.predictors, self.dataset.aside], axis="columns")
        names = [find(typed, columns, "--subgroup: no column") for typed in self.file.subgroup]
        return {name: columns[name] for name in names}

    def add_performance(self, verdict: Verdict) -> Measures:
        """Put the transparent choice's statistics in the verdict, and give the black box's."""
        box = verdict.black_box
        evidence, of_choice = self.tested.pooled()
        groups = {
            name: subgroups(column, cuts_of(column), self.schema.is_date(name))
            for name, column in self.subgroup_columns.items()
        }
        performance = performance_of(evidence, of_choice, groups)
        box_statistics = measure(*self.tested.pooled(box))
        for scores in (self.tested.headline, self.scores):
            _average_over_parts(performance.statistics, scores, scores.transparent)
            _average_over_parts(box_statistics, scores, scores.models[box])
        table = self.equation.encode(self.dataset.predictors)
        subjects = self.tested.table.subjects
        if self.equation.terms:
            performance.hazards = hazard_tests(self.dataset.outcome, subjects, self.equation, table)
        verdict.performance = performance
        if verdict.metric in performance.statistics:
            verdict.score_interval = performance.statistics[verdict.metric].interval
        return box_statistics

    def stored_model(self, verdict: Verdict) -> StoredModel | None:
        """The model with what testing found of it; None if it has no terms."""
        assert verdict.performance
        if not self.equation.terms:
            return None
        columns = self.dataset.predictors[list(self.equation.columns)]
        training = verdict.performance.model_dump(include={"statistics"}) | {
            "predictors": {name: Profile.of(each).model_dump() for name, each in columns.items()},
            "subgroups": {name: cuts_of(column) for name, column in self.subgroup_columns.items()},
        }
        evidence, prediction = self.tested.pooled()
        learned = evidence.learned(prediction)
        estimator = self._labelled(self.estimator)
        return StoredModel.of_fit(estimator, self.schema, self.options.threshold, training, learned)

    def _labelled(self, estimator: Json) -> Json:
        """An estimator was fitted to the codes of any classes, and with a seed of its own."""
        classes = {"classes_": list(self.schema.outcome.classes)} if "classes_" in estimator else {}
        own = {key: value for key, value in estimator.items() if key != "sizes"}
        return own | classes | {"seed": self.seed}

    def further_files(self) -> dict[str, str | bytes]:
        """The equations of other sizes, if a model kept them."""
        schema = self.schema.only(dict.fromkeys(self.schema.columns, ())).model_dump(mode="json")
        content = {"table": schema, "sizes": list(map(self._labelled, self.sizes))}
        return {layout.FRONTIER: json.dumps(signed(content))} if self.sizes else {}

    def numbers_by_size(self) -> dict[int, int]:
        frontier = self.sizes[0]["frontier_"]["data"] if self.sizes else {}
        return dict(zip(frontier.get("terms", []), frontier.get("numbers", []), strict=True))

    def in_parts(self) -> list[Equation]:
        """The like of the stored equation, fitted in each part."""
        return list(map(storage.load_equation, self.saved[self.final["model"]].values()))


class EditedTable(FittedTable):
    """The same, with the user's own terms in the place of those that the search found."""

    def __init__(self, plan: Plan, terms: str) -> None:
        from bakeoff.comparison.given_terms import Trial, fit_terms, parts_of  # slow to import

        super().__init__(plan)
        self.search = self.tested
        self.searched_model = self.final["model"]
        self.searched = storage.load_equation(self.estimator)
        given = fit_terms(terms, self.dataset).equation_
        in_parts = {
            number: storage.load_equation(self.saved[name][number])
            for number, name in self.search.headline.chosen.items()
        }
        split = read_split(plan.fits[0].split.folder)
        parts = parts_of(self.dataset, split, self.searched, in_parts, given.link.name)
        self.trial = Trial(self.dataset, parts, given)
        self.tested = self.trial.beside(self.search, self.trial.share)
        self.scores = self.tested.scores(self.scores.metric)
        self.final = pd.Series({"model": GIVEN, "n_terms": len(given.terms)})
        lines = zip(self.searched.terms, term_lines(self.searched), strict=True)
        found = [line for term, line in lines if term not in self.searched.forced]
        searched = found if self.trial.share > INHERITED else None
        self.estimator = fit_terms(terms, self.dataset, searched=searched).to_dict()

    def verdict(self) -> Verdict:
        verdict = super().verdict()
        verdict.notes += self.estimator["notes_"]
        verdict.models[GIVEN].fitted_numbers = verdict.fitted_numbers
        metric = self.scores.metric
        before = self.search.scores(metric).transparent
        cost = self.tested.parts.mean(self.scores.transparent - before)
        given = term_lines(self.equation)
        searched = term_lines(self.searched)
        needed = [term not in self.searched.redundant for term in self.searched.terms]
        verdict.edit = Edit(
            searched=self.searched_model,
            searched_score=before.mean(),
            difference=cost.value,
            interval=(cost.lower(), cost.upper()),
            added=[line for line in given if line not in searched],
            removed=[line for line in compress(searched, needed) if line not in given],
            share=self.trial.share,
            uncorrected_score=self.trial.beside(self.search, 0).scores(metric).transparent.mean(),
        )
        return verdict

    def further_files(self) -> dict[str, str | bytes]:
        own = self.tested.lines[self.tested.lines["model"] == GIVEN]
        return super().further_files() | {
            layout.GIVEN_SCORES: to_csv(own.dropna(axis="columns", how="all")),
            SEARCHED_TERMS: terms_text(self.searched),
        }

    def in_parts(self) -> list[Equation]:
        return list(self.trial.equations.values())


def _estimators(fits: dict[str, StoredFit]) -> dict[str, dict[int, Json]]:
    """The JSON of each model that has an equation, by part."""
    found = {}
    for name, fit in fits.items():
        if layout.MODELS in fit.record["files"]:
            parts = [each["repeat"] for each in fit.repeats if each["status"] == "ok"]
            found[name] = dict(zip(parts, fit.models(), strict=True))
    return found


def _average_over_parts(statistics: Measures, scores: PartScores, by_part: pd.Series) -> None:
    """Make a score that the verdict states the mean over the parts, as it is there."""
    key = scores.metric.key
    if key in statistics and by_part.notna().all():
        statistics[key] = scores.measured(by_part, statistics[key])
