"""Compare a study with published results, and with its own repairs."""

from pathlib import Path

import pandas as pd

from bakeoff.analysis.findings import Findings
from bakeoff.errors import Refused
from bakeoff.paper import audit
from bakeoff.paper.audit_tables import cells_section, repairs_section, scores_section
from bakeoff.paper.variants import REPAIR
from bakeoff.report.table import to_csv
from bakeoff.study import outputs
from bakeoff.study.findings import read_findings
from bakeoff.study.outputs import DATASETS, SCORES, variant_scores
from bakeoff.study.plan import Plan
from bakeoff.study.sections import save_sections


def main(plan: Plan, outline: str) -> None:
    config = plan.config
    results, settings = config.results, config.analysis

    def findings_of(scores: Path) -> Findings:
        return read_findings(scores, settings.reference, settings.margin, results / DATASETS, None)

    ours, sections = findings_of(results / SCORES), []
    if config.repairs:
        repaired = {
            name: findings_of(results / variant_scores(REPAIR + name)) for name in config.repairs
        }
        sections.append(repairs_section(audit.repair_effects(ours, repaired), ours.reference))
    if config.audit.scores:
        published = findings_of(config.audit.scores).scores
        fits = audit.audit_fits(published, ours.scores)
        # Kept out of the report, which may be passed on: these scores are their authors'.
        outputs.write(config, {outputs.AUDIT_FITS: to_csv(fits)})
        means = audit.audit_means(published, ours.scores)
        sections.append(scores_section(means, audit.agreement(fits)))
    if config.audit.tables:
        sections.append(cells_section(audit.audit_cells(read_cells(config.audit.tables), ours)))
    save_sections(config, sections, ours, Path(outline))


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
