"""In a worker: passes the waiting lanes of batches to the bots that play in other processes, many at a time."""

import contextlib
import ctypes
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from chickensim.compiler import NativeFunction
from chickensim.engine.batch import LANES, WAITING, Batch
from chickensim.engine.mailbox import NO_ROUTE, Address, Post, Route, seat_keys
from chickensim.engine.stream import derive
from chickensim.faults.fault import Misplay
from chickensim.players.blame import raise_fault
from chickensim.players.external.external_player import ExternalPlayer
from chickensim.players.move_check import NOT_OFFERED
from chickensim.players.native_engine import native_post
from chickensim.players.player import Player
from chickensim.roster.roster import Roster
from chickensim.workers import heartbeat


class MailboxRouter:
    """For batches that hold these `engine.totals.Game`s between them, in order. Raises FaultError, Mismatch, Slip."""

    def __init__(
        self, roster: Roster, players: Sequence[Player], batches: Sequence[Batch], games: NDArray[Any]
    ) -> None:
        self._roster, self._batches, seats = roster, batches, roster.rules.players
        # One player may be entered twice, as a challenger and as the field. It goes by its first place in the roster.
        self._all_players, firsts = players, np.array([players.index(player) for player in players])
        self._players = {
            index: player
            for index in dict.fromkeys(firsts.tolist())
            if isinstance(player := players[index], ExternalPlayer)
        }
        self.handed_back: Counter[tuple[str, str]] = Counter()

        deals, entrants = games["deal"].ravel().tolist(), firsts[games["entrants"][..., :seats].reshape(-1, seats)]
        # A seat's rank is the number of earlier seats at its table that the same player holds.
        ranks = np.tril(entrants[:, :, None] == entrants[:, None, :], -1).sum(axis=2)
        self._addresses = np.zeros(entrants.shape, Address)
        self._addresses["key"] = [seat_keys(derive(roster.seed, deal), seats) for deal in deals]
        self._addresses["route"] = NO_ROUTE
        routes: list[Route] = []
        processes = []
        for index, player in self._players.items():
            player.expect_deals(roster.seed, range(deals[0], deals[-1] + 1))
            player.forget_games()
            for rank in range(ranks[entrants == index].max(initial=-1) + 1):
                self._addresses["route"][(entrants == index) & (ranks == rank)] = len(routes)
                routes.append(player.route_to(rank))
                processes.append(player.process(rank))

        all_routes = (Route * len(routes))(*routes)
        self._routes = list(zip(all_routes, processes, strict=True))
        self._posts, first_game = [], 0
        for number, batch in enumerate(batches):
            addresses = self._addresses[first_game:].ctypes.data_as(ctypes.POINTER(Address))
            post = Post(addresses=addresses, routes=all_routes, route_count=len(routes), offset=number * LANES)
            post.batch, first_game = batch, first_game + batch.game_count
            self._posts.append(post)
        self._hand_out, self._collect = native_post(roster.rules)

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """Around the play. A failure may leave questions unanswered, so it ends every process."""
        try:
            for _, process in self._routes:
                process.hurry()
            yield
            for _, process in self._routes:
                process.slow_down()
        except BaseException:
            for player in self._players.values():
                player.close()
            raise
        for player in self._players.values():
            player.rest()

    def play(self, engine: NativeFunction) -> None:
        """Play the batches to their ends, if no bot plays in this process."""
        playing = [(ctypes.addressof(post.batch), ctypes.addressof(post)) for post in self._posts]
        with heartbeat.doing(heartbeat.AWAITING):
            while playing := [each for each in playing if engine(each[0]) == WAITING]:
                self._answer([post for _, post in playing])

    def answer_waiting(self) -> None:
        """Fill in the answer of each lane that waits for one of its bots."""
        with heartbeat.doing(heartbeat.AWAITING):
            self._answer(list(map(ctypes.addressof, self._posts)))

    def _answer(self, posts: list[int]) -> None:
        for route, _ in self._routes:
            route.count = 0
        for post in posts:
            self._hand_out(post)
        asked = [(route, process, count) for route, process in self._routes if (count := route.count)]
        for _, process, count in asked:
            process.ask(count)
        for route, process, count in asked:
            try:
                handed_back = process.await_answers(count)
            except Misplay as misplay:
                number, place = divmod(route.places[misplay.index], LANES)
                self._blame(self._batches[number], place, route.seats[misplay.index], misplay)
            for why, times in handed_back.items():
                self.handed_back[process.bot_process.bot, why] += times
        for post in posts:
            if (place := self._collect(post)) >= 0:
                batch = Post.from_address(post).batch
                self._blame(batch, place, batch.waiting[place].seat, Misplay(NOT_OFFERED))

    def _blame(self, batch: Batch, place: int, seat: int, misplay: Misplay) -> NoReturn:
        table = batch.tables[batch.waiting[place].lane]
        table.seat = seat
        raise_fault(self._all_players[table.entrants[seat]], table, misplay, self._roster)
