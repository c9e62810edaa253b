"""Weigh a study's models into a stack. It needs out-of-fold predictions, which only fits keep."""

import pandas as pd

from bakeoff.engine.plan import outputs
from bakeoff.engine.plan.plan import Plan
from bakeoff.meta_analysis.statistics.stack import stack
from bakeoff.models import kind_of
from bakeoff.render.table import to_csv
from bakeoff.store.results import StoredFit, read_dataset


def store_stacks(plan: Plan) -> None:
    rows = []
    for dataset, fetch in plan.fetches.items():
        # The baseline's weight would only shrink the others', yet count as transparent.
        fits = [fit for fit in plan.fits_on(dataset) if kind_of(fit.kind).USES_PREDICTORS]
        stored = {fit.model: StoredFit.read(fit.folder).predictions() for fit in fits}
        predictions = {model: frame for model, frame in stored.items() if len(frame)}
        outcome = read_dataset(fetch.folder).outcome
        if stacked := stack(predictions, outcome, {fit.model for fit in fits if fit.transparent}):
            rows.append({"dataset": dataset, "task": outcome.task} | stacked)
    if rows:
        outputs.write(plan.config, {outputs.STACKS: to_csv(pd.DataFrame(rows))})
