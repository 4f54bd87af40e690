"""From what a user types to a bot that can be asked for a move.

`naming` runs in the user's own process and never runs a bot's code. `loader`, `player` and `admission` do, so they
belong in a worker.
"""
