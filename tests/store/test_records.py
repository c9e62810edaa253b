import pytest

from bakeoff.errors import Damaged
from bakeoff.store.records import RECORD, read_record, write_record


@pytest.fixture
def folder(tmp_path):
    write_record(tmp_path, {"score": 0.25}, {"rows.csv": b"a\n1\n2\n"})
    return tmp_path


def test_a_record_reads_back(folder):
    assert read_record(folder)["score"] == 0.25
    assert sorted(path.name for path in folder.iterdir()) == [RECORD, "rows.csv"]


@pytest.mark.parametrize("name", [RECORD, "rows.csv"])
@pytest.mark.parametrize(
    "harm",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:-2]),
        lambda path: path.write_bytes(path.read_bytes().replace(b"2", b"7")),
    ],
)
def test_any_harm_is_found_and_the_file_is_named(folder, name, harm):
    harm(folder / name)
    with pytest.raises(Damaged, match=name):
        read_record(folder)
