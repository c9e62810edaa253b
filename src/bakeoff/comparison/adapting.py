"""A stored model with other options: another size, horizon or threshold, or other columns."""

from dataclasses import replace
from typing import Any

from bakeoff.comparison.estimator_schema import ANY_NUMBER
from bakeoff.comparison.model import StoredModel
from bakeoff.comparison.options import ModelOptions
from bakeoff.errors import Refused
from bakeoff.outcomes import Count
from bakeoff.reading.outcome.events import EVENT, EventCoding
from bakeoff.reading.outcome.rule import OutcomeRule
from bakeoff.srl.equation import Equation


def adapted(stored: StoredModel, options: ModelOptions) -> StoredModel:
    """Apply the options that are given."""
    if options.size:
        stored = stored.with_terms(options.size)
    before = stored.schema.outcome
    rule = before.model_copy(update=_outcome_changes(before, stored.equation, options))
    threshold = options.threshold or stored.threshold
    training = stored.training
    if (rule.horizon, threshold) != (before.horizon, stored.threshold):
        measured = training.get("statistics", {})
        kept = {rule.kind.headline.key, "calibration_slope"}  # these depend on neither
        training = training | {"statistics": {k: measured[k] for k in measured if k in kept}}
    schema = stored.schema.model_copy(update={"outcome": rule})
    return replace(stored, schema=schema, threshold=threshold, training=training)


def _outcome_changes(rule: OutcomeRule, equation: Equation, given: ModelOptions) -> dict[str, Any]:
    is_timed = equation.baseline is not None
    applies = {
        "horizon": is_timed,
        "event": is_timed,
        "threshold": is_timed or len(rule.classes) == 2,
        "exposure": equation.link.name == "log",
    }
    changes = given.model_dump(exclude_none=True)
    for name in changes.keys() & applies.keys():
        if not applies[name]:
            raise Refused(f"--{name} has no meaning for a {rule.kind.label.lower()} outcome.")
    if given.horizon and equation.baseline:
        longest = max(equation.baseline.times[-1], rule.horizon or 0)
        if given.horizon > longest:
            raise Refused(f"--horizon: the model knows risks only up to {longest:g}.")
    if given.event and "=" in given.event:
        changes["event"], label = given.event.rsplit("=", 1)
        changes["event_coding"] = EventCoding(codes={label: EVENT})
    if given.exposure:
        changes |= {"task": Count.task, "exposure_rule": rule.exposure_rule or ANY_NUMBER}
    return {name: value for name, value in changes.items() if name in OutcomeRule.model_fields}
