"""`bakeoff tables`: the tables and figures again, from the files that studies stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from bakeoff.engine.config.config import Analysis, Config
from bakeoff.engine.config.loading import load_config
from bakeoff.engine.resources import REFERENCE
from bakeoff.errors import Refused
from bakeoff.invalid_settings import require_known, validated
from bakeoff.meta_analysis.findings import Findings
from bakeoff.meta_analysis.joining import join
from bakeoff.meta_analysis.peterson.supplement import add_paper
from bakeoff.meta_analysis.report import Report
from bakeoff.meta_analysis.statistics.metrics import column_of
from bakeoff.meta_analysis.study import read_study, read_study_table
from bakeoff.render.text import listing
from bakeoff.store import layout
from bakeoff.store.ownership import Owner


@dataclass(frozen=True)
class TablesOptions:
    """The command's options. One that is not given stays as the first study had it."""

    reference: str | None = None
    margin: float | None = None
    metric: str | None = None
    subsets: Mapping[str, list[str]] = field(default_factory=dict)
    development: Mapping[str, list[str]] = field(default_factory=dict)
    datasets: Path | None = None
    duplicates: Path | None = None


def make_tables(
    sources: Sequence[Path], out: Path, options: TablesOptions
) -> tuple[list[str], list[str]]:
    """Write into `out` all that the sources allow. Return how they joined, and what is left out."""
    if options.margin is not None and not 0 < options.margin < 100:
        raise Refused(f"--margin is in points, above 0 and below 100; {options.margin:g} is not.")
    if out.exists() and not out.is_dir():
        raise Refused(f"{out} is a file. --out names a folder.")
    default = load_config()
    spellings = [options.reference or default.analysis.reference, *options.development]
    studies = [read_study(_located(path), spellings) for path in sources]
    configs = [study.provenance.config for study in studies if study.provenance] or [default]
    whole, joined = join(studies)
    if options.datasets:
        whole = replace(whole, datasets=read_study_table(options.datasets, layout.DATASETS))
    if options.duplicates:
        whole = replace(whole, duplicates=read_study_table(options.duplicates, layout.DUPLICATES))
    findings = Findings(whole, _analysis(configs, options))
    _check(findings, options, default.analysis.reference)

    report = Report(findings, studies, joined)
    add_paper(report, configs[0].case_studies, {})
    for name, members in options.subsets.items():
        unknown = [member for member in members if member not in whole.dataset_names]
        if unknown:
            report.left_out.append(f"Of the subset {name}, {listing(unknown)}: no scores here.")
    files = {out / name: content for name, content in report.finish().items()}
    owner = Owner(out, "`bakeoff tables`")
    owner.write(files)
    owner.discard(keep=files)
    return joined, report.left_out


def _located(path: Path) -> Path:
    """A shipped study goes by its name, unless something here has that name too."""
    shipped = {folder.name: folder for folder in REFERENCE.iterdir()}
    return path if path.exists() else shipped.get(str(path), path)


def _analysis(configs: Sequence[Config], options: TablesOptions) -> Analysis:
    """The first study's options, with every study's lists of datasets, and then the command's."""
    stored = [config.analysis for config in configs]
    own = [metric for config in configs for metric in config.own_metrics()]
    subsets: dict[str, list[str]] = {}
    development = dict(options.development)
    for analysis in reversed(stored):
        subsets |= analysis.subsets
        for model, names in analysis.development.items():
            development[model] = [*development.get(model, []), *names]
    first = stored[0]
    values = {
        "reference": options.reference or first.reference,
        "margin": options.margin or first.margin,
        "metric": column_of(options.metric, "--metric", own) if options.metric else first.metric,
        "subsets": subsets | dict(options.subsets),
        "development": development,
    }
    return validated(Analysis, values)


def _check(findings: Findings, options: TablesOptions, default_reference: str) -> None:
    """Refuse an option that names what the scores lack."""
    if options.reference not in (None, default_reference, findings.reference):
        raise Refused(
            f"There is no model {options.reference!r}. There are {', '.join(findings.models)}."
        )
    require_known("--development", options.development, findings.models, "among the models")
    datasets = findings.study.dataset_names
    for flag, lists in {"--subset": options.subsets, "--development": options.development}.items():
        for names in lists.values():
            if datasets.isdisjoint(names):
                require_known(flag, names, datasets, "a file, or among the datasets")
    used = {findings.judged_by(task).name for task in findings.headline}
    if options.metric and findings.metric not in used:
        raise Refused(f"--metric: none of these fits has a score in {findings.metric}.")
