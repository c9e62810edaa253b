rule score_dataset:
    input:
        lambda w: redo(RESULTS / outputs.dataset_scores(w.dataset)),
        plan=rules.store_plan.output,
        fits=lambda w: [job.record for job in PLAN.fits_on(w.dataset)],
    output:
        RESULTS / outputs.dataset_scores("{dataset}"),
    log:
        WORK / "score_dataset/{dataset}.log",
    wildcard_constraints:
        dataset="|".join(map(re.escape, PLAN.fetches)),
    localrule: True
    run:
        in_process(log, score.main, PLAN, wildcards.dataset)


rule collect_scores:
    input:
        redo(RESULTS / outputs.SCORES),
        scores=[RESULTS / outputs.dataset_scores(name) for name in PLAN.fetches],
        variants=[job.record for variant in PLAN.variants.values() for job in variant.fits],
    output:
        [RESULTS / outputs.variant_scores(label) for label in PLAN.variants],
        scores=RESULTS / outputs.SCORES,
        selection=RESULTS / outputs.SELECTION,
        datasets=RESULTS / outputs.DATASETS,
        provenance=RESULTS / outputs.PROVENANCE,
    log:
        WORK / "collect_scores.log",
    localrule: True
    run:
        in_process(log, collect.scores, PLAN)
