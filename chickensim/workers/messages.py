"""The pipe between a worker and its supervisor, which carries pickled messages."""

import pickle
import threading
from collections.abc import Iterator
from typing import IO, Any

from chickensim.text.progress import Display

RESULT, ERROR, NOTE, PRINTED = "result", "error", "note", "printed"

_sending = threading.RLock()


def send(pipe: IO[bytes], message: object) -> None:
    content = pickle.dumps(message)
    # A bot's thread may print at any time.
    with _sending:
        pipe.write(content)
        pipe.flush()


def receive_all(pipe: IO[bytes]) -> Iterator[Any]:
    """Each message, until the other end closes or dies in the middle of one."""
    while True:
        try:
            yield pickle.load(pipe)
        except (EOFError, OSError, pickle.UnpicklingError):
            return


class NotesToSupervisor(Display):
    """A worker's display."""

    def __init__(self, replies: IO[bytes]) -> None:
        self._replies = replies

    def note(self, text: str) -> None:
        send(self._replies, (NOTE, text))
