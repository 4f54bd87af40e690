"""What a move is worth, and what to change: `coach`, `advise` and `review`.

`coach` amends a bot with `tips`, and has the tournament play each amendment. `advise` and `review` ask the `judge`,
which plays each move out in imagined deals.
"""
