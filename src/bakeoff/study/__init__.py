"""The validated config, the fits that it calls for, and where their files lie."""
