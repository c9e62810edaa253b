"""What a run prints, whether the command or plain Snakemake started it."""

from pathlib import Path

import pandas as pd
from rich.console import Console
from rich.markdown import Markdown
from rich.table import Table
from rich.text import Text

from bakeoff.engine.plan.plan import Fit, Plan
from bakeoff.outcomes import METRICS
from bakeoff.render.text import number
from bakeoff.store.layout import REPORT, SCORES
from bakeoff.store.records import WITHOUT_A_RESULT, read_record
from bakeoff.store.scores import HEADLINES

# The columns of scores.csv that are shown, with their headings and decimals.
SHOWN = {name: (METRICS[name].label, 3) for name in ["cv_r2", *HEADLINES, "test_rmse"]}
SHOWN |= {"fit_seconds": ("Run time (s)", 1), "n_terms": ("Terms", 0)}


def print_inheritance(plan: Plan) -> None:
    if not plan.inheritance:
        return
    count = sum(map(len, plan.inheritance.models.values()))
    print(f"The scores of {count} fits come from {plan.config.extends}.", flush=True)
    if count and not plan.inheritance.is_verified:
        print(f"That folder has no checksum of {SCORES}, so an edit would go unseen.", flush=True)
    for reason, names in plan.inheritance.afresh.items():
        print(f"Fitted afresh, since {reason}: {', '.join(names)}.", flush=True)
    for model, reason in plan.inheritance.unavailable.items():
        print(f"{model} keeps its stored scores, but gets no new ones. {reason}", flush=True)
    if plan.inheritance.unscored:
        print(plan.inheritance.unscored, flush=True)


def print_environments(fits: list[Fit]) -> None:
    for file in sorted({fit.needs.conda for fit in fits if fit.needs.conda}):
        print(
            f"Using conda for {file}. Its first run installs it, which may take minutes.",
            flush=True,
        )


def print_study(plan: Plan) -> None:
    results = plan.config.results
    print_results(results / "tables")
    shown = [name for name in (REPORT, SCORES, "tables", "figures") if (results / name).exists()]
    print(f"\nThe results are in {results}: {', '.join(shown)}")


def print_results(folder: Path) -> None:
    """Print Table 2 and the answer, if this folder of tables has them."""
    for path in filter(Path.exists, [folder / "table2.md", folder / "answer.md"]):
        text = path.read_text(encoding="utf-8")
        console = Console()
        console.width = max(console.width, 40 + 13 * text.count("--:"))
        console.print(Markdown(text), "")


def print_scores(scores: pd.DataFrame) -> None:
    """Print each model's scores on each dataset, as means over the repeats."""
    for dataset, lines in scores.groupby("dataset", sort=False):
        columns = [name for name in SHOWN if name in lines and lines[name].notna().any()]
        headings = [SHOWN[name][0] for name in columns]
        table = Table("Model", "Status", *headings, title=Text(str(dataset)))
        for model, own in lines.groupby("model", sort=False):
            means = own[columns].astype(float).mean()
            cells = [number(means[name], SHOWN[name][1]) for name in columns]
            label = own["label"].fillna("").iloc[0] if "label" in own else ""
            table.add_row(Text(label or str(model)), ", ".join(own["status"].unique()), *cells)
        Console().print(table)


def failures(fits: list[Fit]) -> list[str]:
    """Describe each of these ended fits that has no score."""
    lines = []
    for fit in fits:
        record = read_record(fit.folder)
        if record["status"] in WITHOUT_A_RESULT:
            reason = next(repeat["reason"] for repeat in record["repeats"] if "reason" in repeat)
            lines.append(f"{fit.dataset} {fit.model}: {record['status']}: {reason} ({fit.folder})")
    return lines


def print_failures(fits: list[Fit]) -> int:
    """Print the `failures`, and return how many there are."""
    lines = failures(fits)
    if lines:
        print(f"\nFits without a score: {len(lines)}. `bakeoff run --retry-failed` tries again.")
        print(*(f"  {line}" for line in lines), sep="\n")
    return len(lines)
