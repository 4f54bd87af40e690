"""Inside a confined process: loads one Python bot, and answers its worker.

The bot can rewrite all of this as it runs, so the worker believes none of it. See `tournament.hosted`.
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
from typing import IO, Any

import msgspec

from chickensim.compiler import NativeFunction, cache
from chickensim.engine.batch import ROUND_OVER, TO_AUDIT
from chickensim.engine.codes import encode_rules
from chickensim.engine.mailbox import Mailbox
from chickensim.engine.moves import is_legal_code
from chickensim.engine.table import Table, copy_table, table_from
from chickensim.errors import ChickensimError
from chickensim.faults.fault import FaultError, advice_on, describe_answer, describe_error
from chickensim.faults.trace import Tracer
from chickensim.roster.player import Player, code_of_answer, place_of, playing
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.source import UnfitBot
from chickensim.roster.spec import BotSpec
from chickensim.rules import Rules
from chickensim.text.progress import Display, shown_on
from chickensim.tournament.audit import Mismatch, audited_code
from chickensim.tournament.hosted import ANSWER, LENGTH, Preparation, Reply, Seated, Shared, native_answerer
from chickensim.tournament.players import native_engine, player_of, prepare_bot
from chickensim.workers import heartbeat
from chickensim.workers.spawner import SHARED_FILE

_NO_NEWS = LENGTH.pack(0)


def setup(rules: Rules) -> Callable[[], None]:
    """In the spawner: load what every host needs, while the user's own cache can still be read."""
    native_engine(rules)
    importlib.import_module("numpy.random")
    with playing([]):
        gc.freeze()
    return functools.partial(_serve, rules, native_answerer(rules))


def prepare(spec: BotSpec, rules: Rules, plain: bool, trial: bool) -> Preparation:
    bot = prepare_bot(spec, rules, plain, trial)
    return Preparation(bot.description, dict(bot.defaults), dict(bot.parameters), bot.compiled, bot.why_plain)


def sit(bot: PreparedBot, rules: Rules) -> Seated:
    """Load the bot that is to answer the mailbox."""
    _host.seat(bot, player_of(bot, rules))
    return Seated(_host.player.hears_of_rounds)


def locate(question: bytes, reason: int) -> str:
    """The line on which the seated bot hangs or crashes when it is asked this."""
    table = table_from(question, _host.rules)
    if reason == ROUND_OVER:
        return Tracer(_host.bot.source).place_of(lambda: _host.player.tell_round_over(table, table.seat))
    return Tracer(_host.bot.source).place_of(lambda: _host.player.ask_plain(table))


def unpack_cache(packed: bytes) -> None:
    with contextlib.suppress(msgspec.DecodeError, OSError):
        for name, content in msgspec.msgpack.decode(packed, type=dict[str, bytes]).items():
            (cache.folder() / name).write_bytes(content)


def pack_cache() -> bytes:
    return msgspec.msgpack.encode({path.name: path.read_bytes() for path in sorted(cache.folder().iterdir())})


class _Host(Display):
    bot: PreparedBot
    player: Player

    def __init__(self, rules: Rules, answer_compiled: NativeFunction, mailbox: Mailbox) -> None:
        self.rules, self._answer_compiled, self._mailbox = rules, answer_compiled, mailbox
        self._tables = list(mailbox.tables)
        codes = encode_rules(rules)
        for table in self._tables:
            table.rules, table.deal = codes, -1
        self._by_lane = collections.defaultdict[int, Table](Table)
        self._notes: list[str] = []
        self._for_good = contextlib.ExitStack()

    def note(self, text: str) -> None:
        self._notes.append(text)

    def seat(self, bot: PreparedBot, player: Player) -> None:
        self.bot, self.player = bot, player
        if player.native and player.compilation:
            native = self._mailbox.bot
            native.address, native.parameters = player.native.address, player.compilation.parameters_address
        self._for_good.enter_context(playing([player]))

    def call(self, task: str, arguments: tuple[Any, ...]) -> Reply:
        self._notes = []
        try:
            return Reply(result=pkgutil.resolve_name(task)(*arguments), notes=self._notes)
        except FaultError as error:
            return Reply("fault", error.fault.what, error.fault.place)
        except ChickensimError as error:
            return Reply("unfit" if isinstance(error, UnfitBot) else "refusal", str(error))
        except BaseException as error:
            return Reply("fault", describe_error(error))

    def answer(self) -> Reply | None:
        """Answer the mailbox. None if there is no more to say."""
        mailbox, player = self._mailbox, self.player
        handed_back = []
        try:
            while True:
                if player.native and (code := self._answer_compiled(ctypes.addressof(self._mailbox))):
                    handed_back.append(code)
                if (index := mailbox.answered) == mailbox.count:
                    break
                if wrong := self._answer_in_python(index):
                    return Reply("fault", wrong)
                mailbox.answered = index + 1
        except Mismatch as mismatch:
            return Reply("mismatch", mismatch.difference)
        except BaseException as error:
            what = describe_error(error) + advice_on(error, self.bot.source)
            return Reply("fault", what, place_of(error, player.loaded.sources.__contains__))
        return Reply(handed_back=collections.Counter(map(player.why_handed_back, handed_back))) if handed_back else None

    def _answer_in_python(self, index: int) -> str:
        """Gives what is wrong with the answer, if anything."""
        mailbox, player = self._mailbox, self.player
        table, reason = self._tables[index], mailbox.reasons[index]
        if player.is_class:
            # A player knows the instance of a seat by the address of its table.
            copy_table(table := self._by_lane[mailbox.lanes[index]], self._tables[index])
        if reason == ROUND_OVER:
            player.tell_round_over(table, table.seat)
            return ""
        code = audited_code(self.bot, player, table) if reason == TO_AUDIT and player.native else None
        if code is None:
            answer = player.ask_plain(table)
            if not is_legal_code(table, code := code_of_answer(answer)):
                return describe_answer(answer)
        mailbox.answers[index] = code
        return ""


_host: _Host


def _serve(rules: Rules, answer_compiled: NativeFunction) -> None:
    global _host
    shared = Shared.from_buffer(mmap.mmap(SHARED_FILE, ctypes.sizeof(Shared)))
    os.close(SHARED_FILE)
    heartbeat.current = shared.heartbeat
    requests, replies = _take_pipes()
    asking, answering = requests.fileno(), replies.fileno()
    tempfile.tempdir = os.environ["TMPDIR"]
    os.environ["CHICKENSIM_CACHE"] = str(Path(tempfile.tempdir, "compiled"))
    cache.folder().mkdir()
    sys.dont_write_bytecode = True
    faulthandler.enable(2, all_threads=False)
    faulthandler.register(signal.SIGUSR1, 2, all_threads=True)
    _host = _Host(rules, answer_compiled, shared.mailbox)
    with shown_on(_host):
        while kind := os.read(asking, 1):
            reply = _host.answer() if kind == ANSWER else _host.call(*pickle.load(requests))
            if reply is None:
                os.write(answering, _NO_NEWS)
            else:
                content = msgspec.msgpack.encode(_as_text(msgspec.to_builtins(reply, builtin_types=(bytes,))))
                replies.write(LENGTH.pack(len(content)) + content)
                replies.flush()


def _as_text(value: Any) -> Any:
    """A message or a file's name may hold half of a surrogate pair, which cannot be encoded."""
    if isinstance(value, dict):
        return {_as_text(key): _as_text(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_as_text, value))
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value


def _take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Move the pipes aside, so that the bot's `print` goes to its log and its `input` finds nothing."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr = os.fdopen(1, "w", buffering=1, errors="backslashreplace", closefd=False)
    return requests, replies
