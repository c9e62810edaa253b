import pandas as pd
import pytest

from bakeoff.errors import Refused
from bakeoff.store.csv_files import read_csv, to_csv
from bakeoff.store.scores import join_scores, read_scores

HEADER = "dataset,task,model,test_auc\n"


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "scores.csv").write_text(text, encoding=encoding)
        return read_scores(tmp_path / "scores.csv", ["srl", "rf"])

    return read


def test_a_file_as_a_spreadsheet_saves_it_reads_like_a_clean_one(read):
    clean = read(HEADER + "NA,binary,srl,0.875\nNA,binary,rf,1\n007,binary,rf,\n")
    assert clean["dataset"].tolist() == ["NA", "NA", "007"]
    assert clean["test_auc"].fillna(-1).tolist() == [0.875, 1, -1]
    saved = "My scores\n\nDataset;Task;Model;Test AUC\n"
    saved += "NA;Binary;SRL;0,875\n;;;\nNA;BINARY; RF;1,0\n007;binary;rf;NA\n"
    pd.testing.assert_frame_equal(read(saved, "utf-16"), clean)


def test_the_guard_against_formulas_is_undone(read):
    assert read(HEADER + "'=x,binary,rf,1\n")["dataset"].tolist() == ["=x"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (HEADER, "no rows"),
        ("dataset,model\na,rf\n", "needs the columns task, .*test_auc"),
        (HEADER + "a,binary,rf,85\n", "row 2 has 85 for test_auc.*proportions"),
        (HEADER + "a,binary,rf,good\n", "row 2 has 'good' for test_auc"),
        (HEADER + "a,binary,rf,inf\n", "not a finite number"),
        (HEADER + "a,ordinal,rf,1\n", "row 2 has the task 'ordinal'"),
        (HEADER + "a,binary,,1\n", "row 2 has no model"),
        (HEADER + "a,binary,rf,1\na,binary,RF,1\n", "row 3 gives rf on a a second time"),
        (HEADER + "a,binary,rf,1\na,regression,srl,1\n", "'a' disagree on task"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(read, text, message):
    with pytest.raises(Refused, match=message):
        read(text)


def test_a_studys_own_scores_come_back_exactly(read):
    own = pd.DataFrame({"dataset": ["total", "Total", "-a"], "task": "count", "model": "rf"})
    own = own.assign(repeat=0, status="ok", test_r2=[0.1 + 0.2, -1e-7, -123456789012.5], fit="f")
    own["cv_loss"] = [1, float("inf"), None]
    pd.testing.assert_frame_equal(read(to_csv(own)), own, check_exact=True)


def test_only_new_lines_on_the_same_split_join():
    def lines(*rows):
        return pd.DataFrame(rows, columns=["dataset", "model", "split"]).assign(repeat=0)

    earlier = lines(("a", "srl", "1"), ("b", "srl", "2"), ("c", "srl", None))
    later = lines(
        *earlier.to_numpy()[:1, :3], ("a", "rf", "1"), ("b", "rf", "9"), ("c", "rf", None)
    )
    joined = join_scores(earlier, later)
    assert joined.added[["dataset", "model"]].to_numpy().tolist() == [["a", "rf"]]
    assert joined.on_other_splits == {"b", "c"} and len(joined.scores) == 4


def test_text_that_a_spreadsheet_would_run_stays_text_and_comes_back(tmp_path):
    frame = pd.DataFrame({"a": ["=1+1", " @x", "-2+3", "-2.5", 'b, "c"\nd'], "n": range(-2, 3)})
    (tmp_path / "a.csv").write_text(to_csv(frame))
    as_saved = pd.read_csv(tmp_path / "a.csv")["a"].tolist()
    assert as_saved == ["'=1+1", "' @x", "'-2+3", "-2.5", 'b, "c"\nd']
    pd.testing.assert_frame_equal(read_csv(tmp_path / "a.csv"), frame)
