"""What a person says of a position, read as it is typed."""

import functools
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from chickensim.errors import InputError, errors_at, shown
from chickensim.limits import MAX_TOTAL
from chickensim.records.reading import parse_tile
from chickensim.records.record import Pair, pairs_text
from chickensim.rules import Rules
from chickensim.text.numbers import parse_whole
from chickensim.tiles import Tile

Tiles = str | Iterable[str | Tile | Pair]
Double = int | str | Tile | Pair
Lacks = Mapping[Any, int | str | Iterable[int]] | str | Iterable[str]

_BRACKETED_PAIR = re.compile(r"[\[(]\s*(\d+)[\s,]+(\d+)\s*[\])]")
_SPACED_DIVIDER = re.compile(r"(?<=\d)\s*([^\w\s,;()\[\]])\s*(?=\d)")


@dataclass(frozen=True)
class Description:
    """The facts, named as the arguments of `position` are. None stands for what was left out."""

    rules: Rules
    hand: tuple[Pair, ...]
    ends: tuple[int, ...] | None
    foot: int | None
    toes_left: int | None
    double: int | None
    played: tuple[Pair, ...] | None
    hand_sizes: tuple[int, ...] | None
    yard: int | None
    lacks: Mapping[int, list[int]] | None
    totals: tuple[int, ...] | None
    # `ends` are read as the open numbers, each with at least as many ends as it is listed.
    ends_are_uncounted: bool = False

    @functools.cached_property
    def known_down(self) -> set[Pair]:
        return {*(self.played or ()), *((number, number) for number in (self.double, self.foot) if number is not None)}

    @functools.cached_property
    def outside_hand(self) -> list[Pair]:
        tiles = ((high, low) for high in range(self.rules.highest + 1) for low in range(high + 1))
        return [tile for tile in tiles if tile not in self.hand]


def read_description(
    rules: Rules,
    hand: Tiles,
    ends: str | Iterable[int] = (),
    foot: Double | None = None,
    toes_left: int | None = None,
    double: Double | None = None,
    played: Tiles = (),
    hand_sizes: str | Sequence[int] | None = None,
    yard: int | None = None,
    lacks: Lacks | None = None,
    totals: str | Sequence[int] | None = None,
) -> Description:
    """Each fact is checked by itself, and not yet against the others."""
    if not (mine := _tiles(hand, "hand", rules.highest)):
        raise InputError("hand is empty, and a seat with no tiles has already gone out.")
    return Description(
        rules=rules,
        hand=mine,
        ends=tuple(parse_whole(end, "an end", 0, rules.highest) for end in _items(ends, "ends")) or None,
        foot=None if foot is None or foot == -1 else _double(foot, "foot", rules.highest),
        toes_left=None if toes_left is None else parse_whole(toes_left, "toes_left"),
        double=None if double is None else _double(double, "double", rules.highest),
        played=_tiles(played, "played", rules.highest) or None,
        hand_sizes=None if hand_sizes is None else _hand_sizes(hand_sizes, rules),
        yard=None if yard is None else parse_whole(yard, "yard"),
        lacks=_numbers_lacked(lacks, rules) or None,
        totals=None if totals is None else _totals(totals, rules),
    )


def _items(given: object, name: str) -> list[object]:
    if isinstance(given, str):
        return list(re.findall(r"[^\s,;()\[\]]+", given))
    if not isinstance(given, Iterable):
        raise InputError(f"{name} must be a list, or text with spaces between its items, not {shown(given)}.")
    return list(given)


def _tile_words(given: object) -> list[str]:
    """A word for each tile, whatever brackets and spaces it was written with."""
    text = "-".join(map(str, given)) if isinstance(given, tuple | list) else unicodedata.normalize("NFKC", str(given))
    return list(map(str, _items(_SPACED_DIVIDER.sub(r"\1", _BRACKETED_PAIR.sub(r" \1-\2 ", text)), "")))


def _tiles(given: Tiles, name: str, highest: int) -> tuple[Pair, ...]:
    tiles: list[Pair] = []
    items = [given] if isinstance(given, str) else _items(given, name)
    with errors_at(name):
        for word in (word for item in items for word in _tile_words(item)):
            if word.isdigit():
                raise InputError(f"{shown(word)} is not a tile but one number. Join a tile's two, as in 6-4 or (6,4).")
            tile = parse_tile(word)
            if tile[0] > highest:
                raise InputError(f"a set with highest = {highest} has no {pairs_text([tile])}.")
            if tile in tiles:
                raise InputError(f"{pairs_text([tile])} is given twice, and a set holds it once.")
            tiles.append(tile)
    return tuple(tiles)


def _double(given: Double, name: str, highest: int) -> int:
    if not isinstance(given, str | Tile | tuple | list) or len(re.findall(r"[\d.]+", str(given))) < 2:
        return parse_whole(given, name, 0, highest)
    tiles = _tiles([given], name, highest)
    if len(tiles) != 1 or tiles[0][0] != tiles[0][1]:
        raise InputError(f"{name} must be one double, as in 4-4 or just 4, not {pairs_text(tiles)}.")
    return tiles[0][0]


def _hand_sizes(given: str | Sequence[int], rules: Rules) -> tuple[int, ...]:
    sizes = tuple(parse_whole(size, "a size in hand_sizes", 1) for size in _items(given, "hand_sizes"))
    if len(sizes) != (others := rules.players - 1):
        raise InputError(
            f"hand_sizes must hold a size for each other seat: {others}, not {len(sizes)}. players is {rules.players}."
        )
    return sizes


def _numbers_lacked(given: Lacks | None, rules: Rules) -> dict[int, list[int]]:
    pairs: list[tuple[object, object]] = []
    if isinstance(given, Mapping):
        pairs = list(given.items())
    elif given is not None:
        texts = [given] if isinstance(given, str) else map(str, _items(given, "lacks"))
        for item in (item for text in texts for item in re.split(r"[\s,;]+(?=\d+\s*=)", text.strip())):
            seat, equals, numbers = item.partition("=")
            if not (equals and numbers.strip()):
                raise InputError(f"lacks takes a seat and its numbers, as in 1=4,9, not {shown(item)}.")
            pairs.append((seat, numbers))
    lacked: dict[int, list[int]] = {}
    for who, what in pairs:
        place = parse_whole(who, "a seat in lacks (yours is 0, and the next is 1)", 1, rules.players - 1)
        items = _items(what, "lacks") if isinstance(what, Iterable) else [what]
        more = (parse_whole(item, "a number in lacks", 0, rules.highest) for item in items)
        lacked[place] = sorted({*lacked.get(place, ()), *more})
    return {seat: numbers for seat, numbers in lacked.items() if numbers}


def _totals(given: str | Sequence[int], rules: Rules) -> tuple[int, ...]:
    totals = tuple(parse_whole(total, "a score in totals", 0, MAX_TOTAL) for total in _items(given, "totals"))
    if len(totals) != rules.players:
        raise InputError(f"totals must hold a score for each seat, yours first: {rules.players}, not {len(totals)}.")
    return totals
