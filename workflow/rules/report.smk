AUDITED = [path for _, path in PLAN.config.audit if path]
SECTIONS = ["analysis", "paper", *(["audit"] if AUDITED or PLAN.config.repairs else [])]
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


rule analyse:
    input:
        plan=rules.store_plan.output,
        scores=rules.collect_scores.output,
        duplicates=rules.find_duplicates.output,
    output:
        *exhibits("analysis"),
        outline=WORK / "analysis.json",
    log:
        WORK / "analyse.log",
    localrule: True
    shell:
        "{STEP} study.steps.analyse:main {input.plan:q} {output.outline:q} &> {log:q}"


rule paper_tables:
    input:
        plan=rules.store_plan.output,
        scores=rules.collect_scores.output,
        duplicates=rules.find_duplicates.output,
    output:
        *exhibits("paper"),
        outline=WORK / "paper.json",
    log:
        WORK / "paper_tables.log",
    localrule: True
    shell:
        "{STEP} paper.tables_step:main {input.plan:q} {output.outline:q} &> {log:q}"


rule audit_paper:
    input:
        plan=rules.store_plan.output,
        scores=rules.collect_scores.output,
        published=AUDITED,
    output:
        *exhibits("audit"),
        outline=WORK / "audit.json",
    log:
        WORK / "audit_paper.log",
    localrule: True
    shell:
        "{STEP} paper.audit_step:main {input.plan:q} {output.outline:q} &> {log:q}"


rule write_report:
    input:
        plan=rules.store_plan.output,
        outlines=[WORK / f"{section}.json" for section in SECTIONS],
    output:
        RESULTS / outputs.REPORT,
    log:
        WORK / "write_report.log",
    localrule: True
    shell:
        "{STEP} study.steps.report:main {input.plan:q} {input.outlines:q} &> {log:q}"
