"""A study's last step: store what only its fits can tell, then publish what its folder holds."""

from bakeoff.engine.plan import outputs
from bakeoff.engine.plan.plan import Plan
from bakeoff.meta_analysis.peterson.case_results import gather
from bakeoff.meta_analysis.publishing import publish
from bakeoff.meta_analysis.stack_step import store_stacks
from bakeoff.meta_analysis.stored import as_asked, read_study


def main(plan: Plan) -> None:
    config = plan.config
    if config.analysis.stack:
        store_stacks(plan)
    results, rows = gather(plan)
    if results.described:
        outputs.write(config, {outputs.CASE_STUDIES: results.model_dump_json() + "\n"})
    study = read_study(config.results)
    findings = as_asked(study.findings, config.analysis)
    files = publish(findings, [study], config.case_studies, rows).files
    # The report comes last, as the sign that all else is there.
    outputs.owner(config).write({outputs.placed(config.results, n): files[n] for n in files})
