"""A study's report: every table, figure and passage that its files allow, and the page."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from bakeoff.meta_analysis import wording
from bakeoff.meta_analysis.findings import Findings
from bakeoff.meta_analysis.sections.answer import answer, headline_figure
from bakeoff.meta_analysis.sections.comparisons import comparisons_section, missing_section
from bakeoff.meta_analysis.sections.datasets import datasets_section, fit_records, intervals_section
from bakeoff.meta_analysis.sections.gap import gap_section
from bakeoff.meta_analysis.sections.methods import analysis_methods, study_methods
from bakeoff.meta_analysis.sections.paradox import paradox_section
from bakeoff.meta_analysis.sections.ranks import ranks_section
from bakeoff.meta_analysis.sections.sensitivity import sensitivity_section
from bakeoff.meta_analysis.sections.stack import stack_section
from bakeoff.meta_analysis.sections.transparency import transparency_section
from bakeoff.meta_analysis.study import Study
from bakeoff.render.figures import Chart
from bakeoff.render.manuscript import passage_files, table_files
from bakeoff.render.page import Item, Page, Section
from bakeoff.render.tables import Table
from bakeoff.render.text import count, listing
from bakeoff.store import layout

# In the order of the page. Each gives None when the study lacks what it needs.
SECTIONS = [
    missing_section,
    comparisons_section,
    ranks_section,
    sensitivity_section,
    intervals_section,
    gap_section,
    paradox_section,
    transparency_section,
    stack_section,
]


@dataclass
class Report:
    """The report on the findings of some studies. A caller may add to it before `finish`."""

    findings: Findings
    studies: Sequence[Study]
    joined: Sequence[str] = ()  # how the studies were joined
    sections: list[Section] = field(default_factory=list)  # after the general ones
    methods: list[str] = field(default_factory=list)  # further sentences on the analysis
    files: dict[str, bytes] = field(default_factory=dict)  # that stay off the page
    left_out: list[str] = field(default_factory=list)  # what could not be made, and why

    def finish(self) -> dict[str, bytes]:
        """Make all files, by name. The page comes last, as the sign that all else is there."""
        findings = self.findings
        opening = answer(findings)
        headline = headline_figure(findings)
        sections = [*filter(None, (make(findings) for make in SECTIONS)), *self.sections]
        mixed = _mixed_libraries(findings)

        files = self.files | passage_files("answer", opening)
        for item in [headline, *(item for section in sections for item in section.items)]:
            if isinstance(item, Table):
                files |= table_files(replace(item, notes=[*item.notes, *mixed]))
            elif isinstance(item, Chart):
                files |= item.files()

        methods = [paragraph for study in self.studies for paragraph in study_methods(study)]
        if methods and findings.headline:
            methods += [*self.joined, " ".join([analysis_methods(findings), *self.methods])]
            sections.append(Section("Methods", methods))
            files |= passage_files("methods", methods)

        records = fit_records(findings, self.studies)
        self.left_out += _left_out(findings, self.studies)
        if not records:
            self.left_out += ["Equations and chosen settings: they need the folders of the fits."]
        if self.left_out:
            sections.append(Section("Left out", self.left_out))
        sections.append(datasets_section(findings, records))

        page = self._page(opening, [headline, *sections] if headline else [*sections], mixed)
        return files | {layout.REPORT: page.html().encode()}

    def _page(self, opening: list[str], items: list[Item], warnings: list[str]) -> Page:
        findings = self.findings
        name = " + ".join(study.name for study in self.studies)
        repeats = findings.scores["repeat"].nunique()
        subtitle = (
            f"{count(len(findings.study.dataset_names), 'dataset')}, "
            f"{count(len(findings.models), 'model')}, "
            f"{'one split' if repeats == 1 else f'up to {repeats} splits'} a dataset. "
            f"{wording.glossary(findings)}"
        )
        alerts = [*self.joined, *warnings]
        if len(findings.missing):
            fits = count(findings.missing["fits"].sum(), "fit")
            alerts.insert(0, f"{fits} gave no score. “Failed and missing fits” has the reasons.")
        title = f"Does a black box predict better? The study “{name}”"
        return Page(title, opening, items, alerts, subtitle)


def _mixed_libraries(findings: Findings) -> list[str]:
    """Warn of each model whose fits differ in their libraries."""
    fits = findings.scores[findings.scores["libraries"] != ""]
    warnings = []
    for model, listed in fits.groupby("model")["libraries"]:
        versions = [set(each.split("; ")) for each in listed.unique()]
        differing = sorted(set.union(*versions) - set.intersection(*versions))
        if differing:
            warnings.append(
                f"The fits of {findings.label(model)} come from different versions of its "
                f"libraries ({listing(differing)}). `bakeoff run --model {model} --force` makes "
                "them all with one."
            )
    return warnings


def _left_out(findings: Findings, studies: Sequence[Study]) -> list[str]:
    study = findings.study
    said = []
    if study.duplicates is None:
        said.append(f"Counting duplicates once: it needs a study's {layout.DUPLICATES}.")
    if study.intervals is None:
        said.append(
            "Each dataset's intervals and curves, and the view without tiny test sets: "
            f"they need a study's {layout.PREDICTIONS}."
        )
    elif study.predictions is None:
        said.append(f"Each dataset's curves: they need a study's {layout.PREDICTIONS}.")
    if study.provenance and study.provenance.config.analysis.stack and study.stacks is None:
        said.append(
            "The stack: it needs the out-of-fold predictions of two models fitted in this study."
        )
    unrecorded = listing(each.name for each in studies if not each.provenance)
    if unrecorded:
        said.append(f"The methods of {unrecorded}: they need a study's {layout.PROVENANCE}.")
    return said
