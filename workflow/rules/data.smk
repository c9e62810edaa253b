rule store_plan:
    input:
        redo(RESULTS / outputs.PLAN),
    output:
        RESULTS / outputs.PLAN,
    log:
        WORK / "store_plan.log",
    localrule: True
    run:
        in_process(log, startup.store_plan, PLAN)


rule fetch_dataset:
    input:
        lambda w: redo(PLAN.fetches[w.dataset].record),
    output:
        RESULTS / "datasets/{dataset}/data/{version}/record.json",
    log:
        RESULTS / "datasets/{dataset}/data/{version}/log.txt",
    priority: 10**9
    # A cluster's nodes often have no network.
    localrule: True
    run:
        in_process(log, fetch.main, PLAN.fetches[wildcards.dataset])


# A folder's name says what it was made from, so the age of an input tells nothing.
rule split_dataset:
    input:
        lambda w: redo(split_of(w).record),
        data=lambda w: ancient(PLAN.fetches[w.dataset].record),
    output:
        RESULTS / "datasets/{dataset}/splits/{version}/record.json",
    log:
        RESULTS / "datasets/{dataset}/splits/{version}/log.txt",
    priority: 10**9
    localrule: True
    run:
        in_process(log, split.main, split_of(wildcards))
