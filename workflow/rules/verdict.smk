from bakeoff.comparison import verdict_step as verdict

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
    run:
        in_process(log, verdict.main, PLAN)
