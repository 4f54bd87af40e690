import collections

import numpy as np
import pytest

from chickensim.analysis.sequential import ConfidenceSequence, decide

# As at four seats under the default rules.
BOUND, UNIT, TOLERANCE = 136.0, 40, 0.1


def run(draw, deals, seed, batch=4096, bound=BOUND, tolerance=TOLERANCE):
    points = draw(np.random.default_rng(seed), deals)
    observations = np.round(points * UNIT).astype(np.int64)
    sequence = ConfidenceSequence(bound, UNIT)
    batches = (observations[start : start + batch] for start in range(0, deals, batch))
    return decide(sequence, batches, tolerance), sequence


def verdicts(draw, deals, runs, **options):
    return collections.Counter(run(draw, deals, seed, **options)[0] for seed in range(runs))


def noise(mean, deviation):
    return lambda random, deals: random.normal(mean, deviation, deals)


def rare(size, mean):
    return lambda random, deals: size * (random.random(deals) < mean / size)


def lopsided_but_fair(random, deals):
    """Wins a little nearly always, and loses it all back at once."""
    return np.where(random.random(deals) < 1 / 101, -100.0, 1.0)


@pytest.mark.parametrize("draw", [noise(0, 25), lopsided_but_fair])
@pytest.mark.long
def test_equal_bots_get_a_false_winner_at_most_one_time_in_twenty(draw):
    assert verdicts(draw, 3000, runs=150)["different"] <= 0.05 * 150


@pytest.mark.parametrize("size", [20, BOUND])
@pytest.mark.long
def test_bots_that_differ_rarely_get_a_false_tie_at_most_one_time_in_twenty(size):
    assert verdicts(rare(size, 1.01 * TOLERANCE), 20_000, runs=100)["equal"] <= 0.05 * 100


@pytest.mark.long
def test_those_simulations_would_catch_a_rule_that_trusts_a_run_of_zeros():
    assert verdicts(rare(BOUND, 1.01 * TOLERANCE), 20_000, runs=30, bound=5.0)["equal"] > 15


def test_a_run_of_zeros_is_a_tie_only_once_it_rules_out_rare_large_leads():
    verdict, sequence = run(noise(0, 0), 20_000, seed=1)
    chance_of_so_long_a_run = (1 - TOLERANCE / BOUND) ** sequence.count
    assert verdict == "equal"
    assert 0.001 < chance_of_so_long_a_run < 0.025


@pytest.mark.parametrize(("mean", "most_deals"), [(12, 100), (-1, 2000)])
def test_a_real_lead_is_found_soon_with_the_right_sign(mean, most_deals):
    verdict, sequence = run(noise(mean, 6), 20_000, seed=2)
    low, high = sequence.interval()
    assert verdict == "different"
    assert sequence.count < most_deals
    assert low < mean < high
    assert low * high > 0


def test_where_batches_end_changes_nothing():
    outcomes = [run(noise(0.5, 6), 5000, seed=3, batch=batch) for batch in (1, 37, 5000)]
    assert len({(verdict, sequence.count, sequence.interval()) for verdict, sequence in outcomes}) == 1


def test_without_a_verdict_every_observation_counts():
    verdict, sequence = run(noise(0, 0), 12_345, seed=4, tolerance=0.0)
    assert (verdict, sequence.count) == ("undecided", 12_345)


def test_an_observation_past_the_bound_raises_it():
    sequence = ConfidenceSequence(1.0)
    sequence.add(np.array([0, -500, 0, 3]))
    low, high = sequence.interval()
    assert -500 <= low < sequence.mean < 3 < high <= 500
