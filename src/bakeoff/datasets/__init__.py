"""Datasets: where they come from, and how they are cleaned and split."""
