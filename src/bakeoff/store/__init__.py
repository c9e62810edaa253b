"""What is kept on disk: keys, records, atomic writes, ownership of files, and the lock."""
