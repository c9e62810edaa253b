from bakeoff.steps import fit as fit_step
from bakeoff.study import cluster

FITS = {(fit.dataset, fit.model, fit.folder.name): fit for fit in PLAN.all_fits}
fit_step.prepare(PLAN.all_fits)


def fit_of(wildcards):
    return FITS[wildcards.dataset, wildcards.model, wildcards.version]


def attempts_left(wildcards, attempt):
    """Only a cluster tries a killed fit again, since only there can it ask for more."""
    on_cluster = workflow.non_local_exec or not workflow.is_main_process
    return max(cluster.ATTEMPTS - attempt, 0) if on_cluster else 0


rule fit_model:
    input:
        data=lambda w: ancient(PLAN.fetches[w.dataset].record),
        split=lambda w: ancient(fit_of(w).split.record),
        search=lambda w: ancient(twin.record) if (twin := fit_of(w).same_search) else [],
    output:
        RESULTS / "datasets/{dataset}/fits/{model}/{version}/record.json",
    priority: lambda wildcards: round(fit_of(wildcards).cost)
    group:
        lambda w: "small_fits" if cluster.is_small(fit_of(w)) else None
    resources:
        mem_mb=lambda w, attempt: cluster.megabytes(PLAN, fit_of(w), attempt),
        runtime=lambda w, attempt: cluster.minutes(PLAN, fit_of(w), attempt),
        attempts_left=attempts_left,
    run:
        in_process(
            fit_step.main, fit_of(wildcards), PLAN.config.time_limit, resources.attempts_left
        )
