# With its limit on jobs a second, Snakemake 9.27 starts one more endless polling timer for each
# finished job, and soon spends a whole core on them. No option turns the limit off.
if workflow.scheduling_settings:
    workflow.scheduling_settings.max_jobs_per_timespan = None

FITS = {(fit.dataset, fit.model, fit.folder.name): fit for fit in PLAN.all_fits}


def fit_of(wildcards):
    return FITS[wildcards.dataset, wildcards.model, wildcards.version]


rule fit_model:
    input:
        data=lambda w: ancient(PLAN.fetches[w.dataset].record),
        split=lambda w: ancient(fit_of(w).split.record),
    output:
        RESULTS / "datasets/{dataset}/fits/{model}/{version}/record.json",
    priority: lambda wildcards: round(fit_of(wildcards).cost)
    resources:
        time_limit=str(PLAN.config.time_limit or 0),
        attempts_left=0,
    params:
        job=lambda w: fit_of(w).model_dump_json(),
    shell:
        "{STEP} fit {params.job:q} {resources.time_limit} {resources.attempts_left}"
