"""Room for a struct that code makes for itself. Compiled, it may start out holding anything: write before you read."""

from typing import TypeVar

from chickensim.core.structs import Struct

S = TypeVar("S", bound=Struct)


def new_struct(cls: type[S]) -> S:
    """A struct for a bot's code. Compiled, it lies in the arena, and so lasts for the move at most."""
    return cls()


def struct_at(cls: type[S], address: int) -> S:
    """For a bot's code, the struct that somebody else keeps at an address."""
    return cls.from_address(address)


def scratch(cls: type[S], like: Struct) -> S:
    """A struct, with masks as wide as those of `like`, that lasts until the calling function returns."""
    return cls()


def lasting(cls: type[S], owner: object) -> S:
    """A struct for a bot's code, which starts as zeros. Compiled, the same `owner` gets the same one each time."""
    return cls()
