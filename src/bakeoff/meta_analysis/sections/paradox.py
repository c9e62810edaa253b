"""Binary outcomes beyond AUC, and where accuracy would have misled."""

from bakeoff.meta_analysis.sections.answer import including_development
from bakeoff.meta_analysis.statistics.findings import Findings
from bakeoff.meta_analysis.statistics.paradox import BINARY_METRICS, USEFUL_AUC
from bakeoff.outcomes import Binary
from bakeoff.render import text
from bakeoff.render.section import Section
from bakeoff.render.table import Table
from bakeoff.render.text import points


def paradox_section(findings: Findings) -> Section | None:
    if findings.binary_metrics.empty:
        return None
    found = findings.misleading_accuracy
    about = (
        "When one class is rare, always guessing the other is very accurate and of no use, so "
        "accuracy stands beside that of the majority guess. Of "
        f"{text.count(len(findings.means.get(Binary.task, [])), 'binary dataset')}, accuracy would "
        f"have picked another model than AUC on {found['other_pick'].sum()}, and could not tell a "
        f"useful model from the majority guess on {found['hides_useful_model'].sum()}."
    )
    return Section("The accuracy paradox", [about], [_metrics(findings), _misleading(findings)])


def _metrics(findings: Findings) -> Table:
    data = findings.binary_metrics
    by_model = data.set_index("model").reindex(findings.models)
    rows = [
        [text.LABELS[metric], *(text.metric(metric, value) for value in by_model[metric])]
        for metric in BINARY_METRICS
    ]
    notes = [
        "Means over the datasets where a metric is defined: precision is not, for a model that "
        "never predicts the positive class. Log loss and Brier score are better when lower. The "
        "majority guess is the commoner class of the test rows. scores.csv has every fit.",
        *including_development(findings),
    ]
    header = ["", *map(findings.label, findings.models)]
    return Table("binary_metrics", "Binary outcomes: test metrics.", header, rows, data, notes)


def _misleading(findings: Findings) -> Table:
    data = findings.misleading_accuracy
    rows = [
        [
            row.dataset,
            findings.label(row.by_auc),
            points(row.auc),
            points(row.accuracy) + (" †" if row.hides_useful_model else ""),
            points(row.majority_accuracy),
            *(
                [findings.label(row.by_accuracy), points(row.its_auc), points(row.its_accuracy)]
                if row.other_pick
                else ["the same", "", ""]
            ),
        ]
        for row in data.itertuples()
    ]
    note = (
        f"† A useful model (AUC of {points(USEFUL_AUC, 0)} or more) that is no more accurate than "
        "the majority guess. A tie in accuracy goes to the better AUC. On small test sets, some "
        "of these disagreements are chance."
    )
    return Table(
        "accuracy_misleads",
        "Datasets where accuracy would have misled.",
        ["Dataset", "Model", "AUC", "Accuracy", "Majority guess", "Model", "AUC", "Accuracy"],
        rows,
        data,
        [note if rows else "There is none."],
        spanners=[("", 1), ("Picked by AUC", 4), ("Picked by accuracy", 3)],
    )
