"""A standing competition among other people's bots.

`api` reads the `submissions` into the `register`, has each new entry pass `admission`, plays the `pairs` that are
missing, works out the `table`, asks for `advice`, and writes the `pages`.
"""
