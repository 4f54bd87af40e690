"""Views built by hand: `position` makes one for a bot's own tests, and `fill_in` many for `advise`."""

import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from chickensim.bot.view import View, view_of
from chickensim.coaching.positions.description import Description, Double, Lacks, Tiles, read_description
from chickensim.coaching.positions.possible_tables import Layout, possible_layouts
from chickensim.coaching.positions.stages import count_fits, possible_stages, yard_after_deal
from chickensim.core.numbering import NO_TILE
from chickensim.engine.deal import begin_game
from chickensim.engine.moves import update_wanted
from chickensim.engine.stream import derive
from chickensim.engine.table import CHOICE, Table
from chickensim.errors import InputError
from chickensim.limits import MAX_SEED
from chickensim.records.record import Pair, Record, pairs_text, round_index, tile_of
from chickensim.records.tables import mask_of, table_at_start
from chickensim.rules import load_rules
from chickensim.rules.loading import RulesSource
from chickensim.text.numbers import parse_whole
from chickensim.text.wording import counted, tiles_text


def position(
    hand: Tiles,
    ends: str | Iterable[int] = (),
    foot: Double | None = None,
    *,
    toes_left: int | None = None,
    double: Double | None = None,
    played: Tiles = (),
    hand_sizes: str | Sequence[int] | None = None,
    yard: int | None = None,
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
        hand: Your tiles, as text such as `"9-4 6-4"` or `"[9|4] [6|4]"`, or as a list of texts, `Tile`s or pairs.
        ends: The number that each open end shows, as in `[4, 4, 9]` or `"4,4,9"`.
        foot: A double that is still owed tiles, as `4` or `"4-4"`. If that is the opening double, or you give neither
            `foot` nor `ends`, the round is in its opening.
        toes_left: How many tiles the foot is still owed. By default it is owed all its toes, or in the opening one for
            each arm that is not among `ends`.
        double: The round's opening double, written like `foot`. By default it is the highest double that is neither in
            your hand nor the foot.
        played: The tiles on the table, as far as you know them, written like `hand`. The opening double and the foot
            are added, and so is a tile for each end that these do not explain.
        hand_sizes: How many tiles each other seat holds, from seat 1. By default each holds as many as you, if there
            are enough.
        yard: How many tiles are face down. Further tiles go on the table to leave that many. By default the yard holds
            every tile that is nowhere else.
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
    table_rules, seed = load_rules(rules, players, set), parse_whole(seed, "seed", 0, MAX_SEED)
    facts = read_description(table_rules, hand, ends, foot, toes_left, double, played, hand_sizes, yard, lacks, totals)
    if facts.double is None:
        facts = replace(facts, double=_free_double(facts.hand, facts.foot, table_rules.highest))
    facts, on_table = _checked(facts)
    assert facts.double is not None
    owed = facts.toes_left or (0 if facts.foot is None else table_rules.toes)

    unseen = [tile for tile in facts.outside_hand if tile not in on_table]
    random.Random(seed).shuffle(unseen)
    others = table_rules.players - 1
    sizes = facts.hand_sizes or (max(1, min(len(facts.hand), (len(unseen) - (facts.yard or 0)) // others)),) * others
    hands = _other_hands(unseen, sizes, facts.lacks or {})
    rest = [tile for tile in unseen if not any(tile in each for each in hands)]
    if facts.yard is not None:
        # Ends that are only some of a round's stay as they were listed, so no legal table can be laid for them.
        if count_fits(complete := replace(facts, toes_left=owed, hand_sizes=sizes)):
            return fill_in(complete, 1, seed)[0]
        if facts.yard > len(rest):
            raise InputError(f"yard can be at most {len(rest)}, not {facts.yard}: every other tile has its place.")
    return _view(facts, Layout(facts.double, list(facts.ends or ()), owed, hands, rest[: facts.yard]), seed)


def describe_position(facts: Description) -> Description:
    """The facts as `advise` reads them, with no defaults put in. Raises InputError if their counts fit no round."""
    rules, ends = facts.rules, facts.ends or ()
    # People list either every end or each open number once, and a list without repeats may be either.
    facts = replace(facts, ends_are_uncounted=len({*ends}) == len(ends))
    _checked(facts)
    unseen = [tile for tile in facts.outside_hand if tile not in facts.known_down]
    _other_hands(unseen, facts.hand_sizes or [1] * (rules.players - 1), facts.lacks or {})
    end_counts = {stage.end_count(rules) for stage in possible_stages(facts)}
    if (facts.yard or 0) > (most := yard_after_deal(rules)):
        raise InputError(
            f"yard must be at most {most}, not {facts.yard}: a deal with hand = {rules.hand} leaves no more."
        )
    return replace(facts, ends_are_uncounted=end_counts != {len(ends)})


def fill_in(description: Description, count: int, seed: int) -> list[View]:
    """Views of seat 0 at tables that agree with the facts, each drawn afresh. Raises InputError if none is found."""
    layouts = possible_layouts(description, count, seed)
    return [_view(description, layout, derive(seed, index)) for index, layout in enumerate(layouts)]


def _checked(facts: Description) -> tuple[Description, set[Pair]]:
    """The facts with what an opening implies, and a fewest set of tiles on the table that shows the ends."""
    rules, ends = facts.rules, facts.ends or ()
    if facts.foot is None and not ends:
        facts = replace(facts, foot=facts.double)
    if facts.foot is None and ends:
        if facts.toes_left:
            raise InputError("toes_left needs a foot: give the number of its double, as in foot=5.")
    elif facts.foot == facts.double or (facts.double is None and facts.toes_left == rules.arms - len(ends) > 0):
        owed = rules.arms - len(ends)
        if owed < 1:
            raise InputError(
                f"with arms = {rules.arms}, the opening is over once there are {counted(len(ends), 'end')}."
            )
        if facts.toes_left not in (None, owed):
            raise InputError(f"with arms = {rules.arms} and {counted(len(ends), 'end')}, toes_left must be {owed}.")
        facts = replace(facts, toes_left=owed)
    elif facts.toes_left is not None:
        parse_whole(facts.toes_left, "toes_left", 1, rules.toes)
    if both := facts.known_down.intersection(facts.hand):
        raise InputError(f"{pairs_text(sorted(both))} cannot be in the hand and on the table too.")
    # Of an opening double that is not known, all that matters here is that it may be the foot, or there may be none.
    double, foot = (0, None) if facts.double is None else (facts.double, facts.foot)
    return facts, facts.known_down | _tiles_showing(ends, double, foot, facts.hand, facts.played or (), rules.highest)


def _view(facts: Description, layout: Layout, seed: int) -> View:
    """This file is the one place outside the engine that makes up a table."""
    rules, (double, ends, toes_left, hands, yard) = facts.rules, layout
    start = Record(rules, double, (facts.hand, *hands), tuple(yard), 0, (), "blocked", ())
    table = table_at_start(start)
    begin_game(table, seed, 0)
    table.round, table.is_made_up = round_index(start), True
    table.totals[: rules.players] = facts.totals or [0] * rules.players
    for seat in range(rules.players):
        table.streams[seat].position = derive(table.game_key, seat)
    table.played = table.rules.whole_set & ~table.held & ~mask_of(yard)
    table.places[double] = 0
    for number in ends:
        table.places[number] += 1
        table.open_numbers |= 1 << number
    table.foot, table.toes_left = double if facts.foot is None else facts.foot, toes_left
    table.places[table.foot] += toes_left
    update_wanted(table)
    table.step = CHOICE
    if facts.lacks:
        _add_lap_of_passes(table, facts.lacks)
    return view_of(table, 0)


def _add_lap_of_passes(table: Table, lacked: Mapping[int, list[int]]) -> None:
    """What a seat lacks is known from its passes, so each other seat has just passed on those numbers, if any."""
    for seat in range(1, table.rules.players):
        entry = table.history[table.turn_count]
        entry.seat, entry.tile, entry.wanted = seat, NO_TILE, sum(1 << number for number in lacked.get(seat, ()))
        table.turn_count += 1


def _free_double(hand: Sequence[Pair], foot: int | None, highest: int) -> int:
    free = [number for number in range(highest + 1) if (number, number) not in hand and number != foot]
    if not free and foot is None:
        raise InputError("the hand holds every double, which leaves none to open the round.")
    return max(free, default=foot or 0)


def _tiles_showing(
    ends: Sequence[int], double: int, foot: int | None, hand: Sequence[Pair], played: Sequence[Pair], highest: int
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


def _other_hands(unseen: list[Pair], sizes: Sequence[int], lacked: Mapping[int, list[int]]) -> list[tuple[Pair, ...]]:
    """From the back of `unseen`. A seat that finds no tile it may hold takes one from a seat that can find another."""
    if sum(sizes) > len(unseen):
        raise InputError(
            f"the other seats need {counted(sum(sizes), 'tile')}, but that leaves only {len(unseen)} unseen."
        )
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
