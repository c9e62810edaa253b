"""One short file a kind of model. Each defines the class `Kind`."""
