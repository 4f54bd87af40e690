"""What each bot's moves cost in CPU time.

Reading the clock takes longer than many a compiled move, so only a sample of the games is timed. A bot in another
process is timed as a whole, by that process's own clock.
"""

import ctypes
import time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chickensim.analysis.intervals import Estimate, Floats, ratio_interval
from chickensim.analysis.tally import PAIR_MOMENTS
from chickensim.engine.batch import Batch, SeatClock
from chickensim.engine.table import SEATS
from chickensim.jobs.job import Job
from chickensim.players.batch_asking import cpu_clock
from chickensim.players.external.external_player import ExternalPlayer
from chickensim.players.player import Player

_GAMES_A_TIMING = 2500
_SHORTEST = 1e-9  # A move that is quicker than the clock's own jitter may seem to take less than no time.

_CLOCKS = [ctypes.CFUNCTYPE(ctypes.c_int64)(clock) for clock in (time.perf_counter_ns, cpu_clock)]


class MoveTimer:
    """In a worker: marks some of a batch's games to be timed, before they are played. They are by [deal, game]."""

    def __init__(self, job: Job, players: list[Player], games: NDArray[Any]) -> None:
        self._job, self._players, self._games = job, players, games.reshape(-1)
        # The whole of the first deal, so that every bot has a time. Batches last about equally long, so slow bots have
        # more of their other games timed.
        count = games.shape[1] if games["deal"][0, 0] == 0 else min(3 + games.size // _GAMES_A_TIMING, games.size)
        self._timed = (np.arange(count) + games["deal"][0, 0] % games.size) % games.size if job.is_timed else []
        self._games["timing"][self._timed] = np.arange(len(self._timed)) + 1
        self._seat_clocks = np.zeros((len(self._timed) + 1, SEATS), SeatClock)
        self._before = self._process_clocks()

    def attach(self, batch: Batch) -> None:
        clocks: Any = self._seat_clocks.ctypes.data_as(ctypes.POINTER(SeatClock))
        batch.seat_clocks = clocks
        batch.wall_clock, batch.cpu_clock = (ctypes.cast(clock, ctypes.c_void_p).value or 0 for clock in _CLOCKS)

    def moments(self) -> Floats | float:
        """Sums by [moment, entrant] for `seconds_a_move`, which may be added to those of other batches."""
        if not self._job.is_timed:
            return 0.0
        # Each timed game stands for all those that were not, so the cold first deal soon counts for little.
        weight, seats = len(self._games) / len(self._timed), self._job.rules.players
        entrants, clocks = self._games["entrants"][self._timed, :seats], self._seat_clocks[1:, :seats]
        rows: list[Any] = [
            (entrant, weight * moves, weight * nanoseconds / 1e9)
            for entrant, (moves, nanoseconds) in zip(entrants.ravel().tolist(), clocks.ravel().tolist(), strict=True)
            if not isinstance(self._players[entrant], ExternalPlayer)
        ]
        for key, clock in self._process_clocks().items():
            rows.append((key[0], *np.subtract(clock, self._before.get(key, 0))))
        moments = np.zeros((len(PAIR_MOMENTS), len(self._players)))
        for entrant, moves, seconds in rows:
            moments[:, entrant] += (moves > 0, moves, seconds, moves**2, moves * seconds, seconds**2)
        return moments

    def _process_clocks(self) -> dict[tuple[int, object], tuple[int, float]]:
        return {
            (entrant, process): (process.moves, process.cpu_seconds)
            for entrant, player in enumerate(self._players)
            if isinstance(player, ExternalPlayer)
            for process in player.processes.values()
        }


def seconds_a_move(moments: Floats | float, entrants: int) -> Estimate:
    """For each entrant, from the sum of some `MoveTimer.moments`. It is NaN for one that made no timed move."""
    estimate = ratio_interval(np.broadcast_to(moments, (len(PAIR_MOMENTS), entrants)))
    return Estimate(*(np.maximum(part, _SHORTEST) for part in estimate))
