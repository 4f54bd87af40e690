import json

import pytest

import chickensim
from chickensim import InputError

NEAR_TWIN = """
    def choose(view, blunder=False):
        if blunder and len(view.hand) > 9:
            return min(view.moves, key=lambda move: move.points)
        return max(view.moves, key=lambda move: move.points)
"""


def centre(found):
    return (found.difference["low"] + found.difference["high"]) / 2


def test_a_large_lead_on_a_large_set_takes_few_rounds_and_fewer_give_no_interval():
    table = {"against": "kitchen_table", "players": 5, "set": {"highest": 12, "hand": 12}, "seed": 1, "jobs": 1}
    assert chickensim.compare("kitchen_table", "heaviest", **table).rounds <= 3 * 455
    short = chickensim.compare("kitchen_table", "heaviest", rounds=100, **table)
    assert (short.verdict, short.difference["low"]) == ("undecided", None)
    assert "too few deals for an interval" in repr(short)


def test_the_command_names_the_winner_in_one_sentence_whichever_comes_first(cli):
    arguments = ("compare", "random_move", "heaviest", "--seed", 1, "--jobs", 1)
    found = json.loads(cli(*arguments, "--json").stdout)
    assert (found["verdict"], found["winner"]) == ("different", "heaviest")
    assert found["difference"]["low"] < found["difference"]["mean"] < found["difference"]["high"] < 0
    assert found["rounds"] < 5000
    sentence = cli(*arguments).stdout.splitlines()[-1]
    assert sentence.startswith(f"heaviest is better than random_move by {-found['difference']['mean']:.2f}")
    assert sentence.endswith(f"after {found['rounds']:,} rounds.")


def test_at_one_table_the_lead_is_the_head_to_head_figure_whatever_the_jobs():
    one, two = (chickensim.compare("variety", "heaviest", seed=2, jobs=jobs) for jobs in (1, 2))
    assert one == two
    result = chickensim.tourney(["variety", "heaviest"], seed=2, rounds=one.rounds, jobs=1)
    assert centre(one) == pytest.approx(result.head_to_head.loc["variety", "heaviest"])


def test_in_a_field_the_lead_is_the_difference_in_margin():
    table = {"against": "heaviest", "players": 3, "seed": 3, "jobs": 1}
    found = chickensim.compare("variety", "random_move", **table)
    margins = chickensim.tourney(["variety", "random_move"], rounds=found.rounds, **table).standings["margin"]
    assert found.winner == "variety"
    assert centre(found) == pytest.approx(margins["variety"] - margins["random_move"])


def test_a_bot_equals_itself_at_once():
    found = chickensim.compare("random_move", "random_move", seed=4, jobs=1)
    assert (found.verdict, found.winner, found.deals) == ("equal", None, 1)
    assert found.difference == {"mean": 0, "low": 0, "high": 0}


def test_twins_must_prove_that_they_are_equal_and_the_cap_leaves_them_undecided():
    twins = ("long_suit:loyalty=0", "variety:breadth=0")
    capped = chickensim.compare(*twins, rounds=2000, seed=5, jobs=1)
    assert (capped.verdict, capped.winner, capped.rounds) == ("undecided", None, 2000)
    assert capped.difference["low"] < -0.1 < capped.difference["mean"] == 0
    proved = chickensim.compare(*twins, seed=5, jobs=1)
    assert proved.verdict == "equal"
    assert -0.1 <= proved.difference["low"] < 0 < proved.difference["high"] <= 0.1


def test_a_rare_blunder_is_found_even_in_a_file_named_like_a_helper(write_bot):
    bot = write_bot("_twin", NEAR_TWIN)
    found = chickensim.compare(f"{bot}:blunder=true", "variety:breadth=0", tolerance=0.01, seed=6, jobs=1)
    assert found.winner == found.bots[1]


@pytest.mark.parametrize("tolerance", [-1, float("nan"), float("inf"), "wide", True])
def test_a_bad_tolerance_is_refused(tolerance):
    with pytest.raises(InputError, match="--tolerance"):
        chickensim.compare("heaviest", "variety", tolerance=tolerance)


def test_each_side_is_one_bot(write_bot, tmp_path):
    write_bot("one", NEAR_TWIN), write_bot("two", NEAR_TWIN)
    with pytest.raises(InputError, match="takes one bot"):
        chickensim.compare(tmp_path, "heaviest")
