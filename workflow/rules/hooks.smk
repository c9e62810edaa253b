import os

from bakeoff.study.launch import LAUNCHED_VARIABLE

# Each fit prints a line of its own, and Snakemake counts the steps. The rest would bury both.
CHATTER = ("Select jobs to execute", "Execute ", "Finished jobid")
logger.addFilter(lambda record: not str(record.msg).startswith(CHATTER))


onstart:
    # With its limit on jobs a second, Snakemake 9.27 starts one more endless polling timer for
    # each finished job, and soon spends a whole core on them. No option turns the limit off.
    # On a cluster it stays, since there it protects the queue that others share.
    if not workflow.non_local_exec:
        workflow.scheduler.job_rate_limiter = None
    made = {Path(path) for job in workflow.dag.needrun_jobs() for path in job.output}
    with exit_on_known_errors():
        due = [job for job in PLAN.fetches.values() if job.record in made]
        fetch.check_ahead(due, PLAN.config.pmlb_url)
        startup.begin(PLAN, PATHS, made)


onsuccess:
    if workflow.is_main_process and LAUNCHED_VARIABLE not in os.environ:
        from bakeoff.study import summary

        jobs = list(workflow.dag.jobs)
        fits = [fit_of(job.wildcards) for job in jobs if job.name == "fit_model"]
        if any(job.name == "collect_scores" for job in jobs):
            summary.print_study(PLAN)
        elif fits:
            summary.print_scores(score.scores_of(fits, PLAN.config))
        summary.print_failures([job.folder for job in fits])
