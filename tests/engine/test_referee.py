"""Rounds worked out by hand on a double-3 set."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from referee import Round, check_record, heaviest, read_tiles, set_up, whole_set
from strategies import tables

from chickensim.rules import load_rules


def small(**changes):
    return load_rules({"highest": 3, "hand": 2, "arms": 1}, 2, changes).options()


def tiles(text):
    return read_tiles(text.split())


def position(first_hand, second_hand, yard, **changes):
    return Round(small(**changes), 3, [tiles(first_hand), tiles(second_hand)], tiles(yard), 0)


def turns(round_, *moves):
    for move in moves:
        round_.draw()
        round_.play(move)
    return round_


@pytest.mark.parametrize(
    ("opening", "double", "hands", "yard", "first"),
    [
        ("set-aside", 3, ["0-0 1-0", "1-1 2-0"], "2-1 2-2 3-0 3-1 3-2", 1),
        ("draw-laps", 3, ["0-0 1-0 2-2 3-0", "1-1 2-0 2-1"], "3-1 3-2", 0),
        ("draw-in-turn", 3, ["0-0 1-0 2-2", "1-1 2-0 2-1"], "3-0 3-1 3-2", 0),
        ("highest-held", 1, ["0-0 1-0", "2-0"], "2-1 2-2 3-3 3-0 3-1 3-2", 0),
    ],
)
def test_openings(opening, double, hands, yard, first):
    start = set_up(small(opening=opening), 2, 3, 1, tiles("0-0 1-0 1-1 2-0 2-1 2-2 3-3 3-0 3-1 3-2"))
    assert start == (double, [tiles(hand) for hand in hands], tiles(yard), first)


def test_highest_held_draws_a_whole_lap_past_the_reserve():
    options = small(opening="highest-held", reserve=9)
    start = set_up(options, 2, 3, 0, tiles("1-0 2-0 2-1 3-0 0-0 2-2 3-3 1-1 3-1 3-2"))
    assert start == (2, [tiles("1-0 2-0 0-0"), tiles("2-1 3-0")], tiles("3-3 1-1 3-1 3-2"), 0)


def test_a_foot_takes_an_end_and_stops_other_play():
    round_ = turns(position("3-1 1-1 2-1 0-0", "3-2 1-0 2-0 2-2", "3-0", arms=2, toes=2), (3, 1), (3, 2))
    assert round_.moves() == [(1, 1), (1, 2), (2, 1)]
    assert heaviest(round_) == (2, 1)
    turns(round_, (1, 1))
    assert (round_.ends, round_.foot, round_.toes_left, round_.moves()) == ([2], 1, 2, [(1, 0)])
    turns(round_, (1, 0), (1, 2))
    assert (round_.ends, round_.foot, round_.toes_left, round_.wanted()) == ([2, 0, 2], -1, 0, [0, 2])


@pytest.mark.parametrize(
    ("changes", "drew", "moves"),
    [
        ({}, "2-1", []),
        ({"draw": "until-playable"}, "2-1 2-2 3-0", [(3, 0)]),
        ({"draw": "until-playable", "drawn_in_opening": "keep"}, "2-1 2-2 3-0", []),
        ({"draw": "until-playable", "drawn_in_foot": "keep"}, "2-1 2-2 3-0", [(3, 0)]),
        ({"draw": "until-playable", "reserve": 3}, "2-1 2-2", []),
        ({"reserve": 5}, "", []),
    ],
)
def test_drawing(changes, drew, moves):
    round_ = position("0-0 1-0", "1-1 3-1", "2-1 2-2 3-0 2-0 3-2", **changes)
    assert (round_.draw(), round_.moves()) == (tiles(drew), moves)


@pytest.mark.parametrize(("dead_foot", "count", "points"), [("end-round", 2, [50, 4]), ("drain", 7, [55, 9])])
def test_a_dead_foot(dead_foot, count, points):
    round_ = position("3-1 0-0", "1-1 2-2", "2-0 3-2 3-0 1-0 2-1", dead_foot=dead_foot)
    round_.play_out(heaviest)
    assert (round_.end, len(round_.history), round_.points()) == ("blocked", count, points)


@pytest.mark.parametrize(("blocked", "end", "count"), [("all-stuck", "out", 3), ("first-stuck", "blocked", 1)])
def test_a_seat_that_is_stuck(blocked, end, count):
    round_ = position("3-1 1-0", "2-2 0-0", "2-0 1-1 2-1 3-0 3-2", reserve=5, blocked=blocked).play_out(heaviest)
    assert (round_.end, len(round_.history)) == (end, count)


def test_going_out_with_a_double_wins_even_on_a_dead_foot():
    round_ = position("3-1 1-0", "1-1", "0-0 2-0 2-1 2-2 3-0 3-2", dead_foot="end-round", out_on_double=30, blank=25)
    turns(round_, (3, 1), (1, 1))
    assert (round_.end, round_.points(), round_.winners()) == ("out", [26, 30], [1])


def test_a_round_can_end_before_any_turn():
    out = position("2-1", "", "0-0 1-0 1-1 2-0 2-2 3-0 3-1 3-2", out_on_double=9)
    assert (out.end, out.points()) == ("out", [3, 9])
    blocked = position("2-0", "1-1", "0-0 1-0 2-1 2-2 3-0 3-1 3-2", reserve=7)
    assert (blocked.end, blocked.winners()) == ("blocked", [0, 1])


@pytest.mark.parametrize(
    "spoil",
    [
        lambda record: record["turns"].pop(),
        lambda record: record["turns"].append({"seat": 1, "drew": [], "played": None}),
        lambda record: record["turns"][0].update(played=None),
        lambda record: record["turns"][0].update(played="1-3"),
        lambda record: record["turns"][1].update(drew=[]),
        lambda record: record["turns"][1].update(seat=0),
        lambda record: record["yard"].pop(),
        lambda record: record["hands"][1].append(record["yard"].pop()),
        lambda record: record.update(end="blocked"),
        lambda record: record.update(points=[0, 6]),
    ],
)
def test_a_wrong_record_is_caught(spoil):
    record = position("3-1 1-0", "2-2 0-0", "2-0 1-1 2-1 3-0 3-2").play_out(heaviest).record()
    assert check_record(record).points() == [0, 56]
    spoil(record)
    with pytest.raises(AssertionError):
        check_record(record)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(tables((3, 12)), st.integers(0, 2**32))
def test_any_round_ends_and_checks(table, seed):
    options, players = table
    chance = random.Random(seed)
    shuffled = whole_set(options["highest"])
    chance.shuffle(shuffled)
    start = set_up(options, players, chance.randint(0, options["highest"]), chance.randrange(players), shuffled)
    chosen, seen = [], []

    def choose(round_):
        chosen.append(chance.choice(round_.moves()))
        return chosen[-1]

    round_ = Round(options, *start).play_out(choose)
    check_record(round_.record(), lambda _, move: seen.append(move))
    held = [tile for hand in round_.hands for tile in hand]
    assert seen == chosen
    assert sorted(held + round_.yard + round_.played) == sorted(shuffled)
