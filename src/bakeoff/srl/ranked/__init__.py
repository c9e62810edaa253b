"""The sparsity-ranked lasso: its candidates, their weights, and its estimators."""
