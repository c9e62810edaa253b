"""Stored models of awkward tables, made as `compare` makes them but with no rival."""

import json

import numpy as np
import pandas as pd
import pytest

from bakeoff import srl
from bakeoff.comparison.model import model_json
from bakeoff.reading.load import load
from bakeoff.reading.user_file import UserFile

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


@pytest.fixture(scope="session")
def stored(tmp_path_factory):
    made = {}

    def stored(case, search="SRLPlus", **settings):
        if (key := (case, search, *settings.items())) in made:
            return made[key]
        folder, options = tmp_path_factory.mktemp(case), OPTIONS[case]
        patients(400, 0)[[*PREDICTORS, *options.values()]].to_csv(folder / "t.csv", index=False)
        given = {"na_values": ["-999"], "keep": [GENE], "categorical": [GENE]}
        dataset = load(UserFile(path=folder / "t.csv", **given, **options))
        outcome = dataset.outcome
        y, keywords = outcome.for_estimator()
        model = getattr(srl, search + outcome.role)(cv=2, **settings)
        saved = json.loads(model.fit(dataset.predictors, y, **keywords).to_json())
        saved |= {"classes_": dataset.about["classes"]} if "classes_" in saved else {}
        learned = outcome.learned({"score": model.cv_predictions_}, len(outcome))
        text = json.dumps(model_json(saved, dataset.about, 0.4, learned, {}))
        (folder / "model.json").write_text(text)
        return made.setdefault(key, folder)

    return stored
