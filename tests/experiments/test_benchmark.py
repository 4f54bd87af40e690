import pytest

import chickensim
from experiments.benchmark.commands import KINDS_OF_HEAVIEST, new_workshop
from experiments.benchmark.measures import SIGNATURE_ROUNDS, signature
from experiments.benchmark.rows import Row, in_rotation
from experiments.benchmark.serving import serving


def test_the_signature():
    """Tuning must leave it as it is. A change to the play takes a new ENGINE_VERSION."""
    result = chickensim.tourney(KINDS_OF_HEAVIEST, rounds=SIGNATURE_ROUNDS, seed=1)
    assert signature(result.to_dict()) == "ac3df34aed7f"
    assert result.standings["points"].nunique() == 4


def test_the_yardstick_plays_the_same_game():
    with new_workshop() as shop:
        assert shop.run(["./yardstick", 4, 500_000], cores=1).result["points"] == pytest.approx(20.29, abs=0.15)


@pytest.mark.long
def test_the_turns_of_whole_games_are_timed_on_a_real_server():
    with new_workshop() as shop:
        turns_of_double_9, *others = serving(shop, 1)
    assert len(turns_of_double_9.samples) > 300 and len(others) == 5


def test_a_row_says_which_targets_its_median_misses():
    assert str(Row("a floor", [0.5, 0.7, 2.0], must=0.6, aim=1.0)).endswith("must 0.6, aim 1 MISSED")
    assert str(Row("a ceiling", [4.0], "s", must=3, at_most=True)).endswith("must 3 MISSED")


def test_a_row_of_samples_in_rotation_is_judged_by_the_best():
    order = iter(range(4))
    samples = in_rotation(2, {"one": order.__next__, "other": order.__next__})
    assert samples == {"one": [0, 2], "other": [1, 3]}
    assert Row("a floor", samples["other"], must=3, summary=max).meets(3)
