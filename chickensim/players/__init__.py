"""Bots that are ready to sit, and the one way to ask them for a move.

`preparation` turns what the user named into a `Player`. `asking` gets a move from one: it tries the compiled code,
rewinds, and asks Python. `move_check` holds the answer against the rules, and `blame` turns whatever went wrong into
a fault. `trial` and `audit` compare compiled code with Python, before a run and during it. Bots that play in other
processes are in `external`.

All of this runs a bot's code, so it belongs in a worker, where a supervisor can end a bot that hangs.
"""
