"""Fit one model to one dataset, and record how it went, even if it hangs or crashes."""

import json
import os
import resource
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from bakeoff.engine.plan.plan import Fit
from bakeoff.engine.run import watch
from bakeoff.engine.run.progress import LOG, PART_DONE
from bakeoff.engine.steps.fitting import Repeat, fit_repeats
from bakeoff.store import results as stored
from bakeoff.store.csv_files import to_csv
from bakeoff.store.environment import environment
from bakeoff.store.records import read_record, write_record


def prepare(fits: list[Fit]) -> None:
    # A library that opens the GPU as it is imported cannot be forked.
    models = {fit.model: (fit.kind, fit.settings) for fit in fits if not fit.needs.gpus}
    watch.prepare(list(models.values()))


def main(fit: Fit, time_limit: float | None, attempts_left: int) -> None:
    model = fit.built()
    facts = {"revision": model.REVISION, "environment": environment(model.libraries())}
    accident = watch.run_watched(partial(_fit_and_store, fit, facts), time_limit)
    if fit.record.exists():
        return
    accident = accident or watch.Accident("failed", "the fit exited without a result")
    if attempts_left:
        raise ChildProcessError(f"{fit.dataset} {fit.model}: {accident.reason}; trying again")
    repeats = [
        {"repeat": repeat, "status": accident.status, "reason": accident.reason}
        for repeat in read_record(fit.split.folder)["repeats"]
    ]
    _store(fit, repeats, {}, time_limit=time_limit, **facts)


def _fit_and_store(fit: Fit, facts: dict[str, Any]) -> None:
    dataset, split = stored.read_dataset(fit.split.data), stored.read_split(fit.split.folder)
    watch.allow_threads(fit.needs.threads)
    repeats = []
    with _output_to(fit.folder / LOG):
        for repeat in fit_repeats(fit, dataset, split):
            repeats.append(repeat)
            print(PART_DONE, flush=True)
    _store(fit, [repeat.summary for repeat in repeats], _files(repeats), **_usage(), **facts)


def _files(repeats: list[Repeat]) -> dict[str, bytes]:
    files = {}
    for name in (stored.PREDICTIONS, stored.TUNING, stored.COEFFICIENTS):
        key = Path(name).stem
        tables = {o.summary["repeat"]: o.tables[key] for o in repeats if key in o.tables}
        if any(len(table) for table in tables.values()):
            table = pd.concat(tables, names=["repeat"]).reset_index("repeat")
            as_csv = name.endswith(".csv")
            files[name] = to_csv(table).encode() if as_csv else table.to_parquet(index=False)
    if models := {o.summary["repeat"]: o.model for o in repeats if o.model}:
        files[stored.MODELS] = json.dumps(models).encode()
    return files


def _store(fit: Fit, repeats: list[dict[str, Any]], files: dict[str, bytes], **more: Any) -> None:
    unfinished = [repeat for repeat in repeats if repeat["status"] != "ok"]
    status = unfinished[0]["status"] if unfinished else "ok"
    record = {"dataset": fit.dataset, "model": fit.model, "kind": fit.kind, "status": status}
    write_record(fit.folder, record | {"settings": fit.settings, **more, "repeats": repeats}, files)


def _usage() -> dict[str, float]:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    bytes_a_unit = 1 if sys.platform == "darwin" else 1024
    return {"cpu_seconds": time.process_time(), "peak_mb": round(peak * bytes_a_unit / 2**20)}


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
