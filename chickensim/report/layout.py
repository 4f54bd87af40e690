"""Where each tile of a round lies on the table.

Points and directions are complex numbers, and the unit is a tile's width. The table grows outwards a piece at a time:
one tile, or a double with all its toes. A piece is only ever put where it is clear of all that is already down, so
tiles cannot overlap. It touches the tile that it covers if any bend allows, and otherwise stands off on a tether.
"""

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.complex128]
Lengths = NDArray[np.float64]

GAP = 0.07
# Far more than rounding a pose for the page can move a corner.
CLEARANCE = 0.03
# Between tiles that are not joined, so that they do not look it.
ELBOW_ROOM = 0.2
TETHER_WIDTH = 0.16
BENDS = np.radians([0, 15, -15, 30, -30, 45, -45, 60, -60, 75, -75])
TETHERS = (0.0, 0.4, 0.8, 1.3, 2.0, 3.0, 4.5, 6.5)
ATTEMPTS = 8

# The middle of each toe's near edge, from the middle of the double's far side, and the toe's angle in degrees.
TOES = {
    1: [(GAP + 0j, 0)],
    2: [(0.27 - 0.53j, -24), (0.27 + 0.53j, 24)],
    3: [(0.38 - 0.93j, -42), (GAP + 0j, 0), (0.38 + 0.93j, 42)],
    4: [(0.02 - 1.46j, -52), (0.21 - 0.52j, -16), (0.21 + 0.52j, 16), (0.02 + 1.46j, 52)],
}


class Slot(NamedTuple):
    """A place for one tile. Slot 0 holds the opening double, and a double's arms or toes come straight after it."""

    parent: int
    is_double: bool


class Pose(NamedTuple):
    """A tile's centre and the direction of play through it: along an ordinary tile, across a double."""

    centre: complex
    heading: complex


class _Boxes(NamedTuple):
    """Rectangles, as arrays that broadcast together."""

    centre: Points
    heading: Points
    half_length: Lengths
    half_width: Lengths


def lay_out(slots: Sequence[Slot], arms: int, toes: int) -> list[Pose]:
    """A pose for every slot. A piece that needed a tether chooses earlier in the next attempt, and the best is kept."""
    depth = [0] * len(slots)
    for index, slot in enumerate(slots[1:], 1):
        depth[index] = depth[slot.parent] + 1
    turn = [depth[index] - 1.5 * slot.is_double for index, slot in enumerate(slots)]

    attempts = []
    for _ in range(ATTEMPTS):
        for index in range(len(slots) - 1, 0, -1):
            turn[slots[index].parent] = min(turn[slots[index].parent], turn[index])
        table = _Tabletop(slots, arms, toes, len(slots))
        strains = {index: table.place(index) for index in sorted(_pieces(slots), key=turn.__getitem__)}
        attempts.append((sum(strains.values()), table))
        if not any(strains.values()):
            break
        for index, strain in strains.items():
            turn[index] -= 2.5 * bool(strain)
    _, best = min(attempts, key=lambda attempt: attempt[0])
    return best.poses()


def lay_out_as_played(slots: Sequence[Slot], arms: int, toes: int, tile_count: int) -> list[Pose]:
    """The same, for a round that is still growing. It is less tidy, but no later tile moves an earlier one."""
    # With no second attempt, more room is what keeps ends from being walled in.
    table = _Tabletop(slots, arms, toes, 2 * tile_count)
    for index in _pieces(slots):
        table.place(index)
    return table.poses()


def _pieces(slots: Sequence[Slot]) -> list[int]:
    """The first slot of each piece that follows the opening."""
    return [index for index, slot in enumerate(slots) if index and not slots[slot.parent].is_double]


class _Tabletop:
    """One attempt at a layout. Box `i` is slot `i`, and the boxes after the slots are their tethers."""

    def __init__(self, slots: Sequence[Slot], arms: int, toes: int, room_for: int) -> None:
        self.slots = slots
        self.foot = _foot(toes)
        # Beyond this distance a line of tiles starts to curl, which keeps the picture small and its pips large.
        self.radius = 3.0 + 1.05 * math.sqrt(room_for)
        count = 2 * len(slots)
        self.boxes = _Boxes(np.zeros(count, complex), np.ones(count, complex), np.zeros(count), np.zeros(count))
        self.down = np.zeros(count, bool)
        self._put(0, _opening(arms))

    def poses(self) -> list[Pose]:
        return [Pose(complex(self.boxes.centre[i]), complex(self.boxes.heading[i])) for i in range(len(self.slots))]

    def place(self, index: int) -> float:
        """Put down the piece that starts at this slot, and return the length of tether that it took."""
        parent, is_double = self.slots[index]
        piece = self.foot if is_double else _TILE
        forward = self.boxes.heading[parent]
        tip = self.boxes.centre[parent] + forward
        turns = np.exp(1j * BENDS)
        headings = forward * turns
        # A bent tile is hinged on the inner corner of the one that it covers.
        hinged = tip + forward * (GAP + 0.5j * np.sign(BENDS) * (1 - turns))

        others = self.down.copy()
        others[parent] = False
        room = np.where(others, ELBOW_ROOM, CLEARANCE)
        for length in TETHERS:
            starts = hinged + length * headings
            tethers = _tethers(tip, starts)
            fits = self._clear(_moved(piece, starts, headings), self.down, room)
            if length:
                fits &= self._clear(tethers, others, room)
            if fits.any():
                best = np.where(fits, self._cost(starts, headings, is_double), np.inf).argmin()
                self._put(index, _row(_moved(piece, starts, headings), best))
                if length:
                    self._put(len(self.slots) + index, _row(tethers, best))
                return length
        return self._place_beyond(index, piece, tip, headings, room)

    def _place_beyond(self, index: int, piece: _Boxes, tip: complex, headings: Points, room: Lengths) -> float:
        """The way out for an end that is walled in: a tether under the wall. Far enough out there is always room."""
        length = 1.0
        while True:
            moved = _moved(piece, tip + length * headings, headings)
            fits = self._clear(moved, self.down, room)
            if fits.any():
                self._put(index, _row(moved, fits.argmax()))
                return length + 2 * TETHERS[-1]
            length += 0.5

    def _cost(self, starts: Points, headings: Points, is_double: bool) -> Lengths:
        """How poor each placing is. The best runs straight, with room ahead, near the middle."""
        ahead = starts + 3.2 * headings
        tiles = self.boxes.centre[: len(self.slots)][self.down[: len(self.slots)]]
        crowding = np.exp(-(np.abs(ahead[:, None] - tiles) ** 2) / 5).sum(axis=1)
        straying = np.maximum(np.hypot(ahead.real / 1.15, ahead.imag * 1.15) - self.radius, 0)
        return (3.0 if is_double else 1.2) * BENDS**2 + 2.0 * crowding + 0.7 * straying + 0.04 * straying**2

    def _clear(self, candidates: _Boxes, among: NDArray[np.bool_], room: Lengths) -> NDArray[np.bool_]:
        """For each row of candidates, whether all its boxes leave each of the chosen boxes its room."""
        radii = self.boxes.half_length + self.boxes.half_width + room
        near = among & (np.abs(self.boxes.centre - candidates.centre[0, 0]) < _reach(candidates) + radii)
        ours = _Boxes._make(field[..., None] for field in candidates)
        theirs = _Boxes(*(field[near] for field in self.boxes))
        return (np.maximum(_separation(ours, theirs), _separation(theirs, ours)) >= room[near]).all(axis=(1, 2))

    def _put(self, index: int, piece: _Boxes) -> None:
        span = slice(index, index + len(piece.centre))
        for field, values in zip(self.boxes, piece, strict=True):
            field[span] = values
        self.down[span] = True


def _separation(first: _Boxes, second: _Boxes) -> Lengths:
    """The wider of the gaps between two boxes along the first one's axes: negative if neither axis parts them."""
    offset = (second.centre - first.centre) * first.heading.conj()
    turn = second.heading * first.heading.conj()
    cos, sin = np.abs(turn.real), np.abs(turn.imag)
    along = np.abs(offset.real) - first.half_length - second.half_length * cos - second.half_width * sin
    across = np.abs(offset.imag) - first.half_width - second.half_length * sin - second.half_width * cos
    return np.maximum(along, across)


def _reach(boxes: _Boxes) -> float:
    """No part of any box is further than this from the first one's centre."""
    return float((np.abs(boxes.centre - boxes.centre[0, 0]) + boxes.half_length + boxes.half_width).max())


def _moved(piece: _Boxes, starts: Points, headings: Points) -> _Boxes:
    """The piece once for each start, a row each."""
    centres = starts[:, None] + headings[:, None] * piece.centre
    return _Boxes(centres, headings[:, None] * piece.heading, piece.half_length, piece.half_width)


def _row(boxes: _Boxes, row: np.intp) -> _Boxes:
    return _Boxes(*(np.broadcast_to(field, boxes.centre.shape)[row] for field in boxes))


def _tethers(tip: complex, starts: Points) -> _Boxes:
    spans = (starts - tip)[:, None]
    return _Boxes(tip + spans / 2, spans / np.abs(spans), np.abs(spans) / 2, np.array([TETHER_WIDTH / 2]))


def _double_with(centre: complex, near_edges: Sequence[tuple[complex, complex]]) -> _Boxes:
    """A crosswise double, then an ordinary tile for each near edge and heading."""
    count = len(near_edges)
    return _Boxes(
        np.array([centre, *(edge + heading for edge, heading in near_edges)]),
        np.array([1 + 0j, *(heading for _, heading in near_edges)]),
        np.array([0.5] + [1.0] * count),
        np.array([1.0] + [0.5] * count),
    )


def _foot(toes: int) -> _Boxes:
    return _double_with(0.5, [(1 + edge, cmath.rect(1, math.radians(angle))) for edge, angle in TOES[toes]])


def _opening(arms: int) -> _Boxes:
    """Evenly spread arms, each as near as the double and its neighbours allow."""
    headings = [cmath.rect(1, math.tau * arm / arms) for arm in range(arms)]
    ring = 0.5 / math.tan(math.pi / arms) if arms > 4 else 0.0
    distances = [max(ring, 0.5 * abs(heading.real) + abs(heading.imag)) + GAP for heading in headings]
    return _double_with(
        0, [(distance * heading, heading) for distance, heading in zip(distances, headings, strict=True)]
    )


_TILE = _Boxes(np.array([1 + 0j]), np.array([1 + 0j]), np.array([1.0]), np.array([0.5]))
