"""The report's intervals cover the truth, and its claims are seldom false, on made-up deals."""

import math

import numpy as np
import pytest

from chickensim.analysis.claims import beyond_doubt, deals_to_separate, shortest_cycle
from chickensim.analysis.ranks import surely_better
from chickensim.analysis.ratios import Parts, Ratios
from chickensim.report.phrases import listed, roughly

TRIALS = 600


def test_a_rate_is_uncertain_by_the_deal_and_not_by_the_turn():
    random = np.random.default_rng(1)
    chances = random.integers(50, 150, (60, TRIALS))
    ratios = Ratios(random.binomial(chances, random.beta(3, 7, chances.shape)), chances)
    for estimate in (ratios.estimate(), ratios.share()):
        assert 0.92 < np.mean((estimate.low < 0.3) & (estimate.high > 0.3)) < 0.98


def test_a_rate_with_no_chances_or_no_exceptions_is_not_certain():
    chances = np.array([[0, 5]] * 20)
    share = Ratios(chances, chances).share()
    assert np.isnan(share.mean[0])
    assert share.low[1] < 0.9 < share.mean[1] == 1


def test_a_part_of_the_mean_covers_the_truth():
    random = np.random.default_rng(2)
    part = random.gamma(4, 1, (200, TRIALS))
    whole = part + random.gamma(4, 2, part.shape)
    estimate = Parts(part[:80], whole[:80], whole.mean(axis=0), 200).estimate()
    assert 0.92 < np.mean((estimate.low < 4) & (estimate.high > 4)) < 0.98


def test_the_extremes_of_equal_columns_are_seldom_called_clear():
    random = np.random.default_rng(3)
    false_claims = sum(Ratios(random.normal(size=(40, 10)), 1).clear_extremes() is not None for _ in range(TRIALS))
    assert false_claims < 0.06 * TRIALS
    assert Ratios(random.normal(size=(40, 3)) + np.array([0, 2, -2]), 1).clear_extremes() == (2, 1)


@pytest.mark.parametrize(
    ("difference", "error", "deals", "comparisons", "clear"),
    [(3, 1, 100, 1, True), (3, 1, 100, 50, False), (99, 1, 9, 1, False), (0, 0, 99, 1, False), (1, 0, 99, 9, True),
     (1, 0, 10, 99, False), (math.nan, 1, 99, 1, False)],
)  # fmt: skip
def test_beyond_doubt(difference, error, deals, comparisons, clear):
    assert beyond_doubt(np.array(difference), np.array(error), deals, comparisons) == clear


def test_the_deals_said_to_separate_two_bots_do_so_four_times_in_five():
    random = np.random.default_rng(4)
    deals = deals_to_separate(gap=0.2, variance=4.0, deals=20, bots=2)
    gaps = random.normal(0.2, 2.0, (TRIALS, deals))
    shown = [surely_better(np.array([each.mean(), 0]), np.full((2, 2), each.var()), deals)[0, 1] for each in gaps]
    assert 0.74 < np.mean(shown) < 0.86


@pytest.mark.parametrize(
    ("wins", "cycle"),
    [
        ("01 12 02", []),
        ("", []),
        ("01 12 20 03", [0, 1, 2]),
        ("02 21 13 30", [0, 2, 1, 3]),
        ("01 12 23 30 31", [1, 2, 3]),
    ],
)
def test_shortest_cycle(wins, cycle):
    beats = np.zeros((4, 4), dtype=bool)
    for winner, loser in wins.split():
        beats[int(winner), int(loser)] = True
    assert shortest_cycle(beats) == shortest_cycle(np.asfortranarray(beats)) == cycle


def test_words():
    assert [roughly(count) for count in (70, 1201, 995_000, 1_250_000)] == ["70", "1,300", "1 million", "1.3 million"]
    assert [listed(list(items)) for items in ("a", "abc", "abcdefg")] == ["a", "a, b and c", "a, b, c, d and 3 others"]
