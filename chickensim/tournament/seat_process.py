"""In a worker: a process that answers for one seat of a bot at each table."""

import abc

from chickensim.engine.mailbox import Mailbox
from chickensim.faults.fault import Overtime
from chickensim.workers import limits
from chickensim.workers.child import Child


class SeatProcess(abc.ABC):
    """Both steps of a question raise Misplay, after which the process is of no more use."""

    child: Child
    mailbox: Mailbox
    hears_of_rounds = False
    _allowance = 0.0

    @abc.abstractmethod
    def ask(self, count: int) -> None:
        """Have it begin on the questions in its mailbox."""

    @abc.abstractmethod
    def await_answers(self, count: int) -> dict[str, int]:
        """Wait until the mailbox has them all. Gives the choices that compiled code handed back, by the reason."""

    def _start_clock(self) -> None:
        self._allowance = self.child.own_seconds + limits.current.move_seconds

    def _charge(self, moves: int, index: int) -> None:
        """Like a chess clock, it starts with the time of one long move, and gains the mean time with each."""
        mean = limits.current.mean_move_seconds
        if moves:
            self._allowance += moves * mean
            if self.child.own_seconds > self._allowance:
                raise Overtime(f"took more than {mean:g} s a move on average (--mean-move-time)", index=index)
