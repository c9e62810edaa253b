AUDITED = [path for _, path in PLAN.config.audit if path]
ANSWERS = [RESULTS / outputs.REPORT, RESULTS / outputs.PREDICTIONS]


rule collect_predictions:
    input:
        plan=rules.store_plan.output,
        fits=[job.record for job in PLAN.fits],
    output:
        RESULTS / outputs.PREDICTIONS,
    log:
        WORK / "collect_predictions.log",
    localrule: True
    run:
        in_process(log, collect.predictions, PLAN)


rule find_duplicates:
    input:
        plan=rules.store_plan.output,
        data=[ancient(job.record) for job in PLAN.fetches.values()],
    output:
        RESULTS / outputs.DUPLICATES,
    log:
        WORK / "find_duplicates.log",
    localrule: True
    run:
        in_process(log, collect.duplicates, PLAN)


rule write_report:
    input:
        plan=rules.store_plan.output,
        scores=rules.collect_scores.output,
        duplicates=rules.find_duplicates.output,
        predictions=rules.collect_predictions.output,
        published=AUDITED,
    output:
        *exhibits(),
        page=RESULTS / outputs.REPORT,
    log:
        WORK / "write_report.log",
    localrule: True
    run:
        from bakeoff.meta_analysis import report_step

        in_process(log, report_step.main, PLAN)
