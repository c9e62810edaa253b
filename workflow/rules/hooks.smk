import os
import signal
from contextlib import ExitStack

from bakeoff.engine.run.launch import LAUNCHED_VARIABLE

# One progress bar takes the place of a line for each step.
CHATTER = ("Select jobs to execute", "Execute ", "Finished jobid")
logger.addFilter(lambda record: not str(record.msg).startswith(CHATTER))
logger.addFilter(lambda record: getattr(record, "event", None) != "progress")
SHOWING = ExitStack()


onstart:
    # With its limit on jobs a second, Snakemake 9.27 starts one more endless polling timer for
    # each finished job, and soon spends a whole core on them. No option turns the limit off.
    # On a cluster it stays, since there it protects the queue that others share.
    if not workflow.non_local_exec:
        workflow.scheduler.job_rate_limiter = None
        # Snakemake would outlive the signal, and record the fits that it ended as failed.
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
    made = {Path(path) for job in workflow.dag.needrun_jobs() for path in job.output}
    fits = [fit for fit in PLAN.all_fits if fit.record in made]
    if fits and not workflow.non_local_exec:
        watch.start_server()
    with exit_on_known_errors():
        due = [job for job in PLAN.fetches.values() if job.record in made]
        fetch.check_ahead(due, PLAN.config.pmlb_url)
        startup.begin(PLAN, PATHS, made)
    SHOWING.enter_context(progress.Bar(fits))


onerror:
    SHOWING.close()


onsuccess:
    SHOWING.close()
    if workflow.is_main_process and LAUNCHED_VARIABLE not in os.environ:
        from bakeoff.engine.run import summary

        jobs = list(workflow.dag.jobs)
        fits = [fit_of(job.wildcards) for job in jobs if job.name == "fit_model"]
        if any(job.name == "collect_scores" for job in jobs):
            summary.print_study(PLAN)
        elif fits:
            summary.print_scores(score.scores_of(fits, PLAN.config))
        progress.print_failures(fits)
