"""What bots print. A worker tells whose it is, and the parent keeps the beginning of each bot's."""

import collections
import contextlib
import functools
import io
import os
import sys
import threading
from collections.abc import Callable, Iterator
from typing import TextIO

from chickensim.text.escaping import printable_lines
from chickensim.text.progress import display

MOST_CHARACTERS = 50_000
ECHOED_LINES = 20
CUT_SHORT = f"\n[The log ends here, at {MOST_CHARACTERS:,} characters.]\n"

_LONGEST_ECHO = 2_000


class Logs:
    """In the parent: each bot's log, by its name. The first `echoed` lines of each are shown as notes too."""

    def __init__(self, echoed: int = 0) -> None:
        self._texts: dict[str, str] = {}
        self._echoed, self._note = echoed, display().note
        self._lock = threading.Lock()

    def add(self, bot: str, text: str) -> None:
        with self._lock:
            before = self._texts.get(bot, "")
            after = self._texts[bot] = capped(before + text)
        if not self._echoed or before.count("\n") > self._echoed:
            return
        lines = after.split("\n")[:-1]
        for line in lines[before.count("\n") : self._echoed]:
            self._note(line[:_LONGEST_ECHO])
        if len(lines) > self._echoed:
            self._note(f"{bot} prints more than {self._echoed} lines, so the rest are not shown.")

    def texts(self) -> dict[str, str]:
        with self._lock:
            return dict(self._texts)


def capped(text: str) -> str:
    return text if len(text) <= MOST_CHARACTERS else text[:MOST_CHARACTERS] + CUT_SHORT


# In a worker whose parent keeps logs, this sends it a bot's name and some text.
to_parent: Callable[[str, str], None] | None = None

_sent: collections.Counter[str] = collections.Counter()


def printed(bot: str, text: str) -> None:
    """In a worker: pass on what a bot has printed."""
    if to_parent is None:
        sys.stderr.write(printable_lines(text))
    elif _sent[bot] <= MOST_CHARACTERS:
        _sent[bot] += len(text)
        to_parent(bot, text[: MOST_CHARACTERS + 1].encode(errors="backslashreplace").decode())


@contextlib.contextmanager
def logging_for(running: Callable[[], str]) -> Iterator[None]:
    """In a worker: if logs are kept, what Python prints meanwhile goes to that of the bot that `running` names."""
    if to_parent is None:
        yield
        return
    stream = io.TextIOWrapper(_Log(running), "utf-8", "backslashreplace", write_through=True)
    with contextlib.redirect_stdout(stream), contextlib.redirect_stderr(stream):
        yield


class _Log(io.BytesIO):
    def __init__(self, running: Callable[[], str]) -> None:
        self._running = running

    def write(self, content: object) -> int:
        data = bytes(content)  # type: ignore[call-overload]
        printed(self._running(), data.decode(errors="replace"))
        return len(data)

    def fileno(self) -> int:
        return 2


@contextlib.contextmanager
def unheard() -> Iterator[None]:
    """A bot's `print` and `breakpoint()` do nothing meanwhile."""
    before = sys.stdout, sys.stderr, sys.breakpointhook
    sys.stdout = sys.stderr = _nowhere()
    sys.breakpointhook = lambda *args, **kwargs: None
    try:
        yield
    finally:
        sys.stdout, sys.stderr, sys.breakpointhook = before


@functools.cache
def _nowhere() -> TextIO:
    """A stream that discards its text. It is never closed, since a bot's logger may hold on to it."""
    return os.fdopen(os.open(os.devnull, os.O_WRONLY), "w", errors="replace", closefd=False)
