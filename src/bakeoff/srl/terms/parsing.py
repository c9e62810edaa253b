"""The grammar of a term: from a line's syntax tree to an expression."""

import ast
import re
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from functools import partial, reduce
from itertools import permutations
from math import isfinite
from operator import add, mul, sub, truediv
from typing import Any

from bakeoff.srl.terms.columns import Column, Factor, Numeric, level_name
from bakeoff.srl.terms.expressions import (
    Bands,
    Call,
    Expression,
    Input,
    Label,
    Missing,
    Node,
    Switch,
    call,
    with_parts,
)
from bakeoff.srl.terms.notation import FUNCTION_NAMES, identifier, quoted, variable
from bakeoff.srl.terms.pieces.levels import positions_of

OPERATORS: dict[type, Any] = {
    ast.Add: add,
    ast.Sub: sub,
    ast.Mult: mul,
    ast.Div: truediv,
    ast.Pow: pow,
    ast.And: mul,
    ast.Or: partial(call, "max"),
}
COMPARISONS = {
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Eq: "==",
    ast.NotEq: "!=",
}
CAP = "cap"  # the function of a Call that was written as clip(), and so is not part of a ramp
LISTED = 12  # names, in a message


class Parser:
    """Turns a syntax tree into an expression of some columns. Its methods are the grammar."""

    def __init__(self, columns: Mapping[str, Column]) -> None:
        self.columns = columns

    def expression(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(int(number) | float(number)) if isfinite(number):
                return float(number)
            case ast.UnaryOp(ast.USub(), operand):
                return 0.0 - self.expression(operand)
            case ast.Name(name):
                return self._variable(name)
            case ast.BinOp(ast.Name() as left, ast.Div(), ast.Name() as right):
                return self._ratio(self.expression(left), self.expression(right))
            case ast.BinOp(left, operator, right) if type(operator) in OPERATORS:
                return OPERATORS[type(operator)](self.expression(left), self.expression(right))
            case ast.BoolOp(operator, values):
                return reduce(OPERATORS[type(operator)], map(self.expression, values))
            case ast.Compare(left, operators, rights):
                return reduce(mul, map(self._comparison, [left, *rights], operators, rights))
            case ast.IfExp(test, body, orelse):
                return _conditional(*map(self.expression, (test, body, orelse)))
            case ast.Call(ast.Name("missing"), [ast.Name(name)], []):
                return self._missing(name)
            case ast.Call(ast.Name(function), arguments, []):
                return self._function(function, arguments)
            case ast.Call(ast.Attribute(ast.Dict() as table, "get"), [column, otherwise], []):
                return self._lookup(self._label(column), table, self.expression(otherwise))
            case ast.List(entries):
                return tuple(map(self.expression, entries))
            case ast.Subscript(table, ast.Call(ast.Name("band"), [number, ast.List() as edges])):
                return _banded(*map(self.expression, (table, number, edges)))
        raise ValueError(f"{ast.unparse(node)[:70]} is not allowed in a term")

    def _variable(self, name: str) -> Node:
        """A column, or a name that a printed equation defines."""
        column = self.columns.get(name)
        if isinstance(column, Factor):
            return Label(name, positions_of(column.levels))
        if column is not None:
            return Input(name)
        parts = [each for each in self.columns if _letters(each) in _letters(name)]
        for part in parts:
            if name in (identifier(f"{part}_filled"), identifier(f"{part}_held")):
                return self._variable(part)
        for first, second in permutations(parts, 2):
            if name == identifier(f"{first}_minus_{second}"):
                return self._variable(first) - self._variable(second)
            if name == identifier(f"{first}_per_{second}"):
                return self._ratio(self._variable(first), self._variable(second))
        raise ValueError(f"there is no column {_unknown(name, self.columns, variable)}")

    def _ratio(self, numerator: Node, divisor: Node) -> Node:
        """A positive divisor is kept from falling below its least training value."""
        column = self.columns[divisor.column] if isinstance(divisor, Input) else None
        if isinstance(column, Numeric) and column.low > 0:
            return numerator / call("max", divisor, column.low)
        return numerator / divisor

    def _label(self, node: ast.expr) -> Label:
        label = self.expression(node)
        if not isinstance(label, Label):
            raise ValueError(f"{ast.unparse(node)} holds numbers, and has no levels")
        return label

    def _level(self, label: Label, node: ast.expr | None) -> str:
        if not isinstance(node, ast.Constant):
            raise ValueError(f'a level of {variable(label.column)} must be in "straight quotes"')
        level = level_name(node.value)
        if level not in label.positions:
            unknown = _unknown(level, label.positions, quoted)
            raise ValueError(f"{variable(label.column)} has no level {unknown}")
        return level

    def _lookup(self, label: Label, table: ast.Dict, otherwise: Expression) -> Switch:
        """With an entry for every level."""
        entries = dict.fromkeys(label.positions, otherwise)
        for key, entry in zip(table.keys, table.values, strict=True):
            entries[self._level(label, key)] = self.expression(entry)
        return Switch(label, entries, otherwise)

    def _missing(self, name: str) -> Missing:
        cell = self._variable(name)
        if not (isinstance(cell, Input | Label) and self.columns[cell.column].has_blanks):
            raise ValueError(f"{variable(name)} has too few blank cells for a term of its own")
        return Missing(cell.column)

    def _comparison(self, left: ast.expr, operator: ast.cmpop, right: ast.expr) -> Node:
        subject = self.expression(left)
        choices = right.elts if isinstance(right, ast.List | ast.Tuple | ast.Set) else [right]
        mark = float(isinstance(operator, ast.In | ast.Eq))
        is_membership = isinstance(operator, ast.In | ast.NotIn | ast.Eq | ast.NotEq)
        if is_membership and (isinstance(subject, Label) or any(map(_is_text, choices))):
            label = self._label(left)
            return Switch(label, {self._level(label, each): mark for each in choices}, 1 - mark)
        if type(operator) in COMPARISONS:
            return call(COMPARISONS[type(operator)], subject, self.expression(right))
        if not is_membership:
            raise ValueError("compare with ==, and not with `is`")
        codes = [call("==", subject, self.expression(each)) for each in choices]
        is_among = reduce(OPERATORS[ast.Or], codes)
        return is_among if mark else 1.0 - is_among

    def _function(self, name: str, arguments: list[ast.expr]) -> Node:
        if name not in FUNCTION_NAMES:
            raise ValueError(f"there is no function {_unknown(name, sorted(FUNCTION_NAMES), str)}")
        values = [self.expression(argument) for argument in arguments]
        if name in ("max", "min"):
            values.sort(key=lambda value: not isinstance(value, Node))  # max(0, x) is max(x, 0)
        match name, values:
            case "min", [Call("max", (x, float(low))), float(high)] if low < high:
                return call("clip", x, low, high)
            case "clip", [x, float(low), float(high)] if low < high:
                return call(CAP, x, low, high)
            case "clip", _:
                raise ValueError("clip() takes a column, then its lowest and its highest value")
        return call(name, *values)


def _unknown(name: str, known: Collection[str], spelled: Any) -> str:
    """A name that is not known, with the closest that is, or else with those that are."""
    by_lower_case = {each.lower(): each for each in known}
    shown = spelled(name[:70])
    closest = get_close_matches(name[:70].lower(), by_lower_case, n=1)
    if closest:
        return f"{shown}; perhaps you mean {spelled(by_lower_case[closest[0]])}"
    listed = ", ".join(map(spelled, list(known)[:LISTED]))
    return f"{shown}; there are {listed}{' and more' if len(known) > LISTED else ''}"


def _letters(name: str) -> str:
    return re.sub("[^A-Za-z0-9]", "", name)


def _is_text(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def _banded(table: Any, number: Expression, edges: tuple[float, ...]) -> Expression:
    """The entry of a list, or of each row of a two-way table, for the band that a number is in."""
    if isinstance(table, tuple):
        if len(table) != len(edges) + 1 or list(edges) != sorted(map(float, edges)):
            raise ValueError("a table needs edges that rise, and one entry more than it has edges")
        return Bands(number, edges, table)
    if not isinstance(table, Switch | Bands):
        raise ValueError("band() must choose from a list")
    return with_parts(table, lambda row: _banded(row, number, edges) if type(row) is tuple else row)


def _conditional(test: Expression, if_true: Expression, if_false: Expression) -> Node:
    if isinstance(test, Switch) and test.otherwise == 0 and set(test.table.values()) == {1}:
        return Switch(test.text, dict.fromkeys(test.table, if_true), if_false)
    return call("if", test, if_true, if_false)
