"""Each dataset's test scores, with how far other test rows could have moved them."""

from bakeoff.meta_analysis.statistics.findings import Findings
from bakeoff.meta_analysis.statistics.sensitivity import TINY
from bakeoff.render import text
from bakeoff.render.section import Section
from bakeoff.render.table import Table


def by_dataset_section(findings: Findings) -> Section | None:
    data = findings.intervals
    if data is None or data.empty:
        return None
    cells = {(fit.dataset, fit.model): text.score_interval(fit) for fit in data.itertuples()}
    rows = []
    for task, own in data.groupby("task", sort=False):
        rows.append([text.task_score(task)])
        for dataset, tested in own.groupby("dataset")["test_rows"].max().items():
            scores = (cells.get((dataset, model), text.MISSING) for model in findings.models)
            rows.append([dataset, f"{tested:,}", *scores])
    about = (
        f"{len(findings.counting.tiny)} of the {text.count(len(findings.names), 'dataset')} are "
        f"tested on {TINY} rows or fewer. Each interval shows how far other test rows could have "
        "moved that model's score. Two that overlap do not show that the models are alike."
    )
    note = (
        "R² is not floored here. Newcombe's score interval for AUC, and otherwise a jackknife; "
        "the fitted models count as fixed. Test rows are distinct rows, over all splits."
    )
    header = ["Dataset", "Test rows", *map(findings.label, findings.models)]
    title = "Test scores on each dataset, in points, with 95% intervals."
    table = Table("by_dataset", title, header, rows, data, [note])
    return Section("How sure is each score?", [about], [table])
