import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from isolated import confining, job_of, needs_confinement  # noqa: F401
from processes import figures

import chickensim
from chickensim.bot.view import view_of
from chickensim.engine.driver import answer, choices, rounds
from chickensim.engine.moves import move_codes
from chickensim.engine.table import Table, new_table
from chickensim.faults.fault import FaultError
from chickensim.jobs.batch import play_deals
from chickensim.players.external.program_request import RequestWriter
from chickensim.rules import load_rules
from chickensim.workers import bot_limits

EXAMPLES = Path(__file__).parents[3] / "examples"
TWINS = {
    "heaviest.c": "max(reversed(view.moves), key=lambda move: move.points)",
    "follower.js": "max(view.moves, key=lambda move: move.points + 2 * len(view.hand.showing(move.leaves)))",
}


@pytest.fixture
def write_program(tmp_path):
    """A program that runs `body` for each request, and then replies with its first move."""

    def write(name, body="pass"):
        path = tmp_path / name
        loop = (
            f"for line in sys.stdin:\n    view = json.loads(line)\n    {body}\n    print(view['moves'][0], flush=True)"
        )
        path.write_text(f"#!{sys.executable} -S\nimport json, os, sys, time\n{loop}\n")
        path.chmod(0o755)
        return str(path)

    return write


def test_a_request_says_what_the_view_does():
    rules = load_rules("trains", 3, {"highest": 12})
    table, writer, asked = new_table(rules), RequestWriter(rules), 0
    for _ in zip(range(2), rounds(table, 1, 0), strict=False):
        for seat in choices(table):
            request, view = json.loads(writer.request(Table.from_buffer_copy(table))[0]), view_of(table, seat)
            expected = {name: list(map(str, getattr(view, name))) for name in ("moves", "hand", "played", "unseen")}
            for name in ("foot", "toes_left", "seat", "first", "players", "yard_size", "double", "rounds_left"):
                expected[name] = getattr(view, name)
            expected["history"] = [
                {"seat": turn.seat, "wanted": list(turn.wanted), "drew": turn.drew, "passed": turn.passed}
                | {"move": turn.move and str(turn.move)}
                for turn in view.history
            ]
            assert request == expected | {
                "format": 1,
                "points": [move.points for move in view.moves],
                "wanted": list(view.wanted),
                "ends": list(map(view.ends, range(13))),
                "hand_sizes": list(map(view.hand_size, range(3))),
                "totals": list(map(view.total, range(3))),
                "random": view.random(),
                "rules": view.rules.options() | {"tile_count": 91},
            }
            answer(table, move_codes(table, seat)[0])
            asked += 1
    assert asked > 20


@pytest.mark.parametrize("isolate", [False, pytest.param(True, marks=needs_confinement)])
@pytest.mark.parametrize("example", TWINS)
def test_the_examples_play_as_their_twins_in_python(write_bot, tmp_path, example, isolate):
    program = EXAMPLES / example
    if not shutil.which("cc" if example.endswith(".c") else "node", path="/usr/local/bin:/usr/bin"):
        pytest.skip("its compiler or its interpreter is not installed")
    if example.endswith(".c"):
        subprocess.run(["cc", "-Wall", "-Werror", "-o", program := tmp_path / "bot", EXAMPLES / example], check=True)
    twin = write_bot("twin", f"def choose(view):\n    return {TWINS[example]}")
    games = [
        play_deals(job_of([bot, "blocker"], "games", isolate=isolate), 0, 4).details["games"] for bot in (program, twin)
    ]
    assert np.array_equal(*games)


def test_it_sits_with_a_class_that_hears_of_rounds(write_bot, write_program):
    listener = write_bot("listener", """
        class Bot:
            heard = 0
            def choose(self, view):
                assert self.heard == 9 - view.rounds_left
                return view.moves[-1]
            def round_over(self, view):
                self.heard += 1
    """)  # fmt: skip
    twin = write_bot("twin", "def choose(view):\n    return view.moves[0]")
    games = [games_with(bot, listener) for bot in (write_program("first"), twin)]
    assert np.array_equal(*games)


def games_with(*bots):
    return play_deals(job_of(bots, "games", isolate=False), 0, 3).details["games"]


FAULTS = {
    "time.sleep(60)": "took more than 0.5 s over one move",
    "print('thinking')": "replied 'thinking', which is not a move",
    "print('0-19')": "replied with the illegal move 0-19",
    "os.write(1, b'\\xff\\n')": "which is not a move",
    "[os.write(1, b'9' * 9999) for _ in iter(int, 1)]": "a line of more than 200 bytes",
    "sys.exit('no idea')": "exited the process with status 1, after writing 'no idea'",
    "[os.write(2, b'chatter') and time.sleep(0.001) for _ in iter(int, 1)]": "took more than 0.5 s",
}


@pytest.mark.parametrize(("line", "what"), FAULTS.items(), ids=list(FAULTS))
def test_a_bad_reply_is_its_fault_and_shows_the_request(write_program, monkeypatch, line, what):
    monkeypatch.setattr(bot_limits, "current", bot_limits.Limits(move_seconds=0.5))
    program = write_program("broken", f"if view['double'] == 8: {line}")
    with pytest.raises(FaultError, match=what) as caught:
        play_deals(job_of(["heaviest", program], isolate=False, rules=load_rules(players=2)), 0, 1)
    fault = caught.value.fault
    request = json.loads(fault.position.splitlines()[-1])
    assert (fault.bot, fault.round, request["double"], request["seat"]) == ("broken", 2, 8, fault.seat)
    assert f"moves {' '.join(request['moves'])}" in fault.position


def test_a_file_that_cannot_be_run_says_why(write_bot):
    program = write_bot("plain.node", "console.log(1)")
    os.chmod(program, 0o755)  # noqa: PTH101
    with pytest.raises(FaultError, match="a script needs a first line"):
        play_deals(job_of(program, isolate=False), 0, 1)


def test_it_plays_in_every_command_and_its_saved_copy_resumes(write_program, tmp_path):
    program = write_program("chancy", "view['moves'] = [view['moves'][int(view['random'] * len(view['moves']))]]")
    bots, options = [program, "heaviest"], {"players": 2, "seed": 5}
    assert chickensim.check(program, players=2, quiet=True)
    assert chickensim.compare(*bots, jobs=1, **options).winner == "heaviest"
    assert chickensim.watch(bots, quiet=True, **options) == chickensim.watch(bots, quiet=True, plain=True, **options)
    whole = chickensim.tourney(bots, rounds=200, jobs=2, **options)
    chickensim.tourney(bots, rounds=100, jobs=1, out=tmp_path / "run", **options)
    Path(program).unlink()
    assert figures(chickensim.resume(tmp_path / "run", rounds=200, jobs=1)) == figures(whole)


def test_one_that_keeps_failing_is_blamed_though_no_fault_recurs(write_program):
    program = write_program("tiring", "count = globals().get('count', 0) + 1; count < 250 or sys.exit(1)")
    result = chickensim.tourney([program, "heaviest"], players=2, rounds="20k", jobs=1, on_fault="drop", seed=1)
    assert "exited the process" in result.dropped["tiring"]
