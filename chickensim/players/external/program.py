"""In a worker: a bot that is a program, which reads a line of JSON for each view and writes a line for each move."""

import errno
import functools
import os
import reprlib
import signal
from collections.abc import Callable
from pathlib import Path

from chickensim.engine.codes import encode_rules
from chickensim.engine.mailbox import Mailbox
from chickensim.errors import InputError
from chickensim.faults.fault import Fault, FaultError, Misplay, Overtime
from chickensim.players.external.bot_folder import BotFolder
from chickensim.players.external.bot_process import BotProcess
from chickensim.players.external.program_request import RequestWriter
from chickensim.players.external.seat_process import SeatProcess
from chickensim.players.external.spawner import SHARED_FILE
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.source import changed_files, files_by_name
from chickensim.roster.spec import BotSpec
from chickensim.rules import Rules
from chickensim.workers import bot_limits, heartbeat
from chickensim.workers.supervisor import WorkerLost

LONGEST_REPLY = 200
# For its first reply, a program has this long to start up, beside the time of a move.
START_SECONDS = 1.0

# The link in a program's folder that a confined process runs, so that the spawner need not learn the program's name.
_LINK = ".program"
_HINTS = {errno.ENOEXEC: "a script needs a first line such as #!/usr/bin/env node"}
_HINTS[errno.ENOENT] = "the interpreter that its first line names is not there"
_HINTS[errno.EACCES] = "it, or the interpreter that its first line names, may not be run"


def prepare_program(spec: BotSpec) -> PreparedBot:
    """A program has nothing to load or compile. Raises InputError."""
    if spec.settings:
        raise InputError(f"{spec.source.shown} is a program, and those take no parameters.")
    return PreparedBot(spec.name, spec.argument, spec.source, "", {}, {}, compiled=False)


class ProgramProcess(SeatProcess):
    """One running copy of a program. Making one raises FaultError if it cannot be started."""

    def __init__(self, bot: PreparedBot, rules: Rules) -> None:
        source = bot.source
        name = os.path.relpath(source.path, source.working_folder) if source.isolated else Path(source.path).name
        if source.isolated:
            self.bot_process = BotProcess(bot.name, BotFolder(files_by_name(source), name))
            (self.bot_process.folder.own / _LINK).symlink_to(name)
            self.bot_process.start_confined(f"{__name__}:setup", [])
        else:
            is_changed = source.path in changed_files(source) or not os.access(source.path, os.X_OK)
            self.bot_process = BotProcess(
                bot.name, BotFolder({name: source.files[source.path]}, name) if is_changed else BotFolder({})
            )
            program = self.bot_process.folder.own / name if is_changed else Path(source.path)
            try:
                self.bot_process.start_freely(
                    program, source.working_folder if Path(source.working_folder).is_dir() else "."
                )
            except OSError as error:
                raise FaultError(Fault(bot.name, _not_started(error), source.shown)) from None
        self.mailbox = Mailbox()
        self._tables = list(self.mailbox.tables)
        for table in self._tables:
            table.rules = encode_rules(rules)
        self._writer = RequestWriter(rules)
        self._questions: list[tuple[bytes, dict[str, int]]] = []
        self._has_replied = False
        self._start_clock(START_SECONDS)

    def ask(self, count: int) -> None:
        self._questions = list(map(self._writer.request, self._tables[:count]))
        self.bot_process.send(b"".join(request for request, _ in self._questions))

    def await_answers(self, count: int) -> dict[str, int]:
        process, answered, unfinished = self.bot_process, 0, b""
        since = process.own_seconds + (0 if self._has_replied else START_SECONDS)
        try:
            while answered < count:
                *lines, unfinished = (unfinished + process.receive()).split(b"\n")
                if process.own_seconds - since > bot_limits.current.move_seconds:
                    raise Misplay(bot_limits.current.overtime_text(heartbeat.PLAYING))
                for line in lines:
                    if answered == count:
                        raise Misplay(f"wrote {_quoted(line)} after its reply. Other output belongs on standard error")
                    self.mailbox.answers[answered] = self._code_in(line, self._questions[answered][1])
                    answered, since, self._has_replied = answered + 1, process.own_seconds, True
                if len(unfinished) > LONGEST_REPLY:
                    self._code_in(unfinished, {})
                self._charge(len(lines), 0)
        except Overtime:
            raise
        except (Misplay, WorkerLost) as failure:
            index = min(answered, count - 1)
            last_words = process.tail.strip().rpartition("\n")[2][:LONGEST_REPLY] * isinstance(failure, WorkerLost)
            what = failure.what + (f", after writing {last_words!r}" if last_words else "")
            raise Misplay(what, "", index, self._questions[index][0].decode().strip()) from None
        return {}

    def _code_in(self, line: bytes, moves: dict[str, int]) -> int:
        if len(line) > LONGEST_REPLY:
            raise Misplay(f"replied with a line of more than {LONGEST_REPLY} bytes")
        text = line.strip().decode(errors="replace")
        text = text[1:-1] if text.startswith('"') and text.endswith('"') else text
        if text in moves:
            return moves[text]
        covers, _, leaves = text.partition("-")
        if covers.isdecimal() and leaves.isdecimal():
            raise Misplay(f"replied with the illegal move {text}, which is not among its moves")
        raise Misplay(f"replied {_quoted(line)}, which is not a move")


def setup() -> Callable[[], None]:
    """In the spawner: what a confined process does to become its program."""
    return functools.partial(_become_program, _LINK)


def _become_program(link: str) -> None:
    os.close(SHARED_FILE)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    program = Path(link).resolve()
    try:
        os.execv(program, [str(program)])
    except OSError as error:
        os.write(2, f"It {_not_started(error)}\n".encode())


def _not_started(error: OSError) -> str:
    return f"could not be started: {_HINTS.get(error.errno or 0, error.strerror)}"


def _quoted(line: bytes) -> str:
    quoter = reprlib.Repr()
    quoter.maxstring = 80
    return quoter.repr(line.decode(errors="replace"))
