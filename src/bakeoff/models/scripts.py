"""The models that are programs of their own: a user's script, and our rivals in R."""

import os
import shutil
import subprocess
import sys
import tempfile
from abc import abstractmethod
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd

from bakeoff.errors import Refused
from bakeoff.models import process, protocol
from bakeoff.models.contract import Fitted, Model, Needs, Training
from bakeoff.outcomes import Binary, Count, Multiclass, Prediction, Regression, Survival

CONDA_VARIABLE = "BAKEOFF_CONDA"  # the folder of the environment that Snakemake made for this fit
OUR_R = "bakeoff's own R environment"  # in `Needs.conda`, in place of a path


class Scripted(Model):
    """A model that one run of a program fits, and that predicts in the same run."""

    OUTCOMES = (Regression, Binary, Multiclass, Count, Survival)
    COST = 0.05

    parameters: dict[str, Any] = {}

    @abstractmethod
    def path(self) -> Path:
        """The program's file."""

    def fit(self, training: Training) -> Fitted:
        return self.fit_for(training, training.predictors[:0])

    def fit_for(self, training: Training, new: pd.DataFrame) -> Fitted:
        outcome = training.outcome
        # The baseline hazard follows from the predictions for the training rows.
        with_training = isinstance(outcome, Survival) or not len(new)
        asked = pd.concat([new, training.predictors]) if with_training else new
        with tempfile.TemporaryDirectory(prefix="bakeoff-") as name:
            folder = Path(name)
            threads = int(os.environ.get("OMP_NUM_THREADS", 1))
            protocol.write_task(
                folder, training, asked, threads=threads, parameters=self.parameters
            )
            process.run([*self._command(), name], folder, _variables(folder))
            responses = protocol.read_predictions(folder, outcome, len(asked))
            about = protocol.read_about(folder, training.predictors.columns)
            in_words = protocol.read_words(folder)
        interpret = outcome.interpreter(responses[len(new) :])

        def predict(rows: pd.DataFrame) -> Prediction:
            if rows is not new:  # the model has ended with its process
                return self.fit_for(training, rows).predict(rows)
            return interpret(responses[: len(new)])

        return Fitted(
            predict=predict,
            out_of_fold=interpret(outcome.no_responses()),
            size=None if about.size is None else round(about.size),
            predictors=about.predictors,
            in_words=in_words,
            versions=about.versions,
        )

    def predictors_used(self, fitted: Fitted, training: Training) -> list[str] | None:
        return fitted.predictors

    def libraries(self) -> set[str]:
        return set()  # it tells its own

    def _command(self) -> list[str]:
        path = self.path().absolute()
        interpreter = {".r": "Rscript", ".py": "python"}.get(path.suffix.lower())
        if interpreter and CONDA_VARIABLE in os.environ:  # never the machine's own in its place
            interpreter = str(Path(os.environ[CONDA_VARIABLE], "bin", interpreter))
        elif interpreter == "python":
            interpreter = sys.executable
        return [interpreter, str(path)] if interpreter else [str(path)]


def _variables(folder: Path) -> dict[str, str]:
    """Our environment variables, without those that lead to the study's data."""
    hidden = ("BAKEOFF_", "SNAKEMAKE_", "PWD", "OLDPWD")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(hidden)}
    return kept | {"TMPDIR": str(folder)}


class InR(Scripted):
    """A rival whose script, KIND.R, lies beside its kind. Its REVISION stands for that script."""

    TRANSPARENT = True
    PACKAGE: ClassVar[str]

    def path(self) -> Path:
        return Path(__file__).with_name("kinds") / f"{self.kind}.R"

    def needs(self) -> Needs:
        return Needs(conda=None if r_has(self.PACKAGE) else OUR_R)

    def require_installed(self) -> None:
        if not r_has(self.PACKAGE) and not shutil.which("conda"):
            raise Refused(
                f"{self.kind} needs an Rscript on the PATH that has the packages {self.PACKAGE} "
                "and jsonlite. Install those, or conda, with which bakeoff gets them itself."
            )


@cache
def r_has(package: str) -> bool:
    """Whether the R on the PATH, if there is one, has this package and jsonlite."""
    command = ["Rscript", "-e", f"find.package('{package}'); find.package('jsonlite')"]
    return (
        bool(shutil.which("Rscript"))
        and not subprocess.run(command, capture_output=True).returncode
    )
