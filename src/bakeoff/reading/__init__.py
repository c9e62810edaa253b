"""A user's table: its file, its columns, its schema, and the guards against wrong answers."""
