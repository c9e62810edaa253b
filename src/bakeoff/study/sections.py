"""Storing sections of a report, so that any step can add tables and figures to the page."""

import json
from collections.abc import Iterable
from pathlib import Path

from bakeoff.analysis.findings import Findings
from bakeoff.report.section import Section
from bakeoff.report.study import mixed_libraries
from bakeoff.study import outputs
from bakeoff.study.config import Config


def rendered(sections: Iterable[Section], findings: Findings) -> dict[str, bytes]:
    """The files of each table and figure, by name."""
    notes = mixed_libraries(findings)
    exhibits = [exhibit for section in sections for exhibit in section.noting(notes).exhibits]
    return {name: content for exhibit in exhibits for name, content in exhibit.files().items()}


def save_sections(
    config: Config, sections: list[Section], findings: Findings, outline: Path
) -> None:
    """Write each table and figure and then, as the sign that all are there, the page's outline."""
    files = {
        outputs.placed(config.results, n): data for n, data in rendered(sections, findings).items()
    }
    files[outline] = json.dumps([section.outline() for section in sections]).encode()
    outputs.owner(config).write(files)
