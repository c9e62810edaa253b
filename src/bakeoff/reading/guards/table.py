"""A typed table, as every guard sees it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from bakeoff.outcomes import Outcome
from bakeoff.reading import limits
from bakeoff.reading.columns.column import Column
from bakeoff.reading.guards.pairs import agreement, first_rows, row_groups
from bakeoff.reading.lexicon import label_text
from bakeoff.reading.outcome.rule import OutcomeRule
from bakeoff.reading.user_file import UserFile

CLUSTERING_LEVEL = 0.01  # of the F test that an outcome differs between groups


@dataclass(frozen=True)
class Table:
    """The rows that count, each once. The properties describe any kind of outcome alike."""

    columns: dict[str, Column]  # all but the target, also those that are no predictors
    predictors: dict[str, Column]
    outcome: Outcome
    rule: OutcomeRule
    spec: UserFile

    @cached_property
    def target(self) -> Column:
        """The target's numbers, or the names of its classes."""
        values = pd.Series(self.outcome.values, name=self.rule.target)
        if self.rule.classes:
            values = values.map(dict(enumerate(self.rule.classes))).astype("category")
        return Column(values)

    @cached_property
    def outcome_codes(self) -> np.ndarray:
        """Equal numbers for the rows whose whole outcome is the same."""
        return row_groups([self.target.codes, self.outcome.events().astype(int)])

    @cached_property
    def quantities(self) -> list[Column]:
        """The numbers that are predicted: the target's, and any rate. Classes have none."""
        if self.outcome.class_rows():
            return []
        means = self.outcome.as_means()[0]
        if np.array_equal(means, self.outcome.values):
            return [self.target]
        return [self.target, Column(pd.Series(means))]

    @cached_property
    def ranks(self) -> np.ndarray:
        """Each predictor's ranks, scaled to a variance of 1. A missing value is the lowest."""
        ranks = np.nan_to_num([column.ranks for column in self.predictors.values()])
        return ranks / np.maximum(ranks.std(axis=1, keepdims=True), 1e-300)

    @cached_property
    def agreements(self) -> dict[str, float]:
        """For each predictor, the chance that two rows have the same value."""
        return {name: agreement(column.codes) for name, column in self.predictors.items()}

    @cached_property
    def originals(self) -> np.ndarray:
        """The positions of the rows that do not repeat the predictors of an earlier row."""
        return first_rows([column.codes for column in self.predictors.values()])

    def why_unfit(self, key: Column) -> str | None:
        """Say why these groups cannot make the test parts, if they cannot."""
        rows = len(key.codes)
        parts = {"in all": key.codes}
        for label, members in zip(self.rule.classes, self.outcome.class_rows(), strict=True):
            parts[f"of class {label!r}"] = key.codes[members]
        for which, groups in parts.items():
            count = len(np.unique(groups))
            if count < limits.PARTS:
                return (
                    f"{key.name!r} has {count} groups with rows {which}; at least "
                    f"{limits.PARTS} are needed, one for each test part"
                )
        if key.counts.max() > rows / 2:
            return (
                f"the group {label_text(key.distinct[key.counts.argmax()])!r} of {key.name!r} has "
                f"{key.counts.max():,} of the {rows:,} rows, so one test part would be most of them"
            )
        return None

    def clustering(
        self, groups: np.ndarray, rows: np.ndarray, beyond: Sequence[Column] = ()
    ) -> float:
        """Give the share of the outcome's variance between these rows' groups; 0 if by chance.

        A trend in the columns `beyond` is taken out first.
        """
        if self.quantities:
            signals = [self.outcome.values, *(rate.ranks for rate in self.quantities[1:])]
        else:
            signals = [members.astype(float) for members in self.outcome.class_rows()[1:]]
        if beyond:
            trends = np.nan_to_num([np.ones(len(groups)), *(each.ranks for each in beyond)]).T
            signals = [each - trends @ np.linalg.lstsq(trends, each)[0] for each in signals]
        level = CLUSTERING_LEVEL / len(signals)
        return max(_between_groups(groups[rows], each[rows], level) for each in signals)


def _between_groups(groups: np.ndarray, values: np.ndarray, level: float) -> float:
    """Give the adjusted R² of a one-way analysis of variance, or 0 if its F test fails."""
    from scipy.special import fdtrc  # slow to import, and most tables have no groups to test

    sizes = np.bincount(groups)
    centred = values - values.mean()
    total = centred @ centred
    df_between = np.count_nonzero(sizes) - 1
    df_within = len(groups) - 1 - df_between
    if total == 0 or df_within == 0:
        return 0.0
    between = np.sum(np.bincount(groups, centred) ** 2 / np.maximum(sizes, 1))
    error = max(total - between, 1e-12 * total) / df_within
    if fdtrc(df_between, df_within, between / df_between / error) < level:
        return float(1 - error / centred.var(ddof=1))
    return 0.0
