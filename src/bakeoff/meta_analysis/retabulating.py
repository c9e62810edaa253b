"""`bakeoff tables`: the tables and figures again, from the files that studies stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bakeoff.engine.config.analysis_options import Analysis, check_margin
from bakeoff.engine.config.loading import load_config
from bakeoff.engine.resources import REFERENCE
from bakeoff.errors import Refused
from bakeoff.invalid_settings import require_known, validated
from bakeoff.meta_analysis.joining import join
from bakeoff.meta_analysis.publishing import publish
from bakeoff.meta_analysis.statistics.findings import Findings
from bakeoff.meta_analysis.statistics.metrics import column_of
from bakeoff.meta_analysis.statistics.scores import held_out_means
from bakeoff.meta_analysis.stored import as_asked, read_study, with_files
from bakeoff.render.text import listing
from bakeoff.store.ownership import Owner


@dataclass(frozen=True)
class Wishes:
    """The command's options. One that is not given stays as the first study had it."""

    reference: str | None = None
    margin: float | None = None
    metric: str | None = None
    subsets: Mapping[str, list[str]] = field(default_factory=dict)
    development: Mapping[str, list[str]] = field(default_factory=dict)
    datasets: Path | None = None
    duplicates: Path | None = None


def make_tables(sources: Sequence[Path], out: Path, wishes: Wishes) -> tuple[list[str], list[str]]:
    """Write into `out` all that the sources allow. Return how they joined, and what is left out."""
    if wishes.margin is not None:
        check_margin(wishes.margin)
    if out.exists() and not out.is_dir():
        raise Refused(f"{out} is a file. --out names a folder.")
    usual = load_config()
    spellings = [wishes.reference or usual.analysis.reference, *wishes.development]
    studies = [read_study(_located(path), spellings) for path in sources]
    designs = [study.provenance.config for study in studies if study.provenance]
    findings, joined = join(studies)
    findings = with_files(findings, wishes.datasets, wishes.duplicates)
    findings = as_asked(
        findings, _analysis([each.analysis for each in designs] or [usual.analysis], wishes)
    )
    _check(findings, wishes, usual.analysis.reference)
    cases = designs[0].case_studies if designs else usual.case_studies
    publication = publish(findings, studies, cases, {}, joined)
    files = {out / name: content for name, content in publication.files.items()}
    owner = Owner(out, "`bakeoff tables`")
    owner.write(files)
    owner.discard(keep=files)
    absent = [
        f"Of the subset {name}, {listing(unknown)}: no scores here."
        for name, members in wishes.subsets.items()
        if (unknown := [member for member in members if member not in findings.names])
    ]
    return joined, [*publication.left_out, *absent]


def _located(path: Path) -> Path:
    """A shipped study goes by its name, unless something here has that name too."""
    shipped = {folder.name: folder for folder in REFERENCE.iterdir()}
    return path if path.exists() else shipped.get(str(path), path)


def _analysis(stored: Sequence[Analysis], wishes: Wishes) -> Analysis:
    first, development = stored[0], dict(wishes.development)
    for model, names in (item for each in stored for item in each.development.items()):
        development[model] = [*development.get(model, []), *names]
    subsets = {name: members for each in stored[::-1] for name, members in each.subsets.items()}
    values = {
        "reference": wishes.reference or first.reference,
        "margin": wishes.margin or first.margin,
        "metric": column_of(wishes.metric, "--metric") if wishes.metric else first.metric,
        "subsets": subsets | dict(wishes.subsets),
        "development": development,
    }
    return validated(Analysis, values)


def _check(findings: Findings, wishes: Wishes, usual_reference: str) -> None:
    if wishes.reference not in (None, usual_reference, findings.reference):
        raise Refused(
            f"There is no model {wishes.reference!r}. There are {', '.join(findings.models)}."
        )
    require_known("--development", wishes.development, findings.models, "among the models")
    for flag, lists in {"--subset": wishes.subsets, "--development": wishes.development}.items():
        for names in lists.values():
            if findings.names.isdisjoint(names):
                require_known(flag, names, findings.names, "a file, or among the datasets")
    scored = held_out_means(findings.scores, metric=findings.metric)
    if wishes.metric and findings.metric not in {findings.judged_by(task).name for task in scored}:
        raise Refused(f"--metric: none of these fits has a score in {findings.metric}.")
