"""What the report's measures are called, and its numbers and lists as text."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from chickensim.text.wording import estimate_text

# As the head of a column, and in a sentence.
SOURCE_NAMES = {
    "double_blank": ("Its double blank", "the double blank left in its own hand"),
    "other_doubles": ("Its other doubles", "doubles above 0-0 left in its own hand"),
    "ordinary_tiles": ("Its ordinary tiles", "ordinary tiles left in its own hand"),
    "out_on_double": ("Going out on a double", "going out on a double"),
}
# What a bot does, and what its chances to do so are.
HABIT_NAMES = {
    "lays_double": ("lays a double", "choices between a double and another tile"),
    "takes_heaviest": ("takes the heaviest tile", "choices between tiles of unequal points"),
    "draws": ("draws", "turns"),
    "passes": ("passes", "turns"),
    "makes_next_draw": ("makes the next seat draw", "plays that another turn followed"),
}


def listed(items: Sequence[str], most: int = 5) -> str:
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1} others"]
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def ordinal(place: int) -> str:
    words = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
    return words.split()[place - 1]


def roughly(count: float) -> str:
    """A count rounded up to two figures, such as `1.3 million`."""
    step = 10 ** max(math.floor(math.log10(count)) - 1, 0)
    count = math.ceil(count / step) * step
    for size, word in ((10**12, "trillion"), (10**9, "billion"), (10**6, "million")):
        if count >= size:
            return f"{count / size:,g} {word}"
    return f"{count:,}"


def duration_of(seconds: float) -> str:
    """To two figures, such as `1.4 µs`."""
    if math.isnan(seconds):
        return "?"
    size, unit = next(
        ((size, unit) for size, unit in ((1, "s"), (1e-3, "ms"), (1e-6, "µs")) if seconds >= size), (1e-9, "ns")
    )
    return f"{float(f'{seconds / size:.2g}'):g} {unit}"


def rank_of(row: Mapping[str, Any]) -> str:
    return "\N{EN DASH}".join(map(str, sorted({row["rank_low"], row["rank_high"]})))


def cell(row: Mapping[str, Any], name: str, sign: str = "", percent: bool = False) -> str:
    """A row's figure with its interval, as `estimate_text` gives it."""
    parts = {"mean": row[name], "low": row[f"{name}_low"], "high": row[f"{name}_high"]}
    return estimate_text({key: value if math.isfinite(value) else None for key, value in parts.items()}, sign, percent)
