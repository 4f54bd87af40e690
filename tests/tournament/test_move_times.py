"""What a move costs. Each bot here spins until its own CPU clock has moved on, so a busy machine changes nothing."""

import dataclasses

import pytest
from in_process import job_for
from isolated import needs_confinement

import chickensim
from chickensim.jobs.batch import play_deals
from chickensim.jobs.move_timer import seconds_a_move

SPINS = """
    import time

    def choose(view, seconds=0.001, sleeps=0.0):
        time.sleep(sleeps)
        end = time.thread_time() + seconds
        while time.thread_time() < end:
            pass
        return view.moves[0]
"""
SMALL = {"rules": "double-six", "players": 2, "seed": 1, "jobs": 1}


@pytest.mark.parametrize("isolate", [False, pytest.param(True, marks=needs_confinement)])
def test_each_bot_is_charged_for_its_own_moves(write_bot, tmp_path, isolate):
    bot = write_bot("spins", SPINS)
    bots = {"one": bot, "four": f"{bot}:seconds=0.004", "compiled": "heaviest"}
    bots["asleep"] = f"{bot}:seconds=0.0,sleeps=0.004"
    result = chickensim.tourney(bots, rounds=40, out=tmp_path / "run", isolate=isolate, **SMALL | {"seed": 2**62})
    times = result.to_dict()["timing"]["per_move"]
    assert 0 < times["compiled"] < 0.0009 < times["one"] < 0.0036 < times["four"] < 0.012
    assert times["asleep"] < 0.0009
    assert chickensim.load(tmp_path / "run").to_dict()["timing"]["per_move"] == times


def test_timing_changes_no_play_and_charges_compiled_bots_by_seat():
    job = job_for(["random_move", "champion"])
    timed = [play_deals(dataclasses.replace(job, is_timed=True), *deals) for deals in ((0, 1), (1, 200))]
    assert (timed[0].tally + timed[1].tally).digest == play_deals(job, 0, 200).tally.digest
    simple, network = seconds_a_move(timed[0].move_times + timed[1].move_times, 2).mean
    assert 0 < simple < network


def test_it_is_a_measure_of_experiments(write_bot, tmp_path):
    write_bot("spins", SPINS)
    (tmp_path / "study.toml").write_text(
        'bots = ["spins.py"]\nagainst = "heaviest"\nrules = "double-six"\nrounds = 40\nmeasures = ["move_time"]\n'
    )
    for _ in range(2):  # The second reads what the first saved.
        (row,) = chickensim.experiment(tmp_path / "study.toml", out=tmp_path / "out", jobs=1).to_dict("records")
        assert row["low"] <= row["mean"] <= row["high"]
        assert 900 < row["mean"] < 3000
