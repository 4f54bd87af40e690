"""One set of tests over all the shipped bots, and the parts of the strong ones."""

import itertools
import re
from pathlib import Path

import numpy as np
import pytest
import referee
from in_process import job_for, records_of
from tables import choices, copy_of, redealt

from chickensim import position
from chickensim.analysis.standings import Standings
from chickensim.bot.view import view_of
from chickensim.bots import champion
from chickensim.bots.search import master
from chickensim.bots.search._belief import infer_beliefs, log_likelihood, sample_likely_world
from chickensim.bots.search._endgame import UNSOLVED, solve
from chickensim.bots.search._greed import chance_of_greed
from chickensim.bots.search._value import play_on, predict_margin
from chickensim.engine import driver
from chickensim.jobs.batch import play_deals
from chickensim.players.preparation import player_of
from chickensim.records.position import code_of
from chickensim.records.tables import table_at_start
from chickensim.roster.shipped import SHIPPED_FILES, shipped_bots, shipped_folder
from chickensim.roster.spec import parse_bots
from chickensim.rules import load_rules

SHIPPED = [f"{name}:worlds=4" if name.startswith("search/") else name for name in shipped_bots()]
ODD_RULES = [
    ({"highest": 3, "hand": 2, "arms": 1, "toes": 1, "opening": "highest-held"}, 2),
    ({"hand": 27, "toes": 4, "blank": 1000, "double_blank": 0, "out_on_double": 50}, 2),
    ({"base": "trains", "draw": "until-playable", "dead_foot": "end-round", "drawn_in_open": "keep"}, 8),
    ("double-six", 3),
]


@pytest.mark.long
@pytest.mark.parametrize("bot", SHIPPED)
def test_a_shipped_bot_compiles_and_plays_legally_under_odd_rules(bot):
    for rules, players in ODD_RULES:
        assert job_for([bot], rules=rules, players=players).entrants[0].why_plain == ""
        for record in records_of([bot], deals=2, rules=rules, players=players):
            referee.check_record(record.to_dict())


@pytest.mark.long
@pytest.mark.parametrize("bot", ["tuned", "champion", "search/master:worlds=1"])
def test_a_strong_bot_plays_with_the_largest_set(bot):
    rules = load_rules({"highest": 18}, 3)
    player = player_of(job_for([bot], rules=rules, players=3, plain=True).entrants[0], rules)
    for table in itertools.islice(choices(rules, 1), 0, 30, 10):
        assert player.run_plain(table) in view_of(table, table.seat).moves


@pytest.mark.parametrize("bot", SHIPPED)
def test_a_shipped_bot_makes_the_same_move_wherever_the_unseen_tiles_are(bot):
    job = job_for([bot], players=2)
    player = player_of(job.entrants[0], job.rules)
    for table in choices(job.rules, 3, rounds=2):
        assert player.run_compiled(copy_of(table)) == player.run_compiled(redealt(table, 1))


def test_the_shipped_bots_use_only_the_public_interface():
    sources = "".join(path.read_text(encoding="utf-8") for path in shipped_folder().rglob("*.py"))
    assert {module.split(".")[1] for module in re.findall(r"(?:from|import) (chickensim\.\S+)", sources)} == {"bots"}
    assert re.findall(r"\b(?:view|world|future|move|tile|hand)\._\w+", sources) == []


def test_naming_every_file_among_the_shipped_bots_brings_no_note(capsys):
    specs = parse_bots([shipped_folder() / name for name in sorted(SHIPPED_FILES) if re.fullmatch(r"\w+\.py", name)])
    assert {"champion", "heaviest"} < {spec.name for spec in specs} <= set(shipped_bots())
    assert capsys.readouterr().err == ""


def test_the_weights_are_small():
    assert 0 < sum(path.stat().st_size for path in shipped_folder().rglob("*.npz")) < 10**6


@pytest.mark.parametrize(
    ("bot", "players", "least"), [("tuned", 2, 12), ("tuned", 4, 3.5), ("champion", 2, 19), ("champion", 4, 5.5)]
)
def test_a_strong_bot_keeps_its_margin(bot, players, least):
    job = job_for([bot], against="heaviest", players=players, seed=77)
    assert Standings(play_deals(job, 0, 600).tally, job.rules, job.schedule.alone).estimate("margin").low[0] > least


@pytest.mark.parametrize("players", [2, 5])
@pytest.mark.long
def test_the_master_is_the_same_compiled_and_plain(players):
    job = job_for(["search/master:worlds=1"], rules="double-six", players=players)
    player = player_of(job.entrants[0], job.rules)
    for table in choices(job.rules, 5, rounds=2):
        assert player.run_compiled(copy_of(table)) == player.run_plain(copy_of(table))._key


def minimax(world, me):
    if world.over:
        return world.margin(me)
    return (max if world.seat == me else min)(minimax(after(world, move), me) for move in world.moves)


def after(world, move):
    future = world.copy()
    future.play(move)
    return future


@pytest.mark.long
def test_the_endgame_is_exact():
    mattered = 0
    for seed in range(8):
        view = view_of(table := next(choices(load_rules({"highest": 4, "hand": 7, "arms": 2}, 2), seed)), table.seat)
        margins = [minimax(after(view.sample(), move), view.seat) for move in view.moves]
        assert margins[solve(view, 10**6)] == max(margins)
        assert solve(view, 1) == UNSOLVED
        mattered += margins[0] != max(margins)
    assert mattered > 1


def test_greed_is_told_from_skill():
    def chances(bot):
        tables = ((table_at_start(record), record.turns) for record in records_of([bot], deals=2))
        return [chance_of_greed(view) for table, turns in tables for view in views_of(table, turns)]

    def views_of(table, turns):
        for seat in driver.choices(table):
            view = view_of(table, seat)
            yield view
            driver.answer(table, code_of(turns[table.turn_count].played))

    greedy, skilled = chances("heaviest"), chances("tuned")
    assert min(greedy) > 0
    assert np.mean(greedy) > 0.75 > 0.3 > np.mean(skilled)


def rounds_of_champions(players, count):
    """For each round, the worlds in which a seat had a choice, and then the last one."""
    for seed in range(count):
        table = next(choices(load_rules("double-six", players), seed))
        worlds = [view_of(table, table.seat).sample()]
        while not worlds[-1].over:
            worlds.append(after(worlds[-1], champion.choose(worlds[-1].view(worlds[-1].seat))))
        yield worlds


@pytest.mark.long
def test_the_belief_net_finds_the_real_hands_likelier_than_sampled_ones():
    real_is_likelier, picked_is_likelier = [], []
    for worlds in rounds_of_champions(3, 30):
        real = worlds[len(worlds) // 2]
        view = real.view(real.seat)
        beliefs = infer_beliefs(master.BELIEF, view)
        usual = np.median([log_likelihood(beliefs, view, view.sample()) for _ in range(9)])
        real_is_likelier.append(log_likelihood(beliefs, view, real) > usual)
        picked_is_likelier.append(log_likelihood(beliefs, view, sample_likely_world(beliefs, view)) > usual)
    assert min(np.mean(real_is_likelier), np.mean(picked_is_likelier)) > 0.75


@pytest.mark.parametrize("players", [2, 4])
def test_the_value_network_foresees_margins_better_than_a_count_of_the_hands(players):
    predicted, counted = [], []
    for worlds in rounds_of_champions(players, 20):
        for before, late in itertools.pairwise(worlds[-5:-1]):
            predicted.append(predict_margin(late, before.seat) - worlds[-1].margin(before.seat))
            counted.append(late.margin(before.seat) - worlds[-1].margin(before.seat))
    assert np.std(predicted) < 0.8 * np.std(counted)


@pytest.mark.parametrize(("players", "least", "movers"), [(2, 0, []), (2, 3, [1, 0, 1]), (3, 0, []), (3, 1, [1, 2, 0])])
def test_a_playout_is_cut_only_where_the_value_network_has_learned(players, least, movers):
    world, asked = (
        position("9-1 9-2 9-3 9-4 9-5", range(1, 9), hand_sizes=[12] * (players - 1), players=players).sample(),
        [],
    )
    world.play(world.moves[0])
    play_on(
        world, 0, lambda view: asked.append(view.seat) or next(m for m in view.moves if not m.tile.is_double), least
    )
    assert asked == movers


def test_the_manual_shows_the_rollout_bot_as_it_is():
    source = shipped_bots()["search/rollout"].read_text(encoding="utf-8")
    assert source in (Path(__file__).parents[2] / "docs/lookahead.md").read_text(encoding="utf-8")
    assert source.count("\n") < 30
