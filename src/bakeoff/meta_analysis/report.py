"""A study's report: every table, figure and passage that its files allow, and the page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from bakeoff.meta_analysis import wording
from bakeoff.meta_analysis.citations import references
from bakeoff.meta_analysis.exhibits import verdicts_chart
from bakeoff.meta_analysis.findings import Findings
from bakeoff.meta_analysis.sections.ablation import ablation_section
from bakeoff.meta_analysis.sections.answer import answer, details
from bakeoff.meta_analysis.sections.comparisons import comparisons_section, missing_section
from bakeoff.meta_analysis.sections.costs import costs_section
from bakeoff.meta_analysis.sections.datasets import datasets_section, fit_records, intervals_section
from bakeoff.meta_analysis.sections.gap import gap_section
from bakeoff.meta_analysis.sections.hard import hard_section
from bakeoff.meta_analysis.sections.learning_curves import learning_curves_section
from bakeoff.meta_analysis.sections.methods import analysis_methods, settings_table, study_methods
from bakeoff.meta_analysis.sections.paradox import paradox_section
from bakeoff.meta_analysis.sections.ranks import ranks_section
from bakeoff.meta_analysis.sections.sensitivity import sensitivity_section
from bakeoff.meta_analysis.sections.simulations import simulation_answer, simulation_section
from bakeoff.meta_analysis.sections.stack import stack_section
from bakeoff.meta_analysis.sections.terms import terms_section
from bakeoff.meta_analysis.study import Study
from bakeoff.render.figures import Chart
from bakeoff.render.manuscript import document, figure_files, passage_files, table_files
from bakeoff.render.page import Code, Item, Page, Section
from bakeoff.render.tables import Table
from bakeoff.render.text import count, listing
from bakeoff.store import layout

# These pool datasets, in the order of the page. Each gives None when the study lacks what it needs.
SECTIONS = [
    comparisons_section,
    hard_section,
    sensitivity_section,
    ranks_section,
    costs_section,
    ablation_section,
    learning_curves_section,
    gap_section,
    terms_section,
    paradox_section,
    stack_section,
    intervals_section,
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

    @cached_property
    def pooled(self) -> Findings | None:
        """The findings on all datasets but a simulation's, which are reported by scenario."""
        return self.findings.part(simulated=False)

    def finish(self) -> dict[str, bytes]:
        """Make all files, by name. The page comes last, as the sign that all else is there."""
        opening, detail, figure, sections = self._results()
        methods, of_methods = self._methods()
        parts = {
            "Methods": of_methods | self._exhibit_files(methods),
            "Results": passage_files("answer", [" ".join(opening), *detail]),
        }
        parts["Results"] |= self._exhibit_files(figure)
        parts |= {section.title: self._exhibit_files(section.items) for section in sections}
        files = self.files | {name: each for own in parts.values() for name, each in own.items()}
        files["manuscript.tex"] = document(parts, "references" if "references.bib" in files else "")

        items: list[Item] = [*figure]
        items += [Section("The answer in detail", detail)] if detail else []
        items += sections
        items += [Section("Methods", methods)] if methods else []
        items += self._appendix()
        return files | {layout.REPORT: self._page(opening, items).html().encode()}

    def _results(self) -> tuple[list[str], list[str], list[Item], list[Section]]:
        """The answer, its details, its figure if it has one, and the sections below it."""
        pooled = self.pooled
        simulated = self.findings.part(simulated=True)
        sections = [missing_section(self.findings)]
        if pooled:
            opening = answer(pooled)
            detail = details(pooled)
            chart = verdicts_chart(pooled, pooled.comparisons, "headline")
            figure: list[Item] = [chart] if chart else []
            sections += [make(pooled) for make in SECTIONS]
        if simulated:
            section = simulation_section(simulated)
            if pooled:
                detail.append(" ".join(simulation_answer(simulated)))
            else:
                opening = simulation_answer(simulated)
                detail = []
                figure = list(section.items[:1])
                section = replace(section, items=section.items[1:])
            sections.append(section)
        return opening, detail, figure, [*filter(None, sections), *self.sections]

    def _methods(self) -> tuple[list[Item], dict[str, bytes]]:
        """The methods as the page shows them, and the files of their text and references."""
        paragraphs = [paragraph for study in self.studies for paragraph in study_methods(study)]
        if not paragraphs:
            return [], {}
        paragraphs += self.joined
        if self.pooled and self.pooled.headline:
            paragraphs.append(" ".join([analysis_methods(self.pooled), *self.methods]))
        configs = [study.provenance.config for study in self.studies if study.provenance]
        cited = references(" ".join(paragraphs), configs)
        files = passage_files("methods", paragraphs, cited)
        items: list[Item] = [each.replace("[@", "[").replace("; @", "; ") for each in paragraphs]
        items.append(settings_table(self.studies))
        if cited:
            bibtex = "\n\n".join(cited.values()) + "\n"
            files["references.bib"] = bibtex.encode()
            items.append(Section("The references, as BibTeX", [Code(bibtex)], folded=True))
        return items, files

    def _exhibit_files(self, items: Sequence[Item]) -> dict[str, bytes]:
        files: dict[str, bytes] = {}
        for item in items:
            if isinstance(item, Section):
                files |= self._exhibit_files(item.items)
            elif isinstance(item, Table):
                files |= table_files(replace(item, notes=[*item.notes, *self._mixed_libraries]))
            elif isinstance(item, Chart):
                files |= figure_files(item)
        return files

    def _appendix(self) -> Iterator[Section]:
        """What is left out, and the datasets one by one."""
        if not self.pooled:
            return
        records = fit_records(self.pooled, self.studies)
        self.left_out += _left_out(self.pooled, self.studies)
        if not records:
            self.left_out += ["Equations and chosen settings: they need the folders of the fits."]
        if self.left_out:
            yield Section("Left out", self.left_out)
        yield datasets_section(self.pooled, records)

    def _page(self, opening: list[str], items: list[Item]) -> Page:
        findings = self.findings
        name = " + ".join(study.name for study in self.studies)
        repeats = findings.scores["repeat"].nunique()
        subtitle = (
            f"The study has {count(len(findings.models), 'model')} and "
            f"{count(len(findings.study.dataset_names), 'dataset')}, each with "
            f"{'one split' if repeats == 1 else f'up to {repeats} splits'}. A point is 0.01. "
            f"{wording.glossary(findings)}"
        )
        alerts = [*self.joined, *self._mixed_libraries]
        if len(findings.missing):
            fits = count(findings.missing["fits"].sum(), "fit")
            alerts.insert(0, f"{fits} gave no score. “Failed and missing fits” has the reasons.")
        title = f"Does a black box predict better? The study “{name}”"
        return Page(title, opening, items, alerts, subtitle)

    @cached_property
    def _mixed_libraries(self) -> list[str]:
        """Warn of each model whose fits differ in their libraries."""
        findings = self.findings
        fits = findings.scores[findings.scores["libraries"] != ""]
        warnings = []
        for model, listed in fits.groupby("model")["libraries"]:
            versions = [set(each.split("; ")) for each in listed.unique()]
            differing = sorted(set.union(*versions) - set.intersection(*versions))
            if differing:
                warnings.append(
                    f"The fits of {findings.label(model)} come from different versions of its "
                    f"libraries ({listing(differing)}). `bakeoff run --model {model} --force` "
                    "makes them all with one."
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
