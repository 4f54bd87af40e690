"""In a worker: plays a batch of deals on the compiled engine. Workers here and on a cluster all run `play_stretch`."""

import contextlib
import ctypes
import functools
import itertools
import time
from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chickensim.analysis.tally import MEASURES, PAIR_MOMENTS, tally_games
from chickensim.core.structs import Struct
from chickensim.engine.batch import FINISHED, LANES, WAITING, Batch, RoundRow
from chickensim.engine.codes import encode_rules
from chickensim.engine.mailbox import MOST_BATCHES
from chickensim.engine.table import Table
from chickensim.engine.totals import Game, Observation, PairInDeal, PairMoments, Totals
from chickensim.jobs.job import Detail, Job, Played
from chickensim.jobs.move_timer import MoveTimer
from chickensim.jobs.schedule import Mixed
from chickensim.players.batch_asking import BatchAsker
from chickensim.players.external.mailbox_router import MailboxRouter
from chickensim.players.haste import Haste, until_no_slip
from chickensim.players.native_engine import native_engine
from chickensim.players.player import Player, playing
from chickensim.players.preparation import players_of
from chickensim.records.tables import record_of
from chickensim.workers import heartbeat, logs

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
        move_times = total.move_times + piece.move_times
        total = Played(start, piece.stop, total.tally + piece.tally, {}, seconds, handed_back, move_times)
    return total


def play_deals(job: Job, start: int, stop: int) -> Played:
    """Play deals on the compiled engine. Raises FaultError at the first fault met, in whichever deal."""
    return until_no_slip(lambda: _play_deals(job, start, stop))


def _play_deals(job: Job, start: int, stop: int) -> Played:
    players = players_of(job)
    native_engine(job.rules)
    began = time.perf_counter()
    games = np.zeros((stop - start, job.schedule.games_per_deal), Game)
    shuffles = job.shuffles_per_deal
    games["deal"] = np.arange(start * shuffles, stop * shuffles).reshape(-1, shuffles)
    games["entrants"][..., : job.rules.players] = job.schedule.seatings(job.seed, start, stop)
    round_count = len(job.rules.doubles)
    rows = np.zeros((*games.shape, round_count if "rows" in job.details else 0), RoundRow)
    tables = (Table * (games.size * round_count if _keeps_tables(job) else 0))()

    bots = job.schedule.ranked
    by_deal = np.zeros((len(games), bots, len(MEASURES)), np.int64)
    by_pair = np.zeros((bots, bots, len(PAIR_MOMENTS)), np.int64)
    scratch = np.zeros((bots, bots), PairInDeal)
    timer, batches = MoveTimer(job, players, games), []
    for batch, part in _shared_out(job, len(games)):
        _set_up(batch, job, players, games[part], rows[part])
        if tables:
            first: Any = ctypes.pointer(tables[games[: part.start].size * round_count])
            batch.keeps_tables, batch.kept_tables = True, first
        pointers = _pointer(by_deal[part], Observation), _pointer(by_pair, PairMoments), _pointer(scratch, PairInDeal)
        batch.totals = Totals(*games[part].shape, bots, isinstance(job.schedule, Mixed), *pointers)
        timer.attach(batch)
        batches.append(batch)
    handed_back = _play(job, players, batches, games)
    if shuffles > 1:
        games["deal"] //= shuffles

    observed = np.moveaxis(by_deal, -1, 0)
    tally = tally_games(games, observed, np.moveaxis(by_pair, -1, 0).copy(), job.rules, job.by)
    details: dict[Detail, Any] = {"observations": observed, "games": games, "rows": rows, "tables": tables}
    if "records" in job.details:
        details["records"] = [record_of(table) for table in tables]
    if job.summarise:
        details["tables"] = job.summarise(job, Played(start, stop, tally, details, 0.0))
    wanted = {name: details[name] for name in job.details}
    return Played(start, stop, tally, wanted, time.perf_counter() - began, handed_back, timer.moments())


def _keeps_tables(job: Job) -> bool:
    return bool(job.details & {"tables", "records"})


def _shared_out(job: Job, deals: int) -> list[tuple[Batch, slice]]:
    """The deals of each batch. The supervisor watches only one, which is enough if no bot plays in this process."""
    count, batches = 1, [heartbeat.current.batch]
    if all(entrant.source.is_external for entrant in job.entrants):
        count = min(-(-deals * job.schedule.games_per_deal // LANES), deals, MOST_BATCHES)
        batches += _spare_batches()
    parts = itertools.pairwise(deals * number // count for number in range(count + 1))
    return [(batch, slice(*part)) for batch, part in zip(batches, parts, strict=False)]


@functools.cache
def _spare_batches() -> list[Batch]:
    return [Batch() for _ in range(MOST_BATCHES - 1)]


def _set_up(batch: Batch, job: Job, players: list[Player], games: NDArray[Any], rows: NDArray[Any]) -> None:
    ctypes.memset(ctypes.addressof(batch), 0, Batch.offsets["tables"])
    batch.seed = job.seed
    batch.game_count = games.size
    batch.audits, batch.tells_of_rounds = True, any(player.hears_of_rounds for player in players)
    batch.games = _pointer(games, Game)
    batch.keeps_rows, batch.rows = rows.size > 0, _pointer(rows, RoundRow)
    codes = encode_rules(job.rules)
    for table in batch.tables[: games.size]:
        # Code for a small set would leave a larger one's words in place.
        ctypes.memset(ctypes.addressof(table), 0, Table.offsets["history"])
        table.rules = codes
    batch.bots[: len(players)] = [player.native_bot for player in players]


def _pointer(array: NDArray[Any], item: type[Struct]) -> Any:
    return array.ctypes.data_as(ctypes.POINTER(item))


def _play(job: Job, players: list[Player], batches: list[Batch], games: NDArray[Any]) -> Counter[tuple[str, str]]:
    """Play the batches to their ends, and count the choices that compiled bots handed back."""
    engine, are_external = native_engine(job.rules), [entrant.source.is_external for entrant in job.entrants]
    router = MailboxRouter(job, players, batches, games) if any(are_external) else None
    if router and all(are_external):
        with router.running():
            router.play(engine)
        return router.handed_back
    [batch] = batches
    asker = BatchAsker(job, players, batch, router)
    with (
        router.running() if router else contextlib.nullcontext(),
        logs.logging_for(lambda: asker.asked().bot.name),
        heartbeat.doing(heartbeat.PLAYING),
        playing(players),
        Haste(players),
    ):
        while (status := engine(ctypes.addressof(batch))) == WAITING:
            asker.answer_waiting()
        if status != FINISHED:
            asker.refuse_last_answer()
    return asker.handed_back
