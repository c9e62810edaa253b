"""A user's own method, as a program in any language. docs/guides/scripts.md has the protocol."""

import hashlib
import os
import shutil
from pathlib import Path
from typing import Any, Self

from pydantic import Field, FilePath, NonNegativeInt, PositiveInt, model_validator

from bakeoff.errors import Refused
from bakeoff.invalid_settings import require_known
from bakeoff.models.contract import Needs, Values
from bakeoff.models.imports import modules_beside
from bakeoff.models.scripts import Scripted
from bakeoff.outcomes import OUTCOMES, Outcome


class Kind(Scripted):
    REVISION = 1

    script: FilePath
    tasks: Values[str] | None = None  # the kinds of outcome that it takes; by default, all
    conda: FilePath | None = Field(None, exclude=True)
    transparent: bool = Field(False, exclude=True)
    threads: PositiveInt = Field(1, exclude=True)
    gpus: NonNegativeInt = Field(0, exclude=True)

    @model_validator(mode="after")
    def _check(self) -> Self:
        require_known("tasks", self.tasks or [], OUTCOMES, "a task")
        if self.conda and self.conda.suffix not in (".yaml", ".yml"):
            raise ValueError("`conda` names an environment's file, which ends in .yaml or .yml")
        return self

    def path(self) -> Path:
        return self.script

    def is_transparent(self) -> bool:
        return self.transparent

    def needs(self) -> Needs:
        return Needs(self.threads, self.gpus, str(self.conda) if self.conda else None)

    def lacks(self, outcome: Outcome) -> str | None:
        if self.tasks and outcome.task not in self.tasks:
            return f"its `tasks` do not include {outcome.task}"
        return super().lacks(outcome)

    def require_installed(self) -> None:
        suffix = self.script.suffix.lower()
        if self.conda and not shutil.which("conda"):
            raise Refused(
                f"{self.script} is to run in the environment {self.conda}, but there is no `conda` "
                "on the PATH. Install Miniforge; Snakemake cannot use mamba or micromamba alone."
            )
        if suffix == ".r" and not self.conda and not shutil.which("Rscript"):
            raise Refused(
                f"{self.script} needs R, but there is no `Rscript` on the PATH. Install R, or give "
                "the model an environment with `conda`."
            )
        if suffix not in (".r", ".py") and not os.access(self.script, os.X_OK):
            raise Refused(
                f"{self.script} ends in neither .R nor .py, so it is run as a program. Make it "
                "executable with `chmod +x`."
            )

    def keyed_settings(self, outcome: type[Outcome] | None) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude={"script"})

    def behaviour(self) -> Any:
        files = [self.script, *modules_beside(self.script), *filter(None, [self.conda])]
        contents = [hashlib.sha256(path.read_bytes()).hexdigest() for path in files]
        return [super().behaviour(), self.script.suffix.lower(), contents]
