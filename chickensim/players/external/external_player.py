"""`ExternalPlayer`: the player of a bot that runs in other processes, because it is isolated or is a program."""

import contextlib

from chickensim.bot.view import View
from chickensim.engine.batch import ROUND_OVER, TO_CHOOSE
from chickensim.engine.mailbox import GAMES_AN_ATTEMPT, Route, put_question, seat_keys
from chickensim.engine.table import Table
from chickensim.players.external.program import ProgramProcess
from chickensim.players.external.sandbox_client import SandboxClient
from chickensim.players.external.seat_process import SeatProcess
from chickensim.players.move_check import offered_move
from chickensim.players.player import Player
from chickensim.roster.prepared import PreparedBot
from chickensim.rules import Rules
from chickensim.tiles import Move
from chickensim.workers import heartbeat


class ExternalPlayer(Player):
    """It has a process for each seat that it holds at one table, since one process would see all those hands.

    Its own methods ask one question at a time. A `MailboxRouter` asks its processes many at once.
    """

    def __init__(self, bot: PreparedBot, rules: Rules) -> None:
        super().__init__(bot)
        self.choose, self._rules = self._choose, rules
        self.processes: dict[int, SeatProcess] = {}
        self._attempt = 0
        self._unseen_from: dict[int, int] = {}  # by seed, a deal after all that its processes have been shown
        self.is_class, self.hears_of_rounds = self.process(0).is_class, self.process(0).hears_of_rounds

    def process(self, number: int) -> SeatProcess:
        """One of its processes, which is started on first use. Raises FaultError."""
        if number not in self.processes:
            start = ProgramProcess if self.bot.source.is_program else SandboxClient.seating
            with heartbeat.doing(heartbeat.AWAITING):
                self.processes[number] = start(self.bot, self._rules)
        return self.processes[number]

    def route_to(self, number: int) -> Route:
        route = Route(hears_of_rounds=self.hears_of_rounds, attempt=self._attempt)
        route.mailbox = self.process(number).mailbox
        return route

    def expect_deals(self, seed: int, deals: range) -> None:
        """If an isolated bot may have seen any of these, as it has when a fault is replayed, it starts afresh."""
        if self.bot.source.isolated and deals.start < self._unseen_from.get(seed, 0):
            self.close()
        self._unseen_from[seed] = deals.stop

    @property
    def can_rest(self) -> bool:
        """Whether stopping its processes stops all that it does. An unconfined one may have started others."""
        return self.bot.source.isolated

    def rest(self) -> None:
        """Stop its processes until they are asked again, if that can be done."""
        for process in self.processes.values() if self.can_rest else ():
            process.bot_process.rest()

    def close(self) -> None:
        """End its processes. Others are started if it is asked again."""
        self._unseen_from.clear()
        while self.processes:
            self.processes.popitem()[1].bot_process.close()

    def forget_games(self) -> None:
        self._attempt = (self._attempt + GAMES_AN_ATTEMPT) % 2**31

    def run_round_over(self, table: Table) -> None:
        self._answer(table, ROUND_OVER)

    def _choose(self, view: View) -> Move:
        return offered_move(self._answer(view._table, TO_CHOOSE), view._table)

    def _answer(self, table: Table, reason: int) -> int:
        # Each seat has a process of its own, since `watch --differs` asks a bot about seats that it does not hold.
        seat = table.seat
        process, key = self.process(seat), seat_keys(table.game_key, self._rules.players)[seat]
        put_question(self.route_to(seat), 0, table, seat, key, reason)
        with heartbeat.doing(heartbeat.AWAITING), contextlib.ExitStack() as unless_answered:
            unless_answered.callback(self.close)
            process.ask(1)
            process.await_answers(1)
            unless_answered.pop_all()
        self.rest()
        return process.mailbox.answers[0]
