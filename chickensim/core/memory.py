"""Room for a struct that code makes for itself. Compiled, it may start out holding anything: write before you read."""

from typing import Any, TypeVar

from chickensim.core.structs import Struct

S = TypeVar("S", bound=Struct)


def allocate(cls: type[S], like: Struct) -> tuple[Any, S]:
    """(owner, struct), with masks as wide as those of `like`. The struct lasts as long as something holds the owner."""
    return None, cls()


def scratch(cls: type[S], like: Struct) -> S:
    """A struct, with masks as wide as those of `like`, that lasts until the calling function returns."""
    return cls()


def lasting(cls: type[S], like: Struct, owner: object) -> S:
    """A struct that starts as zeros. Compiled, it is the same one each time, for the same function as `owner`."""
    return cls()
