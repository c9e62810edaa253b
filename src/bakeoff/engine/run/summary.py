"""What a run prints when it ends."""

from pathlib import Path

import pandas as pd
from rich.console import Console
from rich.markdown import Markdown
from rich.table import Table
from rich.text import Text

from bakeoff.engine.plan.outputs import SCORES
from bakeoff.engine.plan.plan import Plan
from bakeoff.meta_analysis.statistics.scores import TEST_METRIC
from bakeoff.render.text import LABELS, number

SCORED = ["cv_r2", *TEST_METRIC.values(), "test_rmse"]
SHOWN = dict.fromkeys(SCORED, 3) | {"fit_seconds": 1, "n_terms": 0}  # with their decimals


def print_study(plan: Plan) -> None:
    results = plan.config.results
    print_results(results / "tables")
    shown = [
        name for name in ("report.html", SCORES, "tables", "figures") if (results / name).exists()
    ]
    print(f"\nThe results are in {results}: {', '.join(shown)}")


def print_results(folder: Path) -> None:
    """Table 2 and the answer, if this folder of tables has them."""
    for path in filter(Path.exists, [folder / "table2.md", folder / "answer.md"]):
        console, text = Console(), path.read_text(encoding="utf-8")
        console.width = max(console.width, 40 + 13 * text.count("--:"))
        console.print(Markdown(text), "")


def print_scores(scores: pd.DataFrame) -> None:
    """Each model's scores on each dataset, as means over the repeats."""
    for dataset, lines in scores.groupby("dataset", sort=False):
        columns = [name for name in SHOWN if name in lines and lines[name].notna().any()]
        table = Table(
            "Model", "Status", *(LABELS[name] for name in columns), title=Text(str(dataset))
        )
        for model, own in lines.groupby("model", sort=False):
            means = own[columns].astype(float).mean()
            cells = [number(means[name], SHOWN[name]) for name in columns]
            label = own["label"].fillna("").iloc[0] if "label" in own else ""
            table.add_row(Text(label or str(model)), ", ".join(own["status"].unique()), *cells)
        Console().print(table)
