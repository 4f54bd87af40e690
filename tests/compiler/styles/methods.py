"""A class with methods."""


class Planner:
    def __init__(self, view):
        self.view = view

    def worth(self, move):
        return move.points + len(self.view.hand.showing(move.leaves))


def choose(view):
    return max(view.moves, key=Planner(view).worth)
