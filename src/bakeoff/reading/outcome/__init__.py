"""What the outcome's columns mean: a rule that is learned in training, and applied to any rows."""
