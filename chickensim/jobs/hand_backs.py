"""Tells the user of a line that sends many of a compiled bot's moves back to plain Python."""

import weakref
from collections import Counter

from chickensim.jobs.job import Played
from chickensim.text.progress import note
from chickensim.workers.pool import Pool

# A move in Python costs as much as some tens of compiled rounds, so this many already halve the speed.
_MANY_A_ROUND = 0.02
_FEWEST = 100

_told: weakref.WeakKeyDictionary[Pool, set[str]] = weakref.WeakKeyDictionary()


class HandBacks:
    """Counts them over a job's batches. Each line is told of once for a pool, however many jobs that plays."""

    def __init__(self, pool: Pool) -> None:
        self._told = _told.setdefault(pool, set())
        self._counts: Counter[tuple[str, str]] = Counter()
        self._rounds = 0

    def add(self, played: Played) -> None:
        self._counts += played.handed_back
        self._rounds += played.tally.rounds
        for (bot, why), count in self._counts.items():
            if count >= max(_FEWEST, _MANY_A_ROUND * self._rounds) and why not in self._told:
                self._told.add(why)
                note(f"{bot} makes many of its moves as plain Python, which is slower: {why}")
