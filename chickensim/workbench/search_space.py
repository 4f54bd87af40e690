"""A bot's parameters as the axes of a search. On each, 0 is where the bot stands and 1 is a fair first step."""

import math
import re
import statistics
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from chickensim.errors import InputError, did_you_mean, shown
from chickensim.roster.parameters import ParameterValue
from chickensim.roster.prepared import PreparedBot
from chickensim.text.names import match_keys, match_name

_SIGNIFICANT_DIGITS = 3
_LARGEST = 1e15
_RANGE = re.compile(r"(?P<name>[^=]+)=(?P<low>.*?)(:|\.\.|,)(?P<high>[^:,]*)")


@dataclass(frozen=True)
class Axis:
    name: str
    kind: type
    start: float
    step: float
    low: float
    high: float

    def value_at(self, position: float) -> ParameterValue:
        """The parameter's value, rounded as it will be printed, so that what is measured is what is pasted."""
        value = self.start + self.step * float(position)
        if self.kind is not float:
            return self.kind(min(max(round(value), self.low), self.high))
        size = min(max(abs(value), self.step), self.high - self.low)
        return min(max(round(value, _SIGNIFICANT_DIGITS - 1 - math.floor(math.log10(size))), self.low), self.high) + 0.0

    @property
    def limits(self) -> tuple[float, float]:
        """The lowest and highest positions. A whole number at a limit gets as much room as any other."""
        slack = 0.0 if self.kind is float else 0.49
        low, high = ((limit - self.start) / self.step for limit in (self.low - slack, self.high + slack))
        return -math.inf if self.low == -_LARGEST else low, math.inf if self.high == _LARGEST else high

    @property
    def least_step(self) -> float:
        """The smallest step of the search. One far below a whole number would never try its neighbours again."""
        return 0.0 if self.kind is float else 0.25 / self.step


def parse_ranges(texts: Iterable[str]) -> dict[str, Any]:
    """The text of each range's ends, from the command's `NAME=LOW:HIGH`, where either end may be left out."""
    ranges: dict[str, tuple[str | None, str | None]] = {}
    for text in texts:
        if not (parts := _RANGE.fullmatch(text)):
            raise InputError(f"--range takes NAME=LOW:HIGH, like loyalty=0:5, not {shown(text)}.")
        if (name := parts["name"].strip()) in ranges:
            raise InputError(f"--range is given twice for {shown(name)}.")
        ranges[name] = parts["low"].strip() or None, parts["high"].strip() or None
    return ranges


def axes_of(bot: PreparedBot, ranges: Mapping[str, Any], only: Sequence[str]) -> list[Axis]:
    if bot.source.is_program:
        raise InputError(f"{bot.name} is a program, and those take no parameters to tune.")
    if not bot.parameters:
        raise InputError(
            f"{bot.name} has no parameters to tune. Give `choose` some after the view, like `loyalty: float = 1.5`."
        )
    chosen = [_parameter(bot, name.strip()) for names in only for name in names.split(",")] or list(bot.parameters)
    spellings = match_keys(ranges, bot.parameters, "parameter", lambda key: "--range")
    if idle := [name for name in spellings if name not in chosen]:
        raise InputError(f"--range is given for '{idle[0]}', which --only leaves out.")
    # A parameter at 0 gives no hint of its size, so it is taken to be like the others.
    usual = statistics.median(
        [abs(value) for value in bot.parameters.values() if type(value) is float and value] or [2]
    )
    return [
        _axis(name, value, ranges[spellings[name]] if name in spellings else (None, None), usual)
        for name, value in bot.parameters.items()
        if name in chosen
    ]


def _parameter(bot: PreparedBot, name: str) -> str:
    if not (known := name if name in bot.parameters else match_name(name, bot.parameters)):
        raise InputError(f"--only: {bot.name} has no parameter {shown(name)}. {did_you_mean(name, bot.parameters)}")
    return known


def _axis(name: str, value: ParameterValue, limits: Any, usual: float) -> Axis:
    low, high = _limits(name, limits)
    if isinstance(value, bool):
        if (low, high) != (-_LARGEST, _LARGEST):
            raise InputError(f"--range: '{name}' is true or false, so it takes no range.")
        return Axis(name, bool, 0.25 + 0.5 * value, 0.5, 0, 1)
    if not abs(value) < _LARGEST:
        raise InputError(f"'{name}' is {value}, which is too large to tune. Leave it out with --only.")
    if isinstance(value, int):
        low, high = math.ceil(low), math.floor(high)
    if low >= high:
        raise InputError(f"--range: '{name}' needs at least two values between its low end and its high end.")
    start = min(max(value, low), high)
    step = (high - low) / 4 if high - low < _LARGEST / 2 else 0.7 * (abs(start) or usual)
    return Axis(name, type(value), start, max(step, 1) if isinstance(value, int) else step, low, high)


def _limits(name: str, limits: Any) -> tuple[float, float]:
    try:
        low, high = [limits] if isinstance(limits, str) else limits
        numbers = float(-math.inf if low is None else low), float(math.inf if high is None else high)
        if not any(map(math.isnan, numbers)):
            return max(numbers[0], -_LARGEST), min(numbers[1], _LARGEST)
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"--range: the range of '{name}' must be two numbers, low and high, not {shown(limits)}.")
