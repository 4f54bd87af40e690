"""The engine, compiled and plain, against the referee."""

import collections
import dataclasses
import json
from pathlib import Path

import numpy as np
import pytest
import referee
from hypothesis import given, settings
from hypothesis import strategies as st
from in_process import job_for, records_of
from scipy.stats import chisquare
from strategies import tables

from chickensim.analysis.standings import Standings
from chickensim.bot.view import view_of
from chickensim.core.numbering import tile_index
from chickensim.engine.deal import begin_game, deal_from_yard, deal_round
from chickensim.engine.driver import advance
from chickensim.engine.score import close_round
from chickensim.engine.table import OVER, new_table
from chickensim.engine.turn import play
from chickensim.jobs.batch import play_deals
from chickensim.records.reading import parse_record
from chickensim.records.tables import record_of
from chickensim.rules import PRESETS, load_rules

WIDTHS = {"one word": (3, 9), "two words": (10, 14), "three words": (15, 18)}
GOLDEN = Path(__file__).parents[1] / "golden"


@pytest.mark.parametrize("width", WIDTHS)
def test_the_compiled_engine_agrees_with_the_referee_turn_by_turn(width):
    @settings(max_examples=150 if width == "one word" else 25)
    @given(tables(WIDTHS[width]), st.integers(0, 2**63 - 1))
    def check(table, seed):
        options, players = table
        job = job_for(
            ["random_move"], "records", "games", "rows", rules=options, players=players, seed=seed, trial=False
        )
        assert job.entrants[0].compiled
        details = play_deals(job, 0, 1).details
        rounds = [referee.check_record(record.to_dict()) for record in details["records"]]

        if options["opening"] != "highest-held":
            assert [round_.double for round_ in rounds] == referee.game_doubles(options)
        game, rows = details["games"][0, 0], details["rows"][0, 0]
        assert rows["points"][:, :players].tolist() == [round_.points() for round_ in rounds]
        assert game["totals"][:players].tolist() == np.sum([round_.points() for round_ in rounds], axis=0).tolist()
        before = np.cumsum(rows["points"][:, :players], axis=0) - rows["points"][:, :players]
        assert [(each.round, list(each.totals)) for each in details["records"]] == list(enumerate(before.tolist(), 1))
        assert game["blocked"] == sum(round_.end == "blocked" for round_ in rounds)
        assert game["turns"] == sum(len(round_.history) for round_ in rounds)
        outs = collections.Counter(round_.winners()[0] for round_ in rounds if round_.end == "out")
        assert game["outs"][:players].tolist() == [outs[seat] for seat in range(players)]

    check()


@settings(max_examples=300)
@given(tables(), st.randoms(use_true_random=False), st.integers(0, 2**32))
def test_the_deal_and_the_opening_agree_with_the_referee(table, choices, shuffle_seed):
    options, players = table
    shuffled = referee.whole_set(options["highest"])
    shuffled = [shuffled[index] for index in np.random.default_rng(shuffle_seed).permutation(len(shuffled))]
    double, leader = choices.randrange(options["highest"] + 1), choices.randrange(players)
    expected = referee.set_up(options, players, double, leader, shuffled)

    if options["opening"] == "set-aside":
        shuffled.remove((double, double))
    dealt = new_table(load_rules(options, players))
    dealt.yard_size = len(shuffled)
    dealt.yard[: len(shuffled)] = [tile_index(*tile) for tile in reversed(shuffled)]
    deal_from_yard(dealt, double, leader)

    record = record_of(dealt)
    assert (record.double, record.first, list(record.yard)) == (expected.double, expected.first, expected.yard)
    assert [list(hand) for hand in record.hands] == [sorted(hand) for hand in expected.hands]


@settings(max_examples=20)
@given(tables(), st.integers(0, 2**63 - 1))
def test_the_engine_plays_the_same_as_plain_python(table, seed):
    options, players = table
    plain = new_table(load_rules(options, players))
    begin_game(plain, seed, 0)
    for record in records_of(["random_move"], rules=options, players=players, seed=seed, trial=False)[:3]:
        deal_round(plain)
        advance(plain)
        while plain.step != OVER:
            view = view_of(plain, plain.seat)
            move = view.choice(view.moves)
            play(plain, move.tile._index, move.covers)
            advance(plain)
        assert record_of(plain) == record
        close_round(plain)


@pytest.mark.parametrize("preset", PRESETS)
def test_golden_playthrough(preset):
    """A change here means that a seed plays different rounds, which takes a new ENGINE_VERSION."""
    golden = [json.loads(line) for line in (GOLDEN / f"{preset}.jsonl").read_text().splitlines()]
    played = records_of(["heaviest", "random_move"], rules=preset, players=3, seed=2026)[: len(golden)]
    assert [dataclasses.replace(record, round=None, totals=()) for record in played] == list(map(parse_record, golden))
    assert len([referee.check_record(record) for record in golden]) == 3


def test_heaviest_is_as_the_rules_define_it():
    def check(round_, move):
        choices.append(move == referee.heaviest(round_))

    choices = []
    for rules in ("texas", "trains", {"blank": 25}):
        for record in records_of(["heaviest"], deals=10, rules=rules):
            referee.check_record(record.to_dict(), check)
    assert len(choices) > 3000
    assert all(choices)


def test_random_move_is_uniform():
    def count(round_, move):
        if len(round_.moves()) == 3:
            picks[round_.moves().index(move)] += 1

    picks = [0, 0, 0]
    for record in records_of(["random_move"], deals=60):
        referee.check_record(record.to_dict(), count)
    assert sum(picks) > 1500
    assert chisquare(picks).pvalue > 0.001


@pytest.mark.parametrize(
    ("rules", "players", "points", "points_reach", "blocked"),
    [
        ("texas", 4, 20.29, 0.10, 0.298),
        ("texas", 2, 28.92, 0.22, 0.481),
        ("trains", 4, 19.56, 0.10, 0.607),
        ("double-six", 3, 12.51, 0.04, 0.432),
    ],
)
def test_reference_figures(rules, players, points, points_reach, blocked):
    """From a separate implementation, with its 95% intervals. 1.5 times their reach is three standard errors."""
    job = job_for(["heaviest"], rules=rules, players=players)
    tally = play_deals(job, 0, 60_000).tally
    assert Standings(tally, job.rules, job.schedule.alone).estimate("points").mean[0] == pytest.approx(
        points, abs=1.5 * points_reach
    )
    assert tally.blocked / tally.rounds == pytest.approx(blocked, abs=0.006)


def test_every_tile_is_as_likely_in_every_place():
    table = new_table(load_rules({"highest": 4, "hand": 1, "arms": 1}, 2))
    counts = np.zeros((14, 15))
    for deal in range(4000):
        begin_game(table, 5, deal)
        deal_round(table)
        counts[np.arange(14), table.yard[:14]] += 1
    assert not counts[:, tile_index(4, 4)].any()
    assert chisquare(counts[:, :14].ravel(), ddof=26).pvalue > 0.001


@pytest.mark.parametrize("leader", ["rotate", "random"])
def test_who_leads(leader):
    job = job_for(["heaviest"], "rows", rules={"leader": leader})
    firsts = play_deals(job, 0, 2000).details["rows"]["first"][:, 0]
    steps = np.bincount(np.diff(firsts).ravel() % 4, minlength=4)
    assert chisquare(np.bincount(firsts[:, 0])).pvalue > 0.001
    assert steps[1] == steps.sum() if leader == "rotate" else chisquare(steps).pvalue > 0.001
