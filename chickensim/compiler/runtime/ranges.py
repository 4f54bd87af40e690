"""`range` and `slice`."""

import operator
from typing import Any

from chickensim.compiler.runtime.primitives import hand_back, wrapping
from chickensim.compiler.runtime.sequences import checked_index
from chickensim.core.values import Value, build

_LARGEST = 2**61


class Slice(Value):
    stands_for = slice
    __slots__ = ("start", "stop", "step")  # noqa: RUF023
    start: Any
    stop: Any
    step: Any

    def indices(self, length: int) -> tuple[int, int, int]:
        step = 1 if self.step is None else operator.index(self.step)
        if step == 0:
            raise ValueError
        least, most = (0, length) if step > 0 else (-1, length - 1)
        start = _clamped(self.start, least if step > 0 else most, length, least, most)
        return start, _clamped(self.stop, most if step > 0 else least, length, least, most), step

    def _places(self, length: int) -> range:
        return range(*self.indices(length))


def _clamped(limit: Any, default: int, length: int, least: int, most: int) -> int:
    if limit is None:
        return default
    index = operator.index(limit)
    return max(index + length, least) if index < 0 else min(index, most)


class Range(Value):
    stands_for = range
    __slots__ = ("start", "stop", "step")  # noqa: RUF023
    start: int
    stop: int
    step: int

    def __bool__(self) -> bool:
        return self.start < self.stop if self.step > 0 else self.start > self.stop

    def __len__(self) -> int:
        return (abs(self.stop - self.start) - 1) // abs(self.step) + 1 if self else 0

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            start, stop, step = index.indices(len(self))
            return range(self.start + start * self.step, self.start + stop * self.step, step * self.step)
        return self.start + checked_index(index, len(self)) * self.step

    def __contains__(self, number: Any) -> bool:
        if not isinstance(number, int):
            return number in list(self)  # type: ignore[call-overload]
        is_within = self.start <= number < self.stop if self.step > 0 else self.stop < number <= self.start
        return is_within and (number - self.start) % self.step == 0

    def _first(self) -> int:
        return self.start

    def _rest(self) -> "Range":
        return build(Range, wrapping("add nsw", self.start, self.step), self.stop, self.step)


def check_range(start: int, stop: int, step: int) -> None:
    if step == 0:
        raise ValueError
    if not (-_LARGEST < stop < _LARGEST and -_LARGEST < step < _LARGEST):
        hand_back("a range is too large for 64 bits")
