"""Working out a study's plan from its config. Nothing is written or downloaded."""

from pathlib import Path
from typing import Any

from bakeoff.data.bundled import BUNDLED
from bakeoff.data.catalog import catalog, objections
from bakeoff.data.pmlb_source import files_of, local_folder
from bakeoff.errors import Damaged, Refused
from bakeoff.study.config import Config
from bakeoff.study.entries import Entry, entry
from bakeoff.study.files import fingerprint, sha256
from bakeoff.study.loading import variant_of
from bakeoff.study.plan import DESCRIBED_ONLY, PLAN_FILE, Choice, Fetch, Fit, Plan, Split, Variant
from bakeoff.study.records import read_record
from bakeoff.study.resources import PACKAGE
from bakeoff.study.validation import require_known
from bakeoff.study.variants import overlays

ANALYSIS_CODE = (
    "analysis/**/*.*",
    "report/**/*.*",
    "steps/*.py",
    "data/duplicates.py",
    "data/origins.*",
    "data/scores_file.py",
)
BUNDLED_CELLS = 5_000
BYTES_A_CELL = 4


def make_plan(config: Config) -> Plan:
    selection = select(config)
    names = [choice.dataset for choice in selection if choice.included]
    if not names:
        raise Refused("No dataset meets the study's selection.")
    if config.case_studies:
        known = [*catalog(), *BUNDLED, *config.files]
        require_known("case_studies", config.case_studies.datasets, known, "a dataset")
    for key, path in config.audit:
        if path and not path.is_file():
            raise Refused(f"audit.{key}: {path} does not exist.")
    earlier = _earlier_versions(config)
    fetches = {name: _fetch(config, name, earlier.get(name)) for name in names}
    fits = _fits(config, list(fetches.values()))
    searches = {_search(fit): fit for fit in fits if _has_reusable_search(fit)}
    variants = {}
    for label, overlay in overlays(config, names).items():
        variant = variant_of(config, overlay, label)
        require_known(label, overlay.get("datasets") or [], names, "in the study")
        used = [fetches[name] for name in overlay.get("datasets") or names]
        variants[label] = Variant(config=variant, fits=_fits(variant, used))
        for fit in variants[label].fits:
            if (twin := searches.get(_search(fit))) and twin.folder != fit.folder:
                fit.same_search = twin
    return Plan(
        config=config,
        selection=selection,
        fetches=fetches,
        fits=fits,
        variants=variants,
        analysis_code=fingerprint(_hashes(*ANALYSIS_CODE)),
    )


def select(config: Config) -> list[Choice]:
    """Every dataset of the catalog and every file of the user's, with the reason."""
    known = catalog() if config.source == "pmlb" else BUNDLED
    criteria = config.selection
    require_known("datasets", config.datasets or [], [*known, *config.files], "a dataset")
    require_known("selection.also", criteria.also, catalog(), "a dataset")
    require_known("selection.describe_only", criteria.describe_only, catalog(), "a dataset")

    def judge(name: str) -> tuple[bool, str]:
        named = name in (criteria.also if config.datasets is None else config.datasets)
        if config.source == "pmlb" and named and catalog()[name].task == "multiclass":
            raise Refused(f"{name} has more than two classes; outcomes are numeric or binary.")
        if named:
            return True, "named in the config"
        if config.datasets is not None or config.files:
            return False, "not named in the config"
        if config.source == "pmlb" and (found := objections(catalog()[name], criteria)):
            return False, "; ".join(found)
        if name in criteria.describe_only:
            return False, DESCRIBED_ONLY
        return True, "meets the criteria"

    verdicts = {name: judge(name) for name in known if name not in config.files}
    verdicts |= dict.fromkeys(config.files, (True, "a file named in the config"))
    return [Choice(dataset=k, included=v[0], reason=v[1]) for k, v in verdicts.items()]


def _fetch(config: Config, name: str, earlier_version: str | None) -> Fetch:
    versions = config.results / "datasets" / name / "data"
    if name in config.files:
        file = config.files[name]
        content = _hash_of_input(file.path, f"files.{name}.path")
        options = file.model_dump(mode="json", exclude={"path"})
        folder = versions / fingerprint(content, options, _hashes("data/files/*.py"))
        cells = file.path.stat().st_size // BYTES_A_CELL
        return Fetch(dataset=name, folder=folder, source="file", file=file, cells=cells)
    if config.source == "bundled":
        folder = versions / fingerprint(_hashes("data/bundled.py"))
        return Fetch(dataset=name, folder=folder, source="bundled", cells=BUNDLED_CELLS)
    local = local_folder(name)
    checksums = {path.name: sha256(path) for path in files_of(local)} if local else None
    folder = versions / fingerprint(checksums or config.pmlb_url)
    # Setting or unsetting BAKEOFF_PMLB_DIR must not throw fits away while the data is the same.
    if earlier_version and _holds(versions / earlier_version, checksums):
        folder = versions / earlier_version
    cells = catalog()[name].rows * catalog()[name].features
    return Fetch(dataset=name, folder=folder, source="pmlb", url=config.pmlb_url, cells=cells)


def _earlier_versions(config: Config) -> dict[str, str]:
    """The version of each PMLB dataset that the study's last run used."""
    try:
        fetches = Plan.read(config.results / PLAN_FILE).fetches
    except (OSError, ValueError):
        return {}
    return {name: job.folder.name for name, job in fetches.items() if job.url == config.pmlb_url}


def _holds(folder: Path, checksums: dict[str, str] | None) -> bool:
    try:
        stored = read_record(folder)["inputs"]
    except Damaged:
        return False
    return checksums in (None, stored)


def _fits(config: Config, fetches: list[Fetch]) -> list[Fit]:
    entries = [entry(name, config.settings) for name in config.models]
    design = config.splits.model_dump(mode="json")
    if config.splits.file:
        design["file"] = _hash_of_input(config.splits.file, "splits.file")
    cleaning = [config.cleaning.model_dump(), _hashes("data/cleaning.py")]
    fits = []
    for fetch in fetches:
        home = config.results / "datasets" / fetch.dataset
        split = Split(
            dataset=fetch.dataset,
            folder=home / "splits" / fingerprint(fetch.folder.name, config.seed, design),
            data=fetch.folder,
            seed=config.seed,
            design=config.splits,
        )
        for model in entries:
            settings = _settings_that_matter(model, fetch)
            version = fingerprint(split.folder.name, cleaning, settings, model.source_hashes)
            fits.append(
                Fit(
                    dataset=fetch.dataset,
                    folder=home / "fits" / model.name / version,
                    model=model.name,
                    kind=model.kind,
                    settings=settings,
                    transparent=model.settings.is_transparent(),
                    cleaning=config.cleaning,
                    split=split,
                    cost=_cost(config, model, fetch),
                )
            )
    return fits


def _settings_that_matter(model: Entry, fetch: Fetch) -> dict[str, Any]:
    """A setting for binary outcomes refits nothing where the outcome is known to be numeric."""
    settings = model.settings.model_dump(mode="json")
    if fetch.source == "pmlb" and catalog()[fetch.dataset].task == "regression":
        settings.pop("binary_metric", None)
    return settings


def _has_reusable_search(fit: Fit) -> bool:
    """A search on all rows, over plain numbers: a user's own grid may hold anything."""
    on_all_rows = fit.settings.get("max_tuning_rows") is None
    return "binary_metric" in fit.settings and on_all_rows and fit.kind != "custom"


def _search(fit: Fit) -> str:
    """The same for fits that differ at most in the metric by which they choose from their grid."""
    settings = fit.settings | {"binary_metric": None}
    return fingerprint(str(fit.split.folder), fit.model, fit.kind, dict(fit.cleaning), settings)


def _cost(config: Config, model: Entry, fetch: Fetch) -> float:
    design = config.splits
    splits = design.repeats * (design.parts if design.scheme == "cross_validation" else 1)
    return 1 + model.settings.COST * (1 + fetch.cells / 1000) * design.folds * splits


def _hash_of_input(path: Path, key: str) -> str:
    try:
        return sha256(path)
    except OSError as error:
        raise Refused(f"{key}: {path} cannot be read: {error.strerror}.") from error


def _hashes(*patterns: str) -> list[str]:
    paths = sorted(path for pattern in patterns for path in PACKAGE.glob(pattern))
    return [sha256(path) for path in paths if path.suffix != ".pyc"]
