"""Positions that a person types in: what was said, and the tables that agree with it."""
