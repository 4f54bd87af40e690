import pytest

import chickensim
from chickensim import InputError, Tile, TileSet, position
from chickensim.bot.view import view_of
from chickensim.bots import heaviest
from chickensim.engine.driver import answer, choices
from chickensim.records.tables import table_at_start


def moves(view):
    return " ".join(map(str, view.moves))


def test_open_play():
    view = position(hand="9-4 4-6, 2-1", ends=[4, 9, 4])
    assert moves(view) == "4-6 4-9 9-4"
    assert (view.wanted, view.ends(4), view.foot, view.toes_left) == ((4, 9), 2, -1, 0)
    assert str(heaviest.choose(view)) == "9-4"


def test_a_foot_holds_up_the_ends():
    view = position(["5-1", (2, 5), Tile(9, 4)], "4 9", foot=5, toes_left=2)
    assert (moves(view), view.foot, view.toes_left, view.ends(9)) == ("5-1 5-2", 5, 2, 1)
    assert Tile(5, 5) in view.played


def test_the_opening():
    assert position("9-1 9-2").toes_left == 6
    view = position("6-1 6-2", [3], foot=6, double=6, rules="double-six", players=2)
    assert (view.toes_left, view.played, view.rounds_left) == (3, TileSet([Tile(6, 6), Tile(6, 3)]), 6)


def test_the_rules_hold():
    view = position("0-0 18-0", [0], set={"highest": 18, "double_blank": 7, "blank": 25})
    assert [move.points for move in view.moves] == [7, 43]


def test_tiles_given_as_played_explain_the_ends():
    view = position("1-0 2-0", [4, 6], played="4-6 4-3")
    assert view.played == TileSet([Tile(9, 9), Tile(6, 4), Tile(4, 3)])


def test_the_seed_gives_the_randomness():
    assert position("1-0", seed=1).random() == position("1-0", seed=1).random() != position("1-0", seed=2).random()


def test_a_bot_can_look_ahead_from_it():
    view = position("9-4 6-4 2-1", [4, 9], hand_sizes=[1, 5, 2])
    assert [view.hand_size(seat) for seat in range(4)] == [3, 1, 5, 2]
    assert len(view.unseen) == 8 + view.yard_size
    world = view.sample()
    assert world.moves == view.moves
    world.play_out(heaviest.choose)
    assert world.over


@pytest.mark.parametrize("lacks", [{1: [0, 1, 2, 3, 4], 3: "0 1 2 3 4 5 6"}, "1=0,1,2,3,4, 3=0,1,2,3,4,5,6"])
def test_what_a_seat_lacks_holds_in_every_sample(lacks):
    view = position("9-4 6-4", [4], hand_sizes="9,2,5", lacks=lacks, totals="40, 12, 77, 0")
    assert [view.total(seat) for seat in range(4)] == [40, 12, 77, 0]
    assert view.history[-3].passed
    assert view.history[-3].wanted == (0, 1, 2, 3, 4)
    for hand in [view.sample().hand for _ in range(10)] + [lambda seat: view_of(view._table, seat).hand]:
        assert [len(hand(seat)) for seat in range(4)] == [2, 9, 2, 5]
        assert min(tile.low for tile in hand(1)) >= 5
        assert min(tile.low for tile in hand(3)) >= 7


@pytest.mark.parametrize("preset", ["texas", "double-six"])
def test_every_real_position_can_be_rebuilt_and_plays_on_alike(preset):
    rebuilt = 0
    for record in chickensim.watch("heaviest", rules=preset, seed=1, count=8, plain=True, quiet=True):
        table = table_at_start(record)
        for seat in choices(table):
            real = view_of(table, seat)
            ends = [number for number in range(10) for _ in range(real.ends(number))]
            sizes = [real.hand_size((seat + step) % 4) for step in (1, 2, 3)]
            view = position(
                real.hand, ends, real.foot, toes_left=real.toes_left, double=real.double, played=real.played,
                hand_sizes=sizes, rules=preset,
            )  # fmt: skip
            for name in ("moves", "wanted", "played", "unseen", "yard_size", "toes_left", "foot"):
                assert getattr(view, name) == getattr(real, name)
            move = heaviest.choose(real)
            answer(table, move._key)
            answer(view._table, move._key)
            assert (view.wanted, view.moves) == (real.wanted, real.moves)
            rebuilt += 1
    assert rebuilt > 30


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ({"hand": ""}, "hand is empty"),
        ({"hand": 7}, "hand must be a list"),
        ({"hand": "64"}, "not a tile"),
        ({"hand": "6,4"}, "'6' is not a tile but one number"),
        ({"hand": "6 - 4 - 2"}, "'6-4-2' is not a tile"),
        ({"foot": "[4|5]"}, "foot must be one double, as in 4-4 or just 4, not 5-4"),
        ({"double": "4-4 5-5"}, "double must be one double"),
        ({"ends": [2], "yard": 52}, "yard can be at most 49, not 52"),
        ({"ends": range(8), "yard": 45}, "yard must be at most 40, not 45"),
        ({"hand": "6-4 4-6"}, "6-4 is given twice"),
        ({"hand": "12-4"}, "has no 12-4"),
        ({"ends": [10]}, "an end"),
        ({"hand": "5-5", "foot": 5}, "5-5 cannot be in the hand and on the table"),
        ({"played": "1-0"}, "1-0 cannot be in the hand and on the table"),
        ({"ends": [1] * 9}, "too few tiles outside the hand can leave a 1"),
        ({"ends": [2, 2], "foot": 9, "double": 9}, "can leave a 2 on the opening 9-9"),
        ({"ends": range(6), "foot": 9, "double": 9}, "the opening is over"),
        ({"ends": [2], "toes_left": 1}, "needs a foot"),
        ({"foot": 3, "toes_left": 4}, "toes_left"),
        ({"hand_sizes": [3]}, "each other seat"),
        ({"lacks": "0=4"}, "a seat in lacks"),
        ({"lacks": "1"}, "as in 1=4,9"),
        ({"lacks": {2: [10]}}, "a number in lacks"),
        ({"lacks": {1: range(9)}}, "too few unseen tiles .* seat 1 lacks 0 1 2"),
        ({"lacks": {1: range(7), 2: range(7)}, "hand_sizes": [3, 3, 1]}, "too few unseen tiles"),
        ({"totals": "1,2,3"}, "a score for each seat"),
        ({"totals": "1,2,3,-4"}, "a score in totals"),
        ({"hand_sizes": [20, 20, 20]}, "unseen"),
        ({"hand": "0-0 1-1 2-2 3-3", "set": {"highest": 3, "hand": 2, "arms": 2}}, "every double"),
    ],
)
def test_impossible_positions(arguments, told):
    with pytest.raises(InputError, match=told):
        position(**{"hand": "1-0", **arguments})


@pytest.mark.parametrize(
    "hand",
    [
        *["[9|4] [6|4]", "[9|4][6|4]", "(9,4), (6,4)", "[(9, 4), (4, 6)]", "9 - 4, 6 - 4", "9 - 4 6 - 4", "9/4; 6:4"],
        *["[ 9 | 4 ], [6 4]", "[9-4, 6-4]", "9 \u2013 4 6\uff0d4", ["[9|4]", "(6, 4)"], [[9, 4], "6 - 4"]],
    ],
)
def test_tiles_are_read_as_people_type_them(hand):
    tiles = TileSet([Tile(9, 4), Tile(6, 4)])
    assert position(hand, "[4, 4, 9]").hand == tiles
    assert position("1-0", "[4, 6]", played=hand).played == tiles | TileSet([Tile(9, 9)])


@pytest.mark.parametrize("four", [4, "4", "4.0", "4-4", "[4|4]", "(4, 4)", "4 - 4", (4, 4), Tile(4, 4)])
def test_a_double_is_a_number_or_a_tile(four):
    assert position("1-0", [2], foot=four).foot == position("1-0", [2], double=four).double == 4


@pytest.mark.parametrize("ends", [[4, 9], [1, 2, 2, 4, 4, 7, 8, 9]])
def test_a_yard_puts_further_tiles_on_the_table(ends):
    view = position("9-4 6-4 2-1", ends, played="5-3", yard=15)
    assert (view.yard_size, len(view.played), view.double, view.hand_size(1)) == (15, 28, 9, 3)
    assert [view.ends(number) for number in range(10)] == [ends.count(number) for number in range(10)]
    assert Tile(5, 3) in view.played
