"""Every command that runs a bot keeps it confined under --isolate, and seats a program."""

import json
import shutil
import sys

import pandas as pd
import pytest
from isolated import confining, job_of, needs_confinement, prepared  # noqa: F401

import chickensim
from chickensim.jobs.batch import play_deals
from chickensim.jobs.job import Job
from chickensim.rules import load_rules

pytestmark = needs_confinement

SEED = 2**60 + 1
QUICK = {"rules": "double-six", "players": 2, "seed": SEED, "plain": True}


@pytest.fixture
def nosy(write_bot, tmp_path):
    """A bot that plays its lightest tile, and fails the test if it ever runs unconfined."""
    loot = tmp_path / "loot"
    yield write_bot("nosy", f"""
        import contextlib
        with contextlib.suppress(OSError):
            open({str(loot)!r}, "w").close()

        def choose(view, greed=-1.0):
            return max(view.moves, key=lambda move: greed * move.points)
    """)  # fmt: skip
    assert not loot.exists()


@pytest.fixture
def program(tmp_path):
    """A program that plays its last move."""
    path = tmp_path / "last"
    reply = "print(json.loads(line)['moves'][-1], flush=True)"
    path.write_text(f"#!{sys.executable} -S\nimport json, sys\nfor line in sys.stdin:\n    {reply}\n")
    path.chmod(0o755)
    return str(path)


def test_watch(nosy, program):
    twins = [lambda view: min(view.moves, key=lambda move: move.points), lambda view: view.moves[-1]]
    options = {"count": 9, "quiet": True, **QUICK}
    assert chickensim.watch([nosy, program], isolate=True, **options) == chickensim.watch(twins, **options)


def test_a_program_has_its_time_limit_beside_a_bot_that_is_being_debugged(tmp_path):
    (tmp_path / "stuck").write_text("#!/bin/sh\nexec sleep 100\n")
    (tmp_path / "stuck").chmod(0o755)
    with pytest.raises(chickensim.BotError, match=r"took more than 0\.2 s"):
        chickensim.watch([tmp_path / "stuck", "heaviest"], move_timeout=0.2, quiet=True, **QUICK)


def test_play(cli, nosy, program):
    arguments = ["play", program, nosy, "--hint", nosy, "--isolate", "--no-review", "--seed", SEED]
    shown = cli(*arguments, input="hint\n" + "1\n" * 60).stdout
    assert "nosy would play" in shown and "last (seat 1) plays" in shown and "the round goes to" in shown


def test_compare(nosy, program):
    found = chickensim.compare(nosy, program, isolate=True, jobs=1, **{**QUICK, "seed": None})
    assert found.winner == "last" and found.seed > 10**6


def test_a_bot_does_not_beat_itself_by_the_luck_of_its_fresh_tiles(nosy):
    found = chickensim.compare(nosy, nosy, isolate=True, rounds=70, jobs=1, **QUICK)
    assert (found.verdict, found.rounds) == ("undecided", 70) and found.difference["high"] is None


def test_tune_finds_what_it_does_unconfined(nosy, write_bot, program):
    twin = write_bot("twin", "def choose(view, greed=-1.0): return max(view.moves, key=lambda m: greed * m.points)")
    options = {"against": program, "rounds": 600, "jobs": 1, "range": {"greed": (0.5, 3)}, **QUICK}
    isolated, free = chickensim.tune(nosy, isolate=True, **options), chickensim.tune(twin, **options)
    assert isolated.finalist["gain"]["mean"] and isolated.finalist["gain"] == free.finalist["gain"]
    with pytest.raises(chickensim.InputError, match="is a program"):
        chickensim.tune(program, jobs=1)


@pytest.mark.long
def test_coach_finds_what_it_does_unconfined(nosy, write_bot, tmp_path):
    twin = write_bot("twin", "def choose(view, greed=-1.0): return max(view.moves, key=lambda m: greed * m.points)")
    options = {"rounds": 50_000, **QUICK, "plain": False}
    isolated = chickensim.coach(nosy, isolate=True, out=tmp_path / "pair/better.py", **options)
    assert isolated.advice and isolated.advice == chickensim.coach(twin, **options).advice
    assert chickensim.compare(tmp_path / "pair", twin, isolate=True, **QUICK).winner == "better"


def test_a_bot_that_builds_on_another_is_told_how_to_be_isolated(nosy, write_bot, tmp_path, capfd):
    better = write_bot("better", "import nosy\n\ndef choose(view):\n    return nosy.choose(view, 1.0)")
    with pytest.raises(chickensim.BotError, match="No module named 'nosy'"):
        chickensim.watch(better, isolate=True, **QUICK)
    assert "Put the two in a folder of their own, and name that." in capfd.readouterr().err
    (tmp_path / "pair").mkdir()
    for file in (nosy, better):
        shutil.move(file, tmp_path / "pair")
    options = {"count": 3, "quiet": True, **QUICK}
    heaviest = chickensim.watch(lambda view: max(view.moves, key=lambda move: move.points), **options)
    assert chickensim.watch(tmp_path / "pair", isolate=True, **options) == heaviest


def test_dataset_counts_deals_as_without_isolation(nosy, program, tmp_path):
    options = {**QUICK, "rules": "texas"}
    written = chickensim.dataset(
        [nosy, program], out=tmp_path / "rows.parquet", isolate=True, rounds=60, jobs=1, **options
    )
    rows = pd.read_parquet(written.out)
    assert set(zip(rows.deal, rows.seating, strict=True)) == {(deal, game) for deal in (1, 2, 3) for game in (1, 2)}
    assert set(rows.bot) == {"nosy", "last"}


@pytest.mark.long
def test_a_study_keeps_a_secret_seed_and_goes_on_with_it(cli, nosy, program, tmp_path):
    (tmp_path / "study.toml").write_text('bots = ["nosy.py", "last"]\nagainst = "last"\nrounds = 80\n')
    command = ["experiment", "study.toml", "--isolate", "--plain", "--jobs", 1, "--json"]
    first = cli(*command)
    with pytest.raises(chickensim.InputError, match=r"holds a study of isolated bots\. Add --isolate"):
        chickensim.experiment(tmp_path / "study.toml", out=tmp_path / json.loads(first.stdout)["out"])
    again = cli(*command)
    assert json.loads(first.stdout)["seed"] > 10**6 and "guess" not in first.stderr
    assert again.stdout == first.stdout and "1 of 1 cells are already played" in again.stderr


def test_a_class_starts_afresh_in_each_game_on_the_same_tiles(write_bot):
    bot = write_bot("counting", """
        class Bot:
            def __init__(self, shift=0):
                self.count = shift

            def choose(self, view):
                self.count += 1
                return view.moves[self.count % len(view.moves)]
    """)  # fmt: skip
    rules = load_rules("double-six", 2, {"game_length": 1})

    def totals(isolate):
        field, other = prepared([bot, f"{bot}:shift=1"], isolate, rules=rules)
        # So many games that a lane plays several of one deal. The field is also among the challengers.
        job = Job.of_versions(rules, SEED, (field, *[other] * 150), field, "games")
        return play_deals(job, 0, 2).details["games"]["totals"].tolist()

    assert totals(isolate=True) == totals(isolate=False)
