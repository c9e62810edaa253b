"""The tables and figures that the analysis can make, so that a run can claim them in advance."""

TABLE_FORMATS = [".csv", ".md", ".tex"]
FIGURE_FORMATS = [".png", ".pdf"]


def file_names(tables: str, figures: str) -> list[str]:
    """The files of the tables and figures whose names these texts list."""
    return [
        *(name + suffix for name in tables.split() for suffix in TABLE_FORMATS),
        *(name + suffix for name in figures.split() for suffix in FIGURE_FORMATS),
        *(f"fig_{name}.tex" for name in figures.split()),
    ]


_SIMULATED = "simulation_scores excess_loss predictors_found predictors_false learning_curves"
FILES = file_names(
    "missing paired hard hard_datasets ablation ranks wilcoxon sensitivity sensitivity_ranks "
    "metric_ranks duplicate_pairs by_dataset gap_regression binary_metrics accuracy_misleads terms "
    f"costs stack stack_by_dataset settings simulation_leads {_SIMULATED}",
    f"headline hard critical_difference gap score_by_size score_by_time {_SIMULATED}",
)
FILES += [
    "answer.md",
    "answer.tex",
    "methods.md",
    "methods.tex",
    "manuscript.tex",
    "references.bib",
]
