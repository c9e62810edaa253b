"""Penalised paths on a design matrix, compiled by numba."""
