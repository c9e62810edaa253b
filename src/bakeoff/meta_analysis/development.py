"""The datasets on which our own kinds of model were designed. development.csv lists them."""

from importlib.resources import files

import pandas as pd


def development_data(kind: str, source: str | None) -> set[str]:
    """Catalogs share some names, so only where the `source` is unknown do all of them count."""
    with (files("bakeoff.meta_analysis") / "development.csv").open("rb") as file:
        known = pd.read_csv(file, comment="#")
    own = known[known["kind"] == kind]
    return set(own["dataset"][own["source"] == source] if source else own["dataset"])
