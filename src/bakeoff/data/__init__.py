"""Where datasets come from, and how they are cleaned and split."""
