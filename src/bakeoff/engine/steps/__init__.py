"""What the workflow's rules call: read files, call a library, write files."""
