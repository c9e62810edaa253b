"""Gather what a study's folder says of all its datasets: scores, facts, provenance, predictions."""

from dataclasses import asdict
from typing import Any

import pandas as pd

from bakeoff.datasets.sources.pmlb import catalog
from bakeoff.datasets.sources.pmlb_files import pinned
from bakeoff.datasets.sources.source import PmlbSource
from bakeoff.datasets.splits import make_split
from bakeoff.engine.plan.inheriting import taken_over
from bakeoff.engine.plan.plan import DESCRIBED_ONLY, Plan
from bakeoff.engine.provenance import Provenance
from bakeoff.engine.steps.score import arranged, scores_of
from bakeoff.store import environment, layout
from bakeoff.store.csv_files import read_csv, to_csv
from bakeoff.store.files import checksum, json_text, sha256
from bakeoff.store.records import read_record
from bakeoff.store.results import StoredFit, read_dataset
from bakeoff.store.scores import TEXT
from bakeoff.store.upgrade.provenance import FORMAT


def scores(plan: Plan) -> None:
    paths = [plan.config.results / layout.dataset_scores(name) for name in plan.fetches]
    by_dataset = [read_csv(path, TEXT) for path in paths]
    tables = {
        layout.variant_scores(label): scores_of(variant.fits, variant.config)
        for label, variant in plan.variants.items()
    }
    tables[layout.SELECTION] = pd.DataFrame(choice.model_dump() for choice in plan.selection)
    tables[layout.DATASETS] = _datasets(plan)
    tables[layout.SCORES] = arranged(pd.concat(by_dataset, ignore_index=True))
    if plan.curve_fits:
        tables[layout.LEARNING_CURVES] = _learning_curves(plan, tables[layout.SCORES])
    files = {name: to_csv(table) for name, table in tables.items()}
    seal = {"format": FORMAT, "scores_sha256": checksum(files[layout.SCORES].encode())}
    plan.write(files | {layout.PROVENANCE: json_text(seal | _provenance(plan))})


def duplicates(plan: Plan) -> None:
    from bakeoff.datasets.duplicates import find_duplicates  # slow to import; one table needs none

    datasets = {name: read_dataset(job.folder) for name, job in plan.real_datasets.items()}
    plan.write({layout.DUPLICATES: to_csv(find_duplicates(datasets))})


def predictions(plan: Plan) -> None:
    """Store the test rows' predictions, without predictors, so that they can be passed on.

    Those of simulations are left out: they would be thousands for each of thousands of fits.
    """
    inherited = taken_over(plan, layout.PREDICTIONS)
    tested = [inherited] if len(inherited) else []
    for fit in (fit for dataset in plan.real_datasets for fit in plan.fits_on(dataset)):
        rows = StoredFit.read(fit.folder).predictions()
        if len(rows):
            rows = rows[rows["part"] == "test"].drop(columns=["part", "fold"])
            tested.append(rows.assign(dataset=fit.dataset, model=fit.model))
    table = pd.concat(tested or [inherited])
    table = table[["dataset", "model", *table.columns.drop(["dataset", "model"])]]
    content = table.to_parquet(index=False, compression="zstd", compression_level=15)
    plan.write({layout.PREDICTIONS: content})


def _learning_curves(plan: Plan, scores: pd.DataFrame) -> pd.DataFrame:
    """The scores with fewer training rows, and then the study's own, with their mean number."""
    config = plan.config
    sizes = {fit.split.folder.name: fit.split.train_rows for fit in plan.curve_fits}
    fewer = scores_of(plan.curve_fits, config)
    fewer = fewer.assign(train_rows=fewer["split"].map(sizes), all_rows=False)
    available = {}
    for name, job in plan.real_datasets.items():
        split = make_split(read_dataset(job.folder), name, config.seed, config.splits)
        available[name] = round((split["test"] == 0).sum() / split["repeat"].nunique())
    own = scores[scores["dataset"].isin(available)]
    own = own.assign(train_rows=own["dataset"].map(available), all_rows=True)
    return arranged(pd.concat([fewer, own], ignore_index=True))


def _datasets(plan: Plan) -> pd.DataFrame:
    """Describe each dataset as it is before any cleaning."""
    lines = []
    for choice in plan.selection:
        line = {"dataset": choice.dataset, "fitted": choice.included}
        if choice.included:
            fetch = plan.fetches[choice.dataset]
            record = read_record(fetch.folder)
            listed = plan.config.analysis.describe_from == fetch.source.kind
            facts = asdict(catalog()[choice.dataset]) if listed else record["facts"]
            lines.append(facts | line | {"task": record["task"]})
        elif choice.reason == DESCRIBED_ONLY:
            lines.append(asdict(catalog()[choice.dataset]) | line)
    table = pd.DataFrame(lines)
    table["categorical_features"] = table["features"] - table["numeric_features"]
    sizes = ["rows", "features", "numeric_features", "categorical_features"]
    return table[["dataset", "task", "endpoint", *sizes, "imbalance", "fitted"]]


def _provenance(plan: Plan) -> dict[str, Any]:
    records = [read_record(fit.folder) for fit in plan.all_fits]
    inherited = _inherited_models(plan)
    models = {name: [facts] for name, facts in inherited.items()}
    for record in records:
        packages = record["environment"]["packages"]
        own = {"kind": record["kind"], "revision": record["revision"], "packages": packages}
        models.setdefault(record["model"], []).append(own)
    inputs = {name: job.inputs for name, job in plan.fetches.items()}
    splits = plan.config.splits.file
    if splits:
        inputs["(splits)"] = {splits.name: sha256(splits)}
    environments = [record["environment"] for record in records] or [environment.environment([])]
    environments += [{"packages": facts["packages"]} for facts in inherited.values()]
    return environment.pooled(environments) | {
        "models": {name: environment.pooled(each) for name, each in models.items()},
        "metrics": plan.metrics,
        "analysis_code": environment.code(),
        "config": plan.config.model_dump(mode="json"),
        "inputs": inputs,
        "declared_to_differ_from_pmlb": [
            name
            for name, job in plan.fetches.items()
            if isinstance(job.source, PmlbSource) and job.inputs != pinned(name)
        ],
    }


def _inherited_models(plan: Plan) -> dict[str, dict[str, Any]]:
    """Read what each model whose scores are taken over was fitted with."""
    if not plan.inheritance:
        return {}
    taken = set().union(*plan.inheritance.models.values())
    stored = Provenance.read(plan.inheritance.folder / layout.PROVENANCE)
    return {name: facts for name, facts in stored.models.items() if name in taken}
