"""TRANSITIONAL."""

from typing import Any

from bakeoff.srl.equation import group_name  # noqa: F401


def ranked_groups(model: Any) -> Any:
    eq = model.equation_
    return {k: [model.terms_.index(eq.terms[j]) for j in v] for k, v in eq.members().items()}


def ranked_terms(model: Any) -> list[int]:
    return [j for members in ranked_groups(model).values() for j in members]
