"""A round as data, and back into positions."""
