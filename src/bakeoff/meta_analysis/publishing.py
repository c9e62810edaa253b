"""From stored studies to every table, figure and passage that they allow, and the report.

The workflow's last step and `bakeoff tables` both come here.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from bakeoff.engine.config.analysis_options import CaseStudies
from bakeoff.engine.plan import outputs
from bakeoff.meta_analysis.details import fit_details
from bakeoff.meta_analysis.methods import analysis_methods, study_methods
from bakeoff.meta_analysis.page import study_page
from bakeoff.meta_analysis.peterson.audit_sections import audit_sections
from bakeoff.meta_analysis.peterson.case_results import Rows
from bakeoff.meta_analysis.peterson.case_section import case_section
from bakeoff.meta_analysis.peterson.exhibit_files import title
from bakeoff.meta_analysis.peterson.exhibits import paper_section
from bakeoff.meta_analysis.sections.study import mixed_libraries, study_sections
from bakeoff.meta_analysis.statistics.findings import Findings
from bakeoff.meta_analysis.stored import StoredStudy
from bakeoff.render.section import Section
from bakeoff.render.table import passage_files
from bakeoff.render.text import listing


@dataclass(frozen=True)
class Publication:
    files: dict[str, bytes]  # by name
    left_out: list[str]  # what could not be made, and why


def publish(
    findings: Findings,
    studies: Sequence[StoredStudy],
    cases: CaseStudies | None,
    rows: Rows,
    joined: Sequence[str] = (),
) -> Publication:
    """The first study has the case studies and the audit. `joined` tells of the others."""
    first = studies[0]
    audit, files, unaudited = audit_sections(first)
    found = [
        *study_sections(findings),
        paper_section(findings, cases.datasets if cases else []),
        case_section(findings, cases, first, rows) if cases else None,
        *audit,
    ]
    sections, notes = [section for section in found if section], mixed_libraries(findings)
    for exhibit in (each for section in sections for each in section.noting(notes).exhibits):
        files |= exhibit.files()
    files |= passage_files("answer", sections[0].paragraphs)

    methods = [paragraph for study in studies for paragraph in study_methods(study)]
    if methods and findings.means:
        methods += [*joined, analysis_methods(findings)]
        sections.append(Section("Methods", methods))
        files |= passage_files("methods", methods)

    details = fit_details(findings, studies)
    left_out = [*_left_out(findings, studies, cases, files), *unaudited]
    if not any(fit.chosen is not None for own in details.values() for fit in own.values()):
        left_out.append("Equations and chosen settings: they need the folders of the fits.")
    if left_out:
        sections.append(Section("Left out", left_out))
    name = " + ".join(study.name for study in studies)
    page = study_page(name, findings, sections, files, details, [*joined, *notes])
    return Publication(files | {outputs.REPORT: page.encode()}, left_out)


def _left_out(
    findings: Findings,
    studies: Sequence[StoredStudy],
    cases: CaseStudies | None,
    files: Collection[str],
) -> list[str]:
    made = {name.rpartition(".")[0] for name in files}

    def lacking(names: str) -> str:
        return listing(title(name) for name in names.split() if name not in made)

    first = studies[0].provenance
    unrecorded = listing(study.name for study in studies if not study.provenance)
    unfitted = "the study did not fit them"
    if (
        cases
        and any(cases.effects.values())
        and not (studies[0].path / outputs.CASE_STUDIES).exists()
    ):
        unfitted = f"they need the {outputs.CASE_STUDIES} of a study that has their datasets"
    reasons = [
        (lacking("table1 figure1"), f"they need a study's {outputs.DATASETS}"),
        (lacking("figure2 figure3"), "there are too few datasets or models"),
        (
            lacking("table4 table5 table6 table7"),
            "their datasets have no scores here" if cases else "the study has no case studies",
        ),
        (lacking("figure4 figure5 figure6 figure7"), unfitted),
        (
            "Counting duplicates once" * (findings.duplicates is None),
            f"it needs a study's {outputs.DUPLICATES}",
        ),
        (
            "Each dataset's intervals and curves, and the view without tiny test sets"
            * (findings.predictions is None),
            f"they need a study's {outputs.PREDICTIONS}",
        ),
        (
            "The stack" * bool(first and first.config.analysis.stack and "stack" not in made),
            "it needs the out-of-fold predictions of two models fitted in this study",
        ),
        (
            f"The methods of {unrecorded}" * bool(unrecorded),
            f"they need a study's {outputs.PROVENANCE}",
        ),
    ]
    return [f"{what}: {why}." for what, why in reasons if what]
