"""Eight small real datasets that ship inside scikit-learn and statsmodels, for the demo."""

import importlib
import importlib.util
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from bakeoff.datasets.dataset import Dataset, coded_outcome


@dataclass(frozen=True)
class Bundled:
    library: str
    target: str = "target"
    against_the_rest: int | None = None  # the class that becomes the positive one
    factors: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()


BUNDLED = {
    "diabetes": Bundled("sklearn"),
    "engel": Bundled("statsmodels", "foodexp"),
    # The count of violent crimes includes the murders.
    "statecrime": Bundled("statsmodels", "murder", drop=("violent",)),
    "ccard": Bundled("statsmodels", "AVGEXP", factors=("OWNRENT",), drop=("INCOMESQ",)),
    "breast_cancer": Bundled("sklearn"),
    "anes96": Bundled("statsmodels", "vote", drop=("popul",)),
    "wine": Bundled("sklearn", against_the_rest=1),
    "iris": Bundled("sklearn", against_the_rest=1),
}


def paths(name: str) -> list[Path]:
    """Find a dataset's files without importing its library, which would cost seconds."""
    library = BUNDLED[name].library
    spec = importlib.util.find_spec(library)
    pattern = f"datasets/data/{name}*" if library == "sklearn" else f"datasets/{name}/*.csv"
    return sorted(Path(str(spec and spec.origin)).parent.glob(pattern))


def load(name: str) -> Dataset:
    entry = BUNDLED[name]
    if entry.library == "sklearn":
        loader = getattr(importlib.import_module("sklearn.datasets"), f"load_{name}")
        table: pd.DataFrame = loader(as_frame=True).frame
    else:
        table = importlib.import_module(f"statsmodels.datasets.{name}").load_pandas().data
    table = table.drop(columns=list(entry.drop)).astype(float).reset_index(drop=True)
    target = table.pop(entry.target).to_numpy()
    if entry.against_the_rest is not None:
        target = target == entry.against_the_rest
    for factor in entry.factors:
        table[factor] = table[factor].map("{:g}".format).astype("category")
    return Dataset(table, coded_outcome(target))
