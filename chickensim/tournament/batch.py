"""In a worker: plays a stretch of deals. Local and remote workers all run `play_deals`."""

import contextlib
import ctypes
import functools
import time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chickensim.bot import draws
from chickensim.bot.view import View, view_of
from chickensim.compiler.linker import NativeError
from chickensim.engine.batch import FINISHED, WAITING, Batch, Game, RoundRow
from chickensim.engine.codes import encode_rules
from chickensim.engine.recording import record_of
from chickensim.engine.table import SEATS, Table
from chickensim.roster.player import Player, playing
from chickensim.tiles import NO_MOVE, Move
from chickensim.tournament import board
from chickensim.tournament.admission import native_engine, player_of
from chickensim.tournament.faults import FaultError, describe_answer, fault_at, native_fault, plain_fault
from chickensim.tournament.job import Detail, Job, Played
from chickensim.tournament.schedule import Mixed
from chickensim.tournament.tally import observations, tally_games


@functools.lru_cache(maxsize=1)
def players_of(job: Job) -> list[Player]:
    return [player_of(entrant, job.rules, index) for index, entrant in enumerate(job.entrants)]


def play_deals(job: Job, start: int, stop: int) -> Played:
    """Raises FaultError at the first fault that it meets, which need not be in the earliest deal."""
    players = players_of(job)
    native_engine(job.rules)
    began = time.perf_counter()
    games = np.zeros((stop - start, job.schedule.games_per_deal), Game)
    games["deal"] = np.arange(start, stop)[:, None]
    games["entrants"][..., : job.rules.players] = job.schedule.seatings(job.seed, start, stop)
    round_count = len(job.rules.doubles)
    rows = np.zeros((*games.shape, round_count if "rows" in job.details else 0), RoundRow)
    tables = (Table * (games.size * round_count if "records" in job.details else 0))()

    _play(job, players, _new_batch(job, players, games, rows, tables))

    observed = observations(games, job.schedule.ranked, job.rules.players)
    tally = tally_games(games, observed, job.rules, with_pairs=isinstance(job.schedule, Mixed))
    details: dict[Detail, Any] = {"observations": observed, "games": games, "rows": rows}
    details["records"] = [record_of(table) for table in tables]
    return Played(start, stop, tally, {name: details[name] for name in job.details}, time.perf_counter() - began)


def _new_batch(job: Job, players: list[Player], games: NDArray[Any], rows: NDArray[Any], tables: Any) -> Batch:
    batch = board.board.batch
    ctypes.memset(ctypes.addressof(batch), 0, Batch.offsets["tables"])
    batch.seed = job.seed
    batch.game_count = games.size
    batch.games = games.ctypes.data_as(ctypes.POINTER(Game))  # type: ignore[assignment]
    batch.keeps_rows, batch.keeps_tables = rows.size > 0, len(tables) > 0
    batch.rows = rows.ctypes.data_as(ctypes.POINTER(RoundRow))  # type: ignore[assignment]
    batch.kept_tables = tables
    codes = encode_rules(job.rules)
    for table in batch.tables:
        # Code for a small set would leave a larger one's words in place.
        ctypes.memset(ctypes.addressof(table), 0, Table.offsets["history"])
        table.rules = codes
    for bot, player in zip(batch.bots, players, strict=False):
        bot.address = player.native.address if player.native else 0
        bot.parameters = player.parameters_address
    return batch


def _play(job: Job, players: list[Player], batch: Batch) -> None:
    engine = native_engine(job.rules)
    plain = [player for player in players if not player.native]
    answers: dict[int, object] = {}
    error = None
    with board.doing(board.PLAYING), playing(plain) if plain else contextlib.nullcontext():
        try:
            while (status := engine(ctypes.addressof(batch))) == WAITING:
                _answer_waiting(job, players, batch, answers)
            if status == FINISHED:
                return
        except NativeError as raised:
            error = raised
        table = batch.tables[batch.asked]
        player = players[table.entrants[table.seat]]
        if player.native:
            raise FaultError(native_fault(job, table, player, error))
        raise FaultError(fault_at(job, table, describe_answer(answers[batch.asked])))


@functools.cache
def _lanes() -> list[tuple[Table, Any, list[View]]]:
    return [
        (table, table.entrants, [view_of(table, seat) for seat in range(SEATS)]) for table in board.board.batch.tables
    ]


def _answer_waiting(job: Job, players: list[Player], batch: Batch, answers: dict[int, object]) -> None:
    """`Player.ask_plain` for each waiting lane, spelled out because a plain bot's speed is this loop's."""
    lanes, codes, asked = _lanes(), batch.answers, draws.asked
    for lane in batch.waiting[: batch.waiting_count]:
        table, entrants, views = lanes[lane]
        seat = table.seat
        player = players[entrants[seat]]
        batch.asked = lane
        batch.questions += 1
        asked[0] = table
        try:
            answer = answers[lane] = player.choose(views[seat])
        except BaseException as error:
            raise FaultError(plain_fault(job, table, player, error)) from None
        codes[lane] = answer._key if type(answer) is Move else NO_MOVE
