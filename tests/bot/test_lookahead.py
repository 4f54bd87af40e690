"""Sampling worlds, against exact enumeration, and playing in them."""

import collections
import copy
import itertools

import pytest
import referee
from hypothesis import given, settings
from hypothesis import strategies as st
from in_process import job_for, records_of
from scipy.stats import chisquare
from strategies import tables
from tables import choices, copy_of, readings, redealt

from chickensim import World, position
from chickensim.bot.view import view_of
from chickensim.bots import heaviest
from chickensim.engine.sampling.sampler import MOST_ATTEMPTS, deal_unseen
from chickensim.players.preparation import player_of
from chickensim.players.trial import parity_of
from chickensim.records.tables import record_of
from chickensim.rules import load_rules

KEEP = dict.fromkeys(("drawn_in_opening", "drawn_in_foot", "drawn_in_open"), "keep")
SMALL_SETS = {
    "draw one": ({}, 2),
    "three seats": ({"hand": 2}, 3),
    "keep": (KEEP, 2),
    "keep in a foot": ({"drawn_in_foot": "keep", "arms": 1}, 2),
    "until playable": ({"draw": "until-playable"}, 2),
    "until playable, and keep": ({"draw": "until-playable", **KEEP}, 2),
    "a reserve": ({"reserve": 3, "hand": 4}, 2),
    "highest held": ({"opening": "highest-held", "hand": 2}, 2),
    "draw laps": ({"opening": "draw-laps", "hand": 2}, 2),
}


def pairs(tiles):
    return [(tile.high, tile.low) for tile in tiles]


def hidden_hands(table, viewer):
    return tuple(frozenset(pairs(view_of(table, seat).hand)) for seat in range(table.rules.players) if seat != viewer)


def exact_counts(table, greedy=False):
    """How many orders of the hidden tiles give each set of hands, of those that replay to what the seat has seen."""
    record, viewer = record_of(table), table.seat
    options, players = record.rules.options(), record.rules.players
    drawers = [turn.seat for turn in record.turns for _ in turn.drew] + [viewer] * table.drew
    mine = {*record.hands[viewer], *(tile for seat, tile in zip(drawers, record.yard, strict=False) if seat == viewer)}
    mine |= {referee.tile_of(turn.played) for turn in record.turns if turn.played and turn.drew}
    piles = [list(hand) for hand in record.hands] + [list(record.yard)]
    places = [(pile, index) for pile in piles for index, tile in enumerate(pile) if tile not in mine]
    hidden = [pile[index] for pile, index in places]
    if len(hidden) > 7:
        return None
    counts = collections.Counter()
    for order in itertools.permutations(hidden):
        for (pile, index), tile in zip(places, order, strict=True):
            pile[index] = tile
        if options["opening"] == "highest-held" and not opens_alike(record, piles[:players]):
            continue
        round_ = referee.Round(options, record.double, piles[:players], piles[players], record.first)
        if replays(round_, record.turns, set(range(players)) - {viewer} if greedy else ()):
            counts[tuple(frozenset(hand) for seat, hand in enumerate(round_.hands) if seat != viewer)] += 1
    return counts


def opens_alike(record, hands):
    """No higher double is held, and none was among the tiles held before the last lap of draws."""
    doubles = [[high for high, low in hand if high == low] for hand in hands]
    lap = max(len(hand) + ((seat + 1) % len(hands) == record.first) for seat, hand in enumerate(hands))
    earlier = [tile for hand in hands for tile in hand[: lap - 1]] if lap > record.rules.hand else []
    return max(itertools.chain([0], *doubles)) <= record.double and not any(high == low for high, low in earlier)


def replays(round_, turns, greedy_seats=()):
    def points(move):
        return referee.tile_points(round_.options, referee.tile_of(move))

    for turn in turns:
        if round_.end or len(round_.draw()) != len(turn.drew) or turn.played not in (round_.moves() or [None]):
            return False
        if turn.seat in greedy_seats and turn.played and points(referee.heaviest(round_)) > points(turn.played):
            return False
        round_.play(turn.played)
    return round_.end is None


def informative_positions(rules, count):
    """With their exact counts, where another seat has failed to play and several sets of hands remain."""
    found = []
    for seed in itertools.count():
        for table in choices(rules, seed):
            view = view_of(table, table.seat)
            failed = any(turn.seat != view.seat and (turn.drew or turn.passed) for turn in view.history)
            if failed and view.yard_size and len(counts := exact_counts(table) or ()) > 2:
                found.append((copy_of(table), counts))
                break
        if len(found) == count:
            return found


@pytest.mark.long
@pytest.mark.parametrize("name", SMALL_SETS)
def test_the_samplers_distribution_is_that_of_exact_enumeration(name):
    options, players = SMALL_SETS[name]
    rules = load_rules({"highest": 4, "hand": 3, "arms": 2, "toes": 2, **options}, players)
    for number, (table, exact) in enumerate(informative_positions(rules, 4)):
        # With no attempts allowed, the sampler takes its last resort.
        assert_sampled_as(exact, table, *((600, MOST_ATTEMPTS) if number else (100, 0)), greedy=False)


@pytest.mark.parametrize("name", ["draw one", "three seats", "keep"])
@pytest.mark.long
def test_greedy_worlds_are_those_of_exact_enumeration_or_else_ordinary_ones(name):
    options, players = SMALL_SETS[name]
    rules = load_rules({"highest": 4, "hand": 3, "arms": 2, "toes": 2, **options}, players)
    narrowed = 0
    for table, ordinary in informative_positions(rules, 8):
        exact = exact_counts(table, greedy=True)
        narrowed += bool(exact) and exact != ordinary
        assert_sampled_as(exact or ordinary, table, 300, 100, greedy=True)
    assert narrowed


def assert_sampled_as(exact, table, samples, attempts, greedy):
    sampled, dealt = collections.Counter(), copy_of(table)
    for _ in range(samples):
        deal_unseen(dealt, table, table.seat, table.streams[table.seat], attempts, greedy)
        sampled[hidden_hands(dealt, table.seat)] += 1
    assert sampled.keys() <= exact.keys()
    expected = [samples * count / exact.total() for count in exact.values()]
    assert len(exact) == 1 or chisquare([sampled[hands] for hands in exact], expected).pvalue > 0.0003


@settings(max_examples=25)
@given(tables((3, 11)), st.integers(0, 2**32))
def test_a_world_looks_the_same_from_the_seat_whatever_the_real_deal(table, seed):
    for live in itertools.islice(choices(load_rules(*table), seed), 0, None, 4):
        real, other = (view_of(each, live.seat) for each in (copy_of(live), redealt(live, seed)))
        world, other_world = real.sample(), other.sample()
        assert readings(world.view(live.seat)) == readings(real)
        assert (world.seat, world.moves) == (real.seat, real.moves)
        for each in (world, other_world):
            each.play_out(lambda view: view.choice(view.moves))
        assert readings(world.view(0)) == readings(other_world.view(0))
        assert repr(world) == repr(other_world)


@pytest.mark.parametrize("rules", ["texas", "trains", "double-six"])
def test_a_world_plays_and_scores_by_the_rules(rules):
    for table in itertools.islice(choices(load_rules(rules, 3), 1), 0, None, 3):
        world, seat = view_of(table, table.seat).sample(), table.seat
        hands = [pairs(world.hand(each)) for each in range(3)]
        yard = pairs(view_of(world._table, seat).unseen - world.hand((seat + 1) % 3) - world.hand((seat + 2) % 3))
        record = record_of(table)
        expected = referee.Round(record.rules.options(), record.double, record.hands, record.yard, record.first)
        assert replays(expected, record.turns)
        expected.draw()
        whole = referee.whole_set(record.rules.highest)
        expected.hands, expected.yard = hands, [whole[tile] for tile in world._table.yard[: len(yard)][::-1]]
        assert sorted(expected.yard) == yard
        points = expected.play_out(referee.heaviest).points()

        future, before = world.copy(), repr(world)
        future.play_out(heaviest.choose)
        assert (future.over, future.moves, repr(world)) == (True, (), before)
        assert list(map(future.score, range(3))) == points
        assert future.margin(0) == (points[1] + points[2]) / 2 - points[0]


@pytest.mark.parametrize("copier", [copy.copy, copy.deepcopy])
def test_a_copy_of_a_world_goes_its_own_way(copier):
    world = position(hand="9-4 6-4 2-1", ends=[4, 9]).sample()
    before, future, seen = repr(world), copier(world), world.view(0)
    future.play_out(heaviest.choose)
    assert repr(world) == before != repr(future)
    world.play_out(heaviest.choose)
    assert (repr(world), seen.hand) == (repr(future), future.hand(0))


def test_misuse_is_an_error():
    view = position(hand="9-4 6-4 2-1", ends=[4, 9])
    world = view.sample()
    with pytest.raises(ValueError, match=r"not one of world\.moves"):
        world.play(position(hand="9-5 6-4", ends=[4, 9]).moves[-1])
    world.play_out(heaviest.choose)
    with pytest.raises(ValueError, match="over"):
        world.view(0).sample()
    with pytest.raises(TypeError, match=r"view\.sample"):
        World()


def test_all_of_a_world_compiles(write_bot):
    bot = write_bot(
        "mine",
        """
        def choose(view):
            world = view.sample(greedy=view.seat == 0).copy()
            world.play(world.moves[0])
            seen = len(world.view(world.seat).unseen) + len(world.hand(-1)) + world.over
            world.play_out(lambda other: other.moves[-(other.seat == view.seat)])
            return view.moves[(seen + world.score(0) + int(world.margin(1))) % len(view.moves)]
        """,
    )
    job = job_for([bot])
    assert job.entrants[0].why_plain == ""
    assert parity_of(player_of(job.entrants[0], job.rules), job.rules).positions > 10


def test_compiled_look_ahead_is_plain_look_ahead():
    bots, rules = ["search/rollout:worlds=2", "heaviest"], {"highest": 6, "hand": 5, "arms": 3}
    assert job_for(bots, rules=rules).entrants[0].why_plain == ""
    assert records_of(bots, rules=rules, players=2) == records_of(bots, rules=rules, players=2, plain=True)


def test_another_seat_can_sample_while_one_chooses_after_drawing_several_tiles():
    rules = load_rules({"hand": 3, "arms": 2, "toes": 1, "draw": "until-playable"}, 2)
    found = [copy_of(table) for seed in range(100) for table in choices(rules, seed, 10) if table.drew > 1]
    assert len(found) > 20
    for table in found:
        real = view_of(table, table.seat)
        world = view_of(table, 1 - table.seat).sample()
        assert len(world.view(1 - table.seat).history) >= len(real.history)
