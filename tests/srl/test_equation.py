"""Pieces, and what follows from their one expression: values, text, parsing, JSON and reasons."""

import json
import shutil
import subprocess
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest

from bakeoff.srl import SparsityRankedRegressor, from_json, storage
from bakeoff.srl.equation import Equation
from bakeoff.srl.explain.effects import effect_curves
from bakeoff.srl.explain.latex import equation_latex
from bakeoff.srl.explain.printing import equation_text
from bakeoff.srl.explain.reasons import effects_by_row
from bakeoff.srl.explain.terms_file import term_lines, terms_text
from bakeoff.srl.terms.columns import learn_columns
from bakeoff.srl.terms.encoding import Encoder
from bakeoff.srl.terms.expressions import Input, Name, call, evaluate, substituted
from bakeoff.srl.terms.links import LINKS
from bakeoff.srl.terms.pieces.base import PIECES, Clipped, Piece
from bakeoff.srl.terms.pieces.cycle import Cycle
from bakeoff.srl.terms.pieces.difference import Difference
from bakeoff.srl.terms.pieces.distance import Distance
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
from bakeoff.srl.terms.pieces.operation import Operation
from bakeoff.srl.terms.pieces.ratio import Ratio
from bakeoff.srl.terms.pieces.table import Table
from bakeoff.srl.terms.reading import columns_for, read_terms
from bakeoff.srl.terms.term import Term

AWKWARD = [
    *("max", "missing", "band", "lambda", "a b", "a`b", "a\nb", 'say "hi"', "it's", "back\\slash"),
    *("µ", "μ", "größe", "年齢", "2nd", "x", "x_held", "x_filled", "_0", "__1", "a * b", "# c", ""),
    *("#", "clip", "in", "True", "a.b", "a^2", "a×b", "उम्र", "log(x)", "(x > 1)", " x "),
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
    names = first.name, second.name
    quantity = one_of(Ratio(*names, 2.0), Difference(*names), Distance(*names, 4.5, -3.0))
    capped = (
        Clipped(quantity, 1.5, 3.0) if quantity.tag != "Distance" else Clipped(quantity, 6e2, 9e2)
    )
    rarer = one_of(
        Power(capped, knot, sd, one_of(1, 2)),
        Hinge(capped, one_of("above", "below"), capped.low + 1, sd),
        Step(capped, ">", capped.low + 1),
        Ramp(capped, True, capped.low + 0.5, capped.high, sd),
        Cycle(name, 12.0, 3.5),
        Table((factor.name, name), (factor.levels, ()), ((), (4.0,)), tuple(rng.normal(size=16))),
        Operation("exp", Operation("*", -0.12, name)),
    )
    clipped = unbounded.clipped(one_of(1, 2), one_of(7, 8))
    return one_of(unbounded, clipped, others, others, others, rarer, rarer)


def equation_of(encoder, *terms, link="identity", **more):
    terms = tuple(Term("main", pieces) for pieces in terms)
    return Equation(encoder, LINKS[link], terms, np.linspace(1, 2, len(terms)), 0.5, **more)


def random_equation(seed):
    rng = np.random.default_rng(seed)
    X, encoder = table(rng, [AWKWARD[at] for at in rng.permutation(len(AWKWARD))[:3]])
    sizes = rng.integers(1, 4, 5)
    terms = [tuple(random_piece(rng, encoder) for _ in range(size)) for size in sizes]
    return X, equation_of(encoder, *terms)


def read_back(equation, X):
    """The equation with the terms that its terms.txt spells, and the table of X."""
    text = terms_text(equation)
    encoder = Encoder(columns_for(text, X))
    table = encoder.encode(X)
    terms = tuple(term for _, term in read_terms(text, encoder.by_name, table))
    return replace(equation, encoder=encoder, terms=terms), table


@pytest.mark.parametrize("seed", range(60))
def test_any_term_is_read_back_and_its_text_gives_its_values(seed, by_hand):
    X, equation = random_equation(seed)
    again, table = read_back(equation, X)
    assert term_lines(again) == term_lines(equation)
    for before, after in zip(equation.terms, again.terms, strict=True):
        assert after.name == before.name
        gap = before.values(table) * before.unit - after.values(table)
        assert np.ptp(gap) <= 1e-4 * np.abs(after.values(table)).max()  # a line loses its centre
    has_blank_term = "missing(" in equation_text(equation)
    rows = X[::8] if has_blank_term else X[::8].dropna()
    np.testing.assert_allclose(by_hand(equation_text(equation, 17), rows), equation.predict(rows))


@pytest.mark.parametrize("axes", [("age", "dose"), ("site", "age"), ("age", "site"), ("age",)])
def test_a_table_prints_each_axis_once_and_parses_back(axes, clinic, by_hand):
    X, encoder = clinic
    levels = tuple(encoder.columns[2].levels if axis == "site" else () for axis in axes)
    edges = tuple(() if axis == "site" else (3.0, 5.5) for axis in axes)
    cells = np.prod([8 if axis == "site" else 3 for axis in axes])
    entries = tuple(np.random.default_rng(0).normal(size=cells).round(4).tolist())
    equation = equation_of(encoder, (Table(axes, levels, edges, entries),))
    [text] = term_lines(equation)
    assert read_back(equation, X)[0].terms == equation.terms
    assert text.count("band(age") == 1
    rows = X.dropna()
    np.testing.assert_allclose(by_hand(equation_text(equation, 17), rows), equation.predict(rows))


def test_those_terms_have_every_kind_of_piece():
    terms = [term for seed in range(60) for term in random_equation(seed)[1].terms]
    pieces = [piece for term in terms for piece in term.pieces]
    for _ in range(2):
        pieces += [p.source for p in pieces if isinstance(getattr(p, "source", None), Piece)]
    assert {piece.tag for piece in pieces} == set(PIECES)


@pytest.mark.parametrize("seed", range(20))
def test_a_piece_moves_in_the_direction_that_it_declares(seed):
    _, equation = random_equation(seed)
    for piece in (piece for term in equation.terms for piece in term.pieces):
        name = piece.columns[0]
        if piece.direction(name) is not None:
            values = piece.evaluate(equation.typical_rows(50) | {name: np.linspace(0.1, 12, 50)})
            assert set(np.sign(np.diff(values))) <= {0, piece.direction(name)}
            assert not piece.never_negative or values.min() >= 0


@pytest.fixture
def clinic():
    return table(np.random.default_rng(0), ["age", "dose", "site"])


def test_a_defined_name_is_plain_even_if_its_column_needs_backticks():
    X, encoder = table(np.random.default_rng(0), ["age", "dose (mg)", "site"])
    square = Power("dose (mg)", 4.0, degree=2).clipped(1, 8)
    lines = equation_text(equation_of(encoder, (square,))).splitlines()
    assert lines[0] == "dose__mg__held = min(max(`dose (mg)`, 1), 8)"
    [(_, term)] = read_terms("(dose__mg__held - 4)**2", encoder.by_name, encoder.encode(X))
    assert term.pieces == (square,)


def test_two_clips_of_one_column_do_not_get_like_names(clinic, by_hand):
    X, encoder = clinic
    bends = [Hinge("dose", "above", knot).clipped(2, 7) for knot in (3.0, 5.0)]
    pieces = Power("dose", 0).clipped(0, 20), *bends, Cycle("dose", 12.0, 3.0)
    equation = equation_of(encoder, *((piece,) for piece in pieces))
    text = equation_text(equation)
    assert text.startswith("dose_held = min(max(dose, 2), 7)\nprediction")
    assert "* min(max(dose, 0), 20)" in text
    rows = pd.DataFrame({"dose": [-1, 4, 10, 30]})
    np.testing.assert_allclose(by_hand(equation_text(equation, 17), rows), equation.predict(rows))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex on the PATH")
def test_any_equation_compiles_as_latex_within_the_margins(tmp_path):
    names = ["50% of $x_{1}^\\ & ~" * 6, "W" * 150, "\\input{/nowhere} 年齢"]
    _, encoder = table(np.random.default_rng(0), names)
    rng = np.random.default_rng(0)
    terms = [(random_piece(rng, encoder), random_piece(rng, encoder)) for _ in range(20)]
    equations = [
        equation_of(encoder, *terms, link="logit", classes=("#", "$"), bounds=(None, 1e20))
    ]
    equations += [random_equation(seed)[1] for seed in range(10)]
    body = "".join(map(equation_latex, equations))
    page = (
        rf"\documentclass{{article}}\usepackage{{amsmath}}\begin{{document}}{body}\end{{document}}"
    )
    (tmp_path / "equations.tex").write_text(page)
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "equations.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "Output written" in log, log
    assert "Overfull" not in log


def test_latex_shows_the_printed_coefficients_and_the_caps(clinic):
    pieces = Power("age", 2.0).clipped(0, 6), Level.of(clinic[1].columns[2], 1)
    lines = equation_latex(equation_of(clinic[1], *((piece,) for piece in pieces))).splitlines()
    assert r"$\text{prediction} = -1.5$" in lines[1]
    assert r"+ 1 \times \operatorname{min}(\text{age},\allowbreak 6)$" in lines[2]
    assert r"+ 2 \times \mathbf{1}[\text{site} = \text{``a''}]$" in lines[3]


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

    again = read_back(equation, X)[0]
    assert [term.name for term in again.terms] == [term.name for term in equation.terms]

    model = SparsityRankedRegressor(max_terms=2).fit(X, X["age"].fillna(0) + X["dose"])
    saved = model.to_dict() | storage.plain(storage.equation_entries(equation))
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
