"""Which datasets are real and which simulated. origins.csv gives the evidence for each."""

from collections.abc import Iterable
from importlib.resources import files

import pandas as pd


def origins(datasets: Iterable[str]) -> dict[str, str]:
    """Each name -> "real", "simulated" or "unknown"."""
    with (files("bakeoff.meta_analysis") / "origins.csv").open("rb") as file:
        known = pd.read_csv(file, comment="#", index_col="dataset")["origin"]
    return {name: known.get(name, "unknown") for name in datasets}
