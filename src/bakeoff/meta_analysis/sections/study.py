"""The sections of a study's report, in their order."""

from bakeoff.meta_analysis.sections.answer import answer_section
from bakeoff.meta_analysis.sections.by_dataset import by_dataset_section
from bakeoff.meta_analysis.sections.comparisons import comparisons_section, sensitivity_section
from bakeoff.meta_analysis.sections.gap import gap_section
from bakeoff.meta_analysis.sections.paradox import paradox_section
from bakeoff.meta_analysis.sections.ranks import ranks_section
from bakeoff.meta_analysis.sections.transparency import stack_section, transparency_section
from bakeoff.meta_analysis.statistics.findings import Findings
from bakeoff.render.section import Section
from bakeoff.render.table import Table
from bakeoff.render.text import listing


def study_sections(findings: Findings) -> list[Section]:
    """The answer comes first. A section is left out when the study lacks what it needs."""
    sections = [
        answer_section(findings),
        _missing_section(findings),
        comparisons_section(findings),
        ranks_section(findings),
        sensitivity_section(findings),
        by_dataset_section(findings),
        gap_section(findings),
        paradox_section(findings),
        transparency_section(findings),
        stack_section(findings),
    ]
    return [section for section in sections if section]


def mixed_libraries(findings: Findings) -> list[str]:
    return [
        f"The fits of {findings.label(model)} come from different versions of its libraries "
        f"({listing(versions)}). `bakeoff run --model {model} --force` makes them all with one."
        for model, versions in findings.mixed_libraries.items()
    ]


def _missing_section(findings: Findings) -> Section | None:
    if findings.missing.empty:
        return None
    rows = [
        [row.dataset, findings.label(row.model), row.status, row.reason, str(row.fits)]
        for row in findings.missing.itertuples()
    ]
    header = ["Dataset", "Model", "Status", "Reason", "Fits"]
    table = Table(
        "missing", "Fits without a score.", header, rows, findings.missing, text_columns=4
    )
    about = (
        "A fit without a score is left out, never counted as 0. That flatters a model if it "
        "failed where it would have done badly."
    )
    return Section("Failed and missing fits", [about], [table])
