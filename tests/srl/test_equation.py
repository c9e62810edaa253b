"""Pieces, and what follows from their one expression: values, text, parsing, JSON and reasons."""

import json
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest

from bakeoff.srl import SparsityRankedRegressor, from_json, storage
from bakeoff.srl.equation import Equation
from bakeoff.srl.explain.effects import effect_curves
from bakeoff.srl.explain.printing import as_printed, equation_table, equation_text, parse_printed
from bakeoff.srl.explain.reasons import effects_by_row
from bakeoff.srl.terms.columns import learn_columns
from bakeoff.srl.terms.encoding import Encoder
from bakeoff.srl.terms.expressions import Input, Name, call, evaluate, substituted
from bakeoff.srl.terms.links import LINKS
from bakeoff.srl.terms.parsing import parse_term
from bakeoff.srl.terms.pieces.base import PIECES, Piece
from bakeoff.srl.terms.pieces.levels import Level, Levels, LevelSign, Lookup, NotLevel
from bakeoff.srl.terms.pieces.numbers import (
    Blank,
    Code,
    Hinge,
    Power,
    Ramp,
    RelativeLog,
    Root,
    Step,
    StepSign,
)
from bakeoff.srl.terms.pieces.table import Table
from bakeoff.srl.terms.term import Term

AWKWARD = [
    *("max", "missing", "band", "lambda", "a b", "a`b", "a\nb", 'say "hi"', "it's", "back\\slash"),
    *("µ", "μ", "größe", "年齢", "2nd", "x", "x_held", "x_filled", "_0", "__1", "a * b", "# c", ""),
]
LEVELS = ["a", "b `c`", 'd"', "e\\", "é\n", "other", "1", "#"]


def table(rng, names):
    """Two positive numbers, the first with blanks, and a factor with a pooled level."""
    X = pd.DataFrame(
        {
            names[0]: np.where(np.arange(120) < 12, np.nan, rng.uniform(1, 9, 120)),
            names[1]: rng.integers(1, 9, 120),
            names[2]: ["rare", *LEVELS[:7] * 17],
        }
    )
    return X, Encoder(learn_columns(X, "zv", rare_share=None, blanks=True))


def random_piece(rng, encoder):
    first, second, factor = encoder.columns
    name = (first, second)[rng.integers(2)].name
    low, high = sorted(rng.choice([0.0, 1, -2, 2.5, 1e-7, 1 / 3, 7], 2, replace=False).tolist())
    knot, sd = (low, high)[rng.integers(2)], float(rng.uniform(0.5, 2))
    at, other = sorted(rng.choice(len(factor.levels), 2, replace=False).tolist())
    levels = factor.levels[at], factor.levels[other]

    def one_of(*options):
        return options[rng.integers(len(options))]

    unbounded = one_of(
        Power(name, knot, sd, int(rng.integers(1, 4))),
        Root(name, sd),
        RelativeLog(name, abs(knot), one_of(1.0, 0.02, 300.0)),
        Hinge(name, one_of("above", "below"), knot, sd),
    )
    others = one_of(
        Ramp(name, one_of(True, False), one_of(0.0, 2.0), 7.0, sd),
        Step(name, one_of(">", "<=", ">=", "<"), one_of(2.5, 8.0)),
        StepSign(name, 3.5),
        Code(second.name, one_of("==", "!="), 3.0),
        Blank(first.name),
        Level.of(factor, one_of(at, len(factor.levels))),
        NotLevel(factor.name, at, levels[0]),
        Levels(factor.name, one_of("in", "not in"), (at, other), levels),
        LevelSign(factor.name, factor.levels[0]),
        Lookup(factor.name, factor.levels, tuple(rng.normal(size=8).tolist())),
    )
    return one_of(unbounded, unbounded.clipped(one_of(1, 2), one_of(7, 8)), others, others, others)


def equation_of(encoder, *terms, link="identity", **more):
    terms = tuple(Term("main", pieces) for pieces in terms)
    return Equation(encoder, LINKS[link], terms, np.linspace(1, 2, len(terms)), 0.5, **more)


def random_equation(seed):
    rng = np.random.default_rng(seed)
    X, encoder = table(rng, [AWKWARD[at] for at in rng.permutation(len(AWKWARD))[:3]])
    sizes = rng.integers(1, 4, 5)
    terms = [tuple(random_piece(rng, encoder) for _ in range(size)) for size in sizes]
    return X, equation_of(encoder, *terms)


@pytest.mark.parametrize("seed", range(60))
def test_any_term_parses_back_and_its_text_gives_its_values(seed, by_hand):
    X, equation = random_equation(seed)
    texts = equation_table(equation, digits=17)["term"][1:]
    for term, text in zip(equation.terms, texts, strict=True):
        assert parse_printed(equation, text) == as_printed(term)[0]
    rounded = equation_table(equation, digits=3)["term"][1:].tolist()
    parsed = replace(equation, terms=tuple(parse_printed(equation, text) for text in rounded))
    assert equation_table(parsed, digits=3)["term"][1:].tolist() == rounded
    has_blank_term = "missing(" in equation_text(equation)
    rows = X[::8] if has_blank_term else X[::8].dropna()
    np.testing.assert_allclose(by_hand(equation_text(equation, 17), rows), equation.predict(rows))


@pytest.mark.parametrize("axes", [("age", "dose"), ("site", "age"), ("age", "site"), ("age",)])
def test_a_table_prints_each_axis_once_and_parses_back(axes, clinic, by_hand):
    X, encoder = clinic
    levels = tuple(encoder.columns[2].levels if axis == "site" else () for axis in axes)
    edges = tuple(() if axis == "site" else (3.0, 5.5) for axis in axes)
    cells = np.prod([8 if axis == "site" else 3 for axis in axes])
    entries = tuple(np.random.default_rng(0).normal(size=cells).tolist())
    equation = equation_of(encoder, (Table(axes, levels, edges, entries),))
    text = equation_table(equation, digits=17)["term"][1]
    assert parse_printed(equation, text) == equation.terms[0]
    assert text.count("band(age") == 1
    rows = X.dropna()
    np.testing.assert_allclose(by_hand(equation_text(equation, 17), rows), equation.predict(rows))


def test_those_terms_have_many_kinds_of_piece():
    terms = [term for seed in range(60) for term in random_equation(seed)[1].terms]
    assert len({piece.tag for term in terms for piece in term.pieces}) == 14


@pytest.mark.parametrize("seed", range(20))
def test_a_piece_moves_in_the_direction_that_it_declares(seed):
    _, equation = random_equation(seed)
    for piece in (piece for term in equation.terms for piece in term.pieces):
        [name] = piece.columns
        if piece.direction(name) is not None:
            values = piece.evaluate(equation.typical_rows(50) | {name: np.linspace(0.1, 12, 50)})
            assert set(np.sign(np.diff(values))) <= {0, piece.direction(name)}
            assert not piece.never_negative or values.min() >= 0


@pytest.fixture
def clinic():
    return table(np.random.default_rng(0), ["age", "dose", "site"])


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("age / dose", "(age / dose)"),
        ("max(age / dose - 2, 0)", "max((age / dose) - 2, 0)"),
        ("max(0, age - 5)", "max(age - 5, 0)"),
        ("sqrt(dose) * (site in ('a', '1'))", "sqrt(dose) × site in {a, 1}"),
        ("age >= 6  # a comment", "(age >= 6)"),
        ("age_held**2 * `dose` * missing(age)", "age^2 × dose × missing(age)"),
        ("log(1 + age_filled)", "log(age + 1)"),
    ],
)
def test_a_term_may_be_spelled_as_people_do(clinic, text, name):
    assert parse_term(text, clinic[1].by_name).name == name


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("max(height - 5, 0)", "no column 'height'"),
        ("`a b` * age", "no column 'a b'"),
        ('site == "z"', "'site' has no level 'z'"),
        ('{"z": 1}.get(site, 0)', "no level 'z'"),
        ("site in [1]", "must be in quotes"),
        ("tan(age)", "no function 'tan'"),
        ("__import__('os').getcwd()", "not allowed"),
        ("site * age", "'site' has levels"),
        ('age == "a"', "age has no levels"),
        ("missing(dose)", "too few blank cells"),
        ("2 * age", "leave out its coefficient"),
        ("age * exp(age + 1)", r": exp\(age \+ 1\) is none of the pieces"),
        ("age[band(dose, [1])]", "must choose from a list"),
        ("log()", "none of the pieces"),
        ("age *", "not valid arithmetic"),
        ("age) * (dose", "not valid arithmetic"),
        ("age * 9**9**9", "not valid arithmetic"),
        ("age - 1e999", "not allowed"),
        ("", "not valid arithmetic"),
    ],
)
def test_a_bad_term_gets_an_error_that_names_the_cause(clinic, text, message):
    with pytest.raises(ValueError, match=message):
        parse_term(text, clinic[1].by_name)


def test_a_defined_name_is_plain_even_if_its_column_needs_backticks():
    _, encoder = table(np.random.default_rng(0), ["age", "dose (mg)", "site"])
    square = Power("dose (mg)", 4.0, degree=2).clipped(1, 8)
    lines = equation_text(equation_of(encoder, (square,))).splitlines()
    assert lines[0] == "dose__mg__held = min(max(`dose (mg)`, 1), 8)"
    assert parse_term("(dose__mg__held - 4)**2", encoder.by_name).pieces == (square,)


def test_a_column_that_may_be_zero_cannot_divide():
    columns = Encoder(learn_columns(pd.DataFrame({"a": range(9), "b": range(9)}), "zv")).by_name
    with pytest.raises(ValueError, match="b is not always positive"):
        parse_term("a / b", columns)
    assert parse_term("a / max(b, 1)", columns).name == "(a / b)"


@pytest.fixture
def Gap():
    """A new piece of two columns: all that its file would hold."""

    @dataclass(frozen=True)
    class Gap(Piece):
        tag = "Gap"

        first: str
        second: str
        allowance: float

        def build(self):
            return call("abs", Input(self.first) - Input(self.second) - self.allowance)

        def direction(self, column):
            return None

    yield Gap
    del PIECES["Gap"]


def test_a_new_piece_of_two_columns_needs_no_other_code(Gap, clinic, by_hand):
    X, encoder = clinic
    gap, complete = Gap("age", "dose", -0.5), X.dropna()
    bent = Hinge(gap, "above", 2.0).clipped(0, 5)
    equation = equation_of(encoder, (gap,), (bent, Level.of(encoder.columns[2], 0)))
    distance = (complete["age"] - complete["dose"] + 0.5).abs()
    expected = 0.5 + distance + 2 * (distance.clip(2, 5) - 2) * (complete["site"] == "1")
    np.testing.assert_allclose(equation.predict(complete), expected)
    np.testing.assert_allclose(by_hand(equation_text(equation), complete), expected)
    assert list(equation.groups()) == [("age", "dose"), ("age", "dose", "site")]

    texts = equation_table(equation)["term"][1:]
    assert tuple(parse_printed(equation, text) for text in texts) == equation.terms
    inline = parse_term("log(abs(age - dose + 0.5) + 1)", encoder.by_name)
    assert inline.pieces == (RelativeLog(gap, 1, 1),)

    model = SparsityRankedRegressor(max_terms=2).fit(X, X["age"].fillna(0) + X["dose"])
    saved = model.to_dict() | storage.plain(storage.equation_entries(equation, [equation]))
    loaded = from_json(json.dumps(saved))
    np.testing.assert_allclose(loaded.predict(complete), expected)

    table, typical = equation.encode(complete), equation.typical_rows(1)
    exported = substituted(equation.terms[0].expression, lambda leaf: Name(leaf.column))
    np.testing.assert_allclose(evaluate(exported, table), distance)
    reasons = effects_by_row(equation, table, typical)
    np.testing.assert_allclose(sum(reasons.values()), expected - equation.linear_predictor(typical))
    assert (~np.isnan(equation.clipped_to(table)[gap.name]) == (distance > 5)).all()
    with pytest.warns(UserWarning, match="not shown"):
        assert effect_curves(equation, "age")["effect"].min() == pytest.approx(0.5, abs=0.1)


def test_a_piece_must_declare_its_direction():
    @dataclass(frozen=True)
    class Undeclared(Piece):
        def build(self):
            return Input("x")

    with pytest.raises(TypeError, match="direction"):
        Undeclared()


def test_knots_and_entries_count_as_fitted_numbers(clinic):
    factor = clinic[1].columns[2]
    lookup = Lookup("site", factor.levels, (*range(7), 0))
    equation = equation_of(clinic[1], (Power("age", 3),), (Ramp("age", True, 2, 7),), (lookup,))
    assert equation.fitted_numbers == 1 + 3 + 7


def test_an_equation_says_which_rows_it_clipped_or_capped(clinic, by_hand):
    line, square = Power("age", 0).clipped(0, 20), Power("age", 0, degree=2).clipped(1, 9)
    equation = equation_of(clinic[1], (line,), (square,), link="log", bounds=(None, 100.0))
    X = pd.DataFrame({"age": [5, 0.5, 8, 12, 30]})
    with pytest.raises(ValueError, match=r"lacks these columns: \['age'\]"):
        equation.predict(X.add_suffix("s"))
    table = equation.encode(X)
    np.testing.assert_array_equal(equation.clipped_to(table)["age"], [np.nan, 1, np.nan, 9, 9])
    assert equation.capped(table).tolist() == [False, False, True, True, True]
    np.testing.assert_allclose(np.log(equation.predict(X)), [55.5, 3, 100, 100, 100])
    np.testing.assert_allclose(by_hand(equation_text(equation), X), equation.predict(X))
    np.testing.assert_allclose(equation.contributions(X).sum(axis=1), [55.5, 3, 100, 100, 100])
