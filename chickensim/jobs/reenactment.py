"""Has a bot that hung or crashed its worker do so once more, as plain Python under a trace, to find the line."""

import dataclasses
import functools

from chickensim.engine.driver import answer, choices, rounds
from chickensim.engine.table import Table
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
        future = pool.submit(_place_in_play, roster, seating, table.deal, table.round, table.turn_count, table.seat)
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


def _place_in_play(roster: Roster, seating: list[int], deal: int, round: int, turn: int, suspect: int) -> str:
    """The game is played from its start, since the lost table's random streams have moved on."""
    players, table = players_of(roster), supervised_table(roster)
    table.entrants[: len(seating)] = seating
    for player in players:
        player.forget_games()
    with playing(players):
        for _ in rounds(table, roster.seed, deal):
            for seat in choices(table):
                player = players[seating[seat]]
                if (table.round, table.turn_count) == (round, turn):
                    return Tracer(player.bot.source).place_of(functools.partial(player.run_plain, table))
                answer(table, ask(player, table, roster)._key)
            if table.round == round:
                table.seat, player = suspect, players[seating[suspect]]
                return Tracer(player.bot.source).place_of(functools.partial(player.run_round_over, table))
            tell_round_over(players, table, roster)
    return ""
