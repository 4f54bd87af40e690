"""The inputs that every network has: a row of features for the table, for each number and for each move.

Each value is divided so that it is about 1, and `1.0 *` makes a float of a truth or a count. The order of a class's
fields is that of the network's inputs. Any change to a value or to the order needs new weights: see
docs/strong-bots.md.
"""

from typing import NamedTuple

import numpy as np

from chickensim import Tile, TileSet, View
from chickensim.bots._evidence import Evidence, holding_chances, read_history

# Under house rules a value may lie far beyond any that training met.
_CEILING = np.float32(5)


class Features(NamedTuple):
    """The features of one position, as float32 matrices, and then what they were worked out from."""

    table: np.ndarray  # a single row of TableFeatures
    numbers: np.ndarray  # a row of NumberFeatures by number, which is garbage for one that `describe` leaves out
    moves: np.ndarray  # a row of MoveFeatures for each of view.moves
    evidence: Evidence
    chances: np.ndarray  # from `holding_chances`
    fitting: TileSet  # these two are from `fitting_tiles`
    fitting_twice: TileSet


def describe(view: View, every_number: bool = False) -> Features:
    """The features of a position. Unless `every_number` is set, only those that a move covers or leaves get a row."""
    evidence = read_history(view)
    chances = holding_chances(view, evidence.may_show)
    fitting, fitting_twice = fitting_tiles(view)
    numbers = (2 << view.rules.highest) - 1 if every_number else _numbers_in_play(view)
    return Features(
        _describe_table(view, fitting),
        _describe_numbers(view, numbers, evidence.may_double, evidence.plausible, chances, fitting, fitting_twice),
        _describe_moves(view, chances, fitting, fitting_twice),
        evidence,
        chances,
        fitting,
        fitting_twice,
    )


def _numbers_in_play(view: View) -> int:
    """A bit for each number that some move covers or leaves."""
    numbers = 0
    for move in view.moves:
        numbers |= 1 << move.covers | 1 << move.leaves
    return numbers


def fitting_tiles(view: View) -> tuple[TileSet, TileSet]:
    """The tiles off the table that fit an end, and those that fit two different ends, whatever foot is under way."""
    fitting, fitting_twice = view.hand - view.hand, view.hand - view.hand
    for number in range(view.rules.highest + 1):
        showing = (view.hand | view.unseen).showing(_only_if(view.ends(number) > 0, number))
        fitting_twice |= fitting & showing
        fitting |= showing
    return fitting, fitting_twice


def _only_if(condition: bool, number: int) -> int:
    """The number, or else one that no tile shows. This saves a branch that the CPU could not foresee."""
    return number if condition else -1


def store(rows: np.ndarray, row: int, values: tuple[float, ...]) -> None:
    """Write features into a row, each capped at the ceiling."""
    for column in range(len(values)):
        rows[row, column] = min(np.float32(values[column]), _CEILING)


def set_scale(view: View) -> float:
    """The factor that shrinks the counts and points of a set beyond double-9 to the size that the networks know."""
    return min(1.0, 9 / view.rules.highest)


def count_spare_toes(view: View, number: int) -> int:
    """How many tiles a foot on this number would have to spare. Below 0, it could never be finished."""
    others = (view.hand | view.unseen).showing(number)
    return len(others - others.doubles) - (view.ends(number) == 0) - view.rules.toes


def _odds_of_holding(view: View, chance: float, number: int) -> float:
    """Roughly, the odds that a seat holds at least one tile that shows the number."""
    return len(view.unseen.showing(number)) * chance / (1.05 - chance)


class TableFeatures(NamedTuple):
    """The features that all the moves of a position share. A tile "fits" if it shows the number of an open end."""

    # The table and the yard.
    is_duel: float
    per_opponent: float
    players: float
    drawable: float  # tiles in the yard, less the reserve
    cannot_draw: float
    inverse_drawable: float
    has_reserve: float
    # The race to go out.
    my_size: float
    inverse_my_size: float
    next_size: float
    inverse_next_size: float
    inverse_previous_size: float
    inverse_smallest_size: float  # of the others' hands
    mean_other_size: float
    mine_is_smallest: float
    # The points at stake.
    my_points: float
    mean_other_points: float  # expected
    # What can be played.
    toes_left: float
    in_foot: float
    last_toe: float
    my_fitting: float
    unseen_fitting_share: float
    open_numbers: float
    double_blank_points: float
    # The doubles that are still to come.
    my_doubles: float
    my_fitting_double_points: float
    my_stranded_double_points: float  # stranded tiles fit no end
    their_fitting_double_points: float  # expected, in the others' hands
    their_stranded_double_points: float
    my_blocking_doubles: float  # those whose foot could never be finished
    unseen_blocking_doubles: float
    unseen_blocking_doubles_that_fit: float


TABLE_FEATURES = len(TableFeatures._fields)


def _describe_table(view: View, fitting: TileSet) -> np.ndarray:
    hand, unseen, players, scale = view.hand, view.unseen, view.players, set_scale(view)
    next_size = view.hand_size((view.seat + 1) % players)
    smallest = next_size
    for step in range(2, players):
        smallest = min(smallest, view.hand_size((view.seat + step) % players))
    held_share = 1 - view.yard_size / len(unseen)
    drawable = min(max(view.yard_size - view.rules.reserve, 0), 45)

    open_numbers, blocking = 0, TileSet()
    for number in range(view.rules.highest + 1):
        open_numbers += view.ends(number) > 0
        blocking |= (hand | unseen).showing(_only_if(count_spare_toes(view, number) < 0, number)).doubles

    values = TableFeatures(
        is_duel=1.0 * (players == 2),
        per_opponent=1 / (players - 1),
        players=players / 4,
        drawable=drawable / 20,
        cannot_draw=1.0 * (drawable == 0),
        inverse_drawable=3 / (3 + drawable),
        has_reserve=1.0 * (view.rules.reserve > 0),
        my_size=len(hand) / 8,
        inverse_my_size=2 / len(hand),
        next_size=next_size / 8,
        inverse_next_size=1.5 / next_size,
        inverse_previous_size=1.5 / view.hand_size(view.seat - 1),
        inverse_smallest_size=1.5 / smallest,
        mean_other_size=(len(unseen) - view.yard_size) / (players - 1) / 8,
        mine_is_smallest=1.0 * (len(hand) <= smallest),
        my_points=view.points(hand) * scale / 60,
        mean_other_points=view.points(unseen) * held_share / (players - 1) * scale / 60,
        toes_left=view.toes_left / 3,
        in_foot=1.0 * (view.toes_left > 0),
        last_toe=1.0 * (view.toes_left == 1),
        my_fitting=len(hand & fitting) / 4,
        unseen_fitting_share=len(unseen & fitting) / len(unseen),
        open_numbers=open_numbers / 5,
        double_blank_points=view.rules.double_blank * scale / 50,
        my_doubles=len(hand.doubles) / 2,
        my_fitting_double_points=view.points(hand.doubles & fitting) * scale / 20,
        my_stranded_double_points=view.points(hand.doubles - fitting) * scale / 20,
        their_fitting_double_points=view.points(unseen.doubles & fitting) * held_share * scale / 20,
        their_stranded_double_points=view.points(unseen.doubles - fitting) * held_share * scale / 20,
        my_blocking_doubles=1.0 * len(hand & blocking),
        unseen_blocking_doubles=1.0 * len(unseen & blocking),
        unseen_blocking_doubles_that_fit=1.0 * len(unseen & blocking & fitting),
    )
    rows = np.empty((1, TABLE_FEATURES), np.float32)
    store(rows, 0, values)
    return rows


class NumberFeatures(NamedTuple):
    """The features of one number of the set. Its double is counted apart from its other tiles."""

    # The number on the table.
    pips: float
    ends: float
    is_open: float
    has_one_end: float
    is_foot: float
    # My tiles.
    my_tiles: float
    i_have_none: float
    my_points: float
    my_openers: float  # tiles that fit another end, and so would leave this number
    # The unseen tiles.
    unseen_tiles: float
    none_unseen: float
    one_unseen: float
    their_points: float  # expected, in the others' hands
    unseen_openers: float
    their_tiles: float  # expected
    their_plausible_tiles: float  # the same, without tiles that their seat would have passed over for lighter ones
    # The seats after and before mine.
    next_has_none: float  # a rough chance
    next_tiles: float  # expected
    next_plausible_tiles: float
    next_has_none_plausible: float
    previous_has_none: float
    previous_plausible_tiles: float
    # The number's double.
    my_double: float
    my_double_points: float
    unseen_double: float
    their_double_points: float  # expected
    they_hold_double: float  # a rough chance
    next_holds_double: float
    they_drew_double: float  # the chance that they hold it, if nobody lets a chance to lay it go by
    double_would_block: float
    double_has_no_spare_toe: float
    double_has_one_spare_toe: float


NUMBER_FEATURES = len(NumberFeatures._fields)


def _describe_numbers(
    view: View,
    numbers: int,
    may_double: np.ndarray,
    plausible: list[TileSet],
    chances: np.ndarray,
    fitting: TileSet,
    fitting_twice: TileSet,
) -> np.ndarray:
    after, before = (view.seat + 1) % view.players, (view.seat - 1) % view.players
    scale = set_scale(view)
    hand, hidden = view.hand, view.unseen
    rows = np.empty((view.rules.highest + 1, NUMBER_FEATURES), np.float32)
    while numbers:
        number = (~numbers & numbers - 1).bit_count()  # the lowest
        numbers &= numbers - 1
        my_double, unseen_double = hand.doubles.showing(number), hidden.doubles.showing(number)
        mine, unseen = hand.showing(number) - my_double, hidden.showing(number) - unseen_double
        double_to_come, spare_toes = len(my_double | unseen_double), count_spare_toes(view, number)
        ends = view.ends(number)
        leading_here = fitting_twice if ends else fitting
        double_points = view.points(Tile(number, number))
        held = plausibly_held = double_places = 0.0
        for seat in range(view.players):
            held += chances[seat, number]
            plausibly_held += chances[seat, number] * len(plausible[seat].showing(number))
            double_places += float(may_double[seat, number]) * (seat != view.seat)
        values = NumberFeatures(
            pips=number * scale / 9,
            ends=min(ends, 4) / 2,
            is_open=1.0 * (ends > 0),
            has_one_end=1.0 * (ends == 1),
            is_foot=1.0 * (view.foot == number),
            my_tiles=len(mine) / 2,
            i_have_none=1.0 * (len(mine) == 0),
            my_points=view.points(mine) * scale / 20,
            my_openers=len(mine & leading_here) / 2,
            unseen_tiles=len(unseen) * scale / 4,
            none_unseen=1.0 * (len(unseen) == 0),
            one_unseen=1.0 * (len(unseen) == 1),
            their_points=view.points(unseen) * held * scale / 20,
            unseen_openers=len(unseen & leading_here) / 3,
            their_tiles=len(unseen) * held / 3,
            their_plausible_tiles=plausibly_held / 3,
            next_has_none=1 / (1 + _odds_of_holding(view, chances[after, number], number)),
            next_tiles=len(unseen) * chances[after, number] / 2,
            next_plausible_tiles=len(plausible[after].showing(number)) * chances[after, number] / 2,
            next_has_none_plausible=1.0 * (len(plausible[after].showing(number)) == 0),
            previous_has_none=1 / (1 + _odds_of_holding(view, chances[before, number], number)),
            previous_plausible_tiles=len(plausible[before].showing(number)) * chances[before, number] / 2,
            my_double=1.0 * len(my_double),
            my_double_points=len(my_double) * double_points * scale / 20,
            unseen_double=1.0 * len(unseen_double),
            their_double_points=len(unseen_double) * double_points * held * scale / 20,
            they_hold_double=len(unseen_double) * held,
            next_holds_double=len(unseen_double) * chances[after, number],
            they_drew_double=len(unseen_double) * double_places / (double_places + view.yard_size + 0.5),
            double_would_block=1.0 * double_to_come * (spare_toes < 0),
            double_has_no_spare_toe=1.0 * double_to_come * (spare_toes == 0),
            double_has_one_spare_toe=1.0 * double_to_come * (spare_toes == 1),
        )
        store(rows, number, values)
    return rows


class MoveFeatures(NamedTuple):
    """The features of one legal move, and of the table after it."""

    # The move itself.
    points: float
    is_double: float
    closes_number: float  # it covers the number's last end
    opens_number: float  # it leaves the number's first end
    foot_follows: float
    foot_lasts_to_my_turn: float
    foot_is_dead: float  # it needs more toes than there are tiles
    # What it leaves me.
    my_fitting: float
    none_of_mine_fit: float
    i_would_be_stuck: float
    my_stranded: float  # tiles that fit no end
    my_stranded_points: float
    # What it leaves the next two seats.
    unseen_playable_share: float
    no_unseen_playable: float
    next_is_stuck: float  # a rough chance
    second_is_stuck: float


MOVE_FEATURES = len(MoveFeatures._fields)


def _describe_moves(view: View, chances: np.ndarray, fitting: TileSet, fitting_twice: TileSet) -> np.ndarray:
    unseen, players, scale = view.unseen, view.players, set_scale(view)
    next_seat, second_seat = (view.seat + 1) % players, (view.seat + 2) % players
    next_odds = second_odds = 0.0
    for number in range(view.rules.highest + 1):
        next_odds += _odds_of_holding(view, chances[next_seat, number], _only_if(view.ends(number) > 0, number))
        second_odds += _odds_of_holding(view, chances[second_seat, number], _only_if(view.ends(number) > 0, number))

    foot_toes, later_toes = view.rules.toes, max(view.toes_left - 1, 0)
    rows = np.empty((len(view.moves), MOVE_FEATURES), np.float32)
    for row, move in enumerate(view.moves):
        covers, leaves = move.covers, move.leaves
        rest = view.hand.without(move.tile)
        closes = (view.toes_left == 0) & (view.ends(covers) == 1)
        opens = (covers != leaves) & (view.ends(leaves) == 0)
        toes = foot_toes if move.tile.is_double else later_toes

        on_cover = (rest | unseen).showing(covers)
        on_ends = fitting - (on_cover - fitting_twice) if closes else fitting
        on_ends |= (rest | unseen).showing(_only_if(opens, leaves))
        for_next = on_cover if toes else on_ends
        for_me = on_cover if toes >= players else on_ends

        next_on_cover = _odds_of_holding(view, chances[next_seat, covers], covers)
        next_on_ends = next_odds - closes * next_on_cover
        next_on_ends += opens * _odds_of_holding(view, chances[next_seat, leaves], leaves)
        second_on_cover = _odds_of_holding(view, chances[second_seat, covers], covers)
        second_on_ends = second_odds - closes * second_on_cover
        second_on_ends += opens * _odds_of_holding(view, chances[second_seat, leaves], leaves)
        next_is_stuck = 1 / (1 + (next_on_cover if toes else next_on_ends))
        second_is_stuck = (players > 2) / (1 + (second_on_cover if toes > 1 else second_on_ends))

        values = MoveFeatures(
            points=move.points * scale / 10,
            is_double=1.0 * move.tile.is_double,
            closes_number=1.0 * closes,
            opens_number=1.0 * opens,
            foot_follows=1.0 * (toes > 0),
            foot_lasts_to_my_turn=1.0 * (toes >= players),
            foot_is_dead=1.0 * (toes > len(on_cover)),
            my_fitting=len(rest & on_ends) / 4,
            none_of_mine_fit=1.0 * (len(rest & on_ends) == 0),
            i_would_be_stuck=1.0 * (len(rest & for_me) == 0),
            my_stranded=len(rest - on_ends) / 3,
            my_stranded_points=view.points(rest - on_ends) * scale / 20,
            unseen_playable_share=len(unseen & for_next) / len(unseen),
            no_unseen_playable=1.0 * (len(unseen & for_next) == 0),
            next_is_stuck=next_is_stuck,
            second_is_stuck=second_is_stuck,
        )
        store(rows, row, values)
    return rows
