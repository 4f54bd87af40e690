"""Play any legal move, each as likely as the next.

The floor that every idea should beat. `view.choice` draws from the seat's own stream, so a seed repeats the run.
"""

from chickensim import Move, View


def choose(view: View) -> Move:
    return view.choice(view.moves)
