ANSWERS = [RESULTS / layout.REPORT, RESULTS / layout.PREDICTIONS]


def exhibits():
    """List the tables and figures that are sure to be made, or are asked for.

    Which others there are depends on the scores, so only `--report` can list them.
    """
    reporting = any(argument.startswith("--report") for argument in sys.argv)
    paths = studies.exhibits(PLAN)
    certain = studies.exhibits(PLAN, only_certain=True)
    asked = [path for path in paths if path in certain or str(path) in sys.argv]
    made = [p for p in paths if reporting and p.suffix in (".csv", ".png") and p.exists()]
    shown = [report(str(path), category=path.parent.name) for path in made]
    return shown + [path for path in asked if path not in made]


rule collect_predictions:
    input:
        HOOKS.redo(RESULTS / layout.PREDICTIONS),
        fits=[job.record for job in PLAN.fits],
    output:
        RESULTS / layout.PREDICTIONS,
    log:
        WORK / "collect_predictions.log",
    localrule: True
    run:
        HOOKS.analyse(log, collect.predictions)


rule find_duplicates:
    input:
        HOOKS.redo(RESULTS / layout.DUPLICATES),
        tables=[ancient(job.record) for job in PLAN.fetches.values()],
    output:
        RESULTS / layout.DUPLICATES,
    log:
        WORK / "find_duplicates.log",
    localrule: True
    run:
        HOOKS.analyse(log, collect.duplicates)


rule write_report:
    input:
        scores=rules.collect_scores.output,
        duplicates=rules.find_duplicates.output,
        predictions=rules.collect_predictions.output,
        published=[path for _, path in PLAN.config.audit if path],
    output:
        *exhibits(),
        page=RESULTS / layout.REPORT,
    log:
        WORK / "write_report.log",
    localrule: True
    run:
        HOOKS.analyse(log, studies.answer)
