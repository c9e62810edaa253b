SPLITS = {(job.dataset, job.folder.name): job for job in PLAN.splits}
FITS = {(job.dataset, job.model, job.folder.name): job for job in PLAN.all_fits}


def split_of(wildcards):
    return SPLITS[wildcards.dataset, wildcards.version]


def fit_of(wildcards):
    return FITS[wildcards.dataset, wildcards.model, wildcards.version]


rule fetch_dataset:
    input:
        lambda w: HOOKS.want(PLAN.fetches[w.dataset]),
    output:
        RESULTS / "datasets/{dataset}/data/{version}/record.json",
    log:
        RESULTS / "datasets/{dataset}/data/{version}/log.txt",
    priority: 10**9
    # A cluster's nodes often have no network.
    localrule: True
    run:
        HOOKS.step(log, data.fetch, PLAN.fetches[wildcards.dataset])


# A folder's name says what it was made from, so the age of an input tells nothing.
rule split_dataset:
    input:
        lambda w: HOOKS.want(split_of(w)),
        table=lambda w: ancient(PLAN.fetches[w.dataset].record),
    output:
        RESULTS / "datasets/{dataset}/splits/{version}/record.json",
    log:
        RESULTS / "datasets/{dataset}/splits/{version}/log.txt",
    priority: 10**9
    localrule: True
    run:
        HOOKS.step(log, data.split, split_of(wildcards))


rule fit_model:
    input:
        lambda w: HOOKS.want(fit_of(w)),
        table=lambda w: ancient(PLAN.fetches[w.dataset].record),
        split=lambda w: ancient(fit_of(w).split.record),
        search=lambda w: ancient(fit_of(w).same_search.record) if fit_of(w).same_search else [],
    output:
        RESULTS / "datasets/{dataset}/fits/{model}/{version}/record.json",
    log:
        RESULTS / "datasets/{dataset}/fits/{model}/{version}/log.txt",
    priority: lambda wildcards: round(fit_of(wildcards).cost)
    group:
        lambda w: "small_fits" if cluster.is_small(fit_of(w)) else None
    conda:
        lambda w: conda.environment_file(fit_of(w))
    threads: lambda wildcards: fit_of(wildcards).needs.threads
    resources:
        cpus_per_task=lambda w: fit_of(w).needs.threads if fit_of(w).needs.threads > 1 else None,
        gpu=lambda w: fit_of(w).needs.gpus or None,
        mem_mb=lambda w, attempt: cluster.megabytes(PLAN, fit_of(w), attempt),
        runtime=lambda w, attempt: cluster.minutes(PLAN, fit_of(w), attempt),
        attempts_left=lambda w, attempt: max(cluster.ATTEMPTS - attempt, 0),
    run:
        HOOKS.fit(log, fit_of(wildcards), resources.attempts_left, conda_env)
