import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from bakeoff.datasets.sources.pmlb_files import files_of
from bakeoff.engine.resources import SNAKEFILE

PROGRAMS = Path(sys.executable).parent
# A user's own model, which misbehaves as a file in the working folder tells it to.
MOODY = """
import os, resource, signal, time
from pathlib import Path
from sklearn.dummy import DummyRegressor

class Moody(DummyRegressor):
    def fit(self, X, y):
        from helpers.centre import centre
        mood = Path(f"{self.constant}.mood")
        mood = mood.read_text() if mood.exists() else ""
        if mood == "hang":
            Path("hanging").touch()
            time.sleep(300)
        if mood == "raise":
            raise RuntimeError("out of sorts")
        if mood.startswith("SIG"):
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            os.kill(os.getpid(), getattr(signal, mood))
        if mood == "full disk":
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
        self.constant_ = [[centre(y)]]
        self.n_outputs_ = 1
        return self
"""


class Study:
    """A small study on a simulated PMLB, run by the real programs in a folder of its own."""

    def __init__(self, folder):
        self.folder, self.results = folder, folder / "results" / "tiny"
        self.environment = os.environ | {"BAKEOFF_PMLB_DIR": str(folder / "pmlb")}
        self.config = {
            "name": "tiny",
            "datasets": ["192_vineyard", "parity5+5"],
            "models": ["svm", "rf"],
            "splits": {"folds": 3},
            "settings": {"rf": {"trees": 20}},
            "case_studies": None,
        }
        (folder / "moody.py").write_text(MOODY)
        (folder / "helpers").mkdir()
        (folder / "helpers/centre.py").write_text("from numpy import mean as centre\n")
        self.write_data("192_vineyard")
        self.write_data("parity5+5", binary=True)

    def write_data(self, name, binary=False, seed=0):
        random = np.random.default_rng(seed)
        table = pd.DataFrame({"x": random.normal(size=80), "g": random.integers(3, size=80)})
        y = 2 * table["x"] + table["g"] + random.normal(size=80)
        home = self.folder / "pmlb" / "datasets" / name
        home.mkdir(parents=True, exist_ok=True)
        table = table.assign(target=(y > 1).astype(int) if binary else y)
        table.to_csv(home / f"{name}.tsv.gz", sep="\t", index=False)
        types = [{"name": "x", "type": "continuous"}, {"name": "g", "type": "categorical"}]
        (home / "metadata.yaml").write_text(yaml.safe_dump({"features": types}))
        lines = ["dataset,table_sha256,metadata_sha256"]
        for folder in home.parent.iterdir():
            sums = (hashlib.sha256(path.read_bytes()).hexdigest() for path in files_of(folder))
            lines.append(",".join([folder.name, *sums]))
        (self.folder / "pmlb" / "sha256.csv").write_text("\n".join(lines))

    def add_moody(self, name, mood):
        self.config["datasets"] = ["192_vineyard"]
        self.config["models"].append(name)
        entry = {"kind": "custom", "regressor": "moody.Moody", "parameters": {"constant": name}}
        self.config["settings"][name] = entry
        self.set_mood(name, mood)

    def set_mood(self, name, mood):
        (self.folder / f"{name}.mood").write_text(mood)

    def start(self, program, *arguments):
        (self.folder / "tiny.yaml").write_text(yaml.safe_dump(self.config))
        return subprocess.Popen(
            [PROGRAMS / program, *map(str, arguments)],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
            # Tests that run in the background would hand down an ignored Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def call(self, program, *arguments, code=0):
        process = self.start(program, *arguments)
        output = process.communicate()[0]
        assert process.returncode == code, output
        assert "Traceback" not in output, output
        return output

    def bakeoff(self, command, *flags, code=0):
        return self.call("bakeoff", command, "tiny.yaml", *flags, code=code)

    def snakemake(self, target="collect_scores", *flags, cores=2, code=0):
        fixed = ["--snakefile", SNAKEFILE, "--cores", cores, "--configfile", "tiny.yaml"]
        return self.call("snakemake", target, *flags, *fixed, code=code)

    def scores(self):
        return pd.read_csv(self.results / "scores.csv").drop(columns="fit_seconds")

    def fits(self):
        """When each stored fit was written, by its record's path."""
        records = self.results.glob("datasets/*/fits/*/*/record.json")
        return {path: path.stat().st_mtime_ns for path in records}

    def refitted_by(self, action):
        """The (dataset, model) of each fit that the action makes."""
        before = self.fits()
        action()
        new = self.fits().items() - before.items()
        return sorted((path.parts[-5], path.parts[-3]) for path, _ in new)


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path)
