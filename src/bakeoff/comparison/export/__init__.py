"""A stored model in another language."""
