"""The keys of `max`, `min` and `sorted` in compiled code. `backend.comparing` picks among these by the key's type."""

from typing import Any

from chickensim.core.bits import pick
from chickensim.core.values import Value


class PackedKey(Value):
    """A tuple of whole numbers, with one word that sorts as it does, if they are small enough."""

    __slots__ = ("fits", "items", "word")
    fits: bool
    items: tuple[int, ...]
    word: int


def comparable(key: Any) -> Any:
    """A key in the form that `exceeds` compares fastest: a PackedKey, or else as it is."""
    raise NotImplementedError("the compiler supplies this")


def exceeds(left: Any, right: Any) -> bool:
    """`left > right`."""
    raise NotImplementedError("the compiler supplies this")


def as_it_is(key: Any) -> Any:
    return key


def packed_exceeds(left: PackedKey, right: PackedKey) -> bool:
    return pick(left.fits & right.fits, left.word > right.word, exceeds(left.items, right.items))


def greater(left: Any, right: Any) -> bool:
    return left > right
