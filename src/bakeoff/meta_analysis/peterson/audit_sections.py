"""Compare a study with published results, and with its own repairs."""

from pathlib import Path

import pandas as pd

from bakeoff.engine.plan.outputs import AUDIT_FITS, variant_scores
from bakeoff.engine.resources import ROOT
from bakeoff.errors import Refused
from bakeoff.meta_analysis.peterson import audit
from bakeoff.meta_analysis.peterson.audit_tables import (
    cells_section,
    repairs_section,
    scores_section,
)
from bakeoff.meta_analysis.peterson.variants import REPAIR
from bakeoff.meta_analysis.stored import StoredStudy, as_asked, read_findings
from bakeoff.render.section import Section
from bakeoff.render.table import to_csv


def audit_sections(study: StoredStudy) -> tuple[list[Section], dict[str, bytes], list[str]]:
    """The sections, files that stay out of the report, and what is left out for want of a file."""
    if not study.provenance:
        return [], {}, []
    design, sections, files, left_out = study.provenance.config, [], {}, []
    # The published tables hold the study's own models, by the headline metrics.
    ours = as_asked(study.findings, design.analysis.model_copy(update={"metric": None}))
    reference, margin = ours.reference, design.analysis.margin

    def found(path: Path | None, what: str) -> Path | None:
        """A shipped study's files are named from the root of its checkout."""
        places = [place for place in (path, ROOT / path) if place.is_file()] if path else []
        if path and not places:
            left_out.append(f"{what}: it needs {path}.")
        return next(iter(places), None)

    repaired = {
        name: read_findings(path, reference, margin)
        for name in design.repairs
        if (path := found(study.path / variant_scores(REPAIR + name), f"The repair {name}"))
    }
    if repaired:
        sections.append(repairs_section(audit.repair_effects(ours, repaired), reference))
    if path := found(design.audit.scores, "The audit of the published scores"):
        published = read_findings(path, reference, margin).scores
        fits = audit.audit_fits(published, ours.scores)
        # Kept out of the report, which may be passed on: these scores are their authors'.
        files[AUDIT_FITS] = to_csv(fits).encode()
        means = audit.audit_means(published, ours.scores)
        sections.append(scores_section(means, audit.agreement(fits)))
    if path := found(design.audit.tables, "The audit of the published tables"):
        sections.append(cells_section(audit.audit_cells(read_cells(path), ours)))
    return sections, files, left_out


def read_cells(path: Path) -> pd.DataFrame:
    columns = dict.fromkeys([*audit.CELL, "published"], str) | {"table": int}
    try:
        cells = pd.read_csv(
            path, comment="#", usecols=list(columns), dtype=columns, keep_default_na=False
        )
        cells["published"].str.removeprefix("<").astype(float)
    except ValueError as error:
        raise Refused(f"{path} is not a file of table cells: {error}") from error
    return cells
