"""A user's own table: reading it, typing its columns, and refusing what would mislead."""
