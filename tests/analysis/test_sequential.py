"""The verdicts of `compare`, simulated on deals drawn from those that real bots played."""

import functools

import numpy as np
import pytest
from in_process import job_for

from chickensim.analysis.sequential import ConfidenceSequence, decide
from chickensim.analysis.tally import MEASURES, units
from chickensim.jobs.batch import play_deals
from chickensim.workbench.compare import rare_lead

RARE, TOLERANCE = 18, 0.1


def greedy(view):
    return max(view.moves, key=lambda move: move.points)


def seldom(view):
    """The twin of `greedy`, but for one choice in a thousand."""
    return view.moves[0] if view.random() < 0.001 else greedy(view)


def blunders(view):
    """The twin of `greedy`, but that it now and then holds the double blank back."""
    others = [move for move in view.moves if move.points < 50]
    return others[0] if 0 < len(others) < len(view.moves) and view.random() < 0.03 else greedy(view)


@functools.cache
def real_leads(a, b, by="margin"):
    job = job_for([a, b], "observations", against="long_suit")
    observed = play_deals(job, 0, 2500).details["observations"][MEASURES.index(by)]
    return (observed[:, 0] - observed[:, 1]) / units(job.rules)[by], rare_lead(job.rules, by)


def run(observations, rare=RARE, tolerance=TOLERANCE, batch=4096):
    sequence = ConfidenceSequence(rare)
    batches = (observations[start : start + batch] for start in range(0, len(observations), batch))
    return decide(sequence, batches, tolerance), sequence


def simulated(leads, runs, deals, mirrored=False, **options):
    """Mirrored, the two bots swap names at random, and so neither is better."""
    random = np.random.default_rng(1)
    signs = (lambda: random.choice([-1, 1], deals)) if mirrored else (lambda: 1)
    return [run(random.choice(leads, deals) * signs(), **options) for _ in range(runs)]


PAIRS = [("kitchen_table", "heaviest"), ("variety", "heaviest"), ("tuned", "kitchen_table"), (blunders, greedy)]


@pytest.mark.long
@pytest.mark.parametrize("by", ["margin", "wins"])
@pytest.mark.parametrize("pair", [*PAIRS, (seldom, greedy)])
def test_equal_bots_get_a_false_winner_at_most_one_time_in_twenty(pair, by):
    leads, rare = real_leads(*pair, by)
    found = simulated(leads, 300, 3000, mirrored=True, rare=rare, tolerance=0)
    assert sum(verdict == "different" for verdict, _ in found) <= 0.05 * 300


@pytest.mark.long
@pytest.mark.parametrize("by", ["margin", "wins"])
@pytest.mark.parametrize("pair", PAIRS)
def test_a_verdict_takes_few_rounds_and_does_not_flatter(pair, by):
    leads, rare = real_leads(*pair, by)
    # A test of fixed length at the same level, with four chances in five. No test says much on fewer than four deals.
    fixed = max((2.8 * leads.std() / leads.mean()) ** 2 + 2, 4)
    found = [sequence for _, sequence in simulated(leads, 1500, int(10 * fixed), rare=rare, tolerance=0)]
    assert np.mean([each.count for each in found]) < 3 * fixed
    assert 0.8 < np.mean([each.mean for each in found]) / leads.mean() < 1.07
    assert np.mean([each.interval()[0] <= leads.mean() <= each.interval()[1] for each in found]) >= 0.95


@pytest.mark.long
def test_near_twins_further_apart_than_the_tolerance_seldom_get_a_tie():
    leads, _ = real_leads(blunders, greedy)
    leads = np.concatenate([leads, np.zeros(len(leads))])
    assert (leads == 0).mean() > 0.85
    tolerance = abs(leads.mean()) / 1.01

    def ties(rare):
        return sum(verdict == "equal" for verdict, _ in simulated(leads, 100, 50_000, rare=rare, tolerance=tolerance))

    assert ties(RARE) <= 5
    assert ties(1e-6) > 15  # a rule that trusts a run of zeros


def test_a_run_of_zeros_is_a_tie_only_once_it_rules_out_rare_large_leads():
    verdict, sequence = run(np.zeros(20_000))
    chance_of_so_long_a_run = (1 - TOLERANCE / RARE) ** sequence.count
    assert verdict == "equal"
    assert 0.01 < chance_of_so_long_a_run < 0.025


def test_a_bot_that_wins_every_game_is_better_but_not_known_to_win_them_all():
    verdict, sequence = run(np.full(100, 0.5), rare=0.5)
    assert (verdict, sequence.count) == ("different", 10)
    assert 0 < sequence.interval()[0] < 0.4


@pytest.mark.parametrize(("mean", "most_deals"), [(12, 12), (-1, 1000)])
def test_a_real_lead_is_found_soon_and_its_estimate_allows_for_that(mean, most_deals):
    observations = np.random.default_rng(2).normal(mean, 6, 20_000)
    verdict, sequence = run(observations)
    low, high = sequence.interval()
    assert verdict == "different"
    assert sequence.count <= most_deals
    assert low < mean < high
    assert low * high > 0
    assert 0.7 < sequence.mean / observations[: sequence.count].mean() < 1


def test_where_batches_end_changes_nothing():
    outcomes = [run(np.random.default_rng(3).normal(0.5, 6, 5000), batch=batch) for batch in (1, 37, 5000)]
    assert len({(verdict, sequence.count, sequence.interval()) for verdict, sequence in outcomes}) == 1


def test_without_a_verdict_every_observation_counts():
    verdict, sequence = run(np.zeros(12_345), tolerance=0.0)
    assert (verdict, sequence.count) == ("undecided", 12_345)
