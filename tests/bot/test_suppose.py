"""Worlds from supposed hands, against the true hands and against exact enumeration."""

import collections
import dataclasses
import itertools
import re
from pathlib import Path

import pytest
from compiler.probing import Probe, positions
from hypothesis import given, settings
from hypothesis import strategies as st
from in_process import job_for, records_of
from isolated import confining, job_of, needs_confinement  # noqa: F401
from scipy.stats import chisquare
from strategies import tables
from tables import choices, copy_of, readings, redealt
from test_lookahead import SMALL_SETS, hidden_hands, informative_positions

from chickensim import Tile, position
from chickensim.bot import world as worlds
from chickensim.bot.view import view_of
from chickensim.bots import heaviest
from chickensim.jobs.batch import play_deals
from chickensim.rules import load_rules

PAGE = (Path(__file__).parents[2] / "docs" / "lookahead.md").read_text(encoding="utf-8")
EXAMPLE = re.search(r"## Supposing hands.*?```python\n(.*?)```", PAGE, re.DOTALL)[1]


def true_hands(table):
    return {seat: view_of(table, seat).hand for seat in range(table.rules.players)}


def assert_the_truth_is_accepted(table):
    """From the seat to move, and from the next one, which may be watching it choose where a drawn tile goes."""
    hands = true_hands(table)
    for viewer in (table.seat, (table.seat + 1) % len(hands)):
        view = view_of(copy_of(table), viewer)
        world = view.suppose(hands)
        assert {seat: world.hand(seat) for seat in hands} == hands
        assert readings(world.view(viewer)) == readings(view)
        view.suppose({seat: list(hand)[seat % 2 :: 2] for seat, hand in hands.items()})


@pytest.mark.parametrize(("rules", "players"), [("texas", 4), ("texas", 2), ("trains", 2), ("double-six", 3)])
def test_the_true_hands_are_accepted_under_the_presets(rules, players):
    for table in choices(load_rules(rules, players), 3, rounds=3):
        assert_the_truth_is_accepted(table)


@settings(max_examples=60)
@given(tables((3, 11)), st.integers(0, 2**32))
def test_the_true_hands_are_accepted_under_any_rules(table, seed):
    for live in choices(load_rules(*table), seed):
        assert_the_truth_is_accepted(live)


def test_a_tile_that_another_seat_has_just_drawn_can_be_supposed():
    rules = load_rules({"highest": 6, "hand": 3, "arms": 3, "draw": "until-playable"}, 2)
    drawing = (table for seed in itertools.count() for table in choices(rules, seed) if table.drew)
    for table in itertools.islice(drawing, 20):
        assert_the_truth_is_accepted(table)
        mover, view = view_of(table, table.seat), view_of(copy_of(table), 1 - table.seat)
        fitting = [tile for tile in view.unseen if {tile.high, tile.low} & {*view.wanted}]
        others = [tile for tile in view.unseen if tile not in fitting]
        if len(fitting) > 1:
            with pytest.raises(ValueError, match="rule out"):
                view.suppose({mover.seat: fitting[:2]})
        if len(others) >= len(mover.hand):
            with pytest.raises(ValueError, match="just drawn"):
                view.suppose({mover.seat: others[: len(mover.hand)]})


def small_positions(name, count):
    options, players = SMALL_SETS[name]
    return informative_positions(load_rules({"highest": 4, "hand": 3, "arms": 2, "toes": 2, **options}, players), count)


def agreeing(exact, view, hands):
    """The part of an exact enumeration in which the seats hold these tiles."""
    others = [seat for seat in range(view.players) if seat != view.seat]
    wanted = [{(tile.high, tile.low) for tile in hands.get(seat, ())} for seat in others]
    return collections.Counter({deal: count for deal, count in exact.items() if all(map(set.issubset, wanted, deal))})


@pytest.mark.parametrize("name", SMALL_SETS)
def test_just_the_hands_of_exact_enumeration_are_accepted(name, monkeypatch):
    # What is refused does not depend on the number of attempts, but the time that it takes does.
    monkeypatch.setattr(worlds, "MOST_ATTEMPTS", 5)
    refused = 0
    for table, exact in small_positions(name, 4):
        view = view_of(table, table.seat)
        others = [seat for seat in range(view.players) if seat != view.seat]
        for owners in itertools.product([None, *others], repeat=len(view.unseen)):
            hands = {seat: list(itertools.compress(view.unseen, (each == seat for each in owners))) for seat in others}
            if deals := agreeing(exact, view, hands):
                assert hidden_hands(view.suppose(hands)._table, view.seat) in deals
            else:
                with pytest.raises(ValueError, match=r"rule out|too many") as error:
                    view.suppose(hands)
                refused += "rule out" in str(error.value)
    assert refused


@pytest.mark.parametrize("name", ["draw one", "three seats", "until playable, and keep"])
def test_the_rest_is_dealt_with_the_chances_of_exact_enumeration(name):
    for table, exact in small_positions(name, 3):
        view = view_of(table, table.seat)
        guesses = [{(view.seat + 1) % view.players: [tile]} for tile in view.unseen]
        hands = max(guesses, key=lambda guess: len(agreeing(exact, view, guess)))
        deals = agreeing(exact, view, hands)
        seen = collections.Counter(hidden_hands(view.suppose(hands)._table, view.seat) for _ in range(400))
        expected = [400 * count / deals.total() for count in deals.values()]
        assert len(deals) == 1 or chisquare([seen[deal] for deal in deals], expected).pvalue > 0.0003


def outcome(view, hands):
    try:
        return bytes(view.suppose(hands)._table)
    except ValueError as error:
        return str(error)


@settings(max_examples=25)
@given(tables((3, 11)), st.integers(0, 2**32))
def test_the_real_deal_makes_no_difference(table, seed):
    for live in itertools.islice(choices(load_rules(*table), seed), 0, None, 4):
        real, other = (view_of(each, live.seat) for each in (copy_of(live), redealt(live, seed)))
        for hands in (true_hands(live), true_hands(other._table), {live.seat - 1: list(real.unseen)[:1]}):
            assert outcome(real, hands) == outcome(other, hands)


@pytest.mark.parametrize(
    ("hands", "error", "cause"),
    [
        ({1: [Tile(3, 3), Tile(3, 3)]}, ValueError, "3-3 is given twice"),
        ({1: [Tile(3, 3)], 2: [Tile(3, 3)]}, ValueError, "3-3 is given twice"),
        ({1: [Tile(9, 4)]}, ValueError, "seat 1 cannot hold 9-4, which is in my hand"),
        ({0: [Tile(3, 3)]}, ValueError, "seat 0 cannot hold 3-3, which is not in my hand"),
        ({-1: [Tile(9, 9)]}, ValueError, "seat 3 cannot hold 9-9, which is on the table"),
        ({1: [Tile(18, 18)]}, ValueError, "18-18, which is not in the set"),
        ({1: [Tile(3, low) for low in range(4)]}, ValueError, "too many tiles are given for seat 1, which holds 3"),
        ({2: [Tile(4, 4)]}, ValueError, "draws and passes rule out"),
        ({4: []}, IndexError, "no such seat"),
        ({1: [(3, 3)]}, TypeError, "not the tuple"),
    ],
)
def test_a_refusal_gives_its_cause(hands, error, cause):
    with pytest.raises(error, match=cause):
        position(hand="9-4 6-4 2-1", ends=[4, 9], lacks={2: [4]}).suppose(hands)


def test_a_round_that_is_over_or_would_be_blocked_is_refused():
    view = position(hand="9-4 6-4 2-1", ends=[4, 9], players=2, set={"reserve": 55, "blocked": "first-stuck"})
    world = view.sample()
    with pytest.raises(ValueError, match="blocked"):
        world.view(1).suppose({0: list(world.view(1).unseen - view.unseen.showing(4) - view.unseen.showing(9))[:3]})
    world.play_out(heaviest.choose)
    with pytest.raises(ValueError, match="over"):
        world.view(0).suppose({})


COMPILED = """
def dealt(view, hands):
    try:
        world = view.suppose(hands)
    except ValueError:
        return None
    world.play_out(lambda other: other.moves[0])
    return [world.hand(seat) for seat in range(view.players)]

def case0(view, a, b, x):
    world = view.sample()
    hands = {seat: world.hand(seat) for seat in range(view.players)}
    return dealt(view, hands), dealt(world.view(view.seat - 1), hands), dealt(view, {})

def case1(view, a, b, x):
    tiles = list(view.unseen)
    return [dealt(view, {view.seat - 1: tiles[start : start + b]}) for start in range(0, len(tiles), 5)]

def case2(view, a, b, x):
    return dealt(view, {0: (Tile(a, b),), 1: {Tile(b, 3)}, 2: (tile for tile in view.unseen.doubles if tile.low < a)})
"""


@pytest.mark.long
@pytest.mark.parametrize(("highest", "words"), [(9, 1), (12, 2), (18, 3)])
def test_compiled_code_gives_the_same_worlds_and_refusals(highest, words):
    probe = Probe(COMPILED, 3, words)
    for number, table in enumerate(positions(20, {"highest": highest})):
        for case in range(3):
            result = probe.compare(case, table, number % 10, 7 * number % 9, 0.0)
            assert result.kind == "alike", result.detail


def test_the_manuals_example_compiles_and_plays_as_it_does_plain(write_bot):
    bots, rules = [write_bot("follower", EXAMPLE) + ":worlds=2", "heaviest"], {"highest": 6, "hand": 5, "arms": 3}
    assert job_for(bots, rules=rules).entrants[0].why_plain == ""
    assert records_of(bots, rules=rules, players=3) == records_of(bots, rules=rules, players=3, plain=True)


# An isolated bot has a random stream of its own, so this one goes by what is accepted, and not by what is dealt.
COUNTING = """
    def choose(view):
        possible = 0
        for tile in list(view.unseen)[::3]:
            try:
                possible += tile in view.suppose({view.seat - 1: [tile]}).hand(view.seat - 1)
            except ValueError:
                pass
        return view.moves[possible % len(view.moves)]
"""


@needs_confinement
@pytest.mark.parametrize("plain", [True, False])
def test_an_isolated_bot_may_suppose_the_same_hands(write_bot, plain):
    bots = [write_bot("counting", COUNTING), "heaviest"]
    options = {"plain": plain, "rules": load_rules("double-six", 3, {"game_length": 2})}
    isolated = job_of(bots, "records", **options)
    assert bool(isolated.entrants[0].compiled) != plain
    free = dataclasses.replace(job_of(bots, "records", isolate=False, **options), fresh_tiles=True)
    assert play_deals(isolated, 0, 2).details["records"] == play_deals(free, 0, 2).details["records"]
