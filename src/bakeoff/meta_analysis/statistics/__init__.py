"""Statistics on data frames of scores and predictions."""
