"""Single-observer IS-MCTS (Cowling, Powley and Whitehouse 2012)."""

from __future__ import annotations

import math
import random

from chickensim import Move, View


class Node:
    def __init__(self, move: Move | None = None, parent: Node | None = None, seat: int = -1):
        self.move = move
        self.parent = parent
        self.seat = seat
        self.children: dict[tuple[int, Move], Node] = {}
        self.visits = 0
        self.avail = 1
        self.total = 0.0

    def ucb(self, c: float) -> float:
        return self.total / self.visits + c * math.sqrt(math.log(self.avail) / self.visits)


def rollout(view: View) -> Move:
    return max(view.moves, key=lambda m: m.points)


def search(root: Node, view: View, iterations: int, c: float) -> None:
    for _ in range(iterations):
        world = view.sample()
        node = root
        while not world.over:
            seat = world.seat
            untried = [m for m in world.moves if (seat, m) not in node.children]
            if untried:
                move = random.choice(untried)
                child = Node(move, node, seat)
                node.children[(seat, move)] = child
                world.play(move)
                node = child
                break
            legal = [node.children[(seat, m)] for m in world.moves]
            for child in legal:
                child.avail += 1
            node = max(legal, key=lambda n: n.ucb(c))
            world.play(node.move)
        world.play_out(rollout)
        while node is not None:
            node.visits += 1
            if node.parent is not None:
                node.total += world.margin(node.seat)
            node = node.parent


def choose(view: View, iterations: int = 200, c: float = 30.0) -> Move:
    root = Node()
    search(root, view, iterations, c)
    return max(root.children.values(), key=lambda n: n.visits).move
