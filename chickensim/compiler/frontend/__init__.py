"""Passes over a bot's syntax trees."""
