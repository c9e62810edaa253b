"""How srl_plus's time and memory grow with the rows of a simulated table of 15 columns."""

import time
import tracemalloc

import numpy as np
from sklearn.datasets import make_friedman1

from bakeoff.srl import SRLPlusClassifier, SRLPlusRegressor

ROWS = (2_000, 20_000, 200_000)


def measure(estimator, n_rows):
    """The CPU seconds of a fit, and the most megabytes that a fit of one fold allocates."""
    X, y = make_friedman1(n_rows, 15, noise=1, random_state=0)
    y = y > np.median(y) if estimator is SRLPlusClassifier else y
    start = time.process_time()
    estimator().fit(X, y)
    seconds = time.process_time() - start
    tracemalloc.start()  # it slows a fit, so it has one of its own
    estimator(cv=[(np.arange(n_rows // 5, n_rows), np.arange(n_rows // 5))]).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 1e6


def main():
    measure(SRLPlusRegressor, 1200)  # loads the compiled search
    for estimator in (SRLPlusRegressor, SRLPlusClassifier):
        for n_rows in ROWS:
            seconds, megabytes = measure(estimator, n_rows)
            print(f"{estimator.__name__}, {n_rows:,} rows: {seconds:.1f} s, {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
