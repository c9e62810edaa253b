import numpy as np
import pyreadstat
import pytest

from bakeoff.datasets.dataset import Dataset
from bakeoff.errors import Refused
from bakeoff.reading.schema import Schema
from bakeoff.reading.user_file import UserFile


@pytest.mark.parametrize(
    ("no", "yes"),
    [
        ("no", "yes"),
        ("-1", "1"),
        ("1", "2"),
        ("FALSE", "TRUE"),
        ("paid", "bad"),
        ("ok", "written off"),
    ],
)
def test_any_two_labels(loans, read, same, no, yes):
    dataset = read(loans.assign(y=loans.y.map({0: no, 1: yes})))
    assert same(dataset, read(loans))
    assert (dataset.outcome.task, dataset.schema.outcome.positive_class) == ("binary", yes)


@pytest.mark.parametrize(("no", "yes"), [("No", "Yes"), ("not cured", "cured"), ("-", "Bleed")])
def test_a_label_that_says_yes_is_positive_even_if_common(loans, read, no, yes):
    assert read(loans.assign(y=loans.y.map({1: no, 0: yes}))).schema.outcome.positive_class == yes


def test_a_word_for_an_event_is_positive_even_if_common(loans, read):
    dataset = read(loans.assign(y=loans.y.map({0: "Dead", 1: "Alive"})))
    assert dataset.schema.outcome.positive_class == "Dead"


@pytest.mark.parametrize(
    ("labels", "positive"),
    [({0: "Alive", 1: "Dead"}, 1), ({1: "Repaid", 2: "Written off"}, 2), ({1: "Yes", 2: "No"}, 1)],
)
def test_of_value_labels_the_larger_code_is_positive_unless_it_says_no(
    loans, tmp_path, labels, positive
):
    codes = max(labels) - loans.y  # the larger code is the commoner
    path = tmp_path / "loans.sav"
    pyreadstat.write_sav(loans.assign(y=codes), path, variable_value_labels={"y": labels})
    dataset = Dataset.of_file(UserFile(path=path, target="y"))
    assert dataset.schema.outcome.positive_class == labels[positive]
    assert np.array_equal(dataset.outcome.values, codes == positive)
    for code, label in labels.items():
        by_code = Dataset.of_file(UserFile(path=path, target="y", positive=code))
        assert by_code.schema.outcome.positive_class == label


@pytest.mark.parametrize("others", [["None", "Minor"], ["None", "unknown", *"abcdef"]])
def test_new_rows_keep_the_classes_that_training_kept(loans, read, others):
    labels = np.where(loans.y, "Major", np.resize(others, 200)).astype(object)
    labels[[3, 4, 5]] = "NA", "a bite", None
    table = loans.assign(y=labels)
    dataset = read(table, positive="Major")
    stored = dataset.schema.model_dump_json()
    schema = Schema.model_validate_json(stored)
    again = schema.labelled(schema.read(table, [])).outcome
    assert len(again) == 198
    assert np.array_equal(again.values, dataset.outcome.values)
    assert "a bite" not in stored


def test_spellings_and_blanks(loans, read, same):
    spellings = {0: ["no", "No ", "NO"], 1: [" Yes", "yes", "yes"]}
    messy = loans.assign(y=[spellings[y][row % 3] for row, y in enumerate(loans.y)])
    dataset = read(messy.to_csv(index=False) + "1,0.5,3,south,\n2,0.5,3,south,NA\n")
    assert same(dataset, read(loans))
    assert dataset.schema.outcome.positive_class == "yes"
    assert dataset.schema.dropped_rows == {"no value of y": 2}


def test_positive_flips_the_outcome_or_picks_one_of_three(loans, read):
    assert np.array_equal(read(loans, positive="0").outcome.values, 1 - loans.y)
    dataset = read(loans, target="region", positive="WEST")
    assert np.array_equal(dataset.outcome.values, loans.region == "west")


@pytest.mark.parametrize(
    ("outcome", "options", "message"),
    [
        ([0] * 200, {}, "one value"),
        ([""] * 200, {}, "no values"),
        ([0, 1, 2, 2] * 50, {}, "0, 1, 2.*--task"),
        ([0] * 193 + [1] * 7, {}, "only 7 rows; at least 10"),
        ([0] * 196 + [1] * 4, {"keep": ["y"]}, "only 4 rows"),
        ([*"abcd"] * 50, {"task": "binary"}, "4 classes.*--positive"),
        ([0, 1] * 100, {"positive": "maybe"}, "'maybe'"),
        ([*range(199), "lost"], {}, "row 201 has 'lost'"),
        ([*range(190), *[-999] * 10], {}, "--na-values y=-999"),
        ([*range(10), *[""] * 190], {}, "Only 10 rows"),
    ],
)
def test_outcomes_that_are_refused(loans, read, outcome, options, message):
    with pytest.raises(Refused, match=message):
        read(loans.assign(y=outcome), **options)


def test_keep_overrides_the_outcome_guards(loans, read):
    assert read(loans.assign(y=[0, 1, 2, 2] * 50), keep=["y"]).outcome.task == "regression"
    assert read(loans.assign(y=[0] * 193 + [1] * 7), keep=["y"]).outcome.values.sum() == 7


@pytest.mark.parametrize("label", ["None", "nil", "Unknown"])
def test_a_word_for_nothing_is_a_class(loans, read, label):
    table = loans.assign(y=[label, "Minor", label, "Major"] * 50)
    as_classes = read(table, task="multiclass" if label == "Unknown" else None)
    assert (as_classes.schema.outcome.classes, len(as_classes.outcome)) == (
        (label, "Minor", "Major"),
        200,
    )
    assert read(table, positive=label).outcome.values.tolist() == [1, 0] * 100
    assert read(table, positive="Major").outcome.values.tolist() == [0, 0, 0, 1] * 50


def test_codes_of_one_digit_make_no_regression(loans, read):
    table = loans.assign(y=(loans.y + 1).mask(loans.index < 9, 7).mask(loans.index < 3, 9))
    with pytest.raises(Refused, match="7 or 9 in 9 rows"):
        read(table)
    assert read(table, na_values=["y=7", "y=9"]).outcome.task == "binary"
