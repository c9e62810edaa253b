"""The repairs and case studies, as variants: the config with a few keys changed."""

from bakeoff.datasets.sources.bundled import BUNDLED
from bakeoff.datasets.sources.pmlb import catalog
from bakeoff.engine.config.config import CaseStudies, Config, Overlay
from bakeoff.errors import Refused
from bakeoff.invalid_settings import require_known

REPAIR = "repair_"
APPENDIX = "appendix"
MANY_SPLITS = "figure7"
# Plain shared folds, as in sparseR: the best and the 1-SE model are two points on one CV curve.
ALL_ROWS = {"test_share": 0, "file": None, "folds_per_model": False}


def variants(config: Config, datasets: list[str]) -> dict[str, Overlay]:
    """The further fits that a study of these datasets needs, by label."""
    for key, path in config.audit:
        if path and not path.is_file():
            raise Refused(f"audit.{key}: {path} does not exist.")
    found = {REPAIR + name: overlay for name, overlay in config.repairs.items()}
    cases = config.case_studies
    if cases:
        known = [*catalog(), *BUNDLED, *config.files]
        require_known("case_studies", cases.datasets, known, "a dataset")
        found |= _case_studies(cases, datasets, config.models)
    return found


def _case_studies(cases: CaseStudies, datasets: list[str], models: list[str]) -> dict[str, Overlay]:
    """Only those whose dataset and whose kind of model are in the study."""
    found: dict[str, Overlay] = {}
    for label, figure in cases.effects.items():
        if figure and figure.dataset in datasets and "srl" in models:
            found[label] = {"datasets": [figure.dataset], "models": ["srl"], "splits": ALL_ROWS}
            found[label]["settings"] = {"srl": figure.settings}
            if figure.factors is not None:
                found[label]["cleaning"] = {"factors": figure.factors, "rare_share": 0}
    skewed = [name for name in cases.skewed if name in datasets]
    if skewed and "srl" in models:
        found[APPENDIX] = {"datasets": skewed, "splits": ALL_ROWS} | _entries(
            srl_zv={"kind": "srl", "filter": "zv"},
            srl_zv_1se={"kind": "srl", "filter": "zv", "select": "1se"},
        )
    many = cases.many_splits
    if many and many.dataset in datasets:
        srl = {"kind": "srl", "cumulative_interactions": True}
        splits = {"scheme": "holdout", "repeats": many.repeats, "repeat_below_rows": None}
        entries: dict[str, Overlay] = {
            "srl_linear": srl | {"poly": 1},
            "srl_powers": srl | {"poly": many.poly},
            "rf_untuned": {"kind": "rf", "grid": {"mtry": [1]}},
        }
        entries = {name: own for name, own in entries.items() if own["kind"] in models}
        if entries:
            found[MANY_SPLITS] = {"datasets": [many.dataset], "splits": splits | {"file": None}}
            found[MANY_SPLITS] |= _entries(**entries)
    return found


def _entries(**settings: Overlay) -> Overlay:
    return {"models": list(settings), "settings": settings}
