ANSWERS = [RESULTS / layout.VERDICT]


rule give_verdict:
    input:
        rules.collect_scores.output,
    output:
        verdict=RESULTS / layout.VERDICT,
        page=RESULTS / layout.REPORT,
    log:
        WORK / "give_verdict.log",
    localrule: True
    run:
        HOOKS.analyse(log, studies.answer)
