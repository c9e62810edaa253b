from bakeoff.study.own_table import forget_outdated

if workflow.is_main_process and not workflow.dryrun:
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
