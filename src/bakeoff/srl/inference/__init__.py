"""Confidence intervals that allow for the search. docs/methods/intervals.md has the formulas."""
