"""Draws a place for each tile outside the hand, so that the table is one that a round can reach.

A tile on the table leads from the number that it covers to the one that it leaves. At each number, the tiles that lead
in and the places that its double adds must equal the tiles that lead out and the ends. Such tiles can be laid in a
legal order if each double has its toes, and all can be reached from the opening double.
"""

import collections
import itertools
import math
from typing import NamedTuple

import numpy as np

from chickensim.coaching.positions.description import Description
from chickensim.coaching.positions.particle_filter import Choice, Goal, Tally, choose_all
from chickensim.coaching.positions.real_counts import likely_counts
from chickensim.coaching.positions.stages import Stage, possible_stages, yard_after_deal
from chickensim.errors import InputError
from chickensim.records.record import Pair

# A tile's places. A toe is on the double that is still owed tiles. The other seats follow the yard, from seat 1.
_OPENS, _DOUBLE, _TOE, _LAID, _YARD = range(5)
_MOST_TRIES = 8
_REACH = 32  # more than the tiles that show a number, with its arms

Placing = tuple[int, Pair]  # a place, and the tile as (covers, leaves)


class Layout(NamedTuple):
    """The tiles that are not in these hands, the viewer's or the yard are on the table."""

    double: int
    ends: list[int]
    toes_left: int
    hands: list[tuple[Pair, ...]]  # from seat 1
    yard: list[Pair]


def possible_layouts(facts: Description, count: int, seed: int) -> list[Layout]:
    """Some are repeated if tables are very hard to find. Raises InputError if none is found."""
    chance, stages, known = np.random.default_rng(seed), possible_stages(facts), facts.known_down
    # Some of a table's tiles hardly ever make a table by themselves, so if those given do, they are taken to be all.
    doubles = sum(high == low for high, low in known) - 1
    whole = [stage for stage in stages if stage.doubles == doubles and stage.fewest_down(facts.rules) <= len(known)]
    found = _search(facts, whole, True, count, chance) if facts.played and whole else []
    if not (found := found or _search(facts, stages, False, count, chance)):
        raise InputError(
            "no table that a round can reach was found for these ends. "
            "Check that every open end is listed, or leave out played, yard or lacks."
        )
    return list(itertools.islice(itertools.cycle(found), count))


def _search(
    facts: Description, stages: list[Stage], is_whole: bool, count: int, chance: np.random.Generator
) -> list[Layout]:
    """While little or nothing is found, it lets in less likely counts."""
    found: list[Layout] = []
    spread, crowds, tried = 1, count + count // 4 + 4, 0
    for _ in range(_MOST_TRIES):
        drawn, hidden = likely_counts(facts, stages, is_whole, crowds, spread, chance)
        found += _attempt(facts, drawn, hidden, is_whole, spread, chance)
        tried += crowds * bool(found)
        if len(found) >= count or tried > 5 * count or (is_whole and not found and spread > 1):
            break
        crowds = min(2 * count, 4 + (count - len(found)) * tried // len(found)) if found else 16
        if not found or (spread == 1 and len(found) < tried / 4):
            spread *= 2
    return found


def _attempt(
    facts: Description,
    stages: list[Stage],
    hidden: np.ndarray,
    is_whole: bool,
    spread: int,
    chance: np.random.Generator,
) -> list[Layout]:
    """At most one layout for each of the stages."""
    rules, ends = facts.rules, facts.ends or ()
    # The doubles go first, and then the numbers of which most is asked, while the others can still make up for them.
    asked = [ends.count(number) + 10 * (number in (facts.double, facts.foot)) for number in range(rules.highest + 1)]
    rank = chance.random(len(asked)) * min(spread, 4) - asked
    tiles = sorted(facts.outside_hand, key=lambda tile: (tile[0] != tile[1], sorted(rank[[*tile]])))
    options = [_options(facts, tile, is_whole) for tile in tiles]

    toes = [
        (rules.arms if each.is_opening else rules.toes) - each.toes_left if each.toes_left else 0 for each in stages
    ]
    counts = np.array([[1] * len(stages), [each.doubles for each in stages], toes, [0] * len(stages), *hidden])
    counts[_LAID] = len(tiles) - counts.sum(axis=0)
    adds = [[_adds(facts, *option) for option in each] for each in options]
    choices = list(map(Choice, adds, _chances(facts, options, counts)))
    found: list[Layout] = []
    for crowd, attempts in choose_all(
        choices, _goals(facts, stages, counts, spread), max(64, 3000 * (spread > 1) // len(stages)), chance
    ):
        layouts = (_layout(facts, stages[crowd], list(map(list.__getitem__, options, taken))) for taken in attempts)
        found += itertools.islice(filter(None, layouts), 1)
    return found


def _options(facts: Description, tile: Pair, is_whole: bool) -> list[Placing]:
    high, low = tile
    if high == low:
        down = [(_OPENS, tile)] * (facts.double in (None, high)) + [(_DOUBLE, tile)] * (facts.double != high)
    else:
        down = [(_LAID, tile), (_LAID, (low, high))]
        down += [(_TOE, move) for _, move in down if move[0] == facts.foot and move[1] in (facts.ends or move)]
    seats = [seat for seat in range(facts.rules.players) if {*tile}.isdisjoint((facts.lacks or {}).get(seat, ()))]
    hidden = [(_YARD + seat, tile) for seat in seats]
    return down if tile in facts.known_down else hidden if is_whole else down + hidden


def _adds(facts: Description, place: int, move: Pair) -> dict[Tally, int]:
    """By number, "open" counts the places for a tile, and "slack" the tiles that cover it besides its double's toes."""
    covers, leaves = move
    if place >= _YARD:
        return {("in", place): 1}
    if place in (_LAID, _TOE):
        return {("in", place): 1, ("open", covers): -1, ("open", leaves): 1, ("slack", covers): 1}
    # At the first turn, nothing may tell which number the arms are owed to, so they are left out.
    owed = facts.rules.toes if place == _DOUBLE else facts.rules.arms * bool(facts.ends or facts.foot is not None)
    return {("in", place): 1, ("open", covers): owed - (place == _DOUBLE), ("slack", covers): -owed}


def _chances(facts: Description, options: list[list[Placing]], counts: np.ndarray) -> list[np.ndarray]:
    """For each tile, by [option, crowd]. They are scaled until each place expects about its count."""
    placings, lengths = [placing for each in options for placing in each], list(map(len, options))
    places, starts = np.array([place for place, _ in placings]), np.cumsum([0, *lengths[:-1]])
    chances = np.outer([_odds(facts, *placing) for placing in placings], np.ones(counts.shape[1]))
    chances[[placing == (_OPENS, (facts.foot, facts.foot)) for placing in placings]] *= counts[_DOUBLE] == 0
    for _ in range(10):
        expected = np.array([chances[places == place].sum(axis=0) for place in range(len(counts))])
        chances *= (np.maximum(counts, 0.1) / (expected + 1e-9))[places]
        chances /= np.add.reduceat(chances, starts).repeat(lengths, axis=0)
    return np.split(chances, starts[1:])


def _odds(facts: Description, place: int, move: Pair) -> float:
    """Against other tiles for the same place. The constants were fitted to rounds between `kitchen_table`s."""
    rules, ends = facts.rules, facts.ends or ()
    if place >= _YARD:
        return 1
    # A number that I still hold, or that is still open, has seldom been covered, least of all by a double's toes.
    held = sum(number in tile for number in move for tile in facts.hand if tile[0] != tile[1]) * bool(ends)
    shown = sum(map(ends.count, move))
    odds = math.exp(-0.15 * held - 0.1 * shown if place in (_LAID, _TOE) else -0.5 * held - 0.2 * shown)
    if place != _OPENS:
        return odds * math.exp(1.5 * min(rules.points(*move) / (2 * rules.highest), 1))
    if rules.opening == "highest-held":
        return odds * (1.001 - rules.players * rules.hand / rules.tile_count) ** (rules.highest - move[0])
    return odds * (1 if move[0] in rules.doubles else 1e-9)


def _goals(facts: Description, stages: list[Stage], counts: np.ndarray, spread: int) -> dict[Tally, Goal]:
    rules, ends, goals = facts.rules, facts.ends or (), {}
    is_fixed = [True, True, True, False, facts.yard is not None, *[bool(facts.hand_sizes)] * (rules.players - 1)]
    for place, count in enumerate(counts[:, :, None]):
        values = np.arange(int(np.clip(count.max() + 3 * spread, 1, rules.tile_count)) + 2)
        weights = values == count if is_fixed[place] else np.exp(-4 * ((values - count) / spread) ** 2)
        if place == _YARD:
            weights = weights * (values <= np.maximum(count.round(), yard_after_deal(rules)))
        goals["in", place] = Goal(1.0 * weights * (values >= (place > _YARD)) * (values < values[-1]))

    # The numbers' slack has a known sum, so a price on it favours no table. It keeps the first from using it all up.
    slack = np.maximum(counts[:_YARD].sum(axis=0) - [stage.fewest_down(rules) for stage in stages], 0.05)[:, None]
    price = slack / (slack + (rules.highest + 1) / 2)
    values, toes_left = np.arange(-_REACH, _REACH), np.array([[stage.toes_left] for stage in stages])
    unlisted = np.array([[stage.end_count(rules) - len(ends)] for stage in stages])
    numbers = {*ends} or range(rules.highest + 1)
    for number in range(rules.highest + 1):
        owed = toes_left * (number == facts.foot)
        extra = values - owed - ends.count(number)
        is_possible = (extra >= 0) & (extra <= unlisted * (number in numbers))
        # By itself a number would take few of the unlisted ends, so it aims at twice its share.
        goals["open", number] = Goal(is_possible * np.exp(-((extra / 2 - unlisted / len(numbers)) ** 2)), _REACH)
        goals["slack", number] = Goal((values >= -owed) * price ** np.maximum(values + owed, 0), _REACH)
    return goals


def _layout(facts: Description, stage: Stage, placings: list[Placing]) -> Layout | None:
    """None if it breaks a rule that the tallies cannot see."""
    rules, at = facts.rules, collections.defaultdict(list)
    for place, move in placings:
        at[place].append(move)
    reached = {double := at[_OPENS][0][0]}
    while more := {leaves for covers, leaves in at[_LAID] if covers in reached} - reached:
        reached |= more
    if any(covers not in reached for covers, _ in at[_LAID] + at[_DOUBLE]):
        return None
    tallies = collections.Counter({("open", facts.foot): -stage.toes_left})
    for placing in placings:
        tallies.update(_adds(facts, *placing))
    ends = [number for number in range(rules.highest + 1) for _ in range(tallies["open", number])]
    is_dead = rules.highest - sum(facts.foot in move for move in at[_LAID] + at[_TOE]) < stage.toes_left
    if any(leaves not in ends for _, leaves in at[_TOE]) or (is_dead and rules.dead_foot == "end-round"):
        return None
    hands = [tuple(at[_YARD + seat]) for seat in range(1, rules.players)]
    return Layout(double, ends, stage.toes_left, hands, at[_YARD])
