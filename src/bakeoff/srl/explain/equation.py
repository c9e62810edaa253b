"""TRANSITIONAL."""

from typing import Any

from bakeoff.srl.explain import printing


def equation(model: Any, digits: int) -> str:
    return printing.equation_text(model.equation_, digits)


def equation_table(model: Any, digits: int) -> Any:
    return printing.equation_table(model.equation_, digits)
