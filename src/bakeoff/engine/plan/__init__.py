"""The jobs that a config calls for, and where their files lie."""
