"""Operations on masks and words. Compiled, each is an instruction or a few."""

from typing import TypeVar

T = TypeVar("T")

WORD_BITS = 64
MOST_WORDS = 3
RANDOM_BITS = 62

GOLDEN_GAMMA = 0x9E3779B97F4A7C15
MIX_STEPS = ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB))
MIX_LAST_SHIFT = 31
_WORD = 2**WORD_BITS - 1


class Lookup(tuple[int, ...]):
    """A constant table of small numbers. Compiled code does not check the index."""


class MaskLookup(tuple[int, ...]):
    """A constant table of masks. Compiled, `&` with a narrower mask reads only the words that it needs."""


def count_bits(mask: int) -> int:
    return mask.bit_count()


def lowest_bit(mask: int) -> int:
    """The position of a mask's lowest bit. Compiled, that of an empty mask is past all the others."""
    return (mask & -mask).bit_length() - 1


def drop_lowest(mask: int) -> int:
    return mask & (mask - 1)


def nth_bit(mask: int, rank: int) -> int:
    """The position of the bit that has `rank` bits below it."""
    for _ in range(rank):
        mask = drop_lowest(mask)
    return lowest_bit(mask)


def pick(condition: object, if_true: T, if_false: T) -> T:
    """A conditional expression that compiles to no branch, for conditions that the CPU cannot predict."""
    return if_true if condition else if_false


def rarely(condition: object) -> bool:
    """The condition's truth. Compiled, what it guards is moved out of the way of the usual case."""
    return bool(condition)


def mix(position: int) -> int:
    """The top 62 bits of the splitmix64 sequence at a position. Two spare bits keep later sums from overflowing."""
    word = position * GOLDEN_GAMMA & _WORD
    for shift, factor in MIX_STEPS:
        word = (word ^ word >> shift) * factor & _WORD
    return (word ^ word >> MIX_LAST_SHIFT) >> (WORD_BITS - RANDOM_BITS)
