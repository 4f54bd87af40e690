"""Strings. Those in a bot's source, and the `str` of a tile or a move, can be compared and used as keys.

Each is a number in the program's table of strings, and a method of one is looked up in a table of its results.
One that is put together in play, of more than three pieces or by a format, is never worked out. Compiled code only
makes sure that Python could have made it.
"""

import enum
import operator
import string
from types import FunctionType
from typing import Any

import numpy as np

from chickensim.compiler.frontend.dataclass_methods import is_generated
from chickensim.compiler.frontend.origin import is_authored
from chickensim.compiler.runtime.primitives import (
    HASH_MODULUS,
    Static,
    at_compile_time,
    field_names,
    hand_back,
    is_fixed,
    is_known,
    is_opaque,
    opaque_string,
    split_unions,
    string_property,
    tabulated,
    wrapping,
)
from chickensim.compiler.runtime.registry import implements
from chickensim.compiler.runtime.sequences import each, indices_below
from chickensim.compiler.runtime.set_table import SetTable
from chickensim.core.numbering import NUMBERS
from chickensim.core.values import Value, build
from chickensim.rules import Rules
from chickensim.tiles import Move, Tile

_SPELLINGS = tuple(f"{first}-{second}" for first in range(NUMBERS) for second in range(NUMBERS))
_NUMERALS = tuple(map(str, range(100)))
_MOST_PIECES = 6
MOST_JOINED = 3


class StringMethods:
    __slots__ = ()

    def __len__(self: Any) -> int:
        return string_property(self, "length")

    def __lt__(self: Any, other: Any) -> Any:
        return (
            string_property(self, "rank") < string_property(other, "rank") if isinstance(other, str) else NotImplemented
        )

    def __le__(self: Any, other: Any) -> Any:
        return (
            string_property(self, "rank") <= string_property(other, "rank")
            if isinstance(other, str)
            else NotImplemented
        )

    def __iter__(self: Any) -> Any:
        while self:
            yield _looked_up(self, str, operator.getitem, 0)
            self = _looked_up(self, str, _part, 1, None, None)

    def __getitem__(self: Static, index: Static) -> Any:
        if isinstance(index, slice):
            return _looked_up(self, str, _part, index.start, index.stop, index.step)
        return list(self)[index]

    def __contains__(self: Static, other: Static) -> Any:
        if _is_tabulated(self, other):
            return _looked_up(self, bool, operator.contains, other)
        letters, wanted = _letters(self), _letters(other)
        return any(letters[start : start + len(wanted)] == wanted for start in range(len(letters) + 1))

    def split(self: Static, sep: Static = None) -> Any:
        count = _looked_up(self, int, _piece_count, sep)
        if count > _MOST_PIECES:
            hand_back("split() gives too many pieces for compiled code")
        pieces = []
        for index in indices_below(_MOST_PIECES):
            if index < count:
                pieces.append(_looked_up(self, str, _piece, str.split, sep, index))
        return pieces

    def partition(self: Static, sep: Static, /) -> Any:
        pieces: Any = ()
        for index in indices_below(3):
            pieces = (*pieces, _looked_up(self, str, _piece, str.partition, sep, index))
        return pieces

    def __add__(self, other: Any) -> Any:
        return joined(self, other) if isinstance(other, str) else NotImplemented

    def startswith(self: Static, prefix: Static, /) -> Any:
        if _is_tabulated(self, prefix):
            return _looked_up(self, bool, str.startswith, prefix)
        wanted = _letters(prefix)
        return _letters(self)[: len(wanted)] == wanted

    def endswith(self: Static, suffix: Static, /) -> Any:
        if _is_tabulated(self, suffix):
            return _looked_up(self, bool, str.endswith, suffix)
        letters, wanted = _letters(self), _letters(suffix)
        return letters[max(len(letters) - len(wanted), 0) :] == wanted

    def __mul__(self, times: Any) -> Any:
        operator.index(times)
        return opaque_string()

    __rmul__ = __mul__

    def __mod__(self: Static, values: Any) -> Any:
        if isinstance(values, tuple | dict) and not is_fixed(values):
            hand_back("`%` with these values does not compile")
        _try_format(operator.mod, self, *each(_class_to_show, values if is_fixed(values) else (values,)))
        return opaque_string()

    def format(self: Static, *values: Any) -> Any:
        _try_format(str.format, self, *each(_class_to_show, values))
        return opaque_string()

    def join(self, parts: Any, /) -> Any:
        for part in parts:
            if not isinstance(part, str):
                hand_back("join() is given something other than strings")
        return opaque_string()


class Phrase(StringMethods, Value):
    """Two or three strings of the table, side by side. The third may be empty."""

    stands_for = str
    __slots__ = ("_first_piece", "_second_piece", "_third_piece")

    def _pieces(self: Any) -> Any:
        return self._first_piece, self._second_piece, self._third_piece

    def __len__(self) -> int:
        return sum(map(len, self._pieces()))

    def __iter__(self) -> Any:
        return (letter for piece in self._pieces() for letter in piece)

    def __eq__(self, other: Any) -> Any:
        return len(self) == len(other) and list(self) == list(other) if isinstance(other, str) else NotImplemented

    def __hash__(self) -> int:
        code = 0
        for piece in self._pieces():
            code = wrapping(
                "add", wrapping("mul", code, string_property(piece, "scale")), string_property(piece, "hash")
            )
        return code & HASH_MODULUS


@split_unions
def joined(left: Any, right: Any) -> Any:
    if is_opaque(left) or is_opaque(right) or (isinstance(left, Phrase) and isinstance(right, Phrase)):
        return opaque_string()
    if isinstance(left, Phrase):
        first, second, third = left._pieces()
        return opaque_string() if third else build(Phrase, first, second, right)
    if isinstance(right, Phrase):
        first, second, third = right._pieces()
        return opaque_string() if third else build(Phrase, left, first, second)
    return build(Phrase, left, right, "")


def _is_tabulated(text: Any, argument: Static) -> bool:
    return not isinstance(text, Phrase) and (is_known(argument) or is_fixed(argument))


def _letters(text: Any) -> list[str]:
    if not isinstance(text, str):
        hand_back("a method of a string is given something else")
    return list(text)


def _define_method(cls: type, name: str) -> None:
    function = getattr(str, name)

    def method(self: Static, *arguments: Static) -> Any:
        return _looked_up(self, cls, function, *arguments)

    setattr(StringMethods, name, method)


for _cls, _names in {
    str: "capitalize lower lstrip removeprefix removesuffix replace rstrip strip title upper",
    bool: "isalpha isdigit islower isupper",
    int: "count find index rfind",
}.items():
    for _name in _names.split():
        _define_method(_cls, _name)


def _looked_up(text: Static, cls: Any, function: Any, *arguments: Static) -> Any:
    if is_known(text):
        return _applied(function, text, *arguments)
    return tabulated(text, cls, function, *arguments)


def as_integer(text: Static) -> Any:
    return _looked_up(text, int, int)


@at_compile_time
def _applied(function: Any, *arguments: Any) -> Any:
    return function(*arguments)


def _part(text: str, *limits: int | None) -> str:
    return text[slice(*limits)]


def _piece_count(text: str, separator: str | None) -> int:
    return len(text.split(separator))


def _piece(text: str, cut: Any, separator: str | None, index: int) -> str:
    return cut(text, separator)[index]


@at_compile_time
def _try_format(method: Any, template: str, *classes: Any) -> None:
    samples = [_awkward_sample(cls) for cls in classes]
    if method is operator.mod:
        method(template, tuple(samples))
    elif method is format:
        format(samples[0], template)
    elif any(not field.isdigit() for _, field, _, _ in string.Formatter().parse(template) if field):
        raise ValueError("a format that reads attributes or items does not compile")
    else:
        method(template, *samples)


def _awkward_sample(cls: type) -> object:
    """A value that is refused by any format that refuses some value of its class."""
    if issubclass(cls, float | np.floating):
        return np.nan
    return -1 if issubclass(cls, int | np.integer) else "ab" if cls is str else object()


def _class_to_show(value: Any) -> Any:
    shown(value)
    return object if isinstance(value, enum.Enum) else type(value)


@implements(format)
@split_unions
def formatted(value: Any, spec: Static = "", /) -> Any:
    if spec == "" and type(value) in (Tile, Move, int, str):
        return new_text(value)
    _try_format(format, spec, _class_to_show(value))
    return opaque_string()


@implements(repr)
@split_unions
def shown(value: Any, /) -> Any:
    if _has_own_wording(type(value)):
        hand_back("showing an object that has its own __str__ or __repr__ does not compile")
    if isinstance(value, dict):
        shown(list(value.items()))
    elif isinstance(value, list | tuple | SetTable):
        for item in value._members() if isinstance(value, SetTable) else value:
            shown(item)
    elif hasattr(value, "__dataclass_fields__") and not isinstance(value, Rules | type):
        for name in field_names(value):
            shown(getattr(value, name))
    return opaque_string()


@at_compile_time
def _has_own_wording(cls: type) -> bool:
    methods = (getattr(cls, name) for name in ("__str__", "__repr__", "__format__"))
    return any(
        isinstance(method, FunctionType)
        and not is_generated(method)
        and is_authored(getattr(method, "__wrapped__", method))
        for method in methods
    )


@implements(str)
def new_text(value: Any = "", /) -> Any:
    if isinstance(value, Tile):
        return _SPELLINGS[value.high * NUMBERS + value.low]
    if isinstance(value, Move):
        return _SPELLINGS[value.covers * NUMBERS + value.leaves]
    if type(value) is int and 0 <= value < len(_NUMERALS):
        return _NUMERALS[value]
    return value if type(value) is str else shown(value)


def ignore(*arguments: Any, **named: Any) -> None:
    """A logger's method for a level that is switched off."""


def do_nothing() -> None:
    """`object.__init__`."""
