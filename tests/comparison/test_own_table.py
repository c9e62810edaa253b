import numpy as np
import pandas as pd
import pytest

from bakeoff.api import comparing
from bakeoff.comparison.options import CompareOptions
from bakeoff.comparison.study import checked, study_for
from bakeoff.datasets.dataset import Dataset
from bakeoff.engine.plan.planning import make_plan
from bakeoff.engine.steps import data
from bakeoff.errors import Refused
from bakeoff.models.contract import Shape
from bakeoff.outcomes import Binary
from bakeoff.reading.user_file import UserFile
from bakeoff.store.records import write_record


def config_for(folder, rows=100, columns=3, name="table.csv", time=None, **options):
    predictors = pd.DataFrame(np.zeros((rows, columns)))
    outcome = (np.arange(rows) >= rows // 2) * 1.0
    dataset = Dataset(predictors, Binary(outcome), time=time)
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


class Reused:
    """A comparison's folder, in which a stand-in for the workflow stores each fit's labels."""

    def __init__(self, home):
        self.home, self.folder, self.fitted = home, home / "out", []

    def compare(self, labels, from_python=False, **options):
        random = np.random.default_rng(0)
        table = pd.DataFrame({"x": random.normal(size=60), "y": random.normal(size=60)})
        table["ward"] = random.choice(labels, 60)
        path = self.home / "table.parquet"
        table.to_parquet(path)
        given = CompareOptions(path=path, target="y", **options)
        self.prepared = comparing.prepare(given, self.folder, keep_table=from_python)
        self.fitted = []
        comparing.run(self.prepared, self)

    def run(self, plan_file, arguments):
        for split in self.prepared.plan.splits:
            data.split(split)
        for fit in self.prepared.plan.all_fits:
            if not fit.record.exists():
                seen = self.prepared.dataset.predictors.to_csv().encode()
                write_record(fit.folder, {"status": "ok"}, {"coefficients.csv": seen})
                (fit.folder / "log.txt").write_bytes(seen)
                self.fitted.append(fit.model)

    def files(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def holding(self, word):
        return [path.name for path, content in self.files().items() if word.encode() in content]


@pytest.mark.parametrize(
    ("labels", "options"), [(["north", "south"], {}), (["oncology", "hospice"], {"drop": ["ward"]})]
)
def test_a_reused_folder_keeps_nothing_of_the_former_table(tmp_path, labels, options):
    reused = Reused(tmp_path)
    reused.compare(["oncology", "hospice"], from_python=True)
    assert {"table.parquet", "frame.parquet", "log.txt"} <= set(reused.holding("oncology"))
    notes = reused.prepared.plan.fits[0].folder / "my notes.txt"
    notes.write_text("mine")
    reused.compare(labels, **options)
    assert reused.holding("oncology") == [] and notes.exists()
    assert len(list(reused.folder.glob("datasets/table/splits/*"))) == 2


def test_the_same_table_repeats_no_fit_and_a_refusal_changes_nothing(tmp_path):
    reused = Reused(tmp_path)
    reused.compare(["north", "south"])
    reused.compare(["north", "south"], max_terms=3)
    reused.compare(["north", "south"])
    assert reused.fitted == []
    (reused.folder / "verdict.json").write_text("someone else's")
    before = reused.files()
    with pytest.raises(Refused, match="In the way"):
        reused.compare(["east", "west"])
    assert reused.files() == before
