"""A fitted model in words, tables and plots."""
