from dataclasses import replace

import pytest

from bakeoff.engine.config.config import Analysis
from bakeoff.meta_analysis.findings import Findings
from bakeoff.meta_analysis.study import read_study


@pytest.fixture
def analyse(tmp_path):
    """The findings of a frame of scores. `known` is what else is known of the study."""

    def findings(scores, known=None, **options):
        scores.to_csv(tmp_path / "analysed.csv", index=False)
        study = replace(read_study(tmp_path / "analysed.csv"), **(known or {}))
        return Findings(study, Analysis(**{"reference": "srl", "margin": 2} | options))

    return findings


@pytest.fixture(scope="session")
def fits():
    """Scores from a frame of datasets by models. A blank is a failed fit."""

    def scores(wide, task="binary"):
        column = "test_auc" if task == "binary" else "test_r2"
        named = wide.rename(index=lambda name: f"{task[0]}{name}").reset_index(names="dataset")
        long = named.melt("dataset", var_name="model", value_name=column)
        return long.assign(
            task=task, status=long[column].notna().map({True: "ok", False: "failed"})
        )

    return scores
