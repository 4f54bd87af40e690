"""Plays a game again up to a fault. A bot that hung or crashed there does so once more, under a trace, for the line."""

import dataclasses
from collections.abc import Callable
from typing import NamedTuple

from chickensim.engine.driver import answer, choices, rounds
from chickensim.engine.table import OVER, Table
from chickensim.errors import ChickensimError
from chickensim.faults.fault import Fault
from chickensim.faults.line_tracer import Tracer
from chickensim.players.asking import ask, tell_round_over
from chickensim.players.player import playing
from chickensim.players.preparation import players_of
from chickensim.players.supervised_table import supervised_table
from chickensim.roster.loader import load
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.roster import Roster
from chickensim.roster.source import BotSource
from chickensim.roster.spec import BotSpec
from chickensim.workers import heartbeat
from chickensim.workers.pool import Pool
from chickensim.workers.supervisor import WorkerLost


class Moment(NamedTuple):
    """A turn of a game, or the end of that round if it has no choice at this turn. All count from 0."""

    seed: int
    deal: int
    round: int
    turn: int


def play_until(table: Table, moment: Moment, move: Callable[[], int], round_over: Callable[[], object]) -> None:
    """Play a game from its start. `move` gives the code of each choice, and `round_over` follows each earlier round."""
    for _ in rounds(table, moment.seed, moment.deal):
        for _ in choices(table):
            if (table.round, table.turn_count) == (moment.round, moment.turn):
                return
            answer(table, move())
        if table.round == moment.round:
            return
        round_over()


def with_traced_line(
    pool: Pool, fault: Fault, lost: WorkerLost, bot: PreparedBot | BotSpec, roster: Roster | None = None
) -> Fault:
    """The fault of a lost worker, with a better place if one can be found."""
    # Memory runs out on the line that asks for it, which the stack has already shown.
    if fault.place and lost.cause != "time":
        return fault
    if roster and fault.deal:
        table = Table.from_buffer_copy(lost.table)
        seating = table.entrants[: roster.rules.players]
        moment = Moment(roster.seed, table.deal, table.round, table.turn_count)
        future = pool.submit(_place_in_play, roster, seating, moment, table.seat)
    else:
        future = pool.submit(_place_on_import, None, bot.source)
    try:
        place = future.result()
    except WorkerLost as again:
        place = again.traced if again.activity == heartbeat.LOCATING else ""
        # An import may have been slow on an earlier line than the one where it hangs.
        if not fault.deal and again.cause == "time":
            place = fault.place
    except ChickensimError:
        place = ""
    return dataclasses.replace(fault, place=place or fault.place)


def _place_on_import(source: BotSource) -> str:
    return Tracer(source).place_of(lambda: load(source))


def _place_in_play(roster: Roster, seating: list[int], moment: Moment, suspect: int) -> str:
    """The game is played from its start, since the lost table's random streams have moved on."""
    players, table = players_of(roster), supervised_table(roster)
    table.entrants[: len(seating)] = seating
    for player in players:
        player.forget_games()
    with playing(players):
        play_until(
            table,
            moment,
            lambda: ask(players[seating[table.seat]], table, roster)._key,
            lambda: tell_round_over(players, table, roster),
        )
        table.seat = suspect if table.step == OVER else table.seat
        player = players[seating[table.seat]]
        run = player.run_round_over if table.step == OVER else player.run_plain
        return Tracer(player.bot.source).place_of(lambda: run(table))
