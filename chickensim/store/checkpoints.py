"""When work in progress is saved. Runs and studies share this."""

import contextlib
import signal
import threading
import time
from collections.abc import Callable, Iterator
from typing import Self

SAVE_SECONDS = 2.0
_MOST_SHARE_SAVING = 0.01


class Checkpoints:
    """Calls `save` every few seconds if there is news, and on leaving the `with`, however that comes about.

    A `paced` save that is costly is made less often.
    """

    def __init__(self, save: Callable[[], None], paced: bool = True) -> None:
        self._save, self._paced = save, paced
        self._due_at = time.perf_counter() + SAVE_SECONDS
        self._has_news = self._has_saved = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.save()

    @contextlib.contextmanager
    def changing(self) -> Iterator[None]:
        """Around each change to what is saved, so that Ctrl-C cannot leave it half made."""
        with uninterrupted():
            yield
            self._has_news = True

    def save_if_due(self) -> None:
        if time.perf_counter() >= self._due_at:
            self.save()

    def save(self) -> None:
        if not self._has_news:
            return
        began = time.thread_time()
        with uninterrupted():
            self._save()
            self._has_news = False
        # The first save's cost is mostly that of its imports, which says nothing of the next.
        cost = time.thread_time() - began if self._has_saved and self._paced else 0.0
        self._has_saved, self._due_at = True, time.perf_counter() + max(SAVE_SECONDS, cost / _MOST_SHARE_SAVING)


@contextlib.contextmanager
def uninterrupted() -> Iterator[None]:
    """Ctrl-C waits until the block is over."""
    if threading.current_thread() is not threading.main_thread() or not callable(signal.getsignal(signal.SIGINT)):
        yield
        return
    held: list[int] = []
    handler = signal.signal(signal.SIGINT, lambda number, frame: held.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
    if held:
        signal.raise_signal(signal.SIGINT)
