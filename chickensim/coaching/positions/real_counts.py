"""How many tiles lie where, in those positions of real rounds that are most like a description."""

import functools

import numpy as np

from chickensim.coaching.positions.description import Description
from chickensim.coaching.positions.stages import Stage, yard_after_deal
from chickensim.core.numbering import CODES_PER_TILE, DOUBLES_FROM, HIGH, LOW
from chickensim.engine.deal import begin_game, deal_round
from chickensim.engine.driver import answer, choices
from chickensim.engine.moves import move_codes
from chickensim.engine.table import Table, new_table
from chickensim.rules import Rules

_TILES_TO_DEAL = 5500  # a hundred rounds of double-9


def likely_counts(
    facts: Description, stages: list[Stage], is_whole: bool, count: int, spread: int, chance: np.random.Generator
) -> tuple[list[Stage], np.ndarray]:
    """Stages, and by [place, draw] the sizes of the yard and the other hands. `spread` lets in less like positions."""
    rules, real = facts.rules, _real_positions(facts.rules)
    (open_count, doubles, toes_left, down, mine), hidden = real[:5], real[5:]
    given = np.array([facts.yard, *(facts.hand_sizes or [None] * (rules.players - 1))], float)[:, None]

    unlike = 1.5 * abs(mine - len(facts.hand)) + np.nan_to_num(abs(hidden[0] - given[0]))
    unlike += abs(np.nansum(hidden[1:] - given[1:], axis=0)) / np.sqrt(rules.players - 1)
    unlike += abs(open_count - len({*facts.ends})) if facts.ends else 0
    unlike += abs(down - len(facts.known_down)) * (is_whole | (down < len(facts.known_down)))
    # A double has one tile to each open number, so many ends on few numbers take further tiles in between.
    numbers = len({*facts.ends}) if facts.ends else rules.tile_count
    detours = np.array([max(each.end_count(rules) - (1 + each.doubles) * numbers, 0) for each in stages])
    gaps = [3 * abs(doubles - each.doubles) + 2 * abs(toes_left - each.toes_left) for each in stages]
    unlike = unlike + np.array(gaps) + 2 * detours[:, None]
    weights = np.exp((unlike.min() - unlike.ravel()) / spread)
    which, like = np.divmod(chance.choice(len(weights), count, p=weights / weights.sum()), len(mine))
    drawn = [stages[index] for index in which]

    # Whatever is not given is stretched until the tiles add up to the set.
    fewest = np.array([stage.fewest_down(rules) for stage in drawn])
    needed = np.maximum(fewest, len(facts.known_down))
    slack = (down - Stage(doubles, toes_left).fewest_down(rules))[like] + chance.integers(spread, size=count)
    may_grow = np.array([not (is_whole or stage.is_opening) for stage in drawn])
    further = np.maximum(fewest + detours[which] + slack - needed, 0) * may_grow
    free = np.isnan(given) * (hidden[:, like] + 1e-6)
    stretch = (rules.tile_count - len(facts.hand) - needed - np.nansum(given)) / (free.sum(axis=0) + further + 1e-12)
    sizes = np.nan_to_num(given) + free * stretch
    if facts.yard is None:
        # A yard never grows. What is too much goes to the hands, or else to the table.
        excess = np.maximum(sizes[0] - yard_after_deal(rules), 0) * (may_grow | (not facts.hand_sizes))
        sizes[0] -= excess
        sizes[1:] += excess * (not facts.hand_sizes) / (rules.players - 1)
    return drawn, sizes


@functools.lru_cache(maxsize=8)
def _real_positions(rules: Rules) -> np.ndarray:
    """By [count, position], at each deal and choice. The seats' rule is quick, and gives `kitchen_table`'s counts."""
    table, positions = new_table(rules), []
    for_a_double = rules.highest * (rules.players > 2)  # two careful players shut doubles out as fast as they lay them

    def appeal(code: int) -> int:
        tile = code // CODES_PER_TILE
        return table.rules.tile_points[tile] + for_a_double * (HIGH[tile] == LOW[tile])

    for deal in range(_TILES_TO_DEAL // rules.tile_count):
        begin_game(table, 0, deal)
        table.round = deal % len(rules.doubles)
        deal_round(table)
        positions.append(_counts(table))
        for seat in choices(table):
            positions.append(_counts(table))
            answer(table, max(move_codes(table, seat), key=appeal))
    return np.array(positions).T


def _counts(table: Table) -> list[int]:
    players, doubles = table.rules.players, (table.played & DOUBLES_FROM[0]).bit_count() - 1
    mine, *others = (table.hands[(table.seat + step) % players].bit_count() for step in range(players))
    seen = [table.open_numbers.bit_count(), doubles, table.toes_left, table.played.bit_count(), mine]
    return [*seen, table.yard_size, *others]
