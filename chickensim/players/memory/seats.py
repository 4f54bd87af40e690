"""The memory of each seat that a Python bot holds, and the questions from which that can be made again."""

import contextlib
import ctypes
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from chickensim.bot import draws
from chickensim.bot.view import View, view_of
from chickensim.compiler import ANSWER_BYTES, Compilation
from chickensim.engine.table import OVER, Table, used_bytes
from chickensim.players.memory.import_state import Changes, ImportState, Spoilt
from chickensim.players.redo import Mismatch, Slip
from chickensim.roster.parameters import is_bot_class
from chickensim.roster.prepared import PreparedBot
from chickensim.workers import heartbeat
from chickensim.workers.logs import unheard

Question = bytes  # the used part of a table, as it was when the bot was called
Entry = tuple[Question, int | None]  # with the answer that compiled code gave, if it did


class Sitting:
    """A bot at one seat for one game, as if in a process of its own."""

    def __init__(self, state: ImportState, changes: Changes, bot: PreparedBot) -> None:
        self.state, self.changes, self._parameters = state, changes, bot.parameters
        self.instance: Any = None
        self._strategy, self._folder = state.loaded.strategy, state.loaded.folder
        self._is_class = is_bot_class(self._strategy)

    @property
    def remembers(self) -> bool:
        return self._is_class or self.changes.are_its_own

    def respond(self, view: View) -> Any:
        """Call `choose`, or `round_over` if the round is over. The caller sees to the changes."""
        if self._folder:
            with contextlib.chdir(self._folder):
                return self._respond(view)
        return self._respond(view)

    def make_instance(self) -> None:
        with contextlib.chdir(self._folder) if self._folder else contextlib.nullcontext():
            self.instance = self._strategy(**self._parameters)

    def _respond(self, view: View) -> Any:
        if not self._is_class:
            return self._strategy(view, **self._parameters)
        if self.instance is None:
            self.make_instance()
        return self.instance.round_over(view) if view._table.step == OVER else self.instance.choose(view)


@dataclass
class _Seat:
    game: tuple[int, int]
    questions: list[Entry] = field(default_factory=list)  # since its bot first changed anything
    log_bytes_read: int = 0
    is_pythons: bool = False  # rather than compiled code's
    sitting: Sitting | None = None
    answered: int = 0  # by that sitting


class Seats:
    """All the seats of one player. Call it inside `playing`."""

    def __init__(self, state: ImportState, bot: PreparedBot) -> None:
        self.state, self._bot = state, bot
        self.compilation: Compilation | None = None  # only if it has code
        self._seats: dict[tuple[int, int], _Seat] = {}

    def forget(self) -> None:
        self._seats.clear()
        if self.compilation and self.compilation.memories:
            self.compilation.memories.forget()

    def forget_audits(self) -> None:
        self._seats = {place: seat for place, seat in self._seats.items() if seat.is_pythons}

    def questions(self) -> list[Question]:
        """All that it would take to give another player of this bot the same memories."""
        own: list[Sequence[Entry]] = [seat.questions for seat in self._seats.values() if seat.is_pythons]
        compiled = self.compilation.memories.logs_in_use() if self.compilation and self.compilation.memories else []
        return [question for log in (*own, *compiled) for question, _ in log]

    def answer(self, view: View, is_audit: bool = False) -> Any:
        """What Python makes of a question, once it has caught up with compiled code. Raises Mismatch or Slip too.

        Unless this is an audit, a seat that now remembers anything is Python's for the rest of the game.
        """
        table = view._table
        if is_audit and self.compilation and not self.compilation.remembers:
            sitting = Sitting(self.state, Changes({}), self._bot)
            return self.state.run_unwatched(lambda: sitting.respond(view))
        seat, stream = self._seat_at(table), table.streams[view.seat]
        is_logged, position = self._read_log(seat, table, is_audit), stream.position
        while True:
            try:
                sitting = self._caught_up(seat, len(seat.questions) - is_logged)
                draws.set_asked_table(table)
                result = sitting.state.run(sitting.changes, sitting.respond, view)
                break
            except Spoilt:
                if self.state.watcher.in_haste:
                    raise Slip from None
                self.mend()
                stream.position = position
        if not is_audit and (sitting.remembers or seat.questions):
            # For a moment, the table is as it was when the bot was asked.
            position, stream.position = stream.position, position
            if not is_logged:
                seat.questions.append((used_bytes(table), None))
            if self.compilation and not seat.is_pythons:
                self.compilation.leave_to_python(table)
            stream.position, seat.is_pythons = position, True
        seat.sitting, seat.answered = sitting, len(seat.questions)
        return result

    def mend(self) -> None:
        """Go on with a sound copy of the bot. Each seat is asked its questions again when it is next needed."""
        with _untraced():
            self.state = self.state.mended()
        for seat in self._seats.values():
            seat.sitting = None

    def new_sitting(self) -> Sitting:
        with _untraced():
            return Sitting(*self.state.begin_game(), self._bot)

    def _seat_at(self, table: Table) -> _Seat:
        place, game = (table.lane, table.seat), (table.game_key, table.game)
        seat = self._seats.get(place)
        if seat is None or seat.game != game:
            seat = self._seats[place] = _Seat(game)
        return seat

    def _read_log(self, seat: _Seat, table: Table, is_audit: bool) -> bool:
        """Take over the questions that compiled code has had. Tells whether the last is the one at hand."""
        if seat.is_pythons or not (self.compilation and self.compilation.memories):
            return False
        entries = self.compilation.memories.log_of(table, seat.log_bytes_read)
        seat.log_bytes_read += sum(ANSWER_BYTES + len(question) for question, _ in entries)
        seat.questions += entries
        is_logged = bool(entries) and _moment(table_of(entries[-1][0])) == _moment(table)
        if is_logged and not is_audit:
            seat.questions[-1] = entries[-1][0], None
        return is_logged

    def _caught_up(self, seat: _Seat, count: int) -> Sitting:
        """A sitting that has answered so many of the seat's questions.

        The seat is left without it, so that a call which is cut short leaves nothing half changed.
        """
        sitting, answered = (seat.sitting, seat.answered) if seat.sitting else (self.new_sitting(), 0)
        seat.sitting = None
        if answered < count:
            with unheard():
                for question, expected in seat.questions[answered:count]:
                    self._ask_again(sitting, table_of(question), expected)
        return sitting

    def _ask_again(self, sitting: Sitting, table: Table, expected: int | None) -> None:
        # Each has the whole time of a move.
        heartbeat.current.changes += 1
        draws.set_asked_table(table)
        is_over = table.step == OVER
        if is_over:
            table.fit_low = table.fit_high = 0
        move = sitting.state.run(sitting.changes, sitting.respond, view_of(table, table.seat))
        if not is_over and expected is not None and getattr(move, "_key", None) != expected:
            difference = (
                f"in turn {table.turn_count + 1} of round {table.round + 1}, it plays {move} only as plain Python"
            )
            raise Mismatch(self._bot.name, self._bot.source.digest, difference)


def table_of(question: Question) -> Table:
    return Table.from_buffer_copy(question.ljust(ctypes.sizeof(Table), b"\0"))


def _moment(table: Table) -> tuple[int, int, int]:
    return table.round, table.turn_count, table.step


@contextlib.contextmanager
def _untraced() -> Iterator[None]:
    """The lines of an import are no part of a move, whose budget must not cut them short."""
    tracer = sys.gettrace()
    sys.settrace(None)
    try:
        yield
    finally:
        sys.settrace(tracer)
