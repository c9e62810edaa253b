"""What every kind of outcome provides."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np


@dataclass(frozen=True)
class Outcome:
    values: np.ndarray  # floats; a class is its position, so the positive one of two is 1

    task: ClassVar[str]

    def __len__(self) -> int:
        return len(self.values)

    def class_rows(self) -> list[np.ndarray]:
        """For each class in order, which rows have it. A number has no classes."""
        return []
