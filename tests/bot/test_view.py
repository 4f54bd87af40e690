"""The view against the referee, compiled against plain, and against the tiles that it must not see."""

import numpy as np
import pytest
import referee
from hypothesis import given, settings
from hypothesis import strategies as st
from in_process import job_for, records_of
from strategies import tables
from tables import choices, copy_of, readings, redealt

from chickensim import Move, Tile, position
from chickensim.bot.view import view_of
from chickensim.players.preparation import player_of
from chickensim.players.trial import parity_of
from chickensim.records.tables import record_of
from chickensim.rules import load_rules

# Its move turns on everything that a view offers.
READS_EVERYTHING = """
def mixed(total, number):
    return (total * 31 + number) % 1_000_003

def choose(view):
    total = view.seat
    for tiles in (view.hand, view.played, view.unseen):
        total = mixed(mixed(total, view.points(tiles)), len(tiles.doubles))
    for number in (view.first, view.yard_size, view.toes_left, view.foot, view.double, view.rounds_left):
        total = mixed(total, number)
    for number in view.wanted:
        total = mixed(mixed(total, number), view.ends(number))
    for seat in range(-1, view.players):
        total = mixed(mixed(total, view.hand_size(seat)), view.total(seat))
    for move in view.moves:
        total = mixed(total, move.covers + 3 * move.leaves + 5 * move.points + 7 * move.tile.pips)
    for turn in view.history[-3:]:
        total = mixed(total, turn.seat + turn.drew + turn.passed + sum(turn.wanted))
        total = mixed(total, view.points(turn.fitting) + len(view.heavier(view.moves[0].tile)))
        total = mixed(total, turn.move.leaves if turn.move is not None else -1)
    total = mixed(total, view.rules.toes + (view.rules.draw == "one") + len(view.history))
    return view.moves[(total + int(view.random() * 5) + view.choice(view.wanted)) % len(view.moves)]
"""


def pairs(tiles):
    return [(tile.high, tile.low) for tile in tiles]


def pair_of(move):
    return move and (move.covers, move.leaves)


@settings(max_examples=40)
@given(tables((3, 11)), st.integers(0, 2**32))
def test_the_view_shows_what_the_referee_sees(table, seed):
    options, players = table
    expected = None
    for live in choices(load_rules(options, players), seed):
        view, record = view_of(live, live.seat), record_of(live)
        expected = expected or referee.Round(options, record.double, record.hands, record.yard, record.first)
        for turn in record.turns[len(expected.history) :]:
            expected.draw()
            expected.play(turn.played)
        expected.draw()

        assert (view.seat, view.first, view.double) == (expected.seat, expected.first, expected.double)
        assert (view.foot, view.toes_left, view.yard_size) == (expected.foot, expected.toes_left, len(expected.yard))
        assert (list(map(pair_of, view.moves)), list(view.wanted)) == (expected.moves(), expected.wanted())
        assert pairs(view.hand) == sorted(expected.hands[view.seat])
        assert (pairs(view.played), pairs(view.unseen)) == (sorted(expected.played), expected.unseen())
        assert list(map(view.hand_size, range(players))) == list(map(len, expected.hands))
        assert list(map(view.ends, range(19))) == list(map(expected.ends.count, range(19)))
        assert view.points(view.hand) == sum(referee.tile_points(options, tile) for tile in pairs(view.hand))
        tiles, tile = sorted([*expected.played, *expected.unseen(), *pairs(view.hand)]), view.moves[0].tile
        least = referee.tile_points(options, (tile.high, tile.low))
        assert pairs(view.heavier(tile)) == [each for each in tiles if referee.tile_points(options, each) > least]
        for turn in view.history[-1:]:
            assert pairs(turn.fitting) == [each for each in tiles if set(each) & set(turn.wanted)]
        assert [
            (turn.seat, list(turn.wanted), turn.drew, pair_of(turn.move), turn.passed) for turn in view.history
        ] == [(seat, wanted, len(drew), move, move is None) for seat, wanted, drew, move in expected.history]


@pytest.mark.parametrize("double_blank", [0, 63, 64, 1000])
def test_points_are_right_on_either_side_of_the_digits_that_presets_use(double_blank):
    view = position(hand="0-0 6-5", ends=[6], rules={"double_blank": double_blank})
    assert view.points(view.hand) == double_blank + 11


def test_a_float_is_no_number_of_a_tile_even_once_its_suit_has_been_asked_for():
    hand = position(hand="4-1 6-5", ends=[6]).hand
    assert (pairs(hand.showing(4)), pairs(hand.showing(-1))) == ([(4, 1)], [])
    with pytest.raises(TypeError):
        hand.showing(4.0)


def test_the_view_keeps_the_games_score(write_bot, capsys):
    source = "def choose(v):\n    print(v.rounds_left, *map(v.total, range(4)))\n    return v.moves[0]\n"
    records = records_of([write_bot("mine", source)])
    totals = np.cumsum([(0, 0, 0, 0), *(record.points for record in records[:-1])], axis=0)
    expected = [" ".join(map(str, [9 - done, *before])) for done, before in enumerate(totals)]
    assert list(dict.fromkeys(capsys.readouterr().out.splitlines())) == expected


@settings(max_examples=25)
@given(tables((3, 11)), st.integers(0, 2**32))
def test_redealing_the_unseen_tiles_leaves_the_view_unchanged(table, seed):
    for live in choices(load_rules(*table), seed):
        real, other = (view_of(each, live.seat) for each in (copy_of(live), redealt(live, seed)))
        assert readings(real) == readings(other)
        assert (real.random(), real.choice(real.moves), repr(real)) == (
            other.random(), other.choice(other.moves), repr(other),
        )  # fmt: skip


@pytest.mark.parametrize("rules", ["double-six", {"highest": 12, "draw": "until-playable"}])
def test_the_compiled_view_is_the_plain_one(write_bot, rules):
    bot = write_bot("mine", READS_EVERYTHING)
    job = job_for([bot], rules=rules)
    assert job.entrants[0].why_plain == ""
    assert parity_of(player_of(job.entrants[0], job.rules), job.rules).positions > 100
    assert records_of([bot], rules=rules) == records_of([bot], rules=rules, plain=True)


def test_a_bots_randomness_changes_no_deal_and_no_other_seats_stream(write_bot):
    quiet = write_bot("quiet", "def choose(view):\n    return view.moves[0]\n")
    noisy = write_bot("noisy", "import random\ndef choose(view):\n    return view.moves[int(random.random())]\n")
    assert records_of([quiet, "random_move"], deals=3) == records_of([noisy, "random_move"], deals=3)


def test_the_view_is_read_only():
    view = position(hand="9-4 6-4", ends=[4, 9])
    for thing, name in ((view, "seat"), (view, "hand"), (view.moves[0], "points"), (Tile(1, 2), "high")):
        with pytest.raises(AttributeError):
            setattr(thing, name, 0)
    with pytest.raises(TypeError, match=r"view\.moves"):
        Move(9, 4)
