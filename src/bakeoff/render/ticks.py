"""Round numbers along a range."""

from math import ceil, floor, log10


def round_ticks(low: float, high: float, about: int) -> list[float]:
    """The multiples between `low` and `high` of 1, 2 or 5 times a power of ten."""
    if not high > low:
        return [low]
    rough = (high - low) / about
    power = floor(log10(rough))
    digit = min((1, 2, 5, 10), key=lambda each: abs(log10(each / rough) + power))
    step = digit * 10.0**power
    multiples = range(ceil(low / step - 1e-9), floor(high / step + 1e-9) + 1)
    return [float(f"{multiple * digit}e{power}") for multiple in multiples]
