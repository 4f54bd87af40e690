"""`fill_in`, against the positions of real rounds."""

import functools
import random

import numpy as np
import pytest
import tables

from chickensim import InputError, Tile
from chickensim.bot.view import view_of
from chickensim.bots import kitchen_table
from chickensim.coaching.positions.description import read_description
from chickensim.coaching.positions.typed_position import describe_position, fill_in
from chickensim.engine import driver
from chickensim.engine.table import new_table
from chickensim.rules import load_rules

TEXAS = load_rules("texas", 4)
LATE_IN_A_DUEL = {
    "hand": "1-1 2-1 4-2 6-5 8-2 8-4 8-8",
    "ends": "0,1,1,2,2,2,2,2,5,5,7,7,8,8",
    "hand_sizes": [6],
    "rules": load_rules("texas", 2, {"hand": 15, "arms": 4}),
}
OPTIONAL = ("toes_left", "double", "played", "hand_sizes", "yard", "lacks")


def described(*facts, rules, **more):
    return describe_position(read_description(rules, *facts, **more))


def facts_of(view):
    """All that is so, with every number that each other seat lacks."""
    numbers = range(view.rules.highest + 1)
    hands = [view_of(view._table, (view.seat + step) % view.players).hand for step in range(1, view.players)]
    return {
        "hand": view.hand,
        "ends": [number for number in numbers for _ in range(view.ends(number))],
        "foot": view.foot,
        "toes_left": view.toes_left,
        "double": view.double,
        "played": view.played,
        "hand_sizes": list(map(len, hands)),
        "yard": view.yard_size,
        "lacks": {seat: {n for n in numbers if not hand.showing(n)} for seat, hand in enumerate(hands, 1)},
    }


def can_be_laid(view):
    """Whether some legal order of the tiles on the table gives these ends and this foot."""
    goal = (tuple(facts_of(view)["ends"]), view.foot, view.toes_left)

    @functools.cache
    def goes_on(left, ends, foot, owed):
        if not left:
            return (ends, foot if owed else -1, owed) == goal
        for covers, leaves in {move for tile in left for move in (tile, tile[::-1])}:
            if covers in ([foot] if owed else ends):
                rest, kept = left - {(covers, leaves), (leaves, covers)}, list(ends)
                if not owed:
                    kept.remove(covers)
                if covers == leaves:
                    after = (tuple(kept), covers, view.rules.toes)
                else:
                    after = (tuple(sorted([*kept, leaves])), foot if owed > 1 else -1, max(owed - 1, 0))
                if goes_on(rest, *after):
                    return True
        return False

    tiles = frozenset((tile.high, tile.low) for tile in view.played)
    return goes_on(tiles - {(view.double, view.double)}, (), view.double, view.rules.arms)


@pytest.mark.parametrize(
    ("players", "options"),
    [
        (4, {}),
        (2, {"highest": 5, "hand": 10, "arms": 1, "toes": 1}),
        (3, {"highest": 5, "hand": 4, "arms": 2, "toes": 2, "opening": "highest-held", "draw": "until-playable"}),
        (2, {"highest": 5, "hand": 6, "arms": 3, "toes": 4, "dead_foot": "end-round", "game_length": 1}),
        (5, {"highest": 5, "hand": 3, "arms": 5, "opening": "draw-laps", "reserve": 2, "drawn_in_foot": "keep"}),
        (7, {"highest": 10, "arms": 10, "toes": 2}),
    ],
)
def test_a_true_position_gives_legal_tables_that_agree_with_it(players, options):
    rules, chance = load_rules("texas", players, options), random.Random(1)
    real = [facts_of(view_of(table, table.seat)) for seed in range(6) for table in tables.choices(rules, seed)]
    for seed, facts in enumerate(chance.sample(real, 10)):
        given = {name: fact for name, fact in facts.items() if name not in OPTIONAL or chance.random() < 0.5}
        if "played" in given and seed % 2:
            given["played"] = list(facts["played"])[::2]
        for view in fill_in(described(**given, rules=rules), 2, seed):
            found = facts_of(view)
            assert rules.highest > 5 or can_be_laid(view)
            assert all(found["lacks"][seat] >= lacked for seat, lacked in given.get("lacks", {}).items())
            assert {*found["played"]} >= {*given.get("played", ())}
            # With no opening double given, a foot with few ends may be the opening or a later one.
            is_open_to_doubt = "double" not in given and facts["foot"] == facts["double"]
            is_open_to_doubt |= len({*facts["ends"]}) == len(facts["ends"])
            assert not facts["ends"] or {*found["ends"]} == {*facts["ends"]}
            for name in given.keys() - {"lacks", "played"} - ({"ends"} if is_open_to_doubt else set()):
                assert found[name] == given[name], name
            if given.get("played") is facts["played"]:
                assert view.played == facts["played"]
            assert view.sample().hand(0) == view.hand


def test_what_is_left_out_resembles_real_rounds():
    table, yard_errors, double_errors = new_table(TEXAS), [], []
    for _ in driver.rounds(table, 3, 0):
        for turn, seat in enumerate(driver.choices(table)):
            real = view_of(table, seat)
            if turn % 6 == 3:
                views = fill_in(described(real.hand, facts_of(real)["ends"], real.foot, rules=TEXAS), 10, turn)
                yard_errors.append(np.mean([view.yard_size for view in views]) - real.yard_size)
                for double in (real.played | real.unseen).doubles:
                    double_errors.append(np.mean([double in view.played for view in views]) - (double in real.played))
            driver.answer(table, kitchen_table.choose(real)._key)
    assert len(yard_errors) > 20
    assert abs(np.mean(yard_errors)) < 2
    assert np.mean(np.abs(yard_errors)) < 4
    assert np.mean(np.square(double_errors)) < 0.17


def test_many_ends_mean_many_doubles_down_and_a_small_yard():
    description = described(**LATE_IN_A_DUEL)
    views = fill_in(description, 24, seed=1)
    assert (description.double, description.played, description.yard, description.ends_are_uncounted) == (
        None,
        None,
        None,
        False,
    )
    assert {len(view.played.doubles) for view in views} == {6}
    assert min(view.yard_size for view in views) <= 5 < max(view.yard_size for view in views) <= 17
    assert 0 < sum(Tile(5, 5) in view.played for view in views) < 24
    assert len({view.played for view in views}) == 24
    assert list(map(facts_of, views)) == list(map(facts_of, fill_in(description, 24, seed=1)))
    assert list(map(facts_of, views)) != list(map(facts_of, fill_in(description, 24, seed=2)))


@pytest.mark.parametrize(
    "given",
    [
        {"hand": "9-4 6-4 6-6 2-1", "ends": [2, 4, 6, 9], "hand_sizes": "3,5,1", "lacks": "1=4,9"},
        {"hand": "9-4 6-4 0-0", "ends": [0, 4], "lacks": {1: [6]}},
        {"hand": "9-4 6-4", "ends": [4], "double": 0, "totals": "0,9,9,9"},
        {"hand": "5-1 5-2 9-4", "ends": [4, 9], "foot": 5},
        {"hand": "9-4 6-4", "ends": [1, 1, 1, 2, 3, 4, 5]},
    ],
)
def test_ends_whose_count_cannot_be_are_the_open_numbers(given):
    description = described(**given, rules=TEXAS)
    assert description.ends_are_uncounted
    views = fill_in(description, 8, seed=1)
    assert len({view.played for view in views}) > 4
    for view in views:
        assert {*facts_of(view)["ends"]} == {*given["ends"]}
        assert all(view.ends(number) >= given["ends"].count(number) for number in given["ends"])
        assert len(facts_of(view)["ends"]) == 6 + 2 * (len(view.played.doubles) - 1) - view.toes_left
        assert view.yard_size <= 26
        assert view.total(1) == 9 * ("totals" in given)


def test_numbers_that_are_each_listed_once_may_be_on_more_ends():
    late = {"hand": "9-4 6-4", "ends": [0, 1, 2, 4, 5, 7], "hand_sizes": "2,3,2", "rules": TEXAS}
    counts = [len(facts_of(view)["ends"]) for view in fill_in(described(**late), 32, seed=1)]
    assert np.median(counts) > 6
    whole = {"double": 9, "played": "9-0 9-1 9-2 9-3 3-4 9-5 9-7"}
    assert {len(facts_of(view)["ends"]) for view in fill_in(described(**late, **whole), 8, seed=1)} == {6}


def test_a_made_up_opening_says_nothing_of_how_its_double_was_found():
    rules = load_rules("texas", 4, {"highest": 6, "hand": 5, "opening": "highest-held"})
    facts = described("5-4 5-1 2-0 3-1 4-0 6-1", foot=5, double=5, hand_sizes="7,7,6", yard=1, rules=rules)
    for view in fill_in(facts, 32, seed=1):
        assert view.sample().hand(0) == view.hand


@pytest.mark.parametrize(
    ("given", "told"),
    [
        ({**LATE_IN_A_DUEL, "yard": 27}, "at least 25 of the set's 55 tiles .* yard must be at most 17, not 27"),
        ({"ends": [*range(10)] * 3}, "at most 24 ends, not 30"),
        ({"ends": [1, 2, 3], "hand_sizes": [20, 20, 9]}, "That is 3 too many"),
        ({"ends": [1, 2, 3], "yard": 27}, "at most 26, not 27: a deal with hand = 7"),
        ({"hand_sizes": [7, 7, 7], "yard": 3}, "yard must be at least 31, not 3"),
        ({"hand": "9-4 6-4 4-1 4-2", "ends": [4]}, "6 ends or more, .* List every open end"),
        ({"played": "4-3"}, "more tiles than are down in this opening"),
        ({"ends": [2], "played": "9-1"}, "9-1 cannot be in the hand and on the table"),
        ({"ends": [2, 2], "foot": 8, "toes_left": 4}, "no table that a round can reach"),
    ],
)
def test_facts_that_no_round_can_have(given, told):
    with pytest.raises(InputError, match=told):
        fill_in(described(**{"hand": "9-1 9-2", "rules": TEXAS, **given}), 8, seed=1)
