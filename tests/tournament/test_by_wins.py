"""`--by wins`, with a bot that gives up margin for games."""

import json

import numpy as np
import pytest
from in_process import job_for

import chickensim
from chickensim import InputError
from chickensim.analysis.tally import MEASURES, Tally, units
from chickensim.jobs.batch import play_deals
from chickensim.jobs.job import Job
from chickensim.report.advice import RunAdvice
from chickensim.report.findings import Findings
from chickensim.report.page import compose

# It plays well, unless its game is as good as lost. Then it throws points away.
CARELESS = """
    from chickensim.bots import kitchen_table

    def choose(view, gap=45):
        best = min(view.total(seat) for seat in range(view.players) if seat != view.seat)
        if view.total(view.seat) - best > gap:
            return min(view.moves, key=lambda move: move.points)
        return kitchen_table.choose(view)
"""
TABLE = {"against": "heaviest", "seed": 1, "jobs": 1}


def test_the_ranking_follows_the_measure_and_is_remembered(write_bot, tmp_path):
    bots = [write_bot("careless", CARELESS), "doubles_first"]
    by_margin = chickensim.tourney(bots, rounds="40k", **TABLE)
    by_wins = chickensim.tourney(bots, rounds="20k", by="wins", out=tmp_path / "run", **TABLE)
    for result, order in ((by_margin, ["doubles_first", "careless"]), (by_wins, ["careless", "doubles_first"])):
        assert [(bot["name"], bot["rank"]) for bot in result.to_dict()["bots"]] == [
            (order[0], [1, 1]),
            (order[1], [2, 2]),
        ]
    assert chickensim.load(tmp_path / "run").to_dict() == by_wins.to_dict()
    assert by_wins.to_dict()["by"] == "wins"
    assert "ranked by games won" in repr(by_wins)

    assert chickensim.compare(*bots, **TABLE).winner == "doubles_first"
    found = chickensim.compare(*bots, by="wins", **TABLE)
    assert (found.winner, found.tolerance) == ("careless", 0.005)
    assert f"by {100 * found.difference['mean']:.2f} games in a hundred" in repr(found)

    findings = Findings(by_wins._run, 1)
    assert findings.sample.scores.deals == by_wins.deals
    wins = by_wins.standings["wins"]
    assert findings.tables["gaps"]["gap"].iloc[0] == pytest.approx(wins.iloc[0] - wins.iloc[1])
    findings.coached = RunAdvice()
    page = compose(findings)
    assert page.headline == "careless wins"
    assert "--by wins" in page.sections[-1].code[0][1]

    manifest = tmp_path / "run/manifest.json"
    manifest.write_text(manifest.read_text().replace('"by": "wins"', '"by": "margin"'))
    with pytest.raises(InputError, match="do not belong"):
        chickensim.load(tmp_path / "run")


def test_a_gap_in_wins_is_paired_deal_for_deal():
    job = job_for(["heaviest", "variety", "random_move"], "observations")
    job = Job(job.rules, job.seed, job.entrants, job.schedule, job.details, by="wins")
    played = play_deals(job, 0, 500)
    wins = played.details["observations"][MEASURES.index("wins")] / units(job.rules)["wins"]
    gap = job.standings(played.tally + Tally.empty(3)).gaps(0, 1)
    leads = wins[:, 0] - wins[:, 1]
    assert gap.mean == pytest.approx(leads.mean())
    assert gap.high - gap.mean == pytest.approx(1.965 * leads.std(ddof=1) / np.sqrt(500), rel=0.01)


def test_tune_raises_the_share_of_games(cli):
    arguments = ("long_suit:loyalty=-9", "--range", "loyalty=-9:5", "--rounds", "40k", "--seed", 1, "--jobs", 1)
    found = json.loads(cli("tune", *arguments, "--by", "wins", "--json").stdout)
    wins = chickensim.tourney(found["best"], against=found["bot"], rounds="20k", seed=2, jobs=1).standings.iloc[0]
    assert found["by"] == "wins"
    assert max(found["gain"]["low"], wins["wins_low"] - 0.25) < min(found["gain"]["high"], wins["wins_high"] - 0.25)


def test_bad_input():
    for command in (chickensim.tourney, chickensim.tune, lambda bot, by: chickensim.compare(bot, bot, by=by)):
        with pytest.raises(InputError, match="--by must be 'margin' or 'wins'"):
            command("long_suit", by="points")
    with pytest.raises(InputError, match="a share of games"):
        chickensim.compare("heaviest", "variety", by="wins", tolerance=1)
