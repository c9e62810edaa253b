"""From raw columns to the pieces that terms are made of."""
