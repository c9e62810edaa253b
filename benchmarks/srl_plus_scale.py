"""How srl_plus's time grows with the rows of a simulated table of 15 columns."""

import time

import numpy as np
from sklearn.datasets import make_friedman1

from bakeoff.srl import SRLPlusClassifier, SRLPlusRegressor


def seconds(estimator, n_rows):
    X, y = make_friedman1(n_rows, 15, noise=1, random_state=0)
    y = y > np.median(y) if estimator is SRLPlusClassifier else y
    start = time.process_time()
    estimator().fit(X, y)
    return time.process_time() - start


def main():
    seconds(SRLPlusRegressor, 100)  # loads the compiled search
    for estimator in (SRLPlusRegressor, SRLPlusClassifier):
        short, long = seconds(estimator, 20_000), seconds(estimator, 200_000)
        print(
            f"{estimator.__name__}: {short:.1f} CPU seconds for 20,000 rows and {long:.1f} for "
            f"200,000, which is {long / short:.1f} times as many"
        )


if __name__ == "__main__":
    main()
