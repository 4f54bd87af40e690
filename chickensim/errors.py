"""The errors that users meet."""

import contextlib
import difflib
from collections.abc import Iterable, Iterator


class ChickensimError(Exception):
    """The base class of the errors that chickensim raises.

    Its message explains in full what went wrong, so no traceback is needed. It is raised itself when neither your input
    nor a bot is to blame, as when a disk is full, and by `replay` for a round that breaks the rules.
    """

    exit_status = 1


class InputError(ChickensimError, ValueError):
    """A name, an option or a file cannot be used as given.

    The message says which and why, with the line if the mistake is in a file. It may spell an argument as the command
    line does, so `--move-timeout` stands for `move_timeout`. This is a `ChickensimError`, and also a `ValueError`.
    """

    exit_status = 2


class BotError(ChickensimError):
    """A bot broke: it raised an exception, made no legal move, ran out of time or memory, or crashed its process.

    The message names the bot and says what it did. This is a `ChickensimError`.
    """


def did_you_mean(name: object, known: Iterable[str]) -> str:
    """The sentence that follows "unknown name": the nearest known one, or else all of them."""
    names = list(known)
    nearest = difflib.get_close_matches(name.lower(), names, n=1) if isinstance(name, str) else []
    if nearest:
        return f"Did you mean '{nearest[0]}'?"
    return f"Choose from: {', '.join(names)}." if names else "There are none."


_LONGEST_SHOWN = 60


def shown(value: object) -> str:
    """A user's value as a message quotes it: short, on one line, and spelled as in a file."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int) and abs(value) >= 10**_LONGEST_SHOWN:
        return f"a number of over {_LONGEST_SHOWN} digits"
    try:
        text = "null" if value is None else repr(value)
    except (RecursionError, ValueError):
        return f"a {type(value).__name__} too large to show"
    return text if len(text) <= _LONGEST_SHOWN else text[: _LONGEST_SHOWN - 3] + "..."


def located(place: str, message: str) -> InputError:
    """An error that begins with its place, such as `mine.toml:3`, if there is one."""
    return InputError(f"{place}: {message}" if place else message)


@contextlib.contextmanager
def errors_at(place: str) -> Iterator[None]:
    """Put `place`, such as `study.toml:3`, before the message of any InputError that the block raises."""
    try:
        yield
    except InputError as error:
        raise located(place, str(error)) from None
