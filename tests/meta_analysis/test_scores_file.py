import pandas as pd
import pytest

from bakeoff.errors import Refused
from bakeoff.meta_analysis.scores_file import read_scores

HEADER = "dataset,task,model,test_auc\n"


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "scores.csv").write_text(text, encoding=encoding)
        return read_scores(tmp_path / "scores.csv", ["test_r2", "test_auc"], ["srl", "rf"])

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
        ("dataset,model\na,rf\n", "needs the columns task, test_r2 or test_auc"),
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
