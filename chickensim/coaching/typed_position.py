"""`position`: a view built by hand, for `advise` and for a bot's own tests."""

import random
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from chickensim.bot.view import View, view_of
from chickensim.core.numbering import NO_TILE
from chickensim.engine.deal import begin_game
from chickensim.engine.moves import update_wanted
from chickensim.engine.stream import derive
from chickensim.engine.table import CHOICE, Table
from chickensim.errors import InputError, shown
from chickensim.limits import MAX_SEED
from chickensim.records.reading import parse_tile
from chickensim.records.record import Pair, Record, pairs_text, tile_of
from chickensim.records.tables import mask_of, table_at_start
from chickensim.rules import Rules, load_rules
from chickensim.rules.loading import RulesSource
from chickensim.text.numbers import parse_whole
from chickensim.text.wording import counted, tiles_text
from chickensim.tiles import Tile

Tiles = str | Iterable[str | Tile | Pair]
Lacks = Mapping[Any, int | str | Iterable[int]] | str | Iterable[str]

_MOST_TOTAL = 10**9


def position(
    hand: Tiles,
    ends: str | Iterable[int] = (),
    foot: int | None = None,
    *,
    toes_left: int | None = None,
    double: int | None = None,
    played: Tiles = (),
    hand_sizes: str | Sequence[int] | None = None,
    lacks: Lacks | None = None,
    totals: str | Sequence[int] | None = None,
    rules: RulesSource = "texas",
    set: Mapping[str, object] | None = None,
    players: int | None = None,
    seed: int = 0,
) -> View:
    """Build the view of a position that you describe, such as one on which to test a bot.

    You are in seat 0 and it is your turn. Seat 1 plays next. Whatever you leave out is filled in.

    >>> position(hand="9-4 6-4 2-1", ends=[4, 9]).moves
    (4-6, 4-9, 9-4)

    Args:
        hand: Your tiles, as text such as `"9-4 6-4 2-1"`, or as a list of texts, `Tile`s or pairs of numbers.
        ends: The number that each open end shows, as in `[4, 4, 9]` or `"4,4,9"`.
        foot: The number of a double that is still owed tiles. If that is the opening double, or you give neither `foot`
            nor `ends`, the round is in its opening.
        toes_left: How many tiles the foot is still owed. By default it is owed all its toes, or in the opening one for
            each arm that is not among `ends`.
        double: The number of the round's opening double. By default it is the highest double that is neither in your
            hand nor the foot.
        played: The tiles on the table, as far as you know them, written like `hand`. The opening double and the foot
            are added, and so is a tile for each end that these do not explain.
        hand_sizes: How many tiles each other seat holds, from seat 1. By default each holds as many as you, if there
            are enough.
        lacks: The numbers that other seats are known to lack, because they could not play on them, as in `{1: [4, 9]}`
            or `"1=4,9"`.
        totals: Each seat's score in the game so far, yours first. By default all are 0.
        rules: The rules, as a preset's name, a TOML file, a mapping such as that file holds, or a `Rules`.
        set: Options of the rules to change, such as `{"arms": 4}`.
        players: The number of seats at a table. By default it is the number that the rules give, or else 4.
        seed: The seed that deals the unseen tiles, and starts `view.random()`.

    Returns:
        What seat 0 sees, which can be passed to a bot's `choose`.

    Raises:
        InputError: An argument cannot be used as given, or the position is impossible.
    """
    table_rules = load_rules(rules, players, set)
    highest = table_rules.highest
    mine, given = _tiles(hand, "hand", highest), _tiles(played, "played", highest)
    numbers = [parse_whole(end, "an end", 0, highest) for end in _items(ends, "ends")]
    if not mine:
        raise InputError("hand is empty, and a seat with no tiles has already gone out.")
    foot = None if foot is None or foot == -1 else parse_whole(foot, "foot", 0, highest)
    double = _free_double(mine, foot, highest) if double is None else parse_whole(double, "double", 0, highest)
    if foot is None and not numbers:
        foot = double
    owed = _tiles_owed(table_rules, double, foot, toes_left, len(numbers))

    on_table = {*given, *((number, number) for number in (double, foot) if number is not None)}
    if both := on_table.intersection(mine):
        raise InputError(f"{pairs_text(sorted(both))} cannot be in the hand and on the table too.")
    on_table |= _tiles_showing(numbers, double, foot, mine, given, highest)

    seed = parse_whole(seed, "seed", 0, MAX_SEED)
    unseen = [(high, low) for high in range(highest + 1) for low in range(high + 1)]
    unseen = [tile for tile in unseen if tile not in on_table and tile not in mine]
    random.Random(seed).shuffle(unseen)
    sizes = _other_hand_sizes(hand_sizes, table_rules, len(mine), len(unseen))
    lacked = _numbers_lacked(lacks, table_rules)
    others = _other_hands(unseen, sizes, lacked)
    yard = tuple(tile for tile in unseen if not any(tile in each for each in others))
    start = Record(table_rules, double, (tuple(mine), *others), yard, first=0, turns=(), end="blocked", points=())
    table = _laid_out(start, on_table, numbers, double if foot is None else foot, owed, seed)
    table.totals[: table_rules.players] = _totals(totals, table_rules)
    if lacked:
        _add_lap_of_passes(table, lacked)
    return view_of(table, 0)


def _laid_out(start: Record, played: Iterable[Pair], ends: list[int], foot: int, toes_left: int, seed: int) -> Table:
    """This file is the one place outside the engine that makes up a table."""
    table = table_at_start(start)
    begin_game(table, seed, 0)
    doubles = start.rules.doubles
    table.round = doubles.index(start.double) if start.double in doubles else 0
    for seat in range(start.rules.players):
        table.streams[seat].position = derive(table.game_key, seat)
    table.played = mask_of(played)
    table.places[start.double] = 0
    for number in ends:
        table.places[number] += 1
        table.open_numbers |= 1 << number
    table.foot, table.toes_left = foot, toes_left
    table.places[foot] += toes_left
    update_wanted(table)
    table.step = CHOICE
    return table


def _add_lap_of_passes(table: Table, lacked: Mapping[int, list[int]]) -> None:
    """What a seat lacks is known from its passes, so each other seat has just passed on those numbers, if any."""
    for seat in range(1, table.rules.players):
        entry = table.history[table.turn_count]
        entry.seat, entry.tile, entry.wanted = seat, NO_TILE, sum(1 << number for number in lacked.get(seat, ()))
        table.turn_count += 1


def _items(given: object, name: str) -> list[object]:
    if isinstance(given, str):
        return list(re.findall(r"[^\s,]+", given))
    if not isinstance(given, Iterable):
        raise InputError(f"{name} must be a list, or text with spaces between its items, not {shown(given)}.")
    return list(given)


def _tiles(given: Tiles, name: str, highest: int) -> list[Pair]:
    tiles: list[Pair] = []
    for item in _items(given, name):
        try:
            tile = parse_tile("-".join(map(str, item)) if isinstance(item, tuple | list) else str(item))
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        if tile[0] > highest:
            raise InputError(f"{name}: a set with highest = {highest} has no {pairs_text([tile])}.")
        if tile in tiles:
            raise InputError(f"{name}: {pairs_text([tile])} is given twice, and a set holds it once.")
        tiles.append(tile)
    return tiles


def _free_double(hand: list[Pair], foot: int | None, highest: int) -> int:
    free = [number for number in range(highest + 1) if (number, number) not in hand and number != foot]
    if not free and foot is None:
        raise InputError("the hand holds every double, which leaves none to open the round.")
    return max(free, default=foot or 0)


def _tiles_owed(rules: Rules, double: int, foot: int | None, toes_left: int | None, end_count: int) -> int:
    if foot is None:
        if toes_left:
            raise InputError("toes_left needs a foot: give the number of its double, as in foot=5.")
        return 0
    if foot != double:
        return rules.toes if toes_left is None else parse_whole(toes_left, "toes_left", 1, rules.toes)
    owed = rules.arms - end_count
    if owed < 1:
        raise InputError(f"with arms = {rules.arms}, the opening is over once there are {counted(end_count, 'end')}.")
    if toes_left not in (None, owed):
        raise InputError(f"with arms = {rules.arms} and {counted(end_count, 'end')}, toes_left must be {owed}.")
    return owed


def _tiles_showing(
    ends: list[int], double: int, foot: int | None, hand: list[Pair], played: list[Pair], highest: int
) -> set[Pair]:
    """A different tile for each end, and for the end that the foot covers: the tile that left that number."""
    needed = ends if foot in (None, double) else [*ends, foot]
    others = [double] if foot == double else [double, *range(highest + 1)]
    leaves: dict[Pair, int] = {}

    def find_tile(number: int, spare: list[Pair], tried: set[Pair]) -> bool:
        fitting = [tile for tile in spare if number in tile]
        for tile in sorted(fitting, key=leaves.__contains__):
            if tile not in tried:
                tried.add(tile)
                # A tile that is taken will do if its end can find another.
                if tile not in leaves or find_tile(leaves[tile], spare, tried):
                    leaves[tile] = number
                    return True
        return False

    possible = [tile_of((one, other)) for one in others for other in range(highest + 1) if one != other]
    possible = [tile for tile in dict.fromkeys(possible) if tile not in hand]
    known = [tile for tile in possible if tile in played]
    for number in [number for number in needed if not find_tile(number, known, set())]:
        if not find_tile(number, possible, set()):
            source = f" on the opening {double}-{double}" if foot == double else ""
            raise InputError(f"too few tiles outside the hand can leave a {number}{source} for these ends.")
    return set(leaves)


def _other_hand_sizes(given: str | Sequence[int] | None, rules: Rules, mine: int, unseen: int) -> list[int]:
    others = rules.players - 1
    if given is None:
        sizes = [max(1, min(mine, unseen // others))] * others
    else:
        sizes = [parse_whole(size, "a size in hand_sizes", 1) for size in _items(given, "hand_sizes")]
    if len(sizes) != others:
        raise InputError(
            f"hand_sizes must hold a size for each other seat: {others}, not {len(sizes)}. players is {rules.players}."
        )
    if sum(sizes) > unseen:
        raise InputError(f"the other seats need {counted(sum(sizes), 'tile')}, but that leaves only {unseen} unseen.")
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


def _other_hands(unseen: list[Pair], sizes: list[int], lacked: Mapping[int, list[int]]) -> list[tuple[Pair, ...]]:
    """From the back of `unseen`. A seat that finds no tile it may hold takes one from a seat that can find another."""
    holders: dict[Pair, int] = {}

    def find_tile(seat: int, asked: set[int]) -> bool:
        asked.add(seat)
        possible = [tile for tile in reversed(unseen) if not any(number in tile for number in lacked.get(seat, ()))]
        for tile in sorted(possible, key=holders.__contains__):
            if tile not in holders or (holders[tile] not in asked and find_tile(holders[tile], asked)):
                holders[tile] = seat
                return True
        return False

    for seat, size in enumerate(sizes, 1):
        if not all(find_tile(seat, set()) for _ in range(size)):
            told = "; ".join(f"seat {each} lacks {tiles_text(numbers)}" for each, numbers in sorted(lacked.items()))
            raise InputError(f"too few unseen tiles are left for hands of {', '.join(map(str, sizes))} if {told}.")
    return [tuple(tile for tile, holder in holders.items() if holder == seat) for seat in range(1, len(sizes) + 1)]


def _totals(given: str | Sequence[int] | None, rules: Rules) -> list[int]:
    if given is None:
        return [0] * rules.players
    totals = [parse_whole(total, "a score in totals", 0, _MOST_TOTAL) for total in _items(given, "totals")]
    if len(totals) != rules.players:
        raise InputError(f"totals must hold a score for each seat, yours first: {rules.players}, not {len(totals)}.")
    return totals
