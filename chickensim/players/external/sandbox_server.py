"""The sandbox's side of an isolated Python bot. In a confined process, it loads the bot and answers the worker.

The bot can rewrite all of this as it runs, so the worker believes none of it. See `sandbox_protocol`.
"""

import collections
import contextlib
import ctypes
import faulthandler
import functools
import gc
import importlib
import mmap
import os
import pickle
import pkgutil
import signal
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from chickensim.compiler import NativeFunction, cache
from chickensim.engine.batch import ROUND_OVER, TO_AUDIT
from chickensim.engine.codes import encode_rules
from chickensim.engine.mailbox import Mailbox
from chickensim.engine.table import table_from
from chickensim.errors import ChickensimError
from chickensim.faults.fault import FaultError, Misplay, describe_error
from chickensim.faults.line_tracer import Tracer
from chickensim.players.asking import plain_move, tell_seat
from chickensim.players.audit import audited_move
from chickensim.players.external.sandbox_protocol import (
    ANSWER_IN_HASTE,
    CALL,
    NO_NEWS,
    Preparation,
    Reply,
    Seated,
    SharedMemory,
    encode_reply,
)
from chickensim.players.external.spawner import SHARED_FILE
from chickensim.players.haste import Haste
from chickensim.players.loading import load_player, prepare_python_bot
from chickensim.players.native_engine import native_answering, native_engine
from chickensim.players.player import Player, playing
from chickensim.players.redo import Mismatch, Slip
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.source import UnfitBot
from chickensim.roster.spec import BotSpec
from chickensim.rules import Rules
from chickensim.text.progress import Display, shown_on
from chickensim.workers import heartbeat
from chickensim.workers.startup import take_pipes


def setup(rules: Rules) -> Callable[[], None]:
    """In the spawner: load what every sandbox needs, while the user's own cache can still be read."""
    native_engine(rules)
    importlib.import_module("numpy.random")
    with playing([]):
        gc.freeze()
    return functools.partial(_serve, rules, native_answering(rules))


def prepare(spec: BotSpec, rules: Rules, plain: bool, trial: bool) -> Preparation:
    bot, _ = prepare_python_bot(spec, rules, plain, trial)
    return Preparation(bot.description, dict(bot.defaults), dict(bot.parameters), bot.compiled, bot.why_plain)


def sit(bot: PreparedBot, rules: Rules) -> Seated:
    """Load the bot that is to answer the mailbox."""
    _server.seat(load_player(bot, rules))
    return Seated(_server.player.is_class, _server.player.hears_of_rounds)


def end_haste() -> bool:
    """Tells whether anything has slipped by since the bot was first asked in haste."""
    haste, _server.haste = _server.haste, None
    return haste is not None and haste.end()


def locate(question: bytes, reason: int) -> str:
    """The line on which the seated bot hangs or crashes when it is asked this."""
    player, table = _server.player, table_from(question, _server.rules)
    run = player.run_round_over if reason == ROUND_OVER else player.run_plain
    return Tracer(player.bot.source).place_of(lambda: run(table))


def unpack_cache(packed: bytes) -> None:
    with contextlib.suppress(msgspec.DecodeError, OSError):
        for name, content in msgspec.msgpack.decode(packed, type=dict[str, bytes]).items():
            (cache.folder() / name).write_bytes(content)


def pack_cache() -> bytes:
    return msgspec.msgpack.encode({path.name: path.read_bytes() for path in sorted(cache.folder().iterdir())})


class SandboxServer(Display):
    """Serves the two kinds of request. As the process's display, it gathers notes to send with the reply."""

    player: Player

    def __init__(self, rules: Rules, answer_compiled: NativeFunction, mailbox: Mailbox) -> None:
        self.rules, self._answer_compiled, self._mailbox = rules, answer_compiled, mailbox
        self._tables = list(mailbox.tables)
        codes = encode_rules(rules)
        for table in self._tables:
            table.rules, table.deal = codes, -1
        self.haste: Haste | None = None
        self._notes: list[str] = []
        self._for_good = contextlib.ExitStack()

    def note(self, text: str) -> None:
        self._notes.append(text)

    def seat(self, player: Player) -> None:
        self.player, self._mailbox.bot = player, player.native_bot
        self._for_good.enter_context(playing([player]))

    def call(self, task: str, arguments: tuple[Any, ...]) -> Reply:
        self._notes = []
        try:
            return Reply(result=pkgutil.resolve_name(task)(*arguments), notes=self._notes)
        except FaultError as error:
            return Reply("fault", error.fault.what, error.fault.place, error.fault.traceback)
        except ChickensimError as error:
            return Reply("unfit" if isinstance(error, UnfitBot) else "refusal", str(error))
        except BaseException as error:
            return Reply("fault", describe_error(error))

    def answer(self, is_hasty: bool) -> Reply | None:
        """Answer the mailbox: in compiled code as far as that goes, and otherwise in Python. None if all went well."""
        mailbox, player = self._mailbox, self.player
        handed_back = []
        if is_hasty and not self.haste:
            self.haste = Haste([player])
        try:
            while True:
                if player.native and (code := self._answer_compiled(ctypes.addressof(mailbox))):
                    handed_back.append(code)
                if (index := mailbox.answered) == mailbox.count:
                    break
                self._answer_in_python(index)
                mailbox.answered = index + 1
        except Slip:
            return Reply("slip")
        except Mismatch as mismatch:
            return Reply("slip") if end_haste() else Reply("mismatch", mismatch.difference)
        except Misplay as misplay:
            return Reply("slip") if end_haste() else Reply("fault", misplay.what, misplay.place, misplay.traceback)
        return Reply(handed_back=collections.Counter(map(player.why_handed_back, handed_back))) if handed_back else None

    def _answer_in_python(self, index: int) -> None:
        mailbox, player = self._mailbox, self.player
        table, reason = self._tables[index], mailbox.reasons[index]
        if reason == ROUND_OVER:
            tell_seat(player, table)
        else:
            audited = audited_move(player, table) if reason == TO_AUDIT else None
            mailbox.answers[index] = (audited or plain_move(player, table))._key


_server: SandboxServer


def _serve(rules: Rules, answer_compiled: NativeFunction) -> None:
    global _server
    shared = SharedMemory.from_buffer(mmap.mmap(SHARED_FILE, ctypes.sizeof(SharedMemory)))
    os.close(SHARED_FILE)
    heartbeat.current = shared.heartbeat
    heartbeat.current.is_shared = True
    requests, replies = take_pipes()
    sys.stdout = sys.stderr = os.fdopen(1, "w", buffering=1, errors="backslashreplace", closefd=False)
    asking, answering = requests.fileno(), replies.fileno()
    tempfile.tempdir = os.environ["TMPDIR"]
    os.environ["CHICKENSIM_CACHE"] = str(Path(tempfile.tempdir, "compiled"))
    cache.folder().mkdir()
    sys.dont_write_bytecode = True
    faulthandler.enable(2, all_threads=False)
    faulthandler.register(signal.SIGUSR1, 2, all_threads=True)
    _server = SandboxServer(rules, answer_compiled, shared.mailbox)
    with shown_on(_server):
        while kind := os.read(asking, 1):
            reply = _server.call(*pickle.load(requests)) if kind == CALL else _server.answer(kind == ANSWER_IN_HASTE)
            if reply is None:
                os.write(answering, NO_NEWS)
            else:
                replies.write(encode_reply(reply))
                replies.flush()
