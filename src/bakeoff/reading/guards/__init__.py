"""Named rules that refuse a table whose scores would be wrong."""
