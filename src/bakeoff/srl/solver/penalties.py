"""The penalties: lasso, MCP and SCAD, each with an optional ridge part."""

from dataclasses import dataclass

import numpy as np

from bakeoff.srl.solver.kernels import compiled

LASSO, MCP, SCAD = range(3)
SHAPES = {"lasso": LASSO, "mcp": MCP, "scad": SCAD}


@dataclass(frozen=True)
class Penalty:
    shape: str = "lasso"
    l1_ratio: float = 1.0
    concavity: float = 3.0

    @property
    def is_plain_lasso(self) -> bool:
        return self.shape == "lasso" and self.l1_ratio == 1


@compiled
def shrink(shape: int, score: float, threshold: float, ridge: float, concavity: float) -> float:
    """A standardised term's penalised coefficient, given its unpenalised one."""
    size = abs(score)
    if size <= threshold * (1 + 1e-12):
        return 0.0
    if shape == LASSO or (shape == SCAD and size <= threshold * (2 + ridge)):
        size = (size - threshold) / (1 + ridge)
    elif size > concavity * threshold * (1 + ridge):
        size = size / (1 + ridge)
    elif shape == MCP:
        size = (size - threshold) / (1 + ridge - 1 / concavity)
    else:
        size = (size - concavity * threshold / (concavity - 1)) / (1 + ridge - 1 / (concavity - 1))
    return np.copysign(size, score)
