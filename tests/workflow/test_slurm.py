"""`bakeoff run --slurm`, against scripts/mock-slurm."""

import signal
import sys
import time
from pathlib import Path

import psutil
import pytest

from bakeoff.engine.resources import ROOT
from bakeoff.engine.run.cluster import Slurm
from bakeoff.errors import Refused

MOCK = ROOT / "scripts/mock-slurm"
RUN = [Path(sys.executable).with_name("bakeoff"), "run", "tiny.yaml", "--slurm"]
RUN += ["--profile", "mine"]


@pytest.fixture
def calls(study):
    study.config |= {"datasets": ["192_vineyard"], "models": ["baseline"]}
    log = study.folder / "calls.log"
    log.touch()
    (study.folder / "mine").mkdir()
    (study.folder / "mine/config.yaml").write_text(
        "slurm-init-seconds-before-status-checks: 1\ndefault-resources: {slurm_partition: long}"
    )
    study.environment["MOCK_SLURM_LOG"] = str(log)
    return lambda program: [x for x in log.read_text().splitlines() if x.startswith(f"{program} ")]


def test_a_cluster_without_accounting_finishes_under_the_users_account(study, calls):
    study.call(MOCK, *RUN, "--account", "12-34", "--partition", "short")
    assert list(study.scores()["status"]) == ["ok"]
    [submitted] = calls("sbatch")
    assert " -A 12-34 " in submitted and " -p short " in submitted


def test_sigterm_cancels_the_jobs_that_a_users_own_profile_submitted(study, calls):
    study.environment["MOCK_SLURM_HOLD"] = "yes"
    mock = study.start(MOCK, *RUN)
    while not any("--states=all" in call for call in calls("squeue")):
        assert mock.poll() is None, mock.communicate()[0]
        time.sleep(0.1)
    [command] = psutil.Process(mock.pid).children()
    command.send_signal(signal.SIGTERM)
    mock.communicate(timeout=30)
    assert mock.returncode == 143 and len(calls("scancel")) == 1
    assert " -p long " in calls("sbatch")[0]


def test_a_cluster_that_cannot_report_on_jobs_is_refused_before_any(study, calls):
    study.environment["MOCK_SLURM_AGE"] = "30"
    assert "cannot tell when a job has ended" in study.call(MOCK, *RUN, code=2)
    assert not calls("sbatch") and not study.results.exists()


def test_what_is_missing_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(Refused, match="no `sbatch`"):
        Slurm().arguments(tmp_path)
    monkeypatch.setitem(sys.modules, "snakemake_executor_plugin_slurm", None)
    with pytest.raises(Refused, match="`slurm` extra"):
        Slurm().arguments(tmp_path)
