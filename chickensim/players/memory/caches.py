"""Lets all seats share a `functools.cache`, for as long as no move can depend on who has filled it."""

import dataclasses
import enum
import functools
import numbers
import sys
from collections.abc import Callable, Mapping
from typing import Any

from chickensim.bot.draws import seat_stream
from chickensim.compiler import Capture, is_authored
from chickensim.players.memory.parts import Entries, Part, Sealed, with_substitutes

# Each result that can change is watched from then on, and so is never freed.
_MOST_WATCHED_RESULTS = 50_000
_FRAMES_A_MISS = 2


class SharedCache(Sealed):
    """A cached function. The bot calls `stand_in`, which sees each miss.

    It counts as changed once the function has drawn at random, has been given anything but plain values, or can read
    something that a seat has changed. Each seat then gets an empty cache of its own.
    """

    def __init__(self, wrapper: Any, watch: Callable[[object], None]) -> None:
        self._is_filled = wrapper.cache_info().currsize > 0
        self._is_shareable, self._is_bypassed = True, False
        self._watch, self._watched_results = watch, 0
        self._are_whole: dict[object, bool] = {}  # by the place or the name of an argument
        super().__init__(wrapper)
        # It tells 7 from 7.0, so that the second of those is a miss too.
        self.stand_in = functools.lru_cache(wrapper.cache_parameters()["maxsize"], typed=True)(self._on_miss)
        vars(self.stand_in).update(vars(wrapper), **({"cache_info": wrapper.cache_info} if self._is_filled else {}))

    def read(self) -> bytes:
        return repr((self._is_shareable, self._is_bypassed and self.target.cache_info())).encode()

    def put_stand_in_in_place(self) -> None:
        for holder in filter(None, self.holders):
            holder.original = with_substitutes(holder.original, {id(self.target): self.stand_in})
            holder.write(holder.original)
        # Where that cannot be done, as in a tuple, any use of the cache counts as a change.
        self._is_bypassed = None in self.holders
        self.original = self.read()

    def copy(self, memo: Any) -> Any:
        if self._is_filled:
            raise ValueError("what the import has left in a cache cannot be copied")
        return functools.lru_cache(**self.target.cache_parameters())(self.target.__wrapped__)

    def can_be_shared_beside(self, contents: Mapping[Part, Any]) -> bool:
        """Whether that is still so, now that a seat has these contents."""
        capture = self._capture
        for part, content in contents.items():
            names = part.keys_changed_in(content) if isinstance(part, Entries) else set()
            self._is_shareable &= not (capture.reaches(part.target) or names & capture.names)
        return self._is_shareable

    @functools.cached_property
    def _capture(self) -> Capture:
        return Capture(self.target.__wrapped__)

    def _on_miss(self, *arguments: Any, **named: Any) -> Any:
        stream = seat_stream()
        position = stream.position
        # A recursion may go as deep as it would without this function in between.
        sys.setrecursionlimit(sys.getrecursionlimit() + _FRAMES_A_MISS)
        try:
            result = (self.target if self._is_filled else self.target.__wrapped__)(*arguments, **named)
        finally:
            sys.setrecursionlimit(sys.getrecursionlimit() - _FRAMES_A_MISS)
        if not is_plain_value(result):
            self._watched_results += 1
            self._watch(result)
        given = [*enumerate(arguments), *named.items()]
        self._is_shareable &= (
            stream.position == position
            and self._watched_results <= _MOST_WATCHED_RESULTS
            and all(is_plain_value(value) and not self._mixes_numbers(place, value) for place, value in given)
        )
        return result

    def _mixes_numbers(self, place: object, value: object) -> bool:
        """An untyped cache answers 7.0 with its result for 7, if some seat has asked for that first."""
        if not isinstance(value, numbers.Number) or self.target.cache_parameters()["typed"]:
            return False
        is_whole = isinstance(value, numbers.Integral)
        return self._are_whole.setdefault(place, is_whole) != is_whole


def is_plain_value(value: object) -> bool:
    """Whether it can never change. A library's object cannot if it is hashed by what it holds."""
    cls: Any = type(value)
    if isinstance(value, tuple | frozenset):
        return all(map(is_plain_value, value))
    if hasattr(cls, "__dataclass_fields__") and is_authored(cls):
        fields = (getattr(value, field.name) for field in dataclasses.fields(cls))
        return cls.__dataclass_params__.frozen and all(map(is_plain_value, fields))
    is_hashed_by_value = cls.__hash__ not in (None, object.__hash__)
    return value is None or isinstance(value, enum.Enum) or (is_hashed_by_value and not is_authored(cls))
