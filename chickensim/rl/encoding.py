"""A view as arrays. Nothing here reads a table, so an observation can hold only what a bot may see."""

import numpy as np
from numpy.typing import NDArray

from chickensim.bot.view import View
from chickensim.rules import Rules
from chickensim.tiles import Move


class Encoding:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        numbers, tiles, seats = rules.highest + 1, rules.tile_count, rules.players
        self._numbers = numbers
        self.action_count = numbers * numbers
        set_points = sum(rules.points(high, low) for high in range(numbers) for low in range(high + 1))
        # Each part's length, and the most that a cell of it can hold.
        parts = {
            "hand": (tiles, 1),
            "played": (tiles, 1),
            "ends": (numbers, rules.highest),
            "foot": (numbers, 1),
            "toes_left": (1, max(rules.arms, rules.toes)),
            "double": (numbers, 1),
            "yard_size": (1, tiles),
            "hand_sizes": (seats, tiles),
            "played_by": (seats * tiles, 1),
            "lacked": (seats * numbers, 1),
            "rounds_left": (1, len(rules.doubles)),
            "totals": (seats, len(rules.doubles) * max(set_points, rules.out_on_double)),
        }
        self.most = np.concatenate([np.full(length, most, np.float32) for length, most in parts.values()])
        self.parts: dict[str, slice] = {}
        start = 0
        for name, (length, _) in parts.items():
            self.parts[name] = slice(start, start + length)
            start += length

    def action_of(self, move: Move) -> int:
        return move.covers * self._numbers + move.leaves

    def observation(self, view: View) -> NDArray[np.float32]:
        whole = np.zeros_like(self.most)
        part = {name: whole[cells] for name, cells in self.parts.items()}
        players = view.players
        from_me = [(view.seat + step) % players for step in range(players)]
        part["hand"][[tile._index for tile in view.hand]] = 1
        part["played"][[tile._index for tile in view.played]] = 1
        part["ends"][:] = [view.ends(number) for number in range(self._numbers)]
        part["foot"][view.foot] = view.toes_left > 0
        part["toes_left"][0] = view.toes_left
        part["double"][view.double] = 1
        part["yard_size"][0] = view.yard_size
        part["hand_sizes"][:] = [view.hand_size(seat) for seat in from_me]
        part["rounds_left"][0] = view.rounds_left
        part["totals"][:] = [view.total(seat) for seat in from_me]

        played_by, lacked = part["played_by"].reshape(players, -1), part["lacked"].reshape(players, -1)
        for turn in view.history:
            place, move = (turn.seat - view.seat) % players, turn.move
            if move is not None:
                played_by[place, move.tile._index] = 1
            if turn.drew or move is None:
                lacked[place] = 0
                lacked[place, list(turn.wanted)] = 1
        return whole
