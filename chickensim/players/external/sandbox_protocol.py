"""All that crosses between a worker and the sandbox of an isolated Python bot.

Into the sandbox go the bot's own files, and two kinds of request. CALL is followed by a pickle of a function's name
and its arguments. ANSWER says that there are questions in the `Mailbox`, where `engine.mailbox.show` has put only what
the bot's seat can see. ANSWER_IN_HASTE says so too, and that the worker is ready to hear of a slip.

Out of it come the answers in that mailbox, the heartbeat, what the bot prints, and a `Reply` to each request. The bot
can write all of those as it likes. So a reply is plain data of a declared type and a bounded size, and is never run.
"""

import struct
from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec

from chickensim.core.structs import Struct, layout
from chickensim.engine.mailbox import Mailbox
from chickensim.roster.parameters import ParameterValue
from chickensim.workers import heartbeat

ANSWER, ANSWER_IN_HASTE, CALL = b"a", b"h", b"c"
LENGTH = struct.Struct("<I")  # which comes before each reply
NO_NEWS = LENGTH.pack(0)  # the usual reply to ANSWER: the answers are in the mailbox, and there is no more to say


@layout
class SharedMemory(Struct):
    mailbox: Mailbox
    heartbeat: heartbeat.Heartbeat


@dataclass
class Reply:
    error: Literal["", "fault", "unfit", "refusal", "mismatch", "slip"] = ""
    what: str = ""  # the error in words
    place: str = ""
    traceback: str = ""
    result: Any = None  # of a CALL, which the worker holds against the type that it expects
    notes: list[str] = field(default_factory=list)
    handed_back: dict[str, int] = field(default_factory=dict)  # choices, by the reason


@dataclass
class Preparation:
    """The result of `prepare`: the fields of a `PreparedBot` that only loading the bot can tell."""

    description: str
    defaults: dict[str, ParameterValue]
    parameters: dict[str, ParameterValue]
    compiled: bool
    why_plain: str


@dataclass
class Seated:
    """The result of `sit`."""

    is_class: bool
    hears_of_rounds: bool


def encode_reply(reply: Reply) -> bytes:
    content = msgspec.msgpack.encode(_as_text(msgspec.to_builtins(reply, builtin_types=(bytes,))))
    return LENGTH.pack(len(content)) + content


def _as_text(value: Any) -> Any:
    """A message or a file's name may hold half of a surrogate pair, which cannot be encoded."""
    if isinstance(value, dict):
        return {_as_text(key): _as_text(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_as_text, value))
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value
