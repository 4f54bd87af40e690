"""Who sits where. Within each deal every ranked bot holds every seat exactly once, so any number of deals is fair."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from chickensim.core import bits
from chickensim.engine.stream import derive

_SEATING = 2**40  # a branch of the seed that no deal's number reaches


class Schedule(Protocol):
    @property
    def ranked(self) -> int:
        """How many entrants, from the first, are measured."""

    @property
    def games_per_deal(self) -> int: ...

    @property
    def games_asked_for(self) -> int:
        """How many games of a deal count towards `--rounds`."""

    @property
    def alone(self) -> tuple[bool, ...]:
        """Whether each ranked bot meets only itself."""

    def seatings(self, seed: int, start: int, stop: int) -> NDArray[np.uint8]:
        """The entrant in each seat, by [deal, game, seat]."""


@dataclass(frozen=True)
class Mixed:
    """The bots meet each other. Each deal puts them round a circle in a fresh order, and is played once for each
    turn of the circle. With fewer bots than seats, the seats are shared out evenly and at random among the places."""

    ranked: int
    players: int

    @property
    def games_per_deal(self) -> int:
        return self.ranked

    @property
    def games_asked_for(self) -> int:
        return self.ranked

    @property
    def alone(self) -> tuple[bool, ...]:
        return (self.ranked == 1,) * self.ranked

    def seatings(self, seed: int, start: int, stop: int) -> NDArray[np.uint8]:
        draws = _random_words(derive(seed, _SEATING), start, stop, self.ranked + self.players)
        circles = np.argsort(draws[:, : self.ranked]).astype(np.uint8)
        places = np.argsort(draws[:, self.ranked :]) % self.ranked
        turned = (places[:, None, :] + np.arange(self.ranked)[:, None]) % self.ranked
        return circles[np.arange(stop - start)[:, None, None], turned]


@dataclass(frozen=True)
class Against:
    """Each challenger sits alone, in each seat in turn, in a field of the entrant that comes after the last of them.

    A challenger that is the field's own bot plays each deal once, in every seat, since its seatings are all the same.
    """

    is_field: tuple[bool, ...]
    players: int

    @property
    def ranked(self) -> int:
        return len(self.is_field)

    @property
    def games_per_deal(self) -> int:
        return sum(1 if is_field else self.players for is_field in self.is_field)

    @property
    def games_asked_for(self) -> int:
        return 1 if all(self.is_field) else self.players

    @property
    def alone(self) -> tuple[bool, ...]:
        return self.is_field

    def seatings(self, seed: int, start: int, stop: int) -> NDArray[np.uint8]:
        alone = np.eye(self.players, dtype=bool)
        everywhere = np.ones((1, self.players), dtype=bool)
        games = [np.where(everywhere if same else alone, bot, self.ranked) for bot, same in enumerate(self.is_field)]
        return np.tile(np.concatenate(games).astype(np.uint8), (stop - start, 1, 1))


def _random_words(key: int, start: int, stop: int, count: int) -> NDArray[np.uint64]:
    """`count` words for each deal: `bits.mix` over an array, which no NumPy version can change."""
    word = np.arange(key + start * count, key + stop * count, dtype=np.uint64) * np.uint64(bits.GOLDEN_GAMMA)
    for shift, factor in bits.MIX_STEPS:
        word = (word ^ word >> np.uint64(shift)) * np.uint64(factor)
    return (word ^ word >> np.uint64(bits.MIX_LAST_SHIFT)).reshape(-1, count)
