"""A study's last step: store what only its fits can tell, then report on what its folder holds."""

import pandas as pd

from bakeoff.engine.plan.inheriting import taken_over
from bakeoff.engine.plan.plan import Plan
from bakeoff.meta_analysis.findings import Findings
from bakeoff.meta_analysis.peterson.case_results import gather
from bakeoff.meta_analysis.peterson.supplement import add_paper
from bakeoff.meta_analysis.report import Report
from bakeoff.meta_analysis.sections.stack import weigh_models
from bakeoff.meta_analysis.statistics.uncertainty import score_intervals
from bakeoff.meta_analysis.study import read_study, read_study_table
from bakeoff.store import layout
from bakeoff.store.csv_files import to_csv


def main(plan: Plan) -> None:
    config = plan.config
    plan.write({layout.INTERVALS: to_csv(_intervals(plan))})
    stacks = weigh_models(plan) if config.analysis.stack else pd.DataFrame()
    if len(stacks):
        plan.write({layout.STACKS: to_csv(stacks)})
    cases, rows = gather(plan)
    if cases.described:
        plan.write({layout.CASE_STUDIES: cases.model_dump_json() + "\n"})

    study = read_study(config.results)
    report = Report(Findings(study, config.analysis), [study])
    add_paper(report, config.case_studies, rows)
    files = report.finish()
    config.owner.write({layout.placed(config.results, name): files[name] for name in files})


def _intervals(plan: Plan) -> pd.DataFrame:
    """Each score's interval. An extended study's own stand in where it passed on no predictions."""
    folder = plan.config.results
    scores = read_study(folder / layout.SCORES).scores
    own = score_intervals(scores, read_study_table(folder / layout.PREDICTIONS, layout.PREDICTIONS))
    inherited = taken_over(plan, layout.INTERVALS)
    if inherited.empty:
        return own
    return pd.concat([own, inherited]).drop_duplicates(["dataset", "model"])
