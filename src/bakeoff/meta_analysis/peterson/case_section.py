"""The case studies that a stored study allows."""

from collections.abc import Iterator

import pandas as pd

from bakeoff.engine.config.analysis_options import CaseStudies
from bakeoff.engine.plan.outputs import CASE_STUDIES, variant_scores
from bakeoff.meta_analysis.peterson import case_exhibits as show
from bakeoff.meta_analysis.peterson import case_statistics as statistics
from bakeoff.meta_analysis.peterson.case_results import CaseResults, Records, Rows
from bakeoff.meta_analysis.peterson.effects import effects_figure
from bakeoff.meta_analysis.peterson.variants import APPENDIX, MANY_SPLITS
from bakeoff.meta_analysis.statistics.findings import Findings
from bakeoff.meta_analysis.statistics.scores import TEST_METRIC
from bakeoff.meta_analysis.stored import StoredStudy, read_study
from bakeoff.render.section import Section
from bakeoff.render.style import Chart
from bakeoff.render.table import Table


def case_section(
    findings: Findings, cases: CaseStudies, study: StoredStudy, rows: Rows
) -> Section | None:
    """Tables 4 to 7 show all of the `findings`; the rest is what `study` stored."""
    scores = findings.per_dataset
    exhibits: list[Table | Chart] = [
        show.scores_table(name, own, findings.models, findings.label)
        for name, datasets in cases.scores.items()
        if len(own := scores[scores["dataset"].isin(datasets)])
    ]
    exhibits += _stored(cases, study, rows)
    return Section("Case studies", [], exhibits) if exhibits else None


def _stored(cases: CaseStudies, study: StoredStudy, rows: Rows) -> Iterator[Table | Chart]:
    results = CaseResults.read(study.path / CASE_STUDIES)
    for name, figure in cases.effects.items():
        if figure and name in results.models:
            yield effects_figure(name, figure, results.models[name], rows.get(name))
    if results.histograms:
        yield show.histograms_figure(results.histograms)
    if cases.many_splits and (scores := _variant(study, MANY_SPLITS)) is not None:
        metric, many = TEST_METRIC[scores["task"].iloc[0]], cases.many_splits
        spread = statistics.spread(scores, metric)
        yield from show.splits_exhibits(many.dataset, scores, metric, spread, many.poly)
    if cases.parity and results.importances:
        importances = pd.Series(results.importances)
        bits = statistics.standing_out(importances)
        yield from show.parity_tables(cases.parity, importances, bits, pd.DataFrame(results.sums))
    if cases.skewed and (scores := _variant(study, APPENDIX)) is not None:
        yield show.appendix_fits_table(scores)
    if results.terms:
        yield show.appendix_terms_table(_frames(results.terms))
    if results.described:
        yield show.descriptive_table(_frames(results.described))


def _variant(study: StoredStudy, label: str) -> pd.DataFrame | None:
    path = study.path / variant_scores(label)
    return read_study(path).findings.scores if path.is_file() else None


def _frames(tables: dict[str, Records]) -> dict[str, pd.DataFrame]:
    return {name: pd.DataFrame(records) for name, records in tables.items()}
