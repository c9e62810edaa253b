from bakeoff.study.own_table import forget_outdated

if IN_CHARGE:
    forget_outdated(RESULTS)


rule give_verdict:
    input:
        STORED_PLAN,
        rules.collect_scores.output.record,
    output:
        RESULTS / "verdict.json",
    localrule: True
    shell:
        "{STEP} compare {PLAN_PATH:q}"
