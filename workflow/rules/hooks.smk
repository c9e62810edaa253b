import os

from bakeoff.cli.launch import LAUNCHED_VARIABLE

# Each fit prints a line of its own, and Snakemake counts the steps. The rest would bury both.
CHATTER = ("Select jobs to execute", "Execute ", "Finished jobid")
logger.addFilter(lambda record: not str(record.msg).startswith(CHATTER))


onstart:
    # With its limit on jobs a second, Snakemake 9.27 starts one more endless polling timer for
    # each finished job, and soon spends a whole core on them. No option turns the limit off.
    workflow.scheduler.job_rate_limiter = None
    due = [job.wildcards for job in workflow.dag.needrun_jobs() if job.name == "fetch_dataset"]
    with exit_on_known_errors():
        fetch.check_ahead([PLAN.fetches[w.dataset] for w in due], PLAN.config.pmlb_url)


onsuccess:
    if IN_CHARGE and LAUNCHED_VARIABLE not in os.environ:
        from bakeoff.steps import score, summary

        jobs = list(workflow.dag.jobs)
        fits = [fit_of(job.wildcards) for job in jobs if job.name == "fit_model"]
        if any(job.name == "collect_scores" for job in jobs):
            summary.print_study(PLAN)
        elif fits:
            summary.print_scores(score.scores_of(fits, PLAN.config))
        summary.print_failures([fit.folder for fit in fits])
