"""The paper's tables and figures, so that a run can claim them in advance."""

from bakeoff.meta_analysis.exhibit_files import file_names

ALWAYS = {"table1", "table2", "table3", "figure1"}
FILES = file_names(
    "table1 table2 table3 table4 table5 table6 table7 many_splits parity_importances parity_sums "
    "appendix_fits appendix_terms appendix_datasets audit audit_summary audit_means "
    "audit_agreement repairs_means repairs_table3",
    "figure1 figure2 figure3 figure4 figure5 figure6 figure7",
)


def title(name: str) -> str:
    """'table4' is 'Table 4'."""
    return f"{name[:-1].capitalize()} {name[-1]}"
