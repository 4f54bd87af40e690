"""A line tracer that finds where a plain bot hangs or crashes."""

import collections
import contextlib
import sys
import time
import traceback
from collections.abc import Callable
from types import FrameType
from typing import Any

from chickensim.faults.attribution import is_own_source
from chickensim.faults.fault import place_of
from chickensim.roster.source import BotSource
from chickensim.workers import heartbeat

_SETTLING_SECONDS = 0.3
_WATCHING_SECONDS = 0.4


class _Found(BaseException):
    pass


class Tracer:
    """Compiled code has no lines, and a plain bot's stack shows whichever line of a loop it happened to be on.

    This gives the loop's first line, or else the line that never came back, and so the same line every time.
    """

    def __init__(self, source: BotSource) -> None:
        self._source = source
        self._is_own: dict[str, bool] = {}
        self._watch_from = time.monotonic() + _SETTLING_SECONDS
        self._watch_until = 0.0
        self._visits: collections.Counter[tuple[FrameType, int]] = collections.Counter()
        self._found = ""

    def place_of(self, call: Callable[[], object]) -> str:
        heartbeat.current.traced = b""
        with heartbeat.doing(heartbeat.LOCATING), contextlib.redirect_stdout(None):
            sys.settrace(self._enter)
            try:
                call()
            except BaseException as error:
                return self._found or place_of(error, self._owns)
            finally:
                sys.settrace(None)
        return self._found

    def _owns(self, file: str) -> bool:
        if file not in self._is_own:
            self._is_own[file] = is_own_source(file, self._source)
        return self._is_own[file]

    def _enter(self, frame: FrameType, event: str, arg: Any) -> Any:
        return self._step if self._owns(frame.f_code.co_filename) else None

    def _step(self, frame: FrameType, event: str, arg: Any) -> Any:
        if event == "return" and frame.f_back and self._owns(frame.f_back.f_code.co_filename):
            self._show(frame.f_back, frame.f_back.f_lineno)
        elif event == "line":
            self._show(frame, frame.f_lineno)
            if (now := time.monotonic()) >= self._watch_from:
                self._watch_until = self._watch_until or now + _WATCHING_SECONDS
                self._visits[frame, frame.f_lineno] += 1
                if now >= self._watch_until:
                    self._stop_in_loop(frame)
        return self._step

    def _stop_in_loop(self, innermost: FrameType) -> None:
        """Stop the bot at the first repeated line of the outermost function that repeats any."""
        repeated: dict[FrameType, int] = {}
        for (frame, line), count in self._visits.items():
            if count > 1:
                repeated[frame] = min(line, repeated.get(frame, line))
        for frame, _ in traceback.walk_stack(innermost):
            if frame in repeated:
                self._found = self._show(frame, repeated[frame])
        if self._found:
            raise _Found

    def _show(self, frame: FrameType, line: int) -> str:
        place = f"{frame.f_code.co_filename}:{line}"
        heartbeat.current.traced = place.encode(errors="replace")[-heartbeat.PLACE_BYTES :]
        return place
