"""Running on Slurm: how Snakemake reaches it, and what each attempt at a fit asks of it."""

import getpass
import importlib.util
import re
import shutil
import subprocess
from dataclasses import dataclass
from math import ceil
from pathlib import Path

from bakeoff.engine.plan.plan import Fit, Plan
from bakeoff.engine.resources import PROFILES
from bakeoff.errors import Refused
from bakeoff.store.files import fingerprint

ATTEMPTS = 3
SMALL_SECONDS = 60
SLOW_NODE = 4  # how many times the guessed seconds a first attempt gets
LEAST_JOB_AGE = 200  # seconds for which an ended job is listed; the plugin asks at least every 180


@dataclass(frozen=True)
class Slurm:
    account: str | None = None
    partition: str | None = None
    profile: Path | None = None  # the user's own, whose keys take the place of ours

    def arguments(self, folder: Path) -> list[object]:
        """Return Snakemake's arguments for the study in `folder`, unless Slurm cannot be used."""
        if not importlib.util.find_spec("snakemake_executor_plugin_slurm"):
            raise Refused(
                "--slurm needs Snakemake's Slurm plugin: install bakeoff's `slurm` extra."
            )
        if not shutil.which("sbatch"):
            raise Refused("--slurm: there is no `sbatch` here. Run it where you submit jobs.")
        arguments: list[object] = ["--profile", PROFILES / "slurm"]
        if self.profile:
            if not self.profile.exists():
                raise Refused(f"--profile: {self.profile} does not exist.")
            arguments += ["--profile", self.profile.resolve()]
        named = {"slurm_account": self.account, "slurm_partition": self.partition}
        # Snakemake evaluates a resource as Python, so 12-34 would be a number without its quotes.
        resources = [f"{key}={value!r}" for key, value in named.items() if value]
        if resources:
            arguments += ["--default-resources", *resources]
        return [*arguments, *_status_arguments(), f"--slurm-jobname-prefix={_job_prefix(folder)}"]


def cancel_jobs(folder: Path) -> None:
    """Cancel what is left of this study in the queue.

    The plugin would miss any job about which it is asking Slurm at that moment.
    """
    queue = _output_of("squeue", "--noheader", "--user", getpass.getuser(), "--format=%i|%j")
    jobs = re.findall(rf"^(\S+)\|{_job_prefix(folder)}", queue or "", re.MULTILINE)
    if jobs:
        _output_of("scancel", *jobs)


def _job_prefix(folder: Path) -> str:
    return f"bakeoff-{fingerprint(str(folder.resolve()))}"


def _status_arguments() -> list[object]:
    """Choose how to learn that a job has ended. The plugin would ask a failing sacct for ever."""
    if _output_of("sacct", "-X", "--noheader", "--clusters", "all") is not None:
        return []
    age = re.search(r"MinJobAge\s*=\s*(\d+)", _output_of("scontrol", "show", "config") or "")
    if not age or int(age[1]) < LEAST_JOB_AGE:
        raise Refused(
            "--slurm: this cluster cannot tell when a job has ended. `sacct` fails, and `squeue` "
            f"can stand in only where Slurm's MinJobAge is {LEAST_JOB_AGE} seconds or more."
        )
    return ["--slurm-status-command=squeue"]


def _output_of(*command: str) -> str | None:
    try:
        return subprocess.check_output(command, stderr=subprocess.DEVNULL, text=True, timeout=60)
    except (OSError, subprocess.SubprocessError):
        return None


def is_small(fit: Fit) -> bool:
    """Small fits share a cluster job, because queueing would take longer than fitting."""
    return fit.cost <= SMALL_SECONDS and fit.needs.threads == 1 and not fit.needs.gpus


def megabytes(plan: Plan, fit: Fit, attempt: int) -> int:
    # A cluster job holds several Snakemake processes besides the fit's own.
    libraries = 2000
    data = plan.fetches[fit.dataset].cells / 200
    return ceil((libraries + data) * 2 ** (attempt - 1))


def minutes(plan: Plan, fit: Fit, attempt: int) -> int:
    seconds = (60 + SLOW_NODE * fit.cost) * 3 ** (attempt - 1)
    if attempt >= ATTEMPTS and plan.config.time_limit:
        # The last attempt outlasts the study's own limit, so that a timeout gets recorded.
        seconds = max(seconds, plan.config.time_limit + 120)
    return ceil(seconds / 60)
