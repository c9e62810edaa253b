"""One table from its reading to a finished comparison, for the command and for Python."""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bakeoff.api.comparison import Comparison, FitsFailed
from bakeoff.api.studies import books_of
from bakeoff.comparison import study
from bakeoff.comparison.options import CompareOptions
from bakeoff.datasets.dataset import Dataset
from bakeoff.engine.plan.plan import Plan
from bakeoff.engine.plan.planning import make_plan
from bakeoff.engine.resources import COMPARE
from bakeoff.engine.run import progress, summary
from bakeoff.engine.run.launch import Workflow
from bakeoff.engine.steps import data
from bakeoff.invalid_settings import validated
from bakeoff.models.contract import Shape
from bakeoff.reading.formats.frames import as_pandas, as_parquet
from bakeoff.reading.formats.table import frame_table
from bakeoff.reading.user_file import UserFile
from bakeoff.store import layout
from bakeoff.store.ownership import Owner
from bakeoff.store.upgrade.folders import makers


def compare(
    frame: Any, target: str, out: str | os.PathLike[str] | None = None, **options: Any
) -> Comparison:
    """Find out whether a readable model suffices for a table, and get that model.

    Parameters
    ----------
    frame : data frame or path
        A data frame of pandas, polars or pyarrow, or the path of a file.
    target : str
        The column to predict.
    out : path, optional
        The folder for the results. Without it, they last as long as the returned object.
    **options
        Those of `bakeoff compare`, such as ``group="patient"``, ``drop=["id"]`` or
        ``max_terms=10``.

    Returns
    -------
    Comparison
        The verdict, the scores and the readable model.

    Raises
    ------
    Refused
        For a table or an option that cannot be run. The message names the cause.
    FitsFailed
        If some model could not be fitted. Its `comparison` has the verdict of the others.

    Examples
    --------
    >>> result = bakeoff.compare(loans, "defaulted", out="results/loans")  # doctest: +SKIP
    >>> print(result.model.equation())  # doctest: +SKIP
    >>> result.predict(new_loans)  # doctest: +SKIP
    """
    scratch = tempfile.TemporaryDirectory(prefix="bakeoff-")
    is_file = isinstance(frame, str | os.PathLike)
    path = Path(frame).expanduser() if is_file else Path(scratch.name, layout.FRAME)
    folder = Path(scratch.name, "comparison") if out is None else Path(out).expanduser()
    try:
        given = validated(CompareOptions, options | {"path": path, "target": target})
        if not is_file:
            path.write_bytes(as_parquet(frame_table(as_pandas(frame)).cells))
        prepared = prepare(given, folder, keep_table=not is_file)
        with Workflow(preload=COMPARE) as workflow:
            run(prepared, workflow)
    except BaseException:
        scratch.cleanup()
        raise
    if out is not None:
        scratch.cleanup()
    result = Comparison(folder, scratch)
    if failures := summary.failures(prepared.plan.all_fits):
        raise FitsFailed("\n".join(failures), result)
    return result


@dataclass(frozen=True)
class Prepared:
    """A comparison that is read, checked and planned. Nothing is written yet."""

    dataset: Dataset
    plan: Plan
    files: dict[Path, bytes]  # its study file, and any table that came from Python
    cores: int | None


def read(file: UserFile) -> Dataset:
    """Read a table, unless a comparison would have to refuse it."""
    dataset = Dataset.of_file(file)
    study.checked(study.study_for(file, dataset, Shape()), dataset)
    return dataset


def prepare(options: CompareOptions, out: Path, keep_table: bool = False) -> Prepared:
    """Read the table and plan its comparison. `keep_table` puts a copy of it into the folder."""
    study.check_folder(out)
    folder = out.resolve()
    dataset = Dataset.of_file(options.file())
    shape = study.fitted_to(options.shape(), dataset)
    path = options.path.resolve()
    file = options.file(Path(layout.FRAME) if keep_table else path)
    kept = study.study_for(file, dataset, shape, options.margin, options.threshold, options.metric)
    if options.seed is not None:
        kept["seed"] = options.seed
    # The study file's paths start at its folder, and the plan's must hold from anywhere.
    from_anywhere = {"folder": folder, "files": {study.TABLE: {"path": str(path)}}}
    plan = make_plan(study.checked(kept, dataset, from_anywhere))
    files = {folder / layout.COMPARISON_STUDY: study.study_text(kept).encode()}
    if keep_table:
        files[folder / layout.FRAME] = path.read_bytes()
        study.move_table(plan, folder / layout.FRAME)
    return Prepared(dataset, plan, files, options.cores)


def run(prepared: Prepared, workflow: Workflow) -> None:
    """Fit the models, and store the verdict."""
    plan = prepared.plan
    folder = plan.config.results
    fetch = plan.fetches[study.TABLE]
    owner = Owner(folder, "`bakeoff compare`")
    owner.check(prepared.files.keys() - makers(folder))
    with books_of(plan).running(), tempfile.TemporaryDirectory(prefix="bakeoff-") as scratch:
        study.forget_former_table(plan)
        owner.discard(keep=[*prepared.files, *fetch.source.paths()])
        owner.write(prepared.files)
        if not fetch.record.exists():  # so that the file is read only once
            data.store(fetch, prepared.dataset)
        # Snakemake keeps its own logs in the folder in which it works.
        arguments = ["--cores", prepared.cores or "all", "--directory", scratch]
        with progress.Bar([fit for fit in plan.all_fits if not fit.record.exists()]):
            workflow.run(folder / layout.PLAN, arguments)
