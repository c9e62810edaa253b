"""Statistics on data frames of scores and predictions. Knows no model and no path."""
