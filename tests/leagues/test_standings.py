"""The league's intervals and ranks, on real deals, against a truth that is known."""

import dataclasses
import itertools

import numpy as np
import pytest
from in_process import job_for

from chickensim.analysis.tally import MEASURES, units
from chickensim.jobs.batch import play_deals
from chickensim.leagues.standings import LeagueTable
from chickensim.store.league_folder import Pair

LEAGUES, DEALS = 1000, 30
# Three copies of one bot, whose true margins are equal, and a weaker one.
KINDS = {"a": "heaviest", "b": "heaviest", "c": "heaviest", "d": "random_move"}


@pytest.fixture(scope="module")
def leagues():
    """Each league's table, and by measure each entry's true figure."""
    names, pairs = list(KINDS), {}
    for seed, pair in enumerate(itertools.combinations(names, 2)):
        job = job_for([KINDS[name] for name in pair], "observations", seed=seed)
        played = play_deals(dataclasses.replace(job, fresh_tiles=True), 0, LEAGUES * DEALS)
        pairs[pair] = played.details["observations"].reshape(len(MEASURES), LEAGUES, DEALS, 2)

    def table(league):
        own = {pair: observed[:, league] for pair, observed in pairs.items()}
        saved = [
            Pair(pair, DEALS, each.sum(axis=1).tolist(), (each**2).sum(axis=1).tolist()) for pair, each in own.items()
        ]
        return LeagueTable(names, saved, DEALS, job.rules)

    truth = {}
    for index, measure in enumerate(MEASURES):
        means = [[pairs[pair][index, ..., pair.index(name)].mean() for pair in pairs if name in pair] for name in names]
        truth[measure] = np.mean(means, axis=1) / units(job.rules)[measure]
    return [table(league) for league in range(LEAGUES)], truth


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.long
def test_intervals_cover_the_truth_95_times_in_100(leagues, measure):
    tables, truth = leagues
    _, low, high = np.moveaxis([table.estimate(measure) for table in tables], 1, 0)
    assert 0.935 < ((low <= truth[measure]) & (truth[measure] <= high)).mean() < 0.975


@pytest.mark.long
def test_copies_are_seldom_told_apart_and_a_weaker_bot_always_is(leagues):
    best, worst = np.moveaxis([table.ranks for table in leagues[0]], 1, 0)
    assert (best[:, 3] == 4).all()
    assert 0.01 < ((best[:, :3] > 1) | (worst[:, :3] < 3)).any(axis=1).mean() <= 0.05
