"""Random streams. A stream is a position in one long sequence, so starting one costs next to nothing."""

from chickensim.core.bits import mix
from chickensim.core.structs import Long, Struct, layout


@layout
class Stream(Struct):
    position: Long


def derive(key: int, branch: int) -> int:
    """A key, or the start of a stream, that is unrelated to any other branch of the same key."""
    return mix(mix(key) + branch)


def next_word(stream: Stream) -> int:
    stream.position += 1
    return mix(stream.position)


def below(stream: Stream, limit: int) -> int:
    return next_word(stream) % limit
