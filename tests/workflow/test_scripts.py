"""A script in a running study: its environment, its log, and what is left when it is stopped."""

import json
import os
import signal
import time
from pathlib import Path

import psutil
import pytest

SMOOTHER = Path(__file__).parents[1] / "fixtures" / "smoother.py"
HANGS = '#!/bin/sh\nsleep 300 &\necho "$$ $! $1" > {0}.new; mv {0}.new {0}\nwait\n'
# It answers what Snakemake and bakeoff ask of conda, and makes environments that hold only Python.
MOCK_CONDA = """#!/bin/sh
case $1 in
  info) echo '{"conda_prefix": "", "platform": "linux-64"}' ;;
  --version) echo conda 25.1.0 ;;
  config) echo '{"get": {"channel_priority": "strict"}}' ;;
  env) for last; do :; done; mkdir -p "$last/bin"; ln -s PYTHON "$last/bin/python" ;;
  run) shift 3; ACTIVATED=yes exec "$@" ;;
esac
"""


def add_script(study, name, text, **settings):
    path = study.folder / name
    path.write_text(text)
    path.chmod(0o755)
    study.config["datasets"] = ["192_vineyard"]
    study.config["settings"][path.stem] = {"kind": "script", "script": name} | settings


def left_behind(note):
    """The processes and the folder of the script that hung, after a moment for them to go."""
    *numbers, folder = note.read_text().split()
    for _ in range(100):
        running = [each for each in psutil.process_iter(["status"]) if str(each.pid) in numbers]
        left = [each for each in running if each.info["status"] != psutil.STATUS_ZOMBIE]
        left += [folder] if Path(folder).exists() else []
        if not left:
            break
        time.sleep(0.1)
    return left


def test_a_script_runs_in_its_environment_and_one_that_hangs_is_stopped(study):
    conda = study.folder / "bin" / "conda"
    conda.parent.mkdir()
    conda.write_text(MOCK_CONDA.replace("PYTHON", psutil.Process().exe()))
    conda.chmod(0o755)
    study.environment["PATH"] = f"{conda.parent}:{os.environ['PATH']}"
    (study.folder / "own.yaml").write_text("dependencies: [python]\n")
    tells = "import os; print(os.environ['ACTIVATED'], sys.executable)"
    add_script(study, "own.py", SMOOTHER.read_text() + tells, conda="own.yaml", transparent=True)
    add_script(study, "hangs", HANGS.format(study.folder / "note"))
    study.config |= {"models": ["own", "hangs"], "time_limit": 3}

    study.snakemake()

    assert not left_behind(study.folder / "note")
    own, hangs = study.scores().itertuples()
    assert (hangs.status, own.status, own.libraries) == ("timeout", "ok", "smoother 1.0")
    assert own.test_r2 > 0.5 and own.n_terms == 1 and own.transparent
    folder = study.results / own.fit
    assert f"yes {study.folder}/.snakemake/conda/" in (folder / "log.txt").read_text()
    assert "A smoother of x" in (folder / "model.txt").read_text()
    assert json.loads((folder / "record.json").read_text())["repeats"][0]["predictors"] == ["x"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kill", "ending"),
    [(os.killpg, signal.SIGKILL), (os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)],
)
def test_a_killed_run_leaves_no_process_of_a_script_and_resumes(study, kill, ending):
    note = study.folder / "note"
    first_time = f"#!/bin/sh\ntest -e {note} && exec {psutil.Process().exe()} {SMOOTHER} $1\n"
    add_script(study, "own", first_time + HANGS.format(note))
    study.config["models"] = ["own"]
    run = study.start("bakeoff", "run", "tiny.yaml")
    while not note.exists():
        assert run.poll() is None, run.communicate()[0]
        time.sleep(0.1)

    kill(run.pid, ending)
    run.communicate()

    assert not left_behind(note)
    assert study.refitted_by(study.snakemake) == [("192_vineyard", "own")]
    assert list(study.scores()["status"]) == ["ok"]
