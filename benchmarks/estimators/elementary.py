"""What the solver's own exp and log save of a whole logistic fit, against NumPy's in numba.

python benchmarks/estimators/elementary.py
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from bakeoff.engine.resources import PACKAGE

WITH_NUMPY = "from numpy import exp, log\n"
TIMING = """
import time, timeit
from sklearn.datasets import load_breast_cancer, make_classification
from bakeoff.srl import SparsityRankedClassifier

for X, y in load_breast_cancer(return_X_y=True), make_classification(5000, 8, random_state=0):
    fit = lambda: SparsityRankedClassifier().fit(X, y)
    print(min(timeit.repeat(fit, timer=time.process_time, repeat=10, number=1)))
"""


def seconds(source: Path) -> list[float]:
    environment = os.environ | {"PYTHONPATH": str(source)}
    printed = subprocess.check_output([sys.executable, "-c", TIMING], env=environment)
    return [float(line) for line in printed.split()]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(PACKAGE, Path(scratch, "bakeoff"))
        (copy / "srl/solver/elementary.py").write_text(WITH_NUMPY)
        pairs = zip(seconds(Path(scratch)), seconds(PACKAGE.parent), strict=True)
    for name, (theirs, ours) in zip(["569 × 30", "5,000 × 8"], pairs, strict=True):
        print(f"{name}: {1000 * theirs:.0f} ms with NumPy's, {1000 * ours:.0f} ms with ours")
