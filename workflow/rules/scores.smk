rule score_dataset:
    input:
        lambda w: HOOKS.redo(RESULTS / layout.dataset_scores(w.dataset)),
        table=lambda w: ancient(PLAN.fetches[w.dataset].record),
        fits=lambda w: [job.record for job in PLAN.fits_on(w.dataset)],
    output:
        RESULTS / layout.dataset_scores("{dataset}"),
    log:
        WORK / "score_dataset/{dataset}.log",
    localrule: True
    run:
        HOOKS.analyse(log, score.main, wildcards.dataset)


rule collect_scores:
    input:
        HOOKS.redo(RESULTS / layout.SCORES),
        tables=[ancient(job.record) for job in PLAN.fetches.values()],
        scores=[RESULTS / layout.dataset_scores(name) for name in PLAN.fetches],
        curves=[job.record for job in PLAN.curve_fits],
        variants=[job.record for variant in PLAN.variants.values() for job in variant.fits],
    output:
        [RESULTS / layout.variant_scores(label) for label in PLAN.variants],
        scores=RESULTS / layout.SCORES,
        selection=RESULTS / layout.SELECTION,
        datasets=RESULTS / layout.DATASETS,
        provenance=RESULTS / layout.PROVENANCE,
    log:
        WORK / "collect_scores.log",
    localrule: True
    run:
        HOOKS.analyse(log, collect.scores)
