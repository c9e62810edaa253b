from bakeoff.steps import fetch, split

SPLITS = {(job.dataset, job.folder.name): job for job in PLAN.splits}


rule fetch_dataset:
    output:
        RESULTS / "datasets/{dataset}/data/{version}/record.json",
    priority: 10**9
    # A cluster's nodes often have no network.
    localrule: True
    run:
        in_process(fetch.main, PLAN.fetches[wildcards.dataset])


# A folder's name says what it was made from, so the age of an input tells nothing.
rule split_dataset:
    input:
        lambda w: ancient(PLAN.fetches[w.dataset].record),
    output:
        RESULTS / "datasets/{dataset}/splits/{version}/record.json",
    priority: 10**9
    localrule: True
    run:
        in_process(split.main, SPLITS[wildcards.dataset, wildcards.version])
