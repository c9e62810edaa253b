"""One table from its reading to a finished comparison, for the command and for Python."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bakeoff.api.comparison import Comparison, FitsFailed
from bakeoff.comparison import study as own_table
from bakeoff.comparison.options import CompareOptions
from bakeoff.datasets.dataset import Dataset
from bakeoff.engine.config.loading import config_of
from bakeoff.engine.plan import outputs
from bakeoff.engine.plan.plan import Plan
from bakeoff.engine.plan.planning import make_plan
from bakeoff.engine.run import progress
from bakeoff.engine.run.launch import run_apart
from bakeoff.engine.steps import fetch
from bakeoff.errors import Refused
from bakeoff.invalid_settings import validated
from bakeoff.models.contract import Shape
from bakeoff.reading.formats.frames import as_pandas, as_parquet
from bakeoff.reading.formats.table import frame_table
from bakeoff.reading.load import load
from bakeoff.reading.user_file import UserFile
from bakeoff.store import lock
from bakeoff.store.ownership import MANIFEST, Owner

FRAME = "frame.parquet"  # in a comparison's folder, the table that came from Python
Launch = Callable[[Plan, Path, int | None], None]  # runs the plan of this study file on these cores


def compare(
    frame: Any, target: str, out: str | os.PathLike[str] | None = None, **options: Any
) -> Comparison:
    """Find out whether a readable model suffices for a table, and get that model.

    `frame` is a data frame of pandas, polars or pyarrow, or the path of a file. `options` are those
    of `bakeoff compare`, such as `group="patient"`, `drop=["id"]` or `max_terms=10`. Without `out`,
    the results last as long as the returned object.

    It raises `Refused` for a table or an option that it will not run, and `FitsFailed` if some
    model could not be fitted.

    >>> result = bakeoff.compare(loans, "defaulted", out="results/loans")
    >>> result.verdict.in_words, result.model.equation(), result.predict(new_loans)
    """
    scratch = tempfile.TemporaryDirectory(prefix="bakeoff-")
    is_file = isinstance(frame, str | os.PathLike)
    path = Path(frame).expanduser() if is_file else Path(scratch.name, FRAME)
    given = validated(CompareOptions, options | {"path": path, "target": target})
    folder = Path(scratch.name, "comparison") if out is None else Path(out).expanduser()
    try:
        check_folder(folder)
        content = None if is_file else as_parquet(frame_table(as_pandas(frame)).cells)
        if content:
            path.write_bytes(content)
        plan = run(given, read(given.file()), folder, _launch_apart, content)
    except BaseException:
        scratch.cleanup()
        raise
    if out is not None:
        scratch.cleanup()
    result = Comparison(folder, scratch)
    if failures := progress.failures(plan.all_fits):
        raise FitsFailed("\n".join(failures), result)
    return result


def read(file: UserFile) -> Dataset:
    """The table, unless a comparison would have to refuse it."""
    dataset = load(file)
    own_table.checked(own_table.study_for(file, dataset, Shape()), dataset)
    return dataset


def run(
    options: CompareOptions, dataset: Dataset, out: Path, launch: Launch, frame: bytes | None = None
) -> Plan:
    """Compare the models on `dataset`. `frame` is its file, if the folder is to keep that."""
    folder, shape = out.resolve(), options.shape().of(dataset.predictors, dataset.outcome)
    file = options.file(Path(FRAME) if frame else options.path.resolve())
    judged = options.margin, options.threshold, options.metric
    kept = own_table.study_for(file, dataset, shape, *judged)
    # The workflow starts in the folder; our own plan needs paths that hold from here.
    from_here = {"folder": folder, "files": {own_table.TABLE: {"path": str(options.path)}}}
    plan = make_plan(config_of([kept, from_here]))
    files = {folder / own_table.STUDY: own_table.study_text(kept).encode()}
    lock.hold(folder)
    try:
        outputs.owner(plan.config).claim(outputs.possible(plan, []))
        Owner(folder, "`bakeoff compare`").write(files | ({folder / FRAME: frame} if frame else {}))
        job = plan.fetches[own_table.TABLE]
        if not job.record.exists():  # so that the file is read only once
            fetch.store(job, dataset)
        launch(plan, folder / own_table.STUDY, options.cores)
    finally:
        lock.release(folder)
    return plan


def check_folder(folder: Path) -> None:
    """Results go to a new or empty folder, or to one that an earlier comparison made."""
    if folder.exists() and not folder.is_dir():
        raise Refused(f"--out: {folder} is a file. Name a new or empty folder.")
    names = {path.name for path in folder.glob("*")} - {lock.LOCK, MANIFEST}
    if names - {own_table.STUDY, FRAME} and not (folder / "datasets" / own_table.TABLE).is_dir():
        raise Refused(
            f"--out: {folder} holds files that `bakeoff compare` did not write. "
            "Name a new or empty folder."
        )


def _launch_apart(plan: Plan, study_file: Path, cores: int | None) -> None:
    with progress.Bar(progress.unfinished(plan.all_fits)):
        run_apart(study_file, cores)
