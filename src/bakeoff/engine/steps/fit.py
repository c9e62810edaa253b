"""Fit one model to one dataset, and record how it went, even if it hangs or crashes."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from bakeoff.engine.plan.plan import Fit
from bakeoff.engine.run import watch
from bakeoff.engine.run.progress import PART_DONE
from bakeoff.engine.steps.fitting import Repeat, cpu_seconds, fit_repeats
from bakeoff.store import layout
from bakeoff.store.csv_files import to_csv
from bakeoff.store.environment import environment
from bakeoff.store.records import read_record, write_record
from bakeoff.store.results import read_dataset, read_split


def start_server(fits: list[Fit]) -> None:
    # A library that opens the GPU as it is imported cannot be forked.
    models = {fit.model: (fit.kind, fit.settings) for fit in fits if not fit.needs.gpus}
    watch.start_server(list(models.values()))


def main(fit: Fit, time_limit: float | None, attempts_left: int, variables: dict[str, str]) -> None:
    """Do a fit, in a process whose environment has these further variables."""
    facts = {"revision": fit.revision, "environment": environment(fit.libraries)}
    failure = watch.run_watched(partial(_fit_and_store, fit, facts, variables), time_limit)
    if fit.record.exists():
        return
    failure = failure or watch.Failure("failed", "the fit exited without a result")
    if attempts_left:
        raise ChildProcessError(f"{fit.dataset} {fit.model}: {failure.reason}; trying again")
    repeats = [
        {"repeat": repeat, "status": failure.status, "reason": failure.reason}
        for repeat in read_record(fit.split.folder)["repeats"]
    ]
    _store(fit, repeats, {}, time_limit=time_limit, **facts)


def _fit_and_store(fit: Fit, facts: dict[str, Any], variables: dict[str, str]) -> None:
    os.environ.update(variables)
    dataset = read_dataset(fit.split.data)
    split = read_split(fit.split.folder)
    watch.allow_threads(fit.needs.threads)
    repeats = []
    with _output_to(fit.folder / layout.LOG):
        for repeat in fit_repeats(fit, dataset, split):
            repeats.append(repeat)
            print(PART_DONE, flush=True)
    for repeat in repeats:
        facts["environment"]["packages"] |= repeat.versions
    _store(fit, [repeat.summary for repeat in repeats], _files(repeats), **_usage(), **facts)


def _files(repeats: list[Repeat]) -> dict[str, bytes]:
    numbered = {repeat.summary["repeat"]: repeat for repeat in repeats}
    files = {}
    for name in (layout.PREDICTIONS, layout.TUNING, layout.COEFFICIENTS):
        key = Path(name).stem
        tables = {number: own.tables[key] for number, own in numbered.items() if key in own.tables}
        if any(len(table) for table in tables.values()):
            table = pd.concat(tables, names=["repeat"]).reset_index("repeat")
            is_csv = name.endswith(".csv")
            files[name] = to_csv(table).encode() if is_csv else table.to_parquet(index=False)
    models = {number: own.model for number, own in numbered.items() if own.model}
    if models:
        files[layout.MODELS] = json.dumps(models).encode()
    texts = [f"# Split {n}\n\n{own.in_words}\n" for n, own in numbered.items() if own.in_words]
    if texts:
        files[layout.MODEL_TEXT] = "\n".join(texts).encode()
    return files


def _store(fit: Fit, repeats: list[dict[str, Any]], files: dict[str, bytes], **more: Any) -> None:
    status = next((repeat["status"] for repeat in repeats if repeat["status"] != "ok"), "ok")
    record = {"dataset": fit.dataset, "model": fit.model, "kind": fit.kind, "status": status}
    write_record(fit.folder, record | {"settings": fit.settings, **more, "repeats": repeats}, files)


def _usage() -> dict[str, float]:
    import resource  # Windows lacks it

    processes = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    peak = max(resource.getrusage(each).ru_maxrss for each in processes)
    bytes_a_unit = 1 if sys.platform == "darwin" else 1024
    return {"cpu_seconds": cpu_seconds(), "peak_mb": round(peak * bytes_a_unit / 2**20)}


@contextmanager
def _output_to(log: Path) -> Iterator[None]:
    """Redirect the file descriptors, since compiled libraries write straight to them."""
    log.parent.mkdir(parents=True, exist_ok=True)
    originals = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    with log.open("w") as file:
        for descriptor in originals:
            os.dup2(file.fileno(), descriptor)
    try:
        yield
    finally:
        sys.stdout.flush()
        for descriptor, original in originals.items():
            os.dup2(original, descriptor)
