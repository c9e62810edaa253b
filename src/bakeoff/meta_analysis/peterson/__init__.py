"""All that exists only for Peterson, McGrath and Cavanaugh (2024)."""
