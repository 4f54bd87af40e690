import json

import pytest
from strategies import TWO_FACED

import chickensim
from chickensim.rules import load_rules
from chickensim.workbench import check as checking
from chickensim.workbench import check_steps


@pytest.fixture
def one_table(monkeypatch):
    """For the steps that do not depend on the other presets."""
    monkeypatch.setattr(checking, "_tables", lambda own: [own])


def steps_of(bot, **options):
    checked = chickensim.check(bot, quiet=True, **options)
    assert bool(checked) == all(step.outcome != "failed" for step in checked.steps)
    return {step.name: (step.outcome, step.detail) for step in checked.steps}


def test_a_sound_bot_passes_every_step(cli):
    report = json.loads(cli("check", "random_move", "--json").stdout)
    names = ["loads", "compiles", "legal", "same plain", "repeatable", "speed"]
    assert [(step["name"], step["outcome"]) for step in report["steps"]] == [(name, "ok") for name in names]
    assert report["passed"]
    assert "at 17 tables" in report["steps"][2]["detail"]


def test_one_bots_failure_does_not_hide_anothers(cli, write_bot):
    crowd = "def choose(view):\n    open\n    return view.moves[9 * (view.players == 8)]"
    done = cli("check", write_bot("early", "1 / 0\nchoose = 1"), write_bot("crowd", crowd), status=1)
    assert "FAILED   loads       early raised ZeroDivisionError" in done.stdout
    assert "FAILED   legal       crowd raised IndexError" in done.stdout
    assert "--rules trains --players 8" in done.stdout
    assert done.stdout.endswith("Failed: early, crowd.\n")


def test_a_memo_is_no_hidden_state_and_not_compiling_only_warns(write_bot, one_table):
    bot = write_bot("memo", """
        SEEN = {}

        def choose(view):
            print("thinking")
            return SEEN.setdefault(view.moves, view.moves[-1])
    """)  # fmt: skip
    steps = steps_of(bot)
    assert steps.pop("compiles")[0] == "warning"
    assert {outcome for outcome, _ in steps.values()} == {"ok"}


OUTSIDE = {"a file": "index = NOTES.write_text(NOTES.read_text() + '.') // 7"}
TIMED = {
    "the hour": "index = int(time.time() // 3600)",
    "an imported counter": "index = monotonic_ns() // 10**13",
    "the day": "index = datetime.now().day",
    "the date": "index = date.today().day",
    "the calendar": "index = time.localtime().tm_yday",
}


@pytest.mark.parametrize(("kind", "line"), [*OUTSIDE.items(), *TIMED.items()], ids=[*OUTSIDE, *TIMED])
def test_hidden_state_and_the_clock_are_caught(write_bot, one_table, kind, line):
    bot = write_bot("fickle", f"""
        import time
        from datetime import date, datetime
        from pathlib import Path
        from time import monotonic_ns

        NOTES = Path({str(write_bot("notes.txt", ""))!r})

        def choose(view):
            {line}
            return view.moves[index % len(view.moves)]
    """)  # fmt: skip
    outcome, detail = steps_of(bot)["repeatable"]
    assert outcome == "failed"
    assert ("It reads the clock" if kind in TIMED else "outside its process") in detail


def test_the_clock_is_caught_when_compiling_would_freeze_it(write_bot, one_table):
    bot = write_bot("salted", """
        import time

        SALT = int(time.time()) // 10**6

        def choose(view):
            return view.moves[SALT % len(view.moves)]
    """)  # fmt: skip
    steps = steps_of(bot)
    assert (steps["compiles"][0], steps["repeatable"][0]) == ("ok", "failed")


def test_a_difference_between_compiled_and_plain_fails(write_bot, one_table):
    steps = steps_of(write_bot("parts", TWO_FACED.replace("view._table.deal % 10 > 0", "view.yard_size % 2")))
    assert (steps["compiles"][0], steps["same plain"][0]) == ("ok", "failed")


def test_a_bot_too_slow_to_compare_does_not_pass_that_step(write_bot, one_table):
    bot = write_bot("slow", """
        def choose(view):
            total = 0
            for step in range(10**9):
                total += 1
            return view.moves[total % 2]
    """)  # fmt: skip
    steps = steps_of(bot, move_timeout=0.5)
    assert steps["same plain"] == ("warning", "not checked: it is too slow as plain Python")
    assert steps["repeatable"][0] == "ok"


def test_a_hang_fails(write_bot):
    bot = write_bot("hangs", "import time\ndef choose(view):\n    time.sleep(60)")
    outcome, detail = steps_of(bot, move_timeout=0.3)["legal"]
    assert outcome == "failed"
    assert "took more than 0.3 s" in detail
    assert "hangs.py:3" in detail


def test_no_position_compared_is_no_pass():
    finding = checking._agreement("repeatable", check_steps.Agreement(0), "", "", load_rules(), [])
    assert finding == ("repeatable", "warning", "not checked: no choice came up under texas, 4 players")
