"""What readers call the models and the metrics."""

from collections.abc import Iterable

from bakeoff.models import KINDS, kind_of
from bakeoff.outcomes import Metric


def model_name(model: str) -> str:
    """The label of a kind of model, or the name itself if it is no kind's."""
    if model in KINDS:
        return kind_of(model).LABEL or model
    return model


def glossary(models: Iterable[str]) -> str:
    """'SRL: sparsity-ranked lasso; RF: random forest.', or nothing if no name needs it."""
    kinds = [kind_of(model) for model in models if model in KINDS]
    known = [f"{kind.LABEL}: {kind.IN_FULL}" for kind in kinds if kind.IN_FULL]
    return "; ".join(known) + "." if known else ""


def in_sentence(metric: Metric) -> str:
    """A metric's name within a sentence: 'log loss', but 'AUC' and 'Brier score'."""
    name = metric.short
    return name[0].lower() + name[1:] if name[1:2].islower() and "Brier" not in name else name
