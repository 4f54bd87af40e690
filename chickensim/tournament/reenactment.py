"""Finds the line at which a bot hangs or crashes, by having it do so once more as plain Python, under a trace.

Compiled code has no lines, and a plain bot's stack shows whichever line of a loop it happened to be on. This gives
the loop's first line, or else the line that never came back, and so the same line every time.
"""

import dataclasses

from chickensim.engine.deal import begin_game, deal_round
from chickensim.engine.score import close_round
from chickensim.engine.table import OVER, Table, new_table
from chickensim.engine.turn import advance, is_legal, play
from chickensim.errors import ChickensimError
from chickensim.faults.fault import Fault
from chickensim.faults.trace import Tracer
from chickensim.roster.loader import load
from chickensim.roster.player import playing
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.source import BotSource
from chickensim.roster.spec import BotSpec
from chickensim.tiles import CODES_PER_TILE
from chickensim.tournament.batch import players_of
from chickensim.tournament.job import Job
from chickensim.workers import heartbeat as board
from chickensim.workers.pool import Pool
from chickensim.workers.supervisor import WorkerLost


def located(pool: Pool, fault: Fault, lost: WorkerLost, bot: PreparedBot | BotSpec, job: Job | None = None) -> Fault:
    """The fault of a lost worker, with a better place if one can be found."""
    # Memory runs out on the line that asks for it, which the stack has already shown.
    if fault.place and lost.cause != "time":
        return fault
    if job and fault.deal:
        table = Table.from_buffer_copy(lost.table)
        seating = table.entrants[: job.rules.players]
        future = pool.submit(_place_in_play, job, seating, table.deal, table.round, table.turn_count)
    else:
        future = pool.submit(_place_on_import, None, bot.source)
    try:
        place = future.result()
    except WorkerLost as again:
        place = again.traced if again.activity == board.LOCATING else ""
        # An import may have been slow on an earlier line than the one where it hangs.
        if not fault.deal and again.cause == "time":
            place = fault.place
    except ChickensimError:
        place = ""
    return dataclasses.replace(fault, place=place or fault.place)


def _place_on_import(bundle: BotSource) -> str:
    return Tracer(bundle).place_of(lambda: load(bundle))


def _place_in_play(job: Job, seating: list[int], deal: int, round: int, turn: int) -> str:
    """The game is played from its start, since the lost table's random streams have moved on."""
    players = players_of(job)
    table = new_table(job.rules)
    begin_game(table, job.seed, deal)
    with playing(players):
        while True:
            deal_round(table)
            advance(table)
            while table.step != OVER:
                index = seating[table.seat]
                if (table.round, table.turn_count) == (round, turn):
                    return Tracer(job.entrants[index].source).place_of(lambda: players[index].ask_plain(table))  # noqa: B023
                try:
                    with board.doing(board.PLAYING):
                        move = divmod(players[index].ask(table), CODES_PER_TILE)
                except BaseException:
                    return ""
                if not is_legal(table, *move):
                    return ""
                play(table, *move)
                advance(table)
            if not close_round(table):
                return ""
