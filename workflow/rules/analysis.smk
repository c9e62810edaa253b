import re


rule score_dataset:
    input:
        STORED_PLAN,
        lambda w: [fit.record for fit in PLAN.fits if fit.dataset == w.dataset],
    output:
        RESULTS / "datasets/{dataset}/scores.csv",
    wildcard_constraints:
        dataset="|".join(map(re.escape, PLAN.fetches)),
    localrule: True
    shell:
        "{STEP} score {PLAN_PATH:q} {wildcards.dataset:q}"


rule collect_scores:
    input:
        STORED_PLAN,
        [fit.record for fit in PLAN.all_fits],
    output:
        scores=RESULTS / "scores.csv",
        selection=RESULTS / "selection.csv",
        datasets=RESULTS / "datasets.csv",
        provenance=RESULTS / "provenance.json",
        record=RESULTS / "record.json",
    localrule: True
    shell:
        "{STEP} collect {PLAN_PATH:q}"
