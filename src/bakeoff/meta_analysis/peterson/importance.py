"""Which columns a forest leans on."""

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor


def forest_importances(columns: pd.DataFrame, outcome: np.ndarray, seed: int) -> pd.Series:
    """Each column's share of the impurity that 500 trees remove. For 0/1 outcomes it is Gini's."""
    forest = RandomForestRegressor(n_estimators=500, random_state=seed)
    return pd.Series(forest.fit(columns.to_numpy(), outcome).feature_importances_, columns.columns)
