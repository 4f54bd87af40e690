"""IS-MCTS that keeps its subtree between moves."""

from ismcts import Node, search

from chickensim import Move, View


class Bot:
    def __init__(self, iterations: int = 200, c: float = 30.0):
        self.iterations, self.c = iterations, c
        self.root = None
        self.seen = 0

    def choose(self, view: View) -> Move:
        root = self.root
        if root is not None:
            for turn in view.history[self.seen :]:
                if turn.move is not None and (turn.seat, turn.move) in root.children:
                    root = root.children[(turn.seat, turn.move)]
        if root is None or root is self.root:
            root = Node()
        root.parent = None
        search(root, view, self.iterations, self.c)
        self.root, self.seen = root, len(view.history)
        legal = [root.children[(view.seat, m)] for m in view.moves if (view.seat, m) in root.children]
        return max(legal, key=lambda n: n.visits).move

    def round_over(self, view: View) -> None:
        self.root = None
