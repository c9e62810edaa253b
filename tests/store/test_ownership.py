import pytest

from bakeoff.errors import Refused
from bakeoff.store import ownership
from bakeoff.store.ownership import MANIFEST, Owner


@pytest.fixture
def owner(tmp_path):
    owner = Owner(tmp_path, "the study a")
    owner.write({tmp_path / "tables/t.tex": b"first"})
    return owner


def contents(folder):
    files = (path for path in folder.rglob("*.*") if path.name != MANIFEST)
    return {path.name: path.read_text() for path in files}


def test_our_own_unchanged_file_is_replaced(owner, tmp_path):
    owner.write({tmp_path / "tables/t.tex": b"second"})
    assert contents(tmp_path) == {"t.tex": "second"}


def test_every_edit_is_moved_aside_with_a_message(owner, tmp_path, capsys):
    for edit in ("mine", "mine too"):
        (tmp_path / "tables/t.tex").write_text(edit)
        owner.write({tmp_path / "tables/t.tex": b"second"})
    assert contents(tmp_path) == {
        "t.tex": "second",
        "t.kept-1.tex": "mine",
        "t.kept-2.tex": "mine too",
    }
    assert "t.kept-2.tex" in capsys.readouterr().err


def test_anothers_file_stops_the_write_before_anything_changes(owner, tmp_path):
    (tmp_path / "scores.csv").write_text("theirs")
    with pytest.raises(Refused, match="scores.csv"):
        owner.write({tmp_path / "tables/t.tex": b"second", tmp_path / "scores.csv": b"ours"})
    with pytest.raises(Refused, match="written by the study a"):
        Owner(tmp_path, "the study b").write({tmp_path / "tables/t.tex": b"second"})
    assert contents(tmp_path) == {"t.tex": "first", "scores.csv": "theirs"}


def test_an_outdated_file_goes_unless_somebody_changed_it(owner, tmp_path):
    owner.write({tmp_path / "edited.md": b"ours", tmp_path / "current.md": b"ours"})
    Owner(tmp_path, "another command").write({tmp_path / "other.csv": b"theirs"})
    (tmp_path / "edited.md").write_text("mine")
    owner.discard(keep=[tmp_path / "current.md"])
    assert set(contents(tmp_path)) == {"edited.kept-1.md", "current.md", "other.csv"}
    assert owner.written() == [tmp_path / "current.md"]


def test_a_write_that_is_killed_leaves_no_stranger(owner, tmp_path, monkeypatch):
    def killed(path, content):
        path.write_bytes(content)
        raise KeyboardInterrupt

    files = {tmp_path / "new.csv": b"1", tmp_path / "tables/t.tex": b"second"}
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(ownership, "write_bytes", killed)
        owner.write(files)
    with (tmp_path / MANIFEST).open("a") as manifest:
        manifest.write('\n["the study a", "cut sh')
    owner.write(files)
    assert contents(tmp_path) == {"t.tex": "second", "new.csv": "1"}
