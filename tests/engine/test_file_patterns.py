import pytest

from bakeoff.engine.config.loading import config_of
from bakeoff.errors import Refused


@pytest.fixture
def found(tmp_path):
    for name in ("north.csv", "South Ward.XLSX", "x[1].csv", "notes.md", "~$open.xlsx", ".a.csv"):
        (tmp_path / name).touch()

    def names(*paths):
        files = {f"t{n}": {"path": f"{tmp_path}/{p}", "target": "y"} for n, p in enumerate(paths)}
        return {name: file.path.name for name, file in config_of([{"files": files}]).files.items()}

    return names


def test_a_folder_or_a_pattern_gives_one_dataset_for_each_table(found):
    assert found("") == {"South_Ward": "South Ward.XLSX", "north": "north.csv", "x_1_": "x[1].csv"}
    assert found("n*.csv") == {"north": "north.csv"}
    assert found("x[1].csv") == {"t0": "x[1].csv"}


@pytest.mark.parametrize(("paths", "message"), [(["*.sav"], "no table"), (["", "n*"], "second")])
def test_no_table_or_two_of_one_name_are_refused(found, paths, message):
    with pytest.raises(Refused, match=message):
        found(*paths)
