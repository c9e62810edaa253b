"""Make the simulated cohort of tests/comparison/test_statistics.py, and outside answers for it.

python benchmarks/comparison/validation_reference.py RSCRIPT     # needs R's survival, and dcurves
"""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from dcurves import dca
from scipy.special import expit

FIXTURES = Path(__file__).parents[2] / "tests/fixtures"
ROWS, HORIZON, THRESHOLDS = 240, 8.5, [0.09, 0.18, 0.27, 0.45, 0.63]
R = """
library(survival)
d <- read.csv(commandArgs(TRUE)[1]); horizon <- as.numeric(commandArgs(TRUE)[2])
say <- function(name, ...) cat(name, sprintf("%.12g", c(...)), "\\n", sep = ",")
a <- concordance(binary ~ eta, d, weights = weight, influence = 1)
say("binary auc", a$concordance, sqrt(sum(rowsum(a$dfbeta, d$subject)^2)))
y <- Surv(d$survival, d$event)
h <- concordance(y ~ eta, d, weights = weight, reverse = TRUE, influence = 1)
say("survival c", h$concordance, sqrt(sum(rowsum(h$dfbeta, d$subject)^2)))
cox <- coxph(y ~ eta, d, weights = weight, cluster = subject)
say("survival calibration_slope", coef(cox), sqrt(vcov(cox)))
observed <- 1 - summary(survfit(y ~ 1, d, weights = weight), times = horizon)$surv
say("survival observed", observed)
gap <- function(shift) weighted.mean(1 - (1 - d$risk)^exp(shift), d$weight) - observed
say("survival calibration_intercept", uniroot(gap, c(-3, 3), tol = 1e-12)$root)
w <- rttright(y ~ 1, d, weights = weight, times = horizon, renorm = FALSE)
case <- d$survival <= horizon; called <- d$risk >= 0.3
say("survival brier", sum(w * (case - d$risk)^2) / sum(w))
say("survival sensitivity", weighted.mean(called, w * case))
say("survival specificity", weighted.mean(!called, w * !case))
say("survival ppv", weighted.mean(case, w * called))
zph <- cox.zph(coxph(y ~ poly(eta, 2) + years, d))$table
say("hazards chi_squared", zph[, "chisq"])
say("hazards df", zph[, "df"])
say("hazards p", zph[, "p"])
"""


def cohort() -> pd.DataFrame:
    """The predictions are too extreme and too low; times and predictions have ties."""
    random = np.random.default_rng(0)
    eta = random.normal(-0.3, 1, ROWS).round(1)
    truth, years = 0.3 + 0.7 * eta, random.uniform(1, 3, ROWS).round(1)
    time, end = random.exponential(12 * np.exp(-truth)), random.exponential(25, ROWS)
    return pd.DataFrame(
        {
            "subject": np.arange(ROWS) // 2,
            "weight": random.uniform(0.5, 3, ROWS).round(1),
            "eta": eta,
            "regression": (truth + random.normal(size=ROWS)).round(2),
            "binary": 1 * (truth > random.logistic(size=ROWS)),
            "multiclass": np.digitize(truth + random.logistic(size=ROWS), [-0.7, 0.7]),
            "count": random.poisson(years * np.exp(truth)),
            "years": years,
            "survival": np.ceil(np.minimum(time, end)).astype(int),
            "event": 1 * (time < end),
            "risk": -np.expm1(-0.6 * np.exp(eta)).round(4),
        }
    )


def net_benefit(table: pd.DataFrame, **options: object) -> list[list[float]]:
    curves = dca(table, modelnames=["p"], thresholds=THRESHOLDS, **options)
    return [THRESHOLDS, curves.query("model == 'p'")["net_benefit"].tolist()]


if __name__ == "__main__":
    table, path = cohort(), FIXTURES / "validation_cohort.csv"
    table.to_csv(path, index=False)
    command = [sys.argv[1], "-", path, str(HORIZON)]
    printed = subprocess.run(command, input=R, text=True, stdout=subprocess.PIPE, check=True).stdout
    lines = (line.strip(",").split(",") for line in printed.splitlines())
    times = {"outcome": "event", "time": HORIZON, "time_to_outcome_col": "survival"}
    answers = {
        "R": {name: list(map(float, values)) for name, *values in lines},
        "dcurves": {
            "binary": net_benefit(table.assign(p=expit(table["eta"])), outcome="binary"),
            "survival": net_benefit(table.assign(p=table["risk"]), **times),
        },
    }
    (FIXTURES / "validation_reference.json").write_text(json.dumps(answers, indent=1) + "\n")
