"""In a worker: a process that answers for one seat of a bot at each table."""

import abc

from chickensim.engine.mailbox import Mailbox
from chickensim.faults.fault import Overtime
from chickensim.players.external.bot_process import BotProcess
from chickensim.workers import bot_limits


class SeatProcess(abc.ABC):
    """Both steps of a question raise Misplay, after which the process is of no more use."""

    bot_process: BotProcess
    mailbox: Mailbox
    is_class = hears_of_rounds = False
    moves = 0  # that it has answered
    _ready_at = _computed_when_ready = _grace = 0.0

    @abc.abstractmethod
    def ask(self, count: int) -> None:
        """Have it begin on the questions in its mailbox."""

    def hurry(self) -> None:  # noqa: B027
        """Let it answer in haste, as `players.haste` describes."""

    def slow_down(self) -> None:  # noqa: B027
        """End that. Raises Slip."""

    @abc.abstractmethod
    def await_answers(self, count: int) -> dict[str, int]:
        """Wait until the mailbox has them all. Gives the choices that compiled code handed back, by the reason."""

    @property
    def seconds(self) -> float:
        """Its own time since it was ready to be asked."""
        return self.bot_process.own_seconds - self._ready_at

    @property
    def cpu_seconds(self) -> float:
        """The same, without its sleep."""
        return self.bot_process.cpu_seconds - self._computed_when_ready

    def _start_clock(self, extra_grace: float = 0.0) -> None:
        self._computed_when_ready = self.bot_process.cpu_seconds
        self._ready_at, self._grace = self.bot_process.own_seconds, bot_limits.current.move_seconds + extra_grace

    def _charge(self, moves: int, index: int) -> None:
        """Like a chess clock, it starts with the time of one long move, and gains the mean time with each."""
        self.moves += moves
        if moves and self.seconds > self._grace + self.moves * bot_limits.current.mean_move_seconds:
            raise Overtime(bot_limits.current.slowness_text, index=index)
