"""The tables and figures that the analysis can make, so that a run can claim them in advance."""

TABLE_FORMATS = [".csv", ".md", ".tex"]
FIGURE_FORMATS = [".png", ".pdf"]


def file_names(tables: str, figures: str) -> list[str]:
    """The files of the tables and figures whose names these texts list."""
    return [
        *(name + suffix for name in tables.split() for suffix in TABLE_FORMATS),
        *(name + suffix for name in figures.split() for suffix in FIGURE_FORMATS),
    ]


FILES = file_names(
    "missing paired ranks wilcoxon sensitivity sensitivity_ranks metric_ranks duplicate_pairs "
    "by_dataset gap_regression binary_metrics accuracy_misleads terms stack stack_by_dataset",
    "headline critical_difference gap score_by_size",
) + [f"{passage}.{suffix}" for passage in ("answer", "methods") for suffix in ("md", "tex")]
