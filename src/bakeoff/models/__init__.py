"""One short file a model: its settings and how it is fitted."""
