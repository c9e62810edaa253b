"""One table from its reading to a finished comparison, for the command and for Python."""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bakeoff.api.comparison import Comparison, FitsFailed
from bakeoff.api.studies import books_of
from bakeoff.comparison import study
from bakeoff.comparison.model import StoredModel
from bakeoff.comparison.options import CompareOptions
from bakeoff.datasets.dataset import Dataset
from bakeoff.engine.plan.plan import Plan
from bakeoff.engine.plan.planning import make_plan
from bakeoff.engine.resources import COMPARE
from bakeoff.engine.run import progress, summary
from bakeoff.engine.run.launch import Workflow
from bakeoff.engine.steps import data
from bakeoff.errors import Refused
from bakeoff.invalid_settings import validated
from bakeoff.models.contract import Shape
from bakeoff.reading.formats.frames import as_pandas, as_parquet
from bakeoff.reading.formats.table import frame_table
from bakeoff.reading.user_file import UserFile
from bakeoff.srl.explain.terms_file import terms_text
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
        ``max_terms=10``. `terms` is the path of a file, its whole text, or a list of its lines.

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
    >>> result = bakeoff.compare("patients.csv", "progression", "results", na_values={"bp": -999})
    >>> result.verdict.metric, result.verdict.rows_used
    ('r2', 342)
    """
    scratch = tempfile.TemporaryDirectory(prefix="bakeoff-")
    is_file = isinstance(frame, str | os.PathLike)
    path = Path(frame).expanduser() if is_file else Path(scratch.name, layout.FRAME)
    folder = Path(scratch.name, "comparison") if out is None else Path(out).expanduser()
    try:
        if "terms" in options:
            options["terms"] = _terms_file(options["terms"], Path(scratch.name))
        given = validated(CompareOptions, options | {"path": path, "target": target})
        if not is_file:
            path.write_bytes(as_parquet(frame_table(as_pandas(frame)).cells))
        prepared = prepare(given, folder, keep_table=not is_file)
        with Workflow(preload=None if given.terms else COMPARE) as workflow:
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


def _terms_file(terms: Any, scratch: Path) -> Path | None:
    """Give the path of terms, which are written to a file if they came as text or lines."""
    if terms is None:
        return None
    if isinstance(terms, os.PathLike) or (isinstance(terms, str) and "\n" not in terms):
        return Path(terms).expanduser()
    text = terms if isinstance(terms, str) else "".join(f"{line}\n" for line in terms)
    (scratch / layout.TERMS).write_text(text, encoding="utf-8")
    return scratch / layout.TERMS


@dataclass(frozen=True)
class Prepared:
    """A comparison that is read, checked and planned. Nothing is written yet."""

    dataset: Dataset
    plan: Plan
    files: dict[Path, bytes]  # its study file, and any table that came from Python
    options: CompareOptions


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
    if options.terms:
        kept["analysis"]["verdict"]["terms"] = _checked_terms(options.terms, dataset)
    # The study file's paths start at its folder, and the plan's must hold from anywhere.
    from_anywhere = {"folder": folder, "files": {study.TABLE: {"path": str(path)}}}
    plan = make_plan(study.checked(kept, dataset, from_anywhere))
    files = {folder / layout.COMPARISON_STUDY: study.study_text(kept).encode()}
    if keep_table:
        files[folder / layout.FRAME] = path.read_bytes()
        study.move_table(plan, folder / layout.FRAME)
    return Prepared(dataset, plan, files, options)


def _checked_terms(path: Path, dataset: Dataset) -> str:
    """Read a file of terms, unless these rows cannot be fitted to one of its lines."""
    from bakeoff.comparison.given_terms import fit_terms  # it loads the estimators

    if not path.is_file():
        raise Refused(f"--terms: there is no file {path}.")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise Refused(f"--terms: save {path} as plain text in UTF-8.") from None
    if not fit_terms(text, dataset).terms_:
        raise Refused(f"--terms: {path} has no term.")
    return text


def run(prepared: Prepared, workflow: Workflow) -> None:
    """Fit the models, and store the verdict."""
    plan = prepared.plan
    folder = plan.config.results
    fetch = plan.fetches[study.TABLE]
    owner = Owner(folder, "`bakeoff compare`")
    given = prepared.options.terms
    terms = folder / layout.TERMS
    is_in_place = bool(given and terms.exists() and given.samefile(terms))  # then it is the user's
    owner.check({*prepared.files, *([] if is_in_place else [terms])} - makers(folder).keys())
    with books_of(plan).running(), tempfile.TemporaryDirectory(prefix="bakeoff-") as scratch:
        study.forget_former_table(plan)
        owner.discard(
            keep=[*prepared.files, *fetch.source.paths(), *([terms] if is_in_place else [])]
        )
        owner.write(prepared.files)
        if given:
            study.copy_results(plan, given.parent)
        if not fetch.record.exists():  # so that the file is read only once
            data.store(fetch, prepared.dataset)
        # Snakemake keeps its own logs in the folder in which it works.
        arguments = ["--cores", prepared.options.cores or "all", "--directory", scratch]
        with progress.Bar([fit for fit in plan.all_fits if not fit.record.exists()]):
            workflow.run(folder / layout.PLAN, arguments)
        if not is_in_place and (folder / layout.MODEL).exists():
            owner.write({terms: _terms_text(plan).encode()})


def _terms_text(plan: Plan) -> str:
    """The given terms as they were written, or else those that the search found."""
    assert plan.config.analysis.verdict
    given = plan.config.analysis.verdict.terms
    return given or terms_text(StoredModel.read(plan.config.results / layout.MODEL).equation)
