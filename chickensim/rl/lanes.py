"""Python's side of `engine.episodes`: the tables behind both environments and behind `train`."""

import ctypes
from collections.abc import Sequence
from typing import Any

import numpy as np

from chickensim.compiler import native_function
from chickensim.engine import episodes
from chickensim.engine.codes import encode_rules, mask_words
from chickensim.engine.episodes import Episodes, LearnerLane, play_episodes
from chickensim.engine.table import Table, bytes_in_use
from chickensim.errors import InputError, shown
from chickensim.players.asking import tell_round_over
from chickensim.players.player import playing
from chickensim.rl.opponents import Opponent
from chickensim.rules import Rules
from chickensim.text.progress import note

# Each lane's table takes some 20 kB.
MOST_LANES = 2**17


def is_whole_game(episode: object) -> bool:
    if episode not in ("round", "game"):
        raise InputError(f"episode must be 'round' or 'game', not {shown(episode)}.")
    return episode == "game"


class Lanes:
    """A table for each of `rules`, at which the opponents play. With none, the learner has every seat.

    An opponent knows its tables by their numbers, so no two of these may share one.

    `rows` holds each `engine.episodes.LearnerLane`. The caller sets a lane's state there, and then calls `play`.
    """

    def __init__(
        self,
        rules: Sequence[Rules],
        opponents: Sequence[Opponent] = (),
        whole_games: bool = False,
        keeps_every_deal: bool = False,
    ) -> None:
        self.words, self.most_numbers = max(map(mask_words, rules)), max(each.highest for each in rules) + 1
        self.tables: Any = (Table * len(rules))()
        for lane, (table, table_rules) in enumerate(zip(self.tables, rules, strict=True)):
            table.rules, table.lane = encode_rules(table_rules), lane
        self.lanes: Any = (LearnerLane * len(rules))()
        self.rows = np.frombuffer(memoryview(self.lanes), np.dtype(LearnerLane))
        self.rows["state"], self.rows["alone"] = episodes.ENDED, bool(opponents)

        self._opponents, self._arguments = opponents, (rules, opponents, whole_games, keeps_every_deal)
        for opponent in opponents:
            opponent.sit_at(len(rules))
        self._episodes = Episodes(len(rules), whole_games, keeps_every_deal, len(opponents), self.lanes, self.tables)
        batch = self._episodes.batch
        batch.bots[: len(opponents)] = [opponent.player.native_bot for opponent in opponents]
        batch.audits = any(opponent.player.native for opponent in opponents)
        batch.tells_of_rounds = any(opponent.player.hears_of_rounds for opponent in opponents)
        self._address = ctypes.addressof(self._episodes)
        self._play = native_function(play_episodes, Episodes, self.words, lambda: note("Compiling the engine..."))

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is made anew, and then given the contents of the tables and the lanes."""
        # Most of a table is room for a history, which is not yet in use.
        tables = [ctypes.string_at(ctypes.addressof(table), bytes_in_use(table)) for table in self.tables]
        return Lanes, self._arguments, (tables, bytes(self.lanes))

    def __setstate__(self, state: tuple[list[bytes], bytes]) -> None:
        tables, lanes = state
        for table, content in zip(self.tables, tables, strict=True):
            rules = table.rules
            ctypes.memmove(ctypes.addressof(table), content, len(content))
            table.rules = rules
        ctypes.memmove(self.lanes, lanes, len(lanes))

    def play(self) -> None:
        """Play until the learner is to move in each lane, or its episode has ENDED. Raises FaultError."""
        if not self._play(self._address):
            return
        with playing([opponent.player for opponent in self._opponents]):
            while True:
                for index in np.flatnonzero(self.rows["state"] > episodes.ENDED).tolist():
                    self._serve(self.lanes[index], self.tables[index])
                if not self._play(self._address):
                    return

    def _serve(self, lane: LearnerLane, table: Table) -> None:
        if lane.state in (episodes.BOT_TO_MOVE, episodes.BOT_TO_AUDIT):
            opponent = self._opponents[table.entrants[table.seat]]
            lane.answer = opponent.move(table, lane.state == episodes.BOT_TO_AUDIT)._key
            lane.state = episodes.ANSWERED
        elif lane.state == episodes.ROUND_OVER:
            # The learner is the entrant after the opponents.
            tell_round_over([*(opponent.player for opponent in self._opponents), None], table)
            lane.state = episodes.TO_CLOSE
        else:
            lane.state, lane.skipped = episodes.ENDED, 0
            who = "the learner never" if lane.alone else "no seat"
            raise InputError(f"under these rules, {who} had a choice in {episodes.MOST_SKIPPED_DEALS} deals.")
