"""exp and log in plain arithmetic, since a loop that calls the C library is not vectorised.

Each is a Padé approximant, on a range so narrow that its error is only that of rounding.
benchmarks/estimators/elementary.py measures what they save of a whole logistic fit.
"""

import numpy as np

from bakeoff.srl.solver.kernels import compiled

LOG_2 = np.log(2)
ROOT_2 = np.sqrt(2)


@compiled
def exp(x: float) -> float:
    """The exponential of x, which is first clipped to -700 and 700."""
    x = min(max(x, -700.0), 700.0)
    twos = np.floor(x / LOG_2 + 0.5)
    power = np.int64((np.int32(twos) + 1023) << 52).view(np.float64)  # the bits of 2**twos
    rest = x - twos * LOG_2
    square = rest * rest
    even = 665280 + square * (75600 + square * (840 + square))
    odd = rest * (332640 + square * (10080 + square * 42))
    return power * (1 + 2 * odd / (even - odd))


@compiled
def log(x: float) -> float:
    """The logarithm of x from 1 to 2, by way of the inverse hyperbolic tangent."""
    tanh = (x - ROOT_2) / (x + ROOT_2)
    square = tanh * tanh
    above = 225225 - square * (345345 - square * (147455 - square * 15159))
    below = 6435 - square * (12012 - square * (6930 - square * (1260 - square * 35)))
    return LOG_2 / 2 + 2 * tanh * above / (35 * below)
