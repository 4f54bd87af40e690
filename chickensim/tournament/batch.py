"""In a worker: plays a batch of deals on the compiled engine. Local and remote workers all run `play_stretch`."""

import contextlib
import ctypes
import functools
import operator
import struct
import time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chickensim.analysis.tally import MEASURES, PAIR_MOMENTS, tally_games
from chickensim.bot import draws
from chickensim.bot.sequences import MovesByCode, moves_by_code
from chickensim.bot.view import View, asked_view_of, offer_moves
from chickensim.compiler import NativeError
from chickensim.core.structs import Struct
from chickensim.engine.batch import FINISHED, WAITING, Batch, Question, RoundRow
from chickensim.engine.codes import encode_rules
from chickensim.engine.table import SEATS, Table
from chickensim.engine.totals import Game, Observation, Pair, PairMoments, Totals
from chickensim.faults.fault import FaultError, describe_answer, fault_at, native_fault, plain_fault
from chickensim.records.tables import record_of
from chickensim.roster.player import Player, playing
from chickensim.tiles import Move
from chickensim.tournament.job import Detail, Job, Played
from chickensim.tournament.players import native_engine, players_of
from chickensim.tournament.schedule import Mixed
from chickensim.workers import heartbeat

# These bound a worker's memory.
_MOST_GAMES = 20_000
_MOST_TABLES = 2_000

_WAITING = struct.Struct(f"{len(Question.offsets)}i")


def deals_at_once(job: Job) -> int:
    """The most deals that a worker holds in memory."""
    most = _MOST_GAMES // job.schedule.games_per_deal
    return max(1, min(most, _MOST_TABLES // job.all_rounds_per_deal) if _keeps_tables(job) else most)


def play_stretch(job: Job, start: int, stop: int) -> Played:
    """A worker's task. With no details, a stretch may be of any length, since it is added up piece by piece."""
    step = deals_at_once(job)
    total = play_deals(job, start, min(start + step, stop))
    while total.stop < stop:
        piece = play_deals(job, total.stop, min(total.stop + step, stop))
        total = Played(start, piece.stop, total.tally + piece.tally, {}, total.seconds + piece.seconds)
    return total


def play_deals(job: Job, start: int, stop: int) -> Played:
    """Play deals in one native batch. Raises FaultError at the first fault met, in whichever deal."""
    players = players_of(job)
    native_engine(job.rules)
    began = time.perf_counter()
    games = np.zeros((stop - start, job.schedule.games_per_deal), Game)
    games["deal"] = np.arange(start, stop)[:, None]
    games["entrants"][..., : job.rules.players] = job.schedule.seatings(job.seed, start, stop)
    round_count = len(job.rules.doubles)
    rows = np.zeros((*games.shape, round_count if "rows" in job.details else 0), RoundRow)
    tables = (Table * (games.size * round_count if _keeps_tables(job) else 0))()

    bots = job.schedule.ranked
    by_deal = np.zeros((len(games), bots, len(MEASURES)), np.int64)
    by_pair = np.zeros((bots, bots, len(PAIR_MOMENTS)), np.int64)
    scratch = np.zeros((bots, bots), Pair)
    batch = _new_batch(job, players, games, rows, tables)
    pointers = _pointer(by_deal, Observation), _pointer(by_pair, PairMoments), _pointer(scratch, Pair)
    batch.totals = Totals(*games.shape, bots, isinstance(job.schedule, Mixed), *pointers)
    _play(job, players, batch)

    observed = np.moveaxis(by_deal, -1, 0)
    tally = tally_games(games, observed, np.moveaxis(by_pair, -1, 0).copy(), job.rules)
    details: dict[Detail, Any] = {"observations": observed, "games": games, "rows": rows, "tables": tables}
    if "records" in job.details:
        details["records"] = [record_of(table) for table in tables]
    if job.summarise:
        details["tables"] = job.summarise(job, Played(start, stop, tally, details, 0.0))
    return Played(start, stop, tally, {name: details[name] for name in job.details}, time.perf_counter() - began)


def _keeps_tables(job: Job) -> bool:
    return bool(job.details & {"tables", "records"})


def _new_batch(job: Job, players: list[Player], games: NDArray[Any], rows: NDArray[Any], tables: Any) -> Batch:
    batch = heartbeat.current.batch
    ctypes.memset(ctypes.addressof(batch), 0, Batch.offsets["tables"])
    batch.seed = job.seed
    batch.game_count = games.size
    batch.games = _pointer(games, Game)
    batch.keeps_rows, batch.keeps_tables = rows.size > 0, len(tables) > 0
    batch.rows = _pointer(rows, RoundRow)
    batch.kept_tables = tables
    codes = encode_rules(job.rules)
    for table in batch.tables[: games.size]:
        # Code for a small set would leave a larger one's words in place.
        ctypes.memset(ctypes.addressof(table), 0, Table.offsets["history"])
        table.rules = codes
    for bot, player in zip(batch.bots, players, strict=False):
        if player.native and player.compilation:
            bot.address, bot.parameters = player.native.address, player.compilation.parameters_address
    return batch


def _pointer(array: NDArray[Any], item: type[Struct]) -> Any:
    return array.ctypes.data_as(ctypes.POINTER(item))


def _play(job: Job, players: list[Player], batch: Batch) -> None:
    engine = native_engine(job.rules)
    plain = [player for player in players if not player.native]
    moves = moves_by_code(encode_rules(job.rules))
    error = None
    with heartbeat.doing(heartbeat.PLAYING), playing(plain) if plain else contextlib.nullcontext():
        try:
            while (status := engine(ctypes.addressof(batch))) == WAITING:
                _answer_waiting(job, players, batch, moves)
            if status == FINISHED:
                return
        except NativeError as raised:
            error = raised
        table = batch.tables[batch.asked]
        player = players[table.entrants[table.seat]]
        if player.native:
            raise FaultError(native_fault(job, table, player, error))
        raise FaultError(fault_at(job, table, describe_answer(moves[batch.last_answer])))


@functools.cache
def _views() -> list[list[View]]:
    return [[asked_view_of(table, seat) for seat in range(SEATS)] for table in heartbeat.current.batch.tables]


def _answer_waiting(job: Job, players: list[Player], batch: Batch, moves: MovesByCode) -> None:
    """`Player.ask_plain` for each waiting lane, spelled out because a plain bot's speed is this loop's."""
    views, asked, count = _views(), draws.asked, batch.waiting_count
    offered = operator.itemgetter(*batch.offered[: batch.offered_count])(moves)
    codes, start = [], 0
    batch.questions += count
    for lane, seat, entrant, end in _WAITING.iter_unpack(memoryview(batch.waiting)[:count]):  # type: ignore[arg-type]
        view = views[lane][seat]
        offer_moves(view, offered[start:end])
        start, batch.asked, asked[0] = end, lane, view._table
        try:
            answer = players[entrant].choose(view)
        except BaseException as error:
            raise FaultError(plain_fault(job, view._table, players[entrant], error)) from None
        if type(answer) is not Move:
            raise FaultError(fault_at(job, view._table, describe_answer(answer)))
        codes.append(answer._key)
    batch.answers[:count] = codes
