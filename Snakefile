# A study is datasets x splits x models. config.yaml describes the default one, and a file given
# with --configfile changes it.


include: "workflow/rules/common.smk"
include: "workflow/rules/fits.smk"
include: "workflow/rules/scores.smk"
# Many datasets end in tables and a report; one table may end in a verdict, with its own report.
include: "workflow/rules/verdict.smk" if PLAN.config.analysis.verdict else "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        [job.record for job in PLAN.jobs],
        rules.collect_scores.output,
        ANSWERS,


rule tables:
    input:
        ANSWERS,


onstart:
    HOOKS.start()


onsuccess:
    HOOKS.end(succeeded=True)


onerror:
    HOOKS.end(succeeded=False)
