"""The schedule is fair, and the intervals and ranks keep their promises over many seeds."""

import dataclasses

import numpy as np
import pytest
from in_process import job_for
from scipy.stats import binomtest, chisquare

import chickensim
from chickensim.analysis.intervals import mean_interval, ratio_interval
from chickensim.analysis.standings import Standings
from chickensim.analysis.tally import MEASURES
from chickensim.jobs.batch import play_deals
from chickensim.jobs.dispatcher import play_stretch
from chickensim.jobs.schedule import Against, Mixed
from chickensim.report import verdict
from chickensim.report.phrases import cell

SEEDS = 1000
FIELD = ["random_move", "random_move", "heaviest", "doubles_first", "heaviest"]


def standings_of(job, seed, deals):
    job = dataclasses.replace(job, seed=seed)
    return Standings(play_stretch(job, 0, deals).tally, job.rules, job.schedule.alone)


@pytest.fixture(scope="module")
def job():
    return job_for(FIELD)


@pytest.fixture(scope="module")
def short_runs(job):
    return [standings_of(job, seed, 30) for seed in range(SEEDS)]


@pytest.mark.parametrize("players", range(2, 9))
@pytest.mark.parametrize("bots", [1, 2, 3, 5, 8, 50])
def test_in_every_deal_each_bot_holds_each_seat_once(bots, players):
    seatings = Mixed(bots, players).seatings(7, 0, 20)
    assert (np.sort(seatings, axis=1) == np.arange(bots)[:, None]).all()
    most_seats = max(np.bincount(game).max() for deal in seatings for game in deal)
    assert most_seats == -(-players // bots)


@pytest.mark.parametrize(("bots", "players"), [(3, 4), (4, 4), (6, 2), (7, 5)])
def test_no_bot_keeps_its_neighbours(bots, players):
    first_games = Mixed(bots, players).seatings(7, 0, 20_000)[:, 0].astype(int)
    for distance in range(1, players):
        meetings = np.bincount(first_games[:, 0] * bots + first_games[:, distance], minlength=bots * bots)
        assert chisquare(meetings.reshape(bots, bots)[~np.eye(bots, dtype=bool)]).pvalue > 0.001


def test_a_challenger_sits_alone_in_each_seat_and_the_field_itself_plays_once():
    assert Against((False, True), 3).seatings(7, 0, 1)[0].tolist() == [[0, 2, 2], [2, 0, 2], [2, 2, 0], [1, 1, 1]]


def test_a_challengers_figures_do_not_depend_on_who_else_entered():
    alone, among = (job_for(bots, against="heaviest") for bots in (["random_move"], ["heaviest", "random_move"]))
    assert (play_deals(alone, 0, 50).tally.sums[:, 0] == play_deals(among, 0, 50).tally.sums[:, 1]).all()


def test_one_bot_in_every_seat_plays_each_deal_once():
    result = chickensim.tourney("heaviest", rounds=1000, seed=1, jobs=1)
    assert (result.rounds, result.deals) == (1000, 100)
    assert result.standings.loc["heaviest", ["margin_low", "margin_high", "wins"]].tolist() == [0, 0, 0.25]


def test_a_single_deal_gives_no_nan_and_no_certainty():
    result = chickensim.tourney(["heaviest", "random_move"], rounds=1, seed=1, jobs=1)
    assert not result.standings.isna().any(axis=None)
    assert [(bot["rank"], bot["margin"]["low"]) for bot in result.to_dict()["bots"]] == [([1, 2], None)] * 2


def test_the_intervals_cover_about_95_times_in_100(job, short_runs):
    truth = standings_of(job, SEEDS, 40_000)
    estimators = [lambda run, measure=measure: run.estimate(measure) for measure in MEASURES]
    for estimate in [*estimators, lambda run: [part[0, 1:] for part in run.head_to_head()]]:
        true_mean = estimate(truth)[0]
        covered = np.mean([(low <= true_mean) & (true_mean <= high) for _, low, high in map(estimate, short_runs)], 0)
        assert 0.93 < covered.mean() < 0.97
        assert covered.min() > 0.92


def test_copies_of_one_bot_in_a_mixed_field_are_seldom_called_different(short_runs):
    twins = ([0, 1, 2, 4], [1, 0, 4, 2])
    false_claims = sum(bool(run.better[twins].any()) for run in short_runs)
    assert binomtest(false_claims, SEEDS, 0.05, alternative="greater").pvalue > 0.05
    assert all(run.better[2, 0] for run in short_runs)


def test_copies_of_one_bot_do_not_drift_apart_in_a_long_run(job):
    """A fixed order of seats would part them by a quarter of a point, which is six standard errors here."""
    run = standings_of(job, 1, 40_000)
    assert not run.better[[0, 1, 2, 4], [1, 0, 4, 2]].any()
    assert run.better[3, 2]


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_between_two_bots_every_figure_of_the_lead_has_the_same_interval(players):
    job = job_for(["heaviest", "random_move"], players=players)
    run = standings_of(job, 1, 3)
    margin, lead, points = run.estimate("margin"), run.head_to_head(), run.estimate("points").mean
    assert margin.high[0] - margin.mean[0] == pytest.approx(margin.high[1] - margin.mean[1])
    tally = play_stretch(dataclasses.replace(job, seed=1), 0, 3).tally
    assert lead.mean == pytest.approx(np.nan_to_num(ratio_interval(tally.pairs).mean) / 10)
    assert lead.high[0, 1] / lead.mean[0, 1] == pytest.approx(margin.high[0] / margin.mean[0])
    assert lead.low[1, 0] == pytest.approx(-lead.high[0, 1])
    gap = mean_interval(2 * margin.mean[0], run.difference_variances[0, 1], 3)
    assert gap.high == pytest.approx(2 * margin.high[0])
    assert players > 2 or lead.mean[0, 1] == pytest.approx(points[1] - points[0])


@pytest.mark.parametrize(("deals", "ranks", "words"), [(9, [2, 1], "Too close to call"), (10, [1, 2], "heaviest wins")])
def test_ranks_follow_the_verdict(monkeypatch, deals, ranks, words):
    monkeypatch.setattr("chickensim.report.findings.replay_sample", lambda run, jobs: None)
    result = chickensim.tourney(["heaviest", "random_move"], players=2, rounds=20 * deals, seed=1, jobs=1)
    assert result.standings["margin_low"].iloc[0] > 0
    assert [result.standings["rank_high"].iloc[0], result.standings["rank_low"].iloc[1]] == ranks
    assert verdict.headline(result._findings) == words
    tables = result._findings.tables
    assert tables["gaps"]["clear"].all() == tables["head_to_head"]["clear"].any() == (deals == 10)
    assert all(cell(row, "wins", percent=True) in repr(result) for row in result.standings.to_dict("records"))
