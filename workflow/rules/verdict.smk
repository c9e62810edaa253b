ANSWERS = [RESULTS / outputs.VERDICT]


rule give_verdict:
    input:
        plan=rules.store_plan.output,
        scores=rules.collect_scores.output,
    output:
        verdict=RESULTS / outputs.VERDICT,
        page=RESULTS / outputs.REPORT,
    log:
        WORK / "give_verdict.log",
    localrule: True
    shell:
        "{STEP} study.steps.verdict:main {input.plan:q} &> {log:q}"
