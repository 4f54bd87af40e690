"""In a worker: the player of a bot that runs in other processes, because it is isolated or is a program."""

import contextlib

from chickensim.bot.sequences import moves_by_code
from chickensim.bot.view import View
from chickensim.engine.batch import ROUND_OVER, TO_CHOOSE
from chickensim.engine.mailbox import Route, put_question, seat_keys
from chickensim.engine.moves import move_codes
from chickensim.engine.table import Table
from chickensim.faults.fault import Misplay
from chickensim.roster.loader import LoadedBot
from chickensim.roster.player import Player
from chickensim.roster.prepared import PreparedBot
from chickensim.rules import Rules
from chickensim.tiles import Move
from chickensim.tournament.hosted import Host
from chickensim.tournament.programs import Program
from chickensim.tournament.seat_process import SeatProcess
from chickensim.workers import heartbeat

NOT_OFFERED = "answered with a move that it was not offered"


class RemotePlayer(Player):
    """It has a process for each seat that it holds at one table, since one process would see all those hands."""

    def __init__(self, bot: PreparedBot, rules: Rules) -> None:
        super().__init__(LoadedBot(self._choose, bot.description, [], set(), {}), {})
        self._bot, self._rules = bot, rules
        self.processes: list[SeatProcess] = []
        self._attempt = 0
        self._unseen_from: dict[int, int] = {}  # by seed, a deal after all that its processes have been shown
        self.hears_of_rounds = self.process(0).hears_of_rounds

    def process(self, rank: int) -> SeatProcess:
        """The one for the bot's first seat at each table, or its second, and so on. Raises FaultError."""
        while len(self.processes) <= rank:
            start = Program if self._bot.source.is_program else Host.seating
            with heartbeat.doing(heartbeat.AWAITING):
                self.processes.append(start(self._bot, self._rules))
        return self.processes[rank]

    def route_to(self, rank: int) -> Route:
        route = Route(hears_of_rounds=self.hears_of_rounds, attempt=self._attempt)
        route.mailbox = self.process(rank).mailbox
        return route

    def expect_deals(self, seed: int, deals: range) -> None:
        """If an isolated bot may have seen any of these, as it has when a fault is replayed, it starts afresh."""
        if self._bot.source.isolated and deals.start < self._unseen_from.get(seed, 0):
            self.close()
        self._unseen_from[seed] = deals.stop

    @property
    def can_rest(self) -> bool:
        """Whether stopping its processes stops all that it does. An unconfined one may have started others."""
        return self._bot.source.isolated

    def rest(self) -> None:
        for process in self.processes if self.can_rest else ():
            process.child.rest()

    def close(self) -> None:
        """End its processes. Others are started if it is asked again."""
        self._unseen_from.clear()
        while self.processes:
            self.processes.pop().child.close()

    def forget_games(self) -> None:
        self._attempt = (self._attempt + 1) % 2**31

    def tell_round_over(self, table: Table, seat: int) -> None:
        if self.hears_of_rounds:
            self._answer(table, seat, ROUND_OVER)

    def _choose(self, view: View) -> Move:
        table = view._table
        code = self._answer(table, view.seat, TO_CHOOSE)
        if code not in move_codes(table, view.seat):
            raise Misplay(NOT_OFFERED)
        return moves_by_code(table.rules)[code]

    def _answer(self, table: Table, seat: int, reason: int) -> int:
        rank = table.entrants[:seat].count(table.entrants[seat])
        process, key = self.process(rank), seat_keys(table.game_key, self._rules.players)[seat]
        put_question(self.route_to(rank), 0, table, seat, key, reason)
        with heartbeat.doing(heartbeat.AWAITING), contextlib.ExitStack() as unless_answered:
            unless_answered.callback(self.close)
            process.ask(1)
            process.await_answers(1)
            unless_answered.pop_all()
        return process.mailbox.answers[0]
