"""Stored models of awkward tables, made as `compare` makes them but with no rival."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from bakeoff import srl
from bakeoff.comparison.evidence.performance import evidence_of
from bakeoff.comparison.model import StoredModel
from bakeoff.datasets.dataset import Dataset
from bakeoff.reading.user_file import UserFile

from .databases import DATABASES

DOSE, WARD, GENE = 'dose "mg"); DROP TABLE t; --', "=ward's\n'''{0}", "_score"
WARDS = ["O'Neil\"; --", "=1+1", "É*cole  ?", "007", "other", "x\\İΣ"]
OPTIONS = {
    "regression": {"target": "y", "time": "day"},
    "skewed": {"target": "size"},
    "binary": {"target": "yes"},
    "multiclass": {"target": "kind"},
    "count": {"target": "visits", "exposure": "years"},
    "survival": {"target": "time", "event": "dead"},
}
PREDICTORS = [DOSE, WARD, GENE, "age", "smoker", "ticked"]


def patients(rows, seed):
    random = np.random.default_rng(seed)
    dose, age = random.gamma(2, 10, rows).round(1), random.integers(20, 90, rows).astype(float)
    ward, gene = random.integers(6, size=rows), random.integers(3, size=rows)
    smoker, ticked, blank, unknown = random.random((4, rows)) < [[0.5], [0.4], [0.15], [0.1]]
    day = random.integers(0, 900 * 24, rows)
    signal = np.log(dose + 1) * (1 + smoker) / 2 + np.maximum(age - 55, 0) / 15 + 1.2 * blank
    signal += np.array([1, -1, 0.7, -0.7, 0.4, 0])[ward] + 0.7 * gene + ticked + unknown - 4.5
    noisy = signal + random.normal(size=rows) / 2
    years, time = random.uniform(1, 4, rows), random.exponential(np.exp(-signal))
    return pd.DataFrame(
        {
            DOSE: np.where(blank, -999, dose),
            WARD: np.where(unknown, None, np.array(WARDS)[ward]),
            GENE: np.array(["AA", "Aa", "aa"])[gene],
            "age": age,
            "smoker": np.where(smoker, "Yes", "No"),
            "ticked": np.where(ticked, "x", None),
            "day": (pd.Timestamp("2023-01-01") + pd.to_timedelta(day, "h")).astype(str),
            "y": signal + day / 9000 + random.normal(size=rows) * np.exp(signal / 3) / 2,
            "size": np.exp(noisy),
            "yes": np.where(signal > random.logistic(size=rows), 'it\'s "so"', "=no"),
            "kind": np.array(["a'1", '"b"', "=c"])[np.digitize(noisy, [-0.7, 0.7])],
            "visits": random.poisson(years * np.exp(signal / 3)),
            "years": years,
            "time": np.minimum(time, 3),
            "dead": 1 * (time < 3),
        }
    )


@pytest.fixture(scope="session")
def cohort():
    return patients(300, 2)


@pytest.fixture(scope="session")
def new_patients():
    """With blanks, new levels, other spellings, and numbers far outside the fitted range."""
    new = patients(40, 1).astype({DOSE: object})
    new.loc[0:3, DOSE] = [None, 0.0, 250.0, "NA"]
    new.loc[4:6, "age"] = [np.nan, 3, 170]
    new.loc[7:12, WARD] = ["Mars", " OTHER ", "7", "n/a", "é*COLE  ?", "Éxcole  x"]
    new.loc[13:15, GENE] = [None, "BB", "NULL"]
    new.loc[16:19, "smoker"] = ["TRUE", "0", "yes", None]
    new.loc[20:21, "ticked"] = ["X", "NA"]
    new.loc[22:24, "day"] = [None, "2024-02-29", "2031-01-31 23:59:30"]
    new.loc[25, "years"] = np.nan
    new.loc[26, PREDICTORS] = None
    new.loc[27:31, WARD] = ["=1+1\xa0", "\t=1+1.", "É*cole ?", "É*cole\xa0  ?", "x\\İΣ"]
    new.loc[32:33, "smoker"] = ["N", "unsure"]
    return new


def fitted(table, folder, options, search="SRLPlus", **settings):
    """Fit a model to the table as `compare` does, store it, and read it back."""
    table.to_csv(folder / "table.csv", index=False)
    dataset = Dataset.of_file(UserFile(path=folder / "table.csv", **options))
    outcome = dataset.outcome
    y, keywords = outcome.for_estimator()
    model = getattr(srl, search + outcome.role)(cv=2, **settings)
    saved = model.fit(dataset.predictors, y, **keywords).to_dict()
    if "classes_" in saved:
        saved["classes_"] = list(dataset.schema.outcome.classes)
    learned = evidence_of(outcome, dataset.schema.outcome).learned({"score": model.cv_predictions_})
    text = StoredModel.of_fit(saved, dataset.schema, 0.4, {}, learned).to_json()
    (folder / "model.json").write_text(text, encoding="utf-8")
    return StoredModel.read(folder)


@pytest.fixture(scope="session")
def stored(tmp_path_factory):
    """Give the model of `patients` for one of OPTIONS."""

    @cache
    def stored(case, search="SRLPlus", **settings):
        table = patients(400, 0)[[*PREDICTORS, *OPTIONS[case].values()]]
        options = OPTIONS[case] | {"na_values": ["-999"], "keep": [GENE], "categorical": [GENE]}
        return fitted(table, tmp_path_factory.mktemp(case), options, search, **settings)

    return stored


@pytest.fixture(scope="session")
def visits():
    """A column of each kind, each of which matters. `dose` has a step, and `code` is a label."""
    random = np.random.default_rng(0)
    labels = {
        "smoker": {"Yes": 10, "No": 0},
        "town": {"Zürich": 9, "Genève": -9, "Москва": 5, "east": -5, "東京": 13, "a b": 2},
        "code": {"0.3": 6, "1.5": -6, "2": 12, "10.25": 3},
        "band": {"0": -4, "1-5": 4, "6+": 8},
        "ticked": {"x": 7, "": 0},
    }
    table = pd.DataFrame({name: random.choice(list(each), 900) for name, each in labels.items()})
    y = sum(table[name].map(effects) for name, effects in labels.items())
    dose = random.choice([0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7], 900)
    hours = random.integers(24, 240, 900)
    days = random.integers(0, 900, 900)
    share = random.integers(0, 100, 900)
    return table.assign(
        dose=dose,
        wait=pd.to_timedelta(hours, "h"),
        day=pd.Timestamp("2023-01-01") + pd.to_timedelta(days, "D"),
        share=[f"{each}%" for each in share],
        y=y + 20 * (dose > 0.3) + hours / 20 + days / 90 + share / 10 + random.normal(size=900),
    )


@pytest.fixture(scope="session")
def of_visits(visits, tmp_path_factory):
    options = {"target": "y", "categorical": ["code"], "keep": ["day"]}
    options["na_values"] = ["town=moved", "code=99", "dose=Неизвестный объём", "day=1900-01-01"]
    model = fitted(visits, tmp_path_factory.mktemp("visits"), options, max_terms=30)
    assert model.needed == list(visits.columns.drop("y"))
    return model


@pytest.fixture(scope="session", params=DATABASES)
def database(request):
    with DATABASES[request.param]() as database:
        yield database
