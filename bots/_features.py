"""A view as the rows of numbers that `champion`'s network reads: one for the table, each number and each move.

Each value is divided so that it is about 1, and `1.0 *` makes a float of a truth or a count.
Any change here needs new weights: see docs/strong-bots.md.
"""

from typing import NamedTuple

import numpy as np

from chickensim import TileSet, View
from chickensim.bots._evidence import holding_chances, plausible_counts, read_history

TABLE_FEATURES = 32
NUMBER_FEATURES = 32
MOVE_FEATURES = 16

# Under house rules a value may lie far beyond any that training met.
_CEILING = np.float32(5)


class Features(NamedTuple):
    table: np.ndarray  # a single row
    numbers: np.ndarray
    moves: np.ndarray  # in the order of view.moves


def describe(view: View) -> Features:
    evidence = read_history(view)
    chances = holding_chances(view, evidence.may_show)
    fitting, fitting_twice = fitting_tiles(view)
    return Features(
        _describe_table(view, fitting),
        _describe_numbers(view, evidence.may_double, evidence.lightest, chances, fitting, fitting_twice),
        _describe_moves(view, chances, fitting, fitting_twice),
    )


def fitting_tiles(view: View) -> tuple[TileSet, TileSet]:
    """The tiles off the table that fit an end, and those that fit two different ends, whatever foot is under way."""
    fitting, fitting_twice = view.hand - view.hand, view.hand - view.hand
    for number in range(view.rules.highest + 1):
        if view.ends(number):
            showing = (view.hand | view.unseen).showing(number)
            fitting_twice |= fitting & showing
            fitting |= showing
    return fitting, fitting_twice


def store(rows: np.ndarray, row: int, values: tuple[float, ...]) -> None:
    for column in range(len(values)):
        rows[row, column] = min(np.float32(values[column]), _CEILING)


def set_scale(view: View) -> float:
    """Shrinks the counts and points of a set beyond double-9 to the size that the network knows."""
    return min(1.0, 9 / view.rules.highest)


def count_spare_toes(view: View, number: int) -> int:
    """How many tiles a foot on this number would have to spare. Below 0, it could never be finished."""
    others = (view.hand | view.unseen).showing(number)
    return len(others - others.doubles) - (view.ends(number) == 0) - view.rules.toes


def _odds_of_holding(view: View, chance: float, number: int) -> float:
    """Roughly, the odds that a seat holds at least one tile that shows the number."""
    return len(view.unseen.showing(number)) * chance / (1.05 - chance)


def _describe_table(view: View, fitting: TileSet) -> np.ndarray:
    hand, unseen, players, scale = view.hand, view.unseen, view.players, set_scale(view)
    next_size = view.hand_size((view.seat + 1) % players)
    smallest = next_size
    for step in range(2, players):
        smallest = min(smallest, view.hand_size((view.seat + step) % players))
    held_share = 1 - view.yard_size / len(unseen)
    drawable = min(max(view.yard_size - view.rules.reserve, 0), 45)

    open_numbers = blocking_mine = blocking_unseen = blocking_now = 0
    for number in range(view.rules.highest + 1):
        blocking, is_open = count_spare_toes(view, number) < 0, view.ends(number) > 0
        open_numbers += is_open
        blocking_mine += blocking * len(hand.doubles.showing(number))
        blocking_unseen += blocking * len(unseen.doubles.showing(number))
        blocking_now += blocking * is_open * len(unseen.doubles.showing(number))

    values = (
        # The table and the yard.
        1.0 * (players == 2),
        1 / (players - 1),
        players / 4,
        drawable / 20,
        1.0 * (drawable == 0),
        3 / (3 + drawable),
        1.0 * (view.rules.reserve > 0),
        # The race to go out.
        len(hand) / 8,
        2 / len(hand),
        next_size / 8,
        1.5 / next_size,
        1.5 / view.hand_size(view.seat - 1),
        1.5 / smallest,
        (len(unseen) - view.yard_size) / (players - 1) / 8,
        1.0 * (len(hand) <= smallest),
        # The points at stake.
        view.points(hand) * scale / 60,
        view.points(unseen) * held_share / (players - 1) * scale / 60,
        # What can be played.
        view.toes_left / 3,
        1.0 * (view.toes_left > 0),
        1.0 * (view.toes_left == 1),
        len(hand & fitting) / 4,
        len(unseen & fitting) / len(unseen),
        open_numbers / 5,
        view.rules.double_blank * scale / 50,
        # The doubles that are still to come.
        len(hand.doubles) / 2,
        view.points(hand.doubles & fitting) * scale / 20,
        view.points(hand.doubles - fitting) * scale / 20,
        view.points(unseen.doubles & fitting) * held_share * scale / 20,
        view.points(unseen.doubles - fitting) * held_share * scale / 20,
        1.0 * blocking_mine,
        1.0 * blocking_unseen,
        1.0 * blocking_now,
    )
    rows = np.empty((1, TABLE_FEATURES), np.float32)
    store(rows, 0, values)
    return rows


def _describe_numbers(
    view: View,
    may_double: np.ndarray,
    lightest: np.ndarray,
    chances: np.ndarray,
    fitting: TileSet,
    fitting_twice: TileSet,
) -> np.ndarray:
    after, before = (view.seat + 1) % view.players, (view.seat - 1) % view.players
    scale = set_scale(view)
    hand, hidden = view.hand, view.unseen
    plausible = plausible_counts(view, lightest)
    rows = np.empty((view.rules.highest + 1, NUMBER_FEATURES), np.float32)
    for number in range(len(rows)):
        my_double, unseen_double = hand.doubles.showing(number), hidden.doubles.showing(number)
        mine, unseen = hand.showing(number) - my_double, hidden.showing(number) - unseen_double
        double_to_come, spare_toes = len(my_double | unseen_double), count_spare_toes(view, number)
        ends = view.ends(number)
        leading_here = fitting_twice if ends else fitting
        held, plausibly_held, double_places = 0.0, 0.0, 0
        for seat in range(view.players):
            held += chances[seat, number]
            plausibly_held += chances[seat, number] * plausible[seat, number]
            double_places += may_double[seat, number] * (seat != view.seat)
        values = (
            # The number on the table.
            number * scale / 9,
            min(ends, 4) / 2,
            1.0 * (ends > 0),
            1.0 * (ends == 1),
            1.0 * (view.foot == number),
            # My tiles.
            len(mine) / 2,
            1.0 * (len(mine) == 0),
            view.points(mine) * scale / 20,
            len(mine & leading_here) / 2,
            # The unseen tiles.
            len(unseen) * scale / 4,
            1.0 * (len(unseen) == 0),
            1.0 * (len(unseen) == 1),
            view.points(unseen) * held * scale / 20,
            len(unseen & leading_here) / 3,
            len(unseen) * held / 3,
            plausibly_held / 3,
            # The seats after and before mine.
            1 / (1 + _odds_of_holding(view, chances[after, number], number)),
            len(unseen) * chances[after, number] / 2,
            plausible[after, number] * chances[after, number] / 2,
            1.0 * (plausible[after, number] == 0),
            1 / (1 + _odds_of_holding(view, chances[before, number], number)),
            plausible[before, number] * chances[before, number] / 2,
            # The number's double.
            1.0 * len(my_double),
            view.points(my_double) * scale / 20,
            1.0 * len(unseen_double),
            view.points(unseen_double) * held * scale / 20,
            len(unseen_double) * held,
            len(unseen_double) * chances[after, number],
            len(unseen_double) * double_places / (double_places + view.yard_size + 0.5),
            1.0 * double_to_come * (spare_toes < 0),
            1.0 * double_to_come * (spare_toes == 0),
            1.0 * double_to_come * (spare_toes == 1),
        )
        store(rows, number, values)
    return rows


def _describe_moves(view: View, chances: np.ndarray, fitting: TileSet, fitting_twice: TileSet) -> np.ndarray:
    unseen, players, scale = view.unseen, view.players, set_scale(view)
    next_seat, second_seat = (view.seat + 1) % players, (view.seat + 2) % players
    next_odds = second_odds = 0.0
    for number in range(view.rules.highest + 1):
        if view.ends(number):
            next_odds += _odds_of_holding(view, chances[next_seat, number], number)
            second_odds += _odds_of_holding(view, chances[second_seat, number], number)

    rows = np.empty((len(view.moves), MOVE_FEATURES), np.float32)
    for row, move in enumerate(view.moves):
        covers, leaves = move.covers, move.leaves
        rest = view.hand.without(move.tile)
        closes = view.toes_left == 0 and view.ends(covers) == 1
        opens = not move.tile.is_double and view.ends(leaves) == 0
        toes = view.rules.toes if move.tile.is_double else max(view.toes_left - 1, 0)

        on_cover = (rest | unseen).showing(covers)
        on_ends = fitting - (on_cover - fitting_twice) if closes else fitting
        if opens:
            on_ends |= (rest | unseen).showing(leaves)
        for_next = on_cover if toes else on_ends
        for_me = on_cover if toes >= players else on_ends

        next_on_cover = _odds_of_holding(view, chances[next_seat, covers], covers)
        next_on_ends = next_odds - closes * next_on_cover
        next_on_ends += opens * _odds_of_holding(view, chances[next_seat, leaves], leaves)
        second_on_cover = _odds_of_holding(view, chances[second_seat, covers], covers)
        second_on_ends = second_odds - closes * second_on_cover
        second_on_ends += opens * _odds_of_holding(view, chances[second_seat, leaves], leaves)

        values = (
            # The move itself.
            move.points * scale / 10,
            1.0 * move.tile.is_double,
            1.0 * closes,
            1.0 * opens,
            1.0 * (toes > 0),
            1.0 * (toes >= players),
            1.0 * (toes > len(on_cover)),
            # What it leaves me.
            len(rest & on_ends) / 4,
            1.0 * (len(rest & on_ends) == 0),
            1.0 * (len(rest & for_me) == 0),
            len(rest - on_ends) / 3,
            view.points(rest - on_ends) * scale / 20,
            # What it leaves the next two seats.
            len(unseen & for_next) / len(unseen),
            1.0 * (len(unseen & for_next) == 0),
            1 / (1 + (next_on_cover if toes else next_on_ends)),
            (players > 2) / (1 + (second_on_cover if toes > 1 else second_on_ends)),
        )
        store(rows, row, values)
    return rows
