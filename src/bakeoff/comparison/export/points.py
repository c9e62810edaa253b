"""Whether a column holds whole numbers."""

import numpy as np

from bakeoff.srl.terms.columns import Numeric


def seems_whole(column: Numeric) -> bool:
    """Whether the column holds whole numbers, as far as its summary shows."""
    marks = [column.low, column.first_decile, column.typical, column.last_decile, column.high]
    return not np.mod(marks, 1).any()
