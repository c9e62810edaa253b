import os

from bakeoff.cli.launch import LAUNCHED_VARIABLE

# Each fit prints a line of its own, and Snakemake counts the steps. The rest would bury both.
CHATTER = ("Select jobs to execute", "Execute ", "Finished jobid")
logger.addFilter(lambda record: not str(record.msg).startswith(CHATTER))


onsuccess:
    if workflow.is_main_process and LAUNCHED_VARIABLE not in os.environ:
        from bakeoff.steps import score, summary

        jobs = list(workflow.dag.jobs)
        fits = [fit_of(job.wildcards) for job in jobs if job.name == "fit_model"]
        if any(job.name == "collect_scores" for job in jobs):
            summary.print_study(PLAN)
        elif fits:
            summary.print_scores(score.scores_of(fits, PLAN.config))
        summary.print_failures([fit.folder for fit in fits])
