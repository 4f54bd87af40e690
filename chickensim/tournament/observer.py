"""How work in progress talks to whoever started it."""

import sys


class Observer:
    """Notes go to standard error, and progress nowhere. The command line puts a bar in its place."""

    def note(self, text: str) -> None:
        print(text, file=sys.stderr, flush=True)

    def progress(self, fraction: float) -> None:
        pass
