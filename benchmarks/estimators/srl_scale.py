"""How the estimator's time and memory grow with rows, and what a new process pays to start."""

import subprocess
import sys
import time

FIT = """
import resource, time
import numpy as np
from bakeoff.srl import SparsityRanked{kind} as Model

rng = np.random.default_rng(0)
X = rng.normal(size=({rows}, 20))
y = X[:, 0] + X[:, 1] * X[:, 2] + X[:, 3] ** 2 + rng.normal(size=len(X))
y = y > 1 if "{kind}" == "Classifier" else y
Model().fit(X[:200], y[:200])
seconds = []
for _ in range(2):
    start = time.perf_counter()
    Model().fit(X, y)
    seconds.append(time.perf_counter() - start)
print(min(seconds), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000)
"""
STARTS = {
    "import sklearn.linear_model": "import sklearn.linear_model",
    "import bakeoff.srl and fit 100 × 5": """
import numpy as np
from bakeoff.srl import SparsityRankedClassifier
X = np.random.default_rng(0).normal(size=(100, 5))
SparsityRankedClassifier().fit(X, X[:, 0] > 0)
""",
}


def run(code):
    start = time.perf_counter()
    output = subprocess.check_output([sys.executable, "-c", code], text=True)
    return time.perf_counter() - start, [float(word) for word in output.split()]


def main():
    for kind in ("Regressor", "Classifier"):
        (small, _), (large, peak) = (run(FIT.format(kind=kind, rows=n))[1] for n in (10**4, 10**5))
        print(
            f"{kind}, 20 predictors: 10,000 rows {small:.2f} s, 100,000 rows {large:.2f} s "
            f"({large / small:.1f} times), peak {peak:.0f} MB"
        )
    for name, code in STARTS.items():
        print(f"{name}: {min(run(code)[0] for _ in range(3)):.2f} s")


if __name__ == "__main__":
    main()
