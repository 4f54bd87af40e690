"""What the runtime is written in. `lowering.intrinsics` gives each function its instructions.

Those with a body can also run as plain Python. That is how a constant dict or set gets its table, and how
`compiler.assumptions` holds the runtime against the real library.
"""

import functools
import operator
from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

from chickensim.compiler.c_math import c_function
from chickensim.core.values import Value

F = TypeVar("F", bound=Callable[..., Any])

# A parameter with this annotation keeps a known number or string known, at the cost of a specialization for each value.
Static = Any

# Stands for an argument that was not given.
ABSENT: Any = object()

HASH_BITS = 61
HASH_MODULUS = 2**HASH_BITS - 1
_HASH_BASE = 1_000_003
_WORD = 2**64
_WRAPPING = {
    "add": operator.add,
    "mul": operator.mul,
    "shl": operator.lshift,
    "lshr": lambda word, shift: word % _WORD >> shift,
}


class HandBack(Exception):
    """What `hand_back` raises in plain Python."""


class Cell:
    """A variable that a function shares with those inside it."""

    content: Any


class MoveCell(Cell):
    """A cell that starts each move empty."""


class Method(Value):
    __slots__ = ("_function", "_receiver")
    distinct_fields = 2


class Super(Value):
    __slots__ = ("_after", "_receiver")
    distinct_fields = 1


class Storage(list[Any]):
    """Room for a container's items. Compiled, it has no length, and no index is checked."""

    EMPTY = object()


def at_compile_time(function: F) -> F:
    """Run a function while compiling. Its arguments must be known by then, and its result becomes a constant."""
    function.__dict__["is_for_compile_time"] = True
    return function


def split_unions(function: F) -> F:
    """Compile a function apart for each type that its positional arguments may have."""
    function.__dict__["splits_unions"] = True
    return function


def noinline(function: F) -> F:
    """Never inline a function, since it is long and seldom the hot spot."""
    function.__dict__["is_noinline"] = True
    return function


def hand_back(reason: str) -> NoReturn:
    """Give this move to plain Python."""
    raise HandBack(reason)


def assume(name: str) -> None:
    """Hand back from here, unless the check of this name in `compiler.assumptions` passes. It costs nothing in play."""


def the_bot() -> Any:
    """The function that chooses, or the class that has such a method."""


def the_parameters() -> Any:
    """Its parameters, as `**kwargs`."""


def the_address() -> Any:
    """The word before its parameters."""


def remembers() -> Any:
    """Whether each seat has a memory. This is known while compiling."""


def the_image() -> Any:
    """The address of the header of the image, which holds the objects from the top of the file that can change."""


def the_first_image() -> Any:
    """That of a constant copy, as it is when a game begins."""


def set_parameter_fields() -> None:
    """If the bot's instance is in the image, give it the numbers that are handed over as parameters."""


def context(field: str) -> Any:
    """One of the addresses that every function is passed."""


def set_context(field: str, address: int) -> None:
    """Replace one of them."""


def allocate(size: int) -> Any:
    """The address of so many bytes in the arena, for one of the engine's structs."""


def c_realloc(block: int, size: int) -> Any:
    """C's `realloc`."""


def c_free(block: int) -> None:
    """C's `free`."""


def fence() -> None:
    """Keep each access on its own side of this point, since the same memory is seen as other types beyond it."""


def cell_for(owner: object) -> Any:
    """The cell of a known object. It starts each game empty in a bot that remembers, and each move in any other."""


def note_cache_key(cache: object, key: object) -> None:
    """Give the bot a memory if this cache is asked for equal numbers of different classes, such as 7 and 7.0."""


def is_fixed(value: object) -> Any:
    """Whether it is a tuple whose length is known while compiling."""


def is_known(value: object) -> Any:
    """Whether its value is known while compiling."""


def is_iterator(value: object) -> Any:
    """Whether it is a generator, or what `map`, `zip` and the like return."""


def is_opaque(value: object) -> Any:
    """Whether nothing but its class is known, even in play."""


def possible_values(value: object) -> Any:
    """The tuple of the known values, such as classes, that it may be."""


def keyword_pairs(keywords: Any) -> Any:
    """The names and values in `**kwargs`, as a tuple of a fixed length."""
    return tuple(keywords.items())


def reads_only_its_argument(function: object) -> Any:
    """Whether a function of one argument does no more than add up and compare that one's attributes."""


def new_storage(owner: object, name: str, count: int) -> Any:
    """All the storage that one type of owner has under one name holds the same type of item.

    The owner keeps it in the field of that name, with an underscore in front.
    """
    return Storage([Storage.EMPTY] * count)


def new_buffer(cls: type, count: int) -> Any:
    """Room for some NumPy numbers."""


def buffer_at(address: int, cls: type) -> Any:
    """Some NumPy numbers that lie outside the arena."""


def offset_buffer(buffer: Any, count: int) -> Any:
    """The buffer that starts some elements further on."""
    return buffer[count:]


def copy_elements(target: object, source: object, count: int) -> None:
    """From one buffer to another of the same class. They may overlap."""


def load_vector(buffer: object, index: int, lanes: int) -> Any:
    """Some neighbouring numbers of a buffer, as one value. Their count must be known."""


def store_vector(buffer: object, index: int, vector: object) -> None:
    """Write a vector to a buffer of the same class."""


def add_vectors(left: object, right: object) -> Any:
    """Lane by lane. Integers wrap around."""


def scale_vector(vector: object, factor: object) -> Any:
    """Each lane of float32 times one float32."""


def rectify_vector(vector: object) -> Any:
    """With 0 in each lane of float32 that was negative."""


def larger_magnitudes(left: object, right: object) -> Any:
    """Lane by lane, the greater of the absolute values of two float32. NaN counts as the greatest."""


def largest_lane(magnitudes: object) -> Any:
    """The greatest float32 in a result of `larger_magnitudes`."""


def convert_vector(vector: object, cls: type) -> Any:
    """From int32 to float32, or from float32 to the nearest int16, which must be able to hold it."""


def multiply_pairs(pairs: object, pair: object) -> Any:
    """The dot product of each two neighbouring int16 with one such pair, as a vector of int32."""


def address_of(instance: object) -> Any:
    """A number that no other object has while this one lives."""
    return id(instance)


def identity_hash(value: object) -> int:
    """A hash for an object that equals only itself. That of any constant is 0."""
    return 0


def blank_like(instance: object) -> Any:
    """A new instance of the same class, with no fields."""


def field_names(instance: object) -> Any:
    """The tuple of the names of all the fields that it may have."""


def has_own_field(instance: object, name: str) -> Any:
    """Whether one of its `field_names` has been set."""


def cast(number: Any, cls: Any) -> Any:
    """`cls(number)`, or a hand-back if that class cannot hold it."""
    return cls(number)


def c_math(name: str, *numbers: Any) -> Any:
    """A function of the C library, on doubles."""
    return c_function(name)(*map(float, numbers))


def wrapping(instruction: str, left: int, right: int) -> int:
    """An LLVM instruction on two words, with no check."""
    return (_WRAPPING[instruction](left, right) + _WORD // 2) % _WORD - _WORD // 2


def multiply_high(left: int, right: int) -> int:
    """The high word of the product of two unsigned words."""
    return wrapping("add", left % _WORD * (right % _WORD) // _WORD, 0)


def mask_hash(mask: int) -> int:
    return mask % HASH_MODULUS


def opaque_string() -> Any:
    """A string whose content compiled code does not work out."""


def string_property(text: str, fact: str) -> int:
    """A string's "length", its "hash", or its "rank" in the order of all the strings in the program.

    The hash of two strings side by side is that of the first, times the "scale" of the second, plus that of the second.
    """
    if fact == "hash":
        return functools.reduce(lambda code, letter: code * _HASH_BASE + ord(letter) & HASH_MODULUS, text, 0)
    return len(text) if fact == "length" else pow(_HASH_BASE, len(text), HASH_MODULUS + 1)


def tabulated(text: str, cls: type, function: Any, *arguments: Any) -> Any:
    """`function(text, *arguments)`, a bool, an int or a str, from a table. The arguments must be known."""


def run_numpy_loop(symbol: str, buffers: tuple[Any, ...], sizes: tuple[int, ...], steps: tuple[int, ...]) -> None:
    """Call the inner loop of one of NumPy's own ufuncs, named as `numpy.exp.d`. Steps are in bytes."""


def in_python(function: Any, /, *arguments: Any, **named: Any) -> Any:
    """Have Python itself call a pure function, on numbers and arrays."""
    return function(*arguments, **named)


def call_back(words: object, word_count: int, floats: object, float_count: int) -> Any:
    """`callback.answer`, for two buffers."""
