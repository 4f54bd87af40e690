"""A round that is still being played, as a record that stops short and grows by a turn at a time."""

import dataclasses
import functools
from typing import NamedTuple

from chickensim.bot.view import View, view_of
from chickensim.engine.deal import begin_game, deal_round
from chickensim.engine.table import CHOICE, OVER, new_table
from chickensim.engine.turn import take_turn
from chickensim.records.position import Position
from chickensim.records.record import Pair, Record, TurnRecord, game_score
from chickensim.records.tables import record_of
from chickensim.rules import Rules


class NextTurn(NamedTuple):
    """The turn that comes next, as far as the rules decide it."""

    seat: int
    drew: tuple[Pair, ...]
    moves: tuple[Pair, ...]  # none for a pass
    view: View | None  # what the seat sees, if it has more than one move


def dealt(rules: Rules, seed: int, deal: int, previous: Record | None = None) -> Record:
    """A game's first round, or the one after `previous`, before its first turn."""
    table = new_table(rules)
    begin_game(table, seed, deal)
    if previous:
        table.round, table.totals[: rules.players] = previous.round or 0, game_score(previous)
    deal_round(table)
    return record_of(table)


@functools.lru_cache(maxsize=64)  # It plays the whole round again, and one request asks several times.
def next_turn(record: Record) -> NextTurn | None:
    """None if the round is over."""
    table = Position(record, len(record.turns)).table
    seat, yard_size = table.seat, table.yard_size
    if table.step != OVER:
        take_turn(table)
    drew = record.yard[len(record.yard) - yard_size : len(record.yard) - table.yard_size]
    if table.step == CHOICE:
        view = view_of(table, seat)
        return NextTurn(seat, drew, tuple((move.covers, move.leaves) for move in view.moves), view)
    if table.turn_count == len(record.turns):
        return None
    played = record_of(table).turns[-1].played
    return NextTurn(seat, drew, (played,) if played else (), None)


def with_turn(record: Record, move: Pair | None) -> Record:
    """The round after its next turn. At a choice, `move` is one of that turn's moves."""
    position = Position(record, len(record.turns))
    position.take(TurnRecord(position.table.seat, (), move))
    return record_of(position.table)


def first_turns(record: Record, count: int) -> Record:
    """The round as it stood after so many turns. Its `end` and `points` then mean nothing."""
    return dataclasses.replace(record, turns=record.turns[:count])
