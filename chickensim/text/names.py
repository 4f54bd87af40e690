"""Names and keys, matched however people spell them."""

import difflib
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from chickensim.errors import did_you_mean, located, shown

_SEPARATORS = re.compile(r"[\s_\-\u2010-\u2015\u2212\u200b\ufeff]+")


def normalise(name: str) -> str:
    """A name without its case and separators: `Double-Blank` and `double blank` both give `doubleblank`."""
    return _SEPARATORS.sub("", unicodedata.normalize("NFKC", name)).casefold()


def match_name(name: object, known: Iterable[str]) -> str | None:
    """The known name that `name` spells, if any."""
    if not isinstance(name, str):
        return None
    wanted = normalise(name)
    return next((candidate for candidate in known if candidate == name or normalise(candidate) == wanted), None)


def match_keys(
    keys: Iterable[Any],
    known: Iterable[str],
    kind: str = "key",
    place: Callable[[str], str] = lambda key: "",
    hint: str = "",
) -> dict[str, str]:
    """Map each known name to the key that spells it. An unknown key, or two spellings of one, is an InputError.

    Its message calls a key a `kind`, and begins with `place(key)`. If the key is like no name, it ends with `hint`.
    """
    names = list(known)
    spellings: dict[str, str] = {}
    for key in keys:
        name = key if key in names else match_name(key, names)
        if name is None:
            advice = did_you_mean(str(key), names)
            if hint and not difflib.get_close_matches(str(key).lower(), names):
                advice += f" {hint}"
            raise located(place(str(key)), f"unknown {kind} {shown(key)}. {advice}")
        if name in spellings:
            twice = f"{name} is given twice, as {shown(spellings[name])} and {shown(key)}. Keep one."
            raise located(place(key), twice)
        spellings[name] = key
    return spellings


def normalise_keys(
    mapping: Mapping[Any, Any], known: Iterable[str], kind: str = "key", place: Callable[[str], str] = lambda key: ""
) -> dict[str, Any]:
    """The mapping with each key in its known spelling. `kind` and `place` word the errors of `match_keys`."""
    return {name: mapping[key] for name, key in match_keys(mapping, known, kind, place).items()}
