"""Whole numbers and counts, read as people type them."""

import re
import unicodedata
from decimal import Decimal

from chickensim.errors import InputError, shown
from chickensim.limits import MAX_NUMBER_LENGTH, MAX_ROUNDS

_WHOLE_NUMBER = re.compile(r"([+-]?[0-9]+(_[0-9]+)*)(\.0)?")
_COUNT = re.compile(r"\+?(?P<digits>([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]{1,3})?) ?(?P<suffix>[kmbg]?)")
_GROUPED_DIGITS = re.compile(r"[1-9][0-9]{0,2}(([, '\u2019][0-9]{3})+|(\.[0-9]{3}){2,})")
_THOUSANDS_OR_FRACTION = re.compile(r"\+?[1-9][0-9]{0,2}\.[0-9]{3}")
_MULTIPLIERS = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9, "g": 10**9}
_FLOATS_EXACT_BELOW = 2**53
_LONGEST_COUNT = 28  # Decimal's precision


class _PointedFloat(float):
    """A number such as `1.000`, which is a float where one is wanted, and ambiguous where a whole number is."""

    def __repr__(self) -> str:
        return f"{self:.3f}"


def typed_float(text: str) -> float:
    """For the `parse_float` of a file's reader, so that `1.000` can still be told from `1.0`."""
    return _PointedFloat(text) if _THOUSANDS_OR_FRACTION.fullmatch(text) else float(text)


def parse_whole(value: object, name: str, low: int = 0, high: int | None = None) -> int:
    """The integer from `low` to `high` that `4`, `"4"` or `4.0` stands for. Booleans and fractions are refused."""
    if getattr(value, "ndim", None) == 0 and hasattr(value, "item"):
        value = value.item()  # one of NumPy's
    text = _ungrouped(str(value), name) if isinstance(value, str | _PointedFloat) else ""
    if len(text) <= MAX_NUMBER_LENGTH and (digits := _WHOLE_NUMBER.fullmatch(text)):
        number = int(digits[1])
    elif isinstance(value, float) and value.is_integer() and abs(value) < _FLOATS_EXACT_BELOW:
        number = int(value)
    elif isinstance(value, int) and not isinstance(value, bool):
        number = value
    else:
        raise InputError(f"{name} must be a whole number, not {shown(value)}.")
    if number < low or (high is not None and number > high):
        allowed = f"at least {low}" if high is None else f"from {low} to {high}"
        raise InputError(f"{name} must be {allowed}, not {shown(number)}.")
    return number


def parse_count(value: object, name: str, most: int = MAX_ROUNDS) -> int:
    """A count of at least 1, written as `2M`, `1.5M`, `500k`, `1e6`, `1_000_000` or `1,000,000`."""
    text = _ungrouped(shown(value) if isinstance(value, int) else str(value), name).lower()
    parts = _COUNT.fullmatch(re.sub(r"(?<=[0-9])_(?=[0-9])", "", text)) if len(text) <= _LONGEST_COUNT else None
    count = Decimal(parts["digits"]) * _MULTIPLIERS[parts["suffix"]] if parts else Decimal(0)
    if count > most:
        raise InputError(f"{name} must be at most {most:,}, not {shown(value)}.")
    if count < 1 or count != int(count):
        raise InputError(
            f"{name} must be a whole number from 1 to {most:,}, like 5000, 500k or 2M, not {shown(value)}."
        )
    return int(count)


def _ungrouped(typed: str, name: str) -> str:
    """A number without the marks between its thousands. Raises InputError for a point that may be one."""
    text = unicodedata.normalize("NFKC", typed).strip()
    if _THOUSANDS_OR_FRACTION.fullmatch(text):
        readings = f"{int(text.replace('.', ''))} or {float(text):g}"
        raise InputError(f"{name} is ambiguous: {text} may mean {readings}. Write it without the point.")
    return re.sub("[^0-9]", "", text) if _GROUPED_DIGITS.fullmatch(text) else text
