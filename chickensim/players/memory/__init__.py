"""A Python bot's memory: each seat starts each game with the bot as its import left it, and keeps its own changes.

The bot is imported once, although many seats take turns with it. `inventory` lists the `parts` of it that can change,
and `library` those of the process around it. `import_state` puts a seat's changes into those parts for the length of
one call, and then has the `watcher` look for new ones. `caches` lets the seats share a `functools.cache` where no move
can tell. `seats` keeps each seat's changes and questions, and catches up with compiled code.
"""
