"""Records in raw memory, which plain and compiled code read and write alike. Compiled, a struct is a pointer."""

import ctypes
import typing
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, TypeVar

from chickensim.core.bits import MOST_WORDS, WORD_BITS

S = TypeVar("S", bound="Struct")

MASK_BYTES = MOST_WORDS * WORD_BITS // 8


class Struct(ctypes.Structure):
    """A subclass annotates its fields with the types below, and is decorated with `@layout`."""

    if TYPE_CHECKING:
        offsets: ClassVar[dict[str, int]]
        ranges: ClassVar[dict[str, range]]  # of the fields that are annotated with one, after their type


class Words(ctypes.Structure):
    """Room for the widest mask. Code that is compiled for a smaller set touches only the words that it needs."""

    _fields_ = (("words", ctypes.c_uint64 * MOST_WORDS),)


class MaskArray:
    """Lets an array of `Words` be read and written as Python integers."""

    def __getitem__(self: Any, index: int) -> int:
        return int.from_bytes(ctypes.Array.__getitem__(self, index), "little")

    def __setitem__(self: Any, index: int, mask: int) -> None:
        ctypes.Array.__setitem__(self, index, _words(mask))


class Reference(ctypes.c_void_p):
    """The address of one struct, which reads as that struct. Whoever sets it keeps the struct alive."""

    target: type[Struct]


Byte = Annotated[int, ctypes.c_uint8]
Int = Annotated[int, ctypes.c_int32]
Long = Annotated[int, ctypes.c_int64]
Mask = Annotated[int, Words]


def masks(length: int) -> type:
    return type("Masks", (MaskArray, Words * length), {"_type_": Words, "_length_": length})


def reference(target: type[Struct]) -> type:
    return type(f"{target.__name__}Reference", (Reference,), {"target": target})


def layout(cls: type[S]) -> type[S]:
    """Lay out a struct's annotated fields, in order."""
    hints = typing.get_type_hints(cls, include_extras=True)
    kinds = {name: getattr(hint, "__metadata__", [hint])[0] for name, hint in hints.items()}
    cls._fields_ = list(kinds.items())
    cls.offsets = {name: getattr(cls, name).offset for name in kinds}
    cls.ranges = {name: hint.__metadata__[1] for name, hint in hints.items() if getattr(hint, "__metadata__", ())[1:]}
    for name, kind in kinds.items():
        if kind is Words:
            setattr(cls, name, _mask_property(getattr(cls, name)))
        elif issubclass(kind, Reference):
            setattr(cls, name, _reference_property(getattr(cls, name), kind))
    return cls


def copy_struct(target: S, source: S, size: int) -> None:
    """Copy the first `size` bytes of a struct."""
    ctypes.memmove(ctypes.addressof(target), ctypes.addressof(source), size)


def prefetch(struct: Struct, offset: int) -> None:
    """Compiled, this has the CPU begin to load the memory at an offset in the struct, which will be read soon."""


def _words(mask: int) -> Words:
    return Words.from_buffer_copy(mask.to_bytes(MASK_BYTES, "little"))


def _mask_property(field: Any) -> property:
    return property(
        lambda self: int.from_bytes(field.__get__(self), "little"),
        lambda self, mask: field.__set__(self, _words(mask)),
    )


def _reference_property(field: Any, kind: type[Reference]) -> property:
    return property(
        lambda self: kind.target.from_address(field.__get__(self).value),
        lambda self, struct: field.__set__(self, ctypes.addressof(struct)),
    )
