"""A study's config, from its files to one validated object."""
