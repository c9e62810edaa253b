"""What the transparent models are made of."""

from bakeoff.meta_analysis import wording
from bakeoff.meta_analysis.findings import Findings
from bakeoff.meta_analysis.statistics.scores import per_model
from bakeoff.render.page import Section
from bakeoff.render.tables import Column, Table
from bakeoff.render.text import number, points

KIND = "n_terms_"  # starts the name of a column that counts one kind of term


def terms_section(findings: Findings) -> Section | None:
    """Each transparent model's median number of terms, in all and by kind."""
    scores = findings.scores
    kinds = [name for name in scores if name.startswith(KIND)]
    fits = scores[scores["transparent"] & scores["n_terms"].notna()].copy()
    # A kind that a model never considers is one of which it has none.
    counted = fits[kinds].notna().any(axis=1) | (fits["n_terms"] == 0)
    fits.loc[counted, kinds] = fits[kinds].fillna(0)
    data = findings.in_order(per_model(fits, ["n_terms", *kinds], "median"))
    if data.empty:
        return None
    columns = [
        Column("Model", "model", findings.label),
        Column("Mean score", "score", points),
        Column("All", "n_terms", number, group="Terms"),
    ]
    columns += [
        Column(wording.term_kind(kind.removeprefix(KIND)), kind, number, group="Terms")
        for kind in sorted(kinds, key=lambda kind: kind != f"{KIND}main")
        if data[kind].any()
    ]
    notes = [
        "Terms are medians over datasets, so kinds need not add up, and rare ones are absent.",
        wording.on_shared_splits(findings),
        wording.including_development(findings),
    ]
    title = "The transparent models' terms are counted, in all and by kind."
    table = Table(title, data, columns, notes, "terms", wording.task_heading)
    return Section("The transparent models' terms", [table])
