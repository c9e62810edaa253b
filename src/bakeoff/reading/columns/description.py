"""What reports and model.json may say of a column: nothing that is one person's own."""

import math
from typing import Any

from bakeoff.reading import limits
from bakeoff.reading.columns.column import Column


def describe(column: Column) -> dict[str, Any]:
    missing = int(len(column.codes) - column.counts.sum())
    if column.is_factor:
        common = column.distinct[column.counts >= limits.FEWEST_TO_NAME].tolist()
        count = len(column.distinct)
        return {"kind": "factor", "missing": missing, "levels": common, "level_count": count}
    return {
        "kind": "number",
        "missing": missing,
        "unit": column.unit,
        "range": _rounded_outward(float(column.distinct[0]), float(column.distinct[-1])),
        "date_form": column.date_form and column.date_form.model_dump(),
    }


def _rounded_outward(low: float, high: float) -> list[float]:
    """To a power of ten between a fiftieth and a fifth of the range."""
    power = max(math.floor(math.log10(high - low or abs(high)) - math.log10(5)), -300)
    step = 10.0**power
    ends = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    first, last = (float(f"{end}e{power}") for end in ends)
    return [min(first, low), max(last, high)]
