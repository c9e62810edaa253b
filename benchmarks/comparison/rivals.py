"""The black boxes of `bakeoff compare` on the 33 development tables, against another release's.

python benchmarks/comparison/rivals.py FOLDER OTHER_BAKEOFF OTHER_COMPARE_YAML

Each release runs a study with its own compare.yaml on the same files and test rows. The studies
stay in FOLDER, so a second run fits only what has changed.
"""

import subprocess
import sys
from pathlib import Path

import pandas as pd
import yaml

from bakeoff.datasets.sources.real_tables import load, real_tables
from bakeoff.engine.resources import COMPARE

RIVALS = ["rf", "xgb_tuned", "svm_rbf"]
SPLITS = {"test_share": 1 / 3, "repeats": 3, "repeat_below_rows": 1500, "folds": 5}


def written_tables(folder: Path) -> dict[str, dict]:
    files = {}
    for name, table in list(real_tables().items())[:33]:
        dataset, path = load(table), folder / f"{name}.parquet"
        frame = dataset.predictors.set_axis(range(dataset.predictors.shape[1]), axis=1)
        frame = frame.add_prefix("c")
        factors = list(frame.select_dtypes("category"))
        frame = frame.assign(**{c: frame[c].cat.rename_categories("l{}".format) for c in factors})
        if not path.exists():
            frame.assign(y=dataset.outcome.values).to_parquet(path)
        files[name] = {"path": path.name, "target": "y", "keep": [*frame, "y"]}
    return files


def scores(folder: Path, name: str, program: Path, compare: Path, files: dict) -> pd.DataFrame:
    own = yaml.safe_load(compare.read_text())
    study = {key: own[key] for key in ("cleaning", "settings") if key in own}
    study |= {"name": name, "files": files, "models": RIVALS, "splits": SPLITS}
    (folder / f"{name}.yaml").write_text(yaml.safe_dump(study | {"case_studies": None}))
    subprocess.run([program, "run", f"{name}.yaml"], cwd=folder, check=True)
    lines = pd.read_csv(folder / "results" / name / "scores.csv")
    lines["points"] = 100 * lines["test_r2"].fillna(lines["test_auc"])
    return lines.groupby(["model", "task", "dataset"])[["points", "fit_seconds"]].mean()


if __name__ == "__main__":
    folder, other, other_compare = (Path(argument).absolute() for argument in sys.argv[1:])
    folder.mkdir(exist_ok=True)
    files = written_tables(folder)
    theirs = scores(folder, "other", other, other_compare, files)
    ours = scores(folder, "ours", Path(sys.executable).with_name("bakeoff"), COMPARE, files)
    gain = ours["points"] - theirs["points"]
    for by in (["model"], ["model", "task"]):
        seconds = [each["fit_seconds"].groupby(by).sum() for each in (theirs, ours)]
        table = gain.groupby(by).agg(["mean", "sem", "median"])
        print(table.assign(times_as_fast=seconds[0] / seconds[1]).round(2))
