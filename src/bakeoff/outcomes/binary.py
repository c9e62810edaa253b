"""One of two classes, coded 0 and 1."""

import numpy as np

from bakeoff.outcomes.base import Outcome


class Binary(Outcome):
    task = "binary"

    def class_rows(self) -> list[np.ndarray]:
        return [self.values == 0, self.values == 1]
