"""In a worker: plays a batch of deals on the compiled engine. Local and remote workers all run `play_stretch`."""

import ctypes
import time
from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chickensim.analysis.tally import MEASURES, PAIR_MOMENTS, tally_games
from chickensim.bot.sequences import moves_by_code
from chickensim.core.structs import Struct
from chickensim.engine.batch import FINISHED, WAITING, Batch, RoundRow
from chickensim.engine.codes import encode_rules
from chickensim.engine.table import Table
from chickensim.engine.totals import Game, Observation, Pair, PairMoments, Totals
from chickensim.errors import ChickensimError
from chickensim.faults.fault import FaultError, describe_answer, fault_at
from chickensim.records.tables import record_of
from chickensim.roster.player import Player, playing
from chickensim.tournament.answers import Answerer
from chickensim.tournament.job import Detail, Job, Played
from chickensim.tournament.players import native_engine, players_of
from chickensim.tournament.schedule import Mixed
from chickensim.tournament.table import ask
from chickensim.workers import heartbeat

# These bound a worker's memory.
_MOST_GAMES = 20_000
_MOST_TABLES = 2_000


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
        seconds, handed_back = total.seconds + piece.seconds, total.handed_back + piece.handed_back
        total = Played(start, piece.stop, total.tally + piece.tally, {}, seconds, handed_back)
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
    handed_back = _play(job, players, batch)

    observed = np.moveaxis(by_deal, -1, 0)
    tally = tally_games(games, observed, np.moveaxis(by_pair, -1, 0).copy(), job.rules)
    details: dict[Detail, Any] = {"observations": observed, "games": games, "rows": rows, "tables": tables}
    if "records" in job.details:
        details["records"] = [record_of(table) for table in tables]
    if job.summarise:
        details["tables"] = job.summarise(job, Played(start, stop, tally, details, 0.0))
    wanted = {name: details[name] for name in job.details}
    return Played(start, stop, tally, wanted, time.perf_counter() - began, handed_back)


def _keeps_tables(job: Job) -> bool:
    return bool(job.details & {"tables", "records"})


def _new_batch(job: Job, players: list[Player], games: NDArray[Any], rows: NDArray[Any], tables: Any) -> Batch:
    batch = heartbeat.current.batch
    ctypes.memset(ctypes.addressof(batch), 0, Batch.offsets["tables"])
    batch.seed = job.seed
    batch.game_count = games.size
    batch.audits, batch.tells_of_rounds = True, any(player.hears_of_rounds for player in players)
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


def _play(job: Job, players: list[Player], batch: Batch) -> Counter[tuple[str, str]]:
    """Play the batch to its end, and count the choices that compiled bots handed back."""
    engine, answerer = native_engine(job.rules), Answerer(job, players, batch)
    with heartbeat.doing(heartbeat.PLAYING), playing(players):
        try:
            while (status := engine(ctypes.addressof(batch))) == WAITING:
                answerer.answer_waiting()
        except Exception as error:
            if isinstance(error, ChickensimError):
                raise
            table = batch.tables[batch.asked]
            ask(job, table, players[table.entrants[table.seat]])
            raise
    if status != FINISHED:
        move = moves_by_code(encode_rules(job.rules))[batch.last_answer]
        raise FaultError(fault_at(job, batch.tables[batch.asked], describe_answer(move)))
    return answerer.handed_back
