"""What a user may type as a term, and what is refused."""

import numpy as np
import pandas as pd
import pytest

from bakeoff.srl import EquationClassifier, EquationRegressor, SparsityRankedClassifier, from_json

rng = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "age": rng.uniform(20, 80, 60),
        "debt": rng.integers(0, 9, 60),
        "income": rng.uniform(1, 9, 60),
        "Sepal.Length": rng.normal(size=60),
        "class": rng.normal(size=60),
        "dose (mg)": rng.normal(size=60),
        "bmi": [np.nan, *rng.uniform(20, 30, 59)],
        "site": rng.choice(["a", "b", "#c"], 60),
        "smoker": rng.random(60) < 0.5,
        "grade": pd.Categorical(rng.integers(1, 4, 60)),
    }
)
y = rng.normal(size=60)


def fit(terms):
    return EquationRegressor(terms=terms, cv=None).fit(X, y)


SPELLINGS = {
    "age^2  # it's `bent`": X.age**2,
    "-age^2": -(X.age**2),
    "age × debt": X.age * X.debt,
    "debt / income": X.debt / X.income,
    "debt_per_income": X.debt / X.income,
    "log(debt / income + 1)": np.log1p(X.debt / X.income),
    "age_minus_debt": X.age - X.debt,
    "age_held * debt_filled": X.age * X.debt,
    "age / income^2": X.age / X.income**2,
    "debt / (debt + income)": X.debt / (X.debt + X.income),
    "(age + debt)": X.age + X.debt,
    "age / 10": X.age / 10,
    "1 / income": 1 / X.income,
    "income^-0.5": X.income**-0.5,
    "income^3 * log(income)": X.income**3 * np.log(X.income),
    "exp(-0.12 * debt)": np.exp(-0.12 * X.debt),
    "abs(age - 50)": abs(X.age - 50),
    "max(0, age - 47.5)": (X.age - 47.5).clip(lower=0),
    "min(age, 60)": X.age.clip(upper=60),
    "min(max(age, 30), 60)": X.age.clip(30, 60),
    "log(clip(debt, 2, 100))": np.log(X.debt.clip(2, 100)),
    "30 < age <= 60": X.age.between(30, 60),
    "age > 60 or smoker == True": (X.age > 60) | X.smoker,
    "age > 40 and debt > income": (X.age > 40) & (X.debt > X.income),
    "debt not in (1, 2, 5)": ~X.debt.isin([1, 2, 5]),
    "site in ['a', \"#c\"]": X.site != "b",
    "age * smoker": X.age * X.smoker,
    "grade == 2": X.grade == 2,
    '{"a": 2, "b": -1}.get(site, 0.5)': X.site.map({"a": 2, "b": -1, "#c": 0.5}),
    "missing(bmi)": X.bmi.isna(),
    "Sepal.Length * class": X["Sepal.Length"] * X["class"],
    "dose (mg)  # alone, it needs no backticks": X["dose (mg)"],
    "`dose (mg)`^2": X["dose (mg)"] ** 2,
}


@pytest.mark.parametrize("text", SPELLINGS)
def test_a_term_may_be_spelled_as_people_do(text):
    model = fit([text])
    np.testing.assert_allclose(model.transform(X).iloc[:, 0], SPELLINGS[text])
    again = fit(from_json(model.to_json()).terms_text())
    assert again.equation() == model.equation()


def test_a_column_of_labels_gives_a_term_for_each_level_but_the_first():
    names = [term.name for term in fit("\ufeffsite\r\n\r\n  # a comment\r\nage * grade").terms_]
    assert names == ["site=a", "site=b", "age × grade=2", "age × grade=3"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("max(Age - 5, 0)", "no column Age; perhaps you mean age"),
        ("`a b` * age", "no column `a b`; there are age, debt"),
        ('site == "B"', 'site has no level "B"; perhaps you mean "b"'),
        ("site == b", "in .straight quotes"),
        ("np.log(age)", "no function np.log; perhaps you mean log"),
        ("__import__('os').getcwd()", "not allowed"),
        ("log(site)", "site has levels"),
        ('age == "a"', "age holds numbers"),
        ("2 * age", "leave out the coefficient"),
        ("age + debt", "one term a line"),
        ("log(age + 1) + max(debt - 2, 0)", "one term a line"),
        ("log(debt)", r"no finite value .* log\(x \+ 1\)"),
        ("age / debt", "no finite value"),
        ("1 / class", "no finite value"),
        ("log(age, 2)", "wrong number of arguments"),
        ("log(2)", "between 1 and 8 columns"),
        ("age[band(debt, [1])]", "must choose from a list"),
        ("[1, 2][band(debt, [1, 2])]", "one entry more"),
        ("[1, 2][band(debt, [age])]", "not valid arithmetic"),
        ("dose (mg) * age", "no function dose"),
        ('site = "a"', "not valid arithmetic"),
        ("age * 9**9**9", "not valid arithmetic"),
        ("age - 1e999", "not allowed"),
        ("site * " * 9 + "site", "at most 500 terms"),
        pytest.param("abs(" * 70 + "age" + ")" * 70, "more than 60 operations", id="deep"),
        pytest.param("-" * 9000 + "age", "not valid|more than", id="deeper"),
        pytest.param("age * " * 20000 + "age", "more than 100,000 characters", id="long"),
    ],
)
def test_a_bad_term_gets_an_error_that_names_its_line_and_the_cause(text, message):
    with pytest.raises(ValueError, match=rf"^Cannot read line 3 .*({message})") as error:
        fit(f"# my terms\nincome\n{text}")
    assert len(str(error.value)) < 300


def test_the_terms_may_come_in_any_collection_of_lines():
    text = "# mine\nage  # first,\n[[1, 2], [3, 5]][band(age, [60])][band(debt, [5])]\n"
    model = fit(text)
    printed = model.equation_table()["term"][1:]  # whose table has several lines
    for terms in ([text], text.splitlines(keepends=True), printed):
        assert set(from_json(fit(terms).to_json()).terms_) == set(model.terms_)
    with pytest.raises(ValueError, match="a text or a list"):
        fit(iter(["age"]))


def test_a_file_of_too_many_lines_is_refused_before_they_are_parsed():
    with pytest.raises(ValueError, match=r"line 501 .* at most 500 terms"):
        fit("not a term)\n" * 501)


def test_the_text_of_a_search_that_kept_collinear_terms_can_be_fitted_unedited():
    random = np.random.default_rng(1)
    site = random.integers(3, size=300)
    dose = random.normal(size=300)
    table = pd.DataFrame({"site": np.array(list("abc"))[site], "mg": dose, "g": dose / 1000})
    classes = (
        2 * np.eye(3)[site] + np.outer(dose, [0, 1, 2]) + random.gumbel(size=(300, 3))
    ).argmax(1)
    searched = SparsityRankedClassifier(interactions=0, poly=1).fit(table, classes)
    values = searched.transform(table).assign(intercept=1)
    rank = np.linalg.matrix_rank(values / values.abs().max())
    assert rank < values.shape[1]

    text = from_json(searched.to_json()).terms_text()
    given = EquationClassifier(terms=text).fit(table, classes)

    assert len(given.terms_) == rank - 1 == 3
