"""What the commands, the Snakefile and a user's Python call."""
