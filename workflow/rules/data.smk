from bakeoff.steps.fetch import check_ahead

FETCHES = {(job.dataset, job.folder.name): job for job in PLAN.fetches.values()}
SPLITS = {(job.dataset, job.folder.name): job for job in PLAN.splits}


onstart:
    due = [job.wildcards.dataset for job in workflow.dag.needrun_jobs() if job.name == "fetch_dataset"]
    with exit_on_known_errors():
        check_ahead([PLAN.fetches[name] for name in due], PLAN.config.pmlb_url)


rule fetch_dataset:
    output:
        RESULTS / "datasets/{dataset}/data/{version}/record.json",
    # A cluster's nodes often have no network.
    localrule: True
    priority: 10**9
    params:
        job=lambda w: FETCHES[w.dataset, w.version].model_dump_json(),
    shell:
        "{STEP} fetch {params.job:q}"


# A folder's name says what it was made from, so the age of an input tells nothing.
rule split_dataset:
    input:
        lambda w: ancient(PLAN.fetches[w.dataset].record),
    output:
        RESULTS / "datasets/{dataset}/splits/{version}/record.json",
    localrule: True
    priority: 10**9
    params:
        job=lambda w: SPLITS[w.dataset, w.version].model_dump_json(),
    shell:
        "{STEP} split {params.job:q}"
