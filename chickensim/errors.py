"""The errors that users meet."""

import contextlib
import difflib
from collections.abc import Iterable, Iterator


class ChickensimError(Exception):
    """Something went wrong that the message explains in full, so that no traceback is needed."""

    exit_status = 1


class InputError(ChickensimError, ValueError):
    """A name, an option or a file cannot be used as given."""

    exit_status = 2


class BotError(ChickensimError):
    """A bot broke: it raised, made no legal move, ran out of time or memory, or crashed its process."""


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
