"""How well one model predicts rows that it has not seen."""
