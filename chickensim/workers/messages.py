"""The pipe between a worker and its supervisor, which carries pickled messages."""

import pickle
import sys
from collections.abc import Iterator
from typing import IO, Any

RESULT, ERROR, NOTE = "result", "error", "note"

# Set in a worker.
replies: IO[bytes] | None = None


def send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def receive_all(pipe: IO[bytes]) -> Iterator[Any]:
    """Until the other end closes, or dies in the middle of a message."""
    while True:
        try:
            yield pickle.load(pipe)
        except (EOFError, OSError, pickle.UnpicklingError):
            return


def note(text: str) -> None:
    """Tell the user something from inside a task."""
    if replies is None:
        print(text, file=sys.stderr)
    else:
        send(replies, (NOTE, text))
