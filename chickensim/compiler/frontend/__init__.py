"""Passes over a bot's functions and their syntax trees. None of them knows a type or writes an instruction."""
