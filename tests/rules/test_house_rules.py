"""Large tables, short games, `first-stuck` and a rules file's `players`, from the engine to the commands."""

import json
from fractions import Fraction

import pytest
import referee
from click.testing import CliRunner
from in_process import job_for
from tables import choices, copy_of

import chickensim
from chickensim import InputError, position
from chickensim.analysis.tally import MEASURES, units
from chickensim.bot.view import view_of
from chickensim.cli import cli
from chickensim.engine import deal
from chickensim.engine.stream import derive
from chickensim.engine.table import can_draw, new_table
from chickensim.jobs.batch import play_deals
from chickensim.records.legality import first_breach
from chickensim.records.reading import parse_record
from chickensim.rules import load_rules

BOTS = ["heaviest", "random_move"]
OURS = "players = 12\nhand = 3\narms = 9\ngame_length = 2\nblocked = first-stuck\n"


@pytest.mark.parametrize("players", range(8, 13))
def test_shares_of_a_win_are_exact(players):
    rules = {"highest": 4, "hand": 1, "arms": 1, "game_length": 1, "reserve": 2}
    job = job_for(BOTS, "games", rules=rules, players=players, trial=False)
    played = play_deals(job, 0, 200)
    shares = [Fraction(0), Fraction(0)]
    for game in played.details["games"].ravel():
        totals = game["totals"][:players]
        for bot in game["entrants"][:players][totals == totals.min()]:
            shares[bot] += Fraction(1, int((totals == totals.min()).sum()))
    unit = units(job.rules)["wins"] // players
    assert [Fraction(int(wins), unit) for wins in played.tally.sums[MEASURES.index("wins")]] == shares
    assert all(unit % tied == 0 for tied in range(1, players + 1))


def test_no_seats_stream_is_that_of_the_shuffle_or_the_leader():
    table = new_table(load_rules({"hand": 3}, 12))
    deal.begin_game(table, 1, 0)
    deal.deal_round(table)
    key = derive(table.game_key, 0)
    starts = {stream.position for stream in table.streams}
    assert len(starts | {derive(key, deal._SHUFFLE), derive(key, deal._LEADER)}) == 14


@pytest.mark.parametrize(("blocked", "may_be_stuck"), [("all-stuck", True), ("first-stuck", False)])
def test_that_the_turn_has_come_is_evidence_under_first_stuck(blocked, may_be_stuck):
    rules = load_rules({"highest": 5, "hand": 5, "arms": 2, "blocked": blocked}, 4)
    stuck = []
    for seed in range(15):
        for table in map(copy_of, choices(rules, seed)):
            assert not can_draw(table)
            for _ in range(5):
                world = view_of(table, (table.seat + 1) % 4).sample()
                turns = list(world.view(0).history)[table.turn_count :]
                stuck.append(turns[0].passed if turns else world.over)
    assert len(stuck) > 50
    assert any(stuck) == may_be_stuck


def test_a_position_that_is_already_blocked_cannot_be_sampled():
    view = position("2-1", ends=[5], set={"reserve": 190, "blocked": "first-stuck"})
    with pytest.raises(ValueError, match="the round is blocked"):
        view.sample()


def test_a_record_is_held_against_first_stuck():
    options = load_rules({"highest": 3, "hand": 2, "arms": 1, "reserve": 5}, 2).options()
    hands, yard = [[(3, 1), (1, 0)], [(2, 2), (0, 0)]], [(2, 0), (1, 1), (2, 1), (3, 0), (3, 2)]
    record = referee.Round(options, 3, hands, yard, 0).play_out(referee.heaviest).record()
    assert first_breach(parse_record(record)) is None
    breach = first_breach(parse_record(record | {"rules": options | {"blocked": "first-stuck", "players": 4}}))
    assert (breach.place, breach.rule) == (
        "turn 2",
        "the round is blocked under blocked = first-stuck, so no turn may follow.",
    )


def test_a_bot_reads_the_later_options_as_they_were_given(write_bot):
    source = """
    def choose(view):
        assert view.rules.blocked == "first-stuck" and view.rules.game_length == "all"
        return view.moves[0]
    """
    job = job_for([write_bot("mine", source)], rules={"blocked": "first-stuck"})
    assert play_deals(job, 0, 1).tally.rounds == 10


def test_the_commands_take_the_table_from_the_rules_file(tmp_path, monkeypatch):
    def run(*arguments):
        done = CliRunner().invoke(cli, [*arguments, "--json"], catch_exceptions=False)
        assert done.exit_code == 0, done.stderr
        return json.loads(done.stdout)

    monkeypatch.chdir(tmp_path)
    (tmp_path / "ours.toml").write_text(OURS)
    assert [run("rules", "ours.toml", *more)["players"] for more in ((), ("--players", "4"))] == [12, 4]
    assert referee.check_record(run("watch", *BOTS, "--rules", "ours.toml")).players == 12
    played = run("tourney", *BOTS, "--rules", "ours.toml", "--rounds", "400", "--jobs", "1", "--out", "run")
    assert (played["players"], played["deals"]) == (12, 100)
    assert sum(bot["wins"]["mean"] for bot in played["bots"]) == pytest.approx(2 / 12, abs=1e-12)
    assert chickensim.load("run").rules == load_rules("ours.toml")

    manifest = tmp_path / "run" / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"game_length": 2', '"game_length": 3'))
    with pytest.raises(InputError, match="do not belong to the rules"):
        chickensim.load("run")


def test_a_study_takes_each_table_from_its_rules_file(tmp_path):
    (tmp_path / "ours.toml").write_text(OURS)
    study = tmp_path / "study.toml"
    study.write_text("""
        bots = ["heaviest"]
        against = "heaviest"
        measures = ["wins", "round_wins", "wins_of_2", "blocked"]
        vary = {rules = ["texas", "ours.toml"], game_length = ["all", 1]}
    """)
    table = chickensim.experiment(study, rounds=200, jobs=1, out=tmp_path / "out").query("measure != 'blocked'")
    assert list(table["players"]) == [4] * 6 + [12] * 6
    assert list(table["mean"]) == pytest.approx([1 / 4] * 6 + [1 / 12] * 6, abs=1e-12)
    assert "| ours.toml | all | 12 |" in (tmp_path / "out" / "README.md").read_text()
