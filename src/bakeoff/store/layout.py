"""The names of the files in a study's folder. A comparison's folder is a study's too."""

from pathlib import Path

PLAN = "plan.json"
SCORES = "scores.csv"
SELECTION = "selection.csv"
DATASETS = "datasets.csv"
PROVENANCE = "provenance.json"
REPORT = "report.html"
WORK = ".bakeoff"  # a folder of logs
LOCK = ".lock"
MANIFEST = ".bakeoff-files"

# Only in a study of many datasets
DUPLICATES = "duplicates.csv"
PREDICTIONS = "predictions.parquet"
INTERVALS = "intervals.csv"
LEARNING_CURVES = "learning_curves.csv"
STACKS = "stacks.csv"
CASE_STUDIES = "case_studies.json"
AUDIT_FITS = "audit_fits.csv"

# Only in a comparison
MODEL = "model.json"
VERDICT = "verdict.json"
COMPARISON_STUDY = "compare.yaml"
TERMS = "terms.txt"
EQUATION = "equation.tex"
FRONTIER = "frontier.json"
GIVEN_SCORES = "given_scores.csv"
FRAME = "frame.parquet"  # the table, if it came from Python

# In the folder of one table, split or fit. A fit has its own PREDICTIONS too.
RECORD = "record.json"
LOG = "log.txt"
TABLE = "table.parquet"
SPLIT = "split.csv"
TUNING = "tuning.csv"
COEFFICIENTS = "coefficients.csv"
MODELS = "models.json"
MODEL_TEXT = "model.txt"
RESULT_FILES = [LOG, TABLE, SPLIT, PREDICTIONS, TUNING, COEFFICIENTS, MODELS, MODEL_TEXT, RECORD]


def dataset_scores(dataset: str) -> str:
    return f"datasets/{dataset}/{SCORES}"


def variant_scores(label: str) -> str:
    return f"variants/{label}.csv"


def placed(folder: Path, exhibit: str) -> Path:
    """Return where a study keeps the table, figure or page that has this file name."""
    if exhibit in (REPORT, AUDIT_FITS):
        return folder / exhibit
    is_figure = exhibit.endswith((".png", ".pdf"))
    return folder / ("figures" if is_figure else "tables") / exhibit
