"""The worker's side of an isolated Python bot. It believes nothing that the sandbox says: see `sandbox_protocol`."""

import contextlib
import ctypes
import dataclasses
import mmap
import os
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn, TypeVar, get_type_hints

import msgspec

from chickensim.compiler import cache, digest
from chickensim.engine.codes import mask_words
from chickensim.errors import InputError
from chickensim.faults.attribution import place_in_stack
from chickensim.faults.fault import Fault, FaultError, Misplay
from chickensim.players.external.bot_folder import BotFolder
from chickensim.players.external.bot_process import BotProcess
from chickensim.players.external.sandbox_protocol import (
    ANSWER,
    ANSWER_IN_HASTE,
    CALL,
    LENGTH,
    NO_NEWS,
    Preparation,
    Reply,
    Seated,
    SharedMemory,
)
from chickensim.players.external.seat_process import SeatProcess
from chickensim.players.native_engine import native_answering
from chickensim.players.python_player import compiler_failure
from chickensim.players.redo import Mismatch, Slip
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.roster import Roster
from chickensim.roster.shipped import shipped_folder
from chickensim.roster.source import UnfitBot, files_by_name, is_shipped
from chickensim.roster.spec import BotSpec
from chickensim.rules import Rules
from chickensim.text.progress import note
from chickensim.workers import bot_limits, heartbeat
from chickensim.workers.supervisor import WorkerLost

T = TypeVar("T")
B = TypeVar("B", BotSpec, PreparedBot)

# Compiling has no limit of its own, and a bot can claim to be at it.
LONGEST_CALL_SECONDS = 300

_SERVER = "chickensim.players.external.sandbox_server"
_LONGEST_REPLY = 2**25
_MFD_CLOEXEC, _MFD_ALLOW_SEALING = 1, 2
_F_ADD_SEALS, _F_SEAL_SEAL, _F_SEAL_SHRINK, _F_SEAL_GROW = 1033, 1, 2, 4
_LONGEST_TEXT = 1000
_MOST_NOTES = 5
_MOST_PARAMETERS = 1000
_GARBLED = "sent its worker something that is no reply"

_NOTHING_TO_SAY = Reply()

_caches: dict[str, bytes] = {}  # what each bot has compiled, by `_cache_key`
_have_slipped: set[str] = set()  # the digests of the bots that are never again asked in haste


def prepare_isolated(spec: BotSpec, rules: Rules, plain: bool, trial: bool) -> PreparedBot:
    """`prepare_bot`, in a confined process."""
    with SandboxClient(spec, rules) as sandbox:
        try:
            found = sandbox.call(f"{_SERVER}:prepare", Preparation, sandbox.inside(spec), rules, plain, trial)
        except WorkerLost as lost:
            # A bot that hangs or crashes in the trial will do so in the run, which can show the round.
            if lost.activity == heartbeat.CHECKING and trial:
                return prepare_isolated(spec, rules, plain, False)
            if lost.activity == heartbeat.HARNESS and not plain:
                bot = prepare_isolated(spec, rules, True, trial)
                return dataclasses.replace(bot, why_plain=compiler_failure(lost.what))
            raise sandbox.fault_on_loading(lost) from None
        sandbox.save_cache()
    if found.defaults.keys() != found.parameters.keys() or len(found.defaults) > _MOST_PARAMETERS:
        raise FaultError(Fault(spec.name, _GARBLED))
    description, why_plain = found.description[:_LONGEST_TEXT], found.why_plain[:_LONGEST_TEXT]
    return PreparedBot(
        spec.name, spec.argument, spec.source, description, found.defaults, found.parameters, found.compiled, why_plain
    )


def run_in_sandbox(roster: Roster, task: Callable[..., T], *args: object) -> T:
    """`task(roster, *args)` in a confined process, for a roster of one bot. The task must declare its return type."""
    with SandboxClient(roster.entrants[0], roster.rules) as sandbox:
        inside = Roster(roster.rules, roster.seed, (sandbox.inside(roster.entrants[0]),))
        result = sandbox.call(f"{task.__module__}:{task.__name__}", get_type_hints(task)["return"], inside, *args)
        sandbox.save_cache()
        return result


class SandboxClient(SeatProcess):
    """A confined process with a copy of one bot's files."""

    def __init__(self, bot: BotSpec | PreparedBot, rules: Rules) -> None:
        self._bot, self._rules = bot, rules
        self._received = bytearray()
        self._is_hasty, self._needs_python = False, not (isinstance(bot, PreparedBot) and bot.compiled)
        # So that the spawner finds it in the cache.
        native_answering(rules)
        files = files_by_name(bot.source)
        self.bot_process = BotProcess(bot.name, BotFolder(files))
        file = _sealed_file(ctypes.sizeof(SharedMemory))
        try:
            shared = SharedMemory.from_buffer(mmap.mmap(file, ctypes.sizeof(SharedMemory)))
            self.bot_process.start_confined(f"{_SERVER}:setup", [rules], file)
        finally:
            os.close(file)
        self.mailbox, self._heartbeat = shared.mailbox, shared.heartbeat
        self._cache_key = _cache_key(bot.source.shown, bot.source.digest, rules)
        if packed := _caches.get(self._cache_key) or cache.get(self._cache_key):
            _caches[self._cache_key] = packed
            self.call(f"{_SERVER}:unpack_cache", type(None), packed)

    def __enter__(self) -> "SandboxClient":
        return self

    def __exit__(self, *exception: object) -> None:
        self.bot_process.close()

    @classmethod
    def seating(cls, bot: PreparedBot, rules: Rules) -> "SandboxClient":
        """One that is ready to answer. Raises FaultError."""
        sandbox = cls(bot, rules)
        try:
            seated = sandbox.call(f"{_SERVER}:sit", Seated, sandbox.inside(bot), rules)
            sandbox.is_class, sandbox.hears_of_rounds = seated.is_class, seated.hears_of_rounds
            sandbox.save_cache()
        except WorkerLost as lost:
            raise sandbox.fault_on_loading(lost) from None
        except InputError as error:
            raise FaultError(Fault(bot.name, f"cannot be loaded: {error}")) from None
        sandbox._start_clock()
        return sandbox

    def inside(self, bot: B) -> B:
        """The bot as the sandbox is to load it: an ordinary one, from its copy."""
        source, own, shipped = bot.source, self.bot_process.folder.own, shipped_folder()
        if not source.pickled:
            home, old_home = (shipped, source.shipped_folder) if is_shipped(source) else (own, source.working_folder)
            source = dataclasses.replace(source, path=str(home / Path(source.path).relative_to(old_home)), files={})
        source = dataclasses.replace(source, working_folder=str(own), shipped_folder=str(shipped), isolated=False)
        return dataclasses.replace(bot, source=source, argument="")

    def call(self, task: str, kind: type[T], *arguments: object) -> T:
        """What the function that `task` names returns in the sandbox. Raises FaultError, InputError or WorkerLost."""
        process, beat = self.bot_process, self._heartbeat
        process.send(CALL + pickle.dumps((task, arguments)))
        began = since = process.own_seconds
        progress = None
        with heartbeat.doing(heartbeat.AWAITING):
            try:
                while (reply := self._next_reply()) is None:
                    activity, before = beat.activity, progress
                    progress = (activity, beat.changes, beat.batch.questions, beat.batch.rounds_done)
                    since = since if progress == before else process.own_seconds
                    stalled = process.own_seconds - since
                    if activity != heartbeat.HARNESS and stalled > bot_limits.current.seconds_for(activity):
                        raise process.lost(bot_limits.current.overtime_text(activity), "time", with_stack=True)
                    if process.own_seconds - began > (
                        most := max(LONGEST_CALL_SECONDS, 6 * bot_limits.current.move_seconds)
                    ):
                        raise process.lost(f"took more than {most:g} s", "time")
            except WorkerLost as lost:
                lost.activity, lost.traced = beat.activity, beat.traced.decode(errors="replace")
                raise
        for text in reply.notes[:_MOST_NOTES]:
            note(text[:_LONGEST_TEXT])
        if reply.error in ("unfit", "refusal"):
            raise (UnfitBot if reply.error == "unfit" else InputError)(reply.what)
        if reply.error:
            raise FaultError(Fault(self._bot.name, reply.what, reply.place, traceback=reply.traceback))
        try:
            return msgspec.convert(reply.result, kind, builtin_types=(bytes,))
        except msgspec.ValidationError:
            raise FaultError(Fault(self._bot.name, _GARBLED)) from None

    def save_cache(self) -> None:
        """Keep what it has compiled, as bytes that only another sandbox of this bot will open. Never after a view."""
        try:
            packed = self.call(f"{_SERVER}:pack_cache", bytes)
        except WorkerLost as lost:
            raise self.fault_on_loading(lost) from None
        if packed != _caches.get(self._cache_key):
            _caches[self._cache_key] = packed
            cache.put(self._cache_key, packed)

    def fault_on_loading(self, lost: WorkerLost) -> FaultError:
        doing = "loaded" if lost.activity == heartbeat.HARNESS else "imported"
        place = place_in_stack(lost, self._bot)
        return FaultError(Fault(self._bot.name, f"{lost.what}, while it was {doing}", place))

    def ask(self, count: int) -> None:
        self.bot_process.send(ANSWER_IN_HASTE if self._is_hasty else ANSWER)

    def hurry(self) -> None:
        # Ending it takes a round trip, which is not worth it for a bot that plays in compiled code.
        self._is_hasty = self._needs_python and self._bot.source.digest not in _have_slipped

    def slow_down(self) -> None:
        if self._is_hasty:
            self._is_hasty = False
            # One that breaks now is played again too. If it breaks again, there is a position to show for it.
            with contextlib.suppress(WorkerLost, FaultError, InputError):
                if not self.call(f"{_SERVER}:end_haste", bool):
                    return
            self._slip()

    def _slip(self) -> NoReturn:
        _have_slipped.add(self._bot.source.digest)
        raise Slip

    def await_answers(self, count: int) -> dict[str, int]:
        process, answered, since = self.bot_process, 0, self.bot_process.own_seconds
        try:
            while (reply := self._next_reply()) is None:
                if (reached := self._reached(count)) > answered:
                    self._charge(reached - answered, reached)
                    answered, since = reached, process.own_seconds
                elif process.own_seconds - since > bot_limits.current.move_seconds:
                    raise process.lost(bot_limits.current.overtime_text(heartbeat.PLAYING), "time", with_stack=True)
        except WorkerLost as lost:
            index = self._reached(count)
            raise Misplay(lost.what, self._place_of(lost, index), index) from None
        if reply.error == "mismatch" and isinstance(self._bot, PreparedBot) and self._bot.compiled:
            raise Mismatch(self._bot.name, self._bot.source.digest, reply.what)
        if reply.error == "slip" and self._is_hasty:
            self._slip()
        if reply.error:
            raise Misplay(reply.what, reply.place, self._reached(count), traceback=reply.traceback)
        self._charge(count - answered, count - 1)
        self._needs_python |= bool(reply.handed_back)
        return reply.handed_back

    def _reached(self, count: int) -> int:
        return min(max(self.mailbox.answered, 0), count - 1)

    def _next_reply(self) -> Reply | None:
        """The reply, if the rest of it comes within a tick."""
        data, received = self.bot_process.receive(), self._received
        if data == NO_NEWS and not received:
            return _NOTHING_TO_SAY
        received += data
        if len(received) < LENGTH.size:
            return None
        size = LENGTH.size + LENGTH.unpack_from(received)[0]
        if len(received) < size <= _LONGEST_REPLY:
            return None
        try:
            reply = msgspec.msgpack.decode(received[LENGTH.size :], type=Reply)
        except (msgspec.DecodeError, ValueError, TypeError, RecursionError, OverflowError):
            raise self.bot_process.lost(_GARBLED, "crash") from None
        received.clear()
        # The name of its temporary folder would mean nothing to its author.
        reply.what = reply.what.replace(f"{self.bot_process.folder.own}/", "")[:_LONGEST_TEXT]
        reply.place = reply.place[:_LONGEST_TEXT]
        reply.handed_back = {why[:_LONGEST_TEXT]: count for why, count in list(reply.handed_back.items())[:_MOST_NOTES]}
        return reply

    def _place_of(self, lost: WorkerLost, index: int) -> str:
        """Where it hung or crashed. Compiled code has no lines, so another sandbox is asked in plain Python."""
        place, mailbox = place_in_stack(lost, self._bot), self.mailbox
        if (place and lost.cause != "time") or not isinstance(self._bot, PreparedBot):
            return place
        question = bytes(mailbox.tables[index]), mailbox.reasons[index]
        try:
            with SandboxClient.seating(dataclasses.replace(self._bot, compiled=False), self._rules) as sandbox:
                return sandbox.call(f"{_SERVER}:locate", str, *question)[:_LONGEST_TEXT] or place
        except WorkerLost as again:
            return again.traced or place
        except (FaultError, InputError):
            return place


def _cache_key(shown: str, source_digest: str, rules: Rules) -> str:
    """It names the installed engine too, so that what an older one compiled is not carried along for ever."""
    engine = Path(__file__).parents[2] / "engine"
    return digest("isolated", shown, source_digest, mask_words(rules), engine.stat().st_mtime_ns)


def _sealed_file(size: int) -> int:
    """A file in memory that nobody can shorten, which would crash whoever has it mapped."""
    import fcntl

    # Through libc, since conda's Python is built without `os.memfd_create`.
    file = ctypes.CDLL(None, use_errno=True).memfd_create(b"mailbox", _MFD_CLOEXEC | _MFD_ALLOW_SEALING)
    if file < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    os.ftruncate(file, size)
    fcntl.fcntl(file, _F_ADD_SEALS, _F_SEAL_SEAL | _F_SEAL_SHRINK | _F_SEAL_GROW)
    return file
