import numpy as np
import pandas as pd
import pytest

from bakeoff.comparison.study import checked, study_for
from bakeoff.datasets.dataset import Dataset
from bakeoff.engine.plan.planning import make_plan
from bakeoff.errors import Refused
from bakeoff.models.contract import Shape
from bakeoff.outcomes import Binary
from bakeoff.reading.user_file import UserFile


def config_for(folder, rows=100, columns=3, name="table.csv", time=None, **options):
    predictors = pd.DataFrame(np.zeros((rows, columns)))
    outcome = (np.arange(rows) >= rows // 2) * 1.0
    dataset = Dataset(predictors, Binary(outcome), time=time, about={"target": "y"})
    file = UserFile(path=folder / name, target="y", **options)
    return checked(study_for(file, dataset, Shape()), dataset)


def test_fits_follow_the_content_and_the_flags_but_not_the_name(tmp_path):
    def fits(name, content, **options):
        (tmp_path / name).write_text(content)
        return {f.folder for f in make_plan(config_for(tmp_path, name=name, **options)).all_fits}

    first = fits("a.csv", "x,y\n1,0\n")
    assert fits("b.csv", "x,y\n1,0\n") == first
    assert not fits("a.csv", "x,y\n2,0\n") & first
    assert not fits("a.csv", "x,y\n1,0\n", positive="true") & first


def test_wide_and_long_tables_get_lighter_models(tmp_path):
    assert "interactions" not in config_for(tmp_path, columns=50).settings["srl"]
    assert config_for(tmp_path, columns=500).settings["srl"]["interactions"] == 0
    long = config_for(tmp_path, rows=12_000)
    assert (long.splits.repeats, "svm_rbf" in long.models) == (1, False)


def test_a_past_without_events_is_refused_before_any_fit(tmp_path):
    with pytest.raises(Refused, match="only one value in the earliest rows"):
        config_for(tmp_path, time=np.arange(100))
