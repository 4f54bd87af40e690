"""The `tourney` command and function, from outside."""

import inspect
import json
import os
import pty
import re
import select
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from processes import figures, wait_until

import chickensim
from chickensim import InputError
from chickensim.cli.resume import command as resume_command
from chickensim.cli.tourney import command as tourney_command
from chickensim.compiler import cache
from chickensim.text import progress

SOUND = ["heaviest", "random_move"]


def test_the_command_gives_the_functions_figures_at_any_number_of_jobs(cli, tmp_path):
    done = cli("tourney", *SOUND, "--rounds", "3e5", "--seed", 7, "--jobs", 3, "--set", "arms=4", "--json")
    assert figures(done.stdout) == figures(chickensim.tourney(SOUND, rounds=300_000, seed=7, jobs=1, set={"arms": 4}))
    out = json.loads(done.stdout)["out"]
    assert Path(out).parent == Path("results/runs")
    assert shlex.split(done.stderr.splitlines()[-1])[-3:] == ["chickensim", "report", out]
    assert chickensim.load(tmp_path / out).to_dict() | {"out": out} == json.loads(done.stdout)


@pytest.mark.parametrize(
    ("command", "function"), [(tourney_command, chickensim.tourney), (resume_command, chickensim.resume)]
)
def test_a_function_takes_its_commands_options(command, function):
    options = {{"settings": "set"}.get(option.name, option.name) for option in command.params} - {"as_json", "report"}
    assert options == set(inspect.signature(function).parameters)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["heavyest"], "Did you mean 'heaviest'?"),
        (["heaviest", "--round", "5"], "--rounds"),
        (["heaviest", "--set", "arm=4"], "Did you mean 'arms'?"),
        (["heaviest", "--players", "8", "--set", "hand=9"], "need 72 tiles"),
        (["heaviest", "mine.py:loyalti=2"], "Did you mean 'loyalty'?"),
    ],
)
def test_bad_input_exits_with_2_and_leaves_no_run(cli, write_bot, tmp_path, arguments, message):
    write_bot("mine", "def choose(view, loyalty=1.0):\n    return view.moves[0]")
    done = cli("tourney", *arguments, "--jobs", 1, "--plain", status=2)
    assert message in done.stderr
    assert done.stdout == ""
    assert not list(tmp_path.glob("results/runs/*"))


@pytest.mark.parametrize(
    ("source", "settings", "message"),
    [
        ("def pick(view): ...", "", "mine.py has no function `choose`"),
        ("import helper\ndef choose(view): ...", "", "helper.py:1: syntax error"),
        ("def choose(view):\n    pass\nreturn 1", "", "mine.py:3: syntax error"),
        ("def choose(): ...", "", "mine.py:1: choose must take the view"),
        ("def choose(view, n): ...", "", "'n' needs a default"),
        ("def choose(view, n=1): ...", ":n=1.5", "'n' cannot be '1.5'"),
    ],
)
def test_a_file_that_is_no_bot_is_bad_input(write_bot, source, settings, message):
    write_bot("helper", "def (")
    with pytest.raises(InputError, match=re.escape(message)):
        chickensim.tourney(["heaviest", write_bot("mine", source) + settings], jobs=1, plain=True)


@pytest.mark.parametrize(
    "option",
    [
        {"rounds": 0}, {"rounds": "1e12"}, {"rounds": "many"}, {"seed": -1}, {"jobs": 0}, {"jobs": 5000},
        {"move_timeout": 0}, {"move_timeout": float("nan")}, {"on_fault": "skip"}, {"keep_rounds": True}, {"out": ""},
    ],
    ids=str,
)  # fmt: skip
def test_a_bad_option_is_named(option):
    with pytest.raises(InputError, match=next(iter(option)).replace("_", "[-_]")):
        chickensim.tourney(SOUND, **{"jobs": 1} | option)


def test_an_unwritable_cache_is_mentioned_once(monkeypatch, tmp_path, capfd):
    # Only this process is deceived, so the workers need not compile afresh.
    (tmp_path / "file").touch()
    monkeypatch.setattr(cache, "folder", lambda: tmp_path / "file" / "cache")
    for _ in range(2):
        chickensim.tourney(SOUND, rounds=1, jobs=1, plain=True)
    assert capfd.readouterr().err.count("cannot be written to") == 1


def test_heavy_libraries_stay_out_of_workers_and_off_the_way_to_the_first_round(write_bot, tmp_path):
    heavy = "{'pandas', 'pyarrow', 'scipy', 'matplotlib', 'distributed'} & set(sys.modules)"
    write_bot("spy", f"import sys\ndef choose(view):\n    assert not {heavy}\n    return view.moves[0]")
    script = f"""
import sys
from chickensim import tourney
from chickensim.text.progress import Display, shown_on
seen = []
class Spy(Display):
    def progress(self, fraction):
        seen.append({heavy})
with shown_on(Spy()):
    tourney("spy.py", rounds=10, jobs=1, plain=True, keep_rounds=True, out="run")
print(seen[0], {heavy})
"""
    chickensim.tourney(SOUND, rounds=1, jobs=1, plain=True)  # numba, compiling the engine, would import scipy
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == "set() {'pyarrow'}\n", done.stderr


def test_a_terminal_shows_the_time_left_before_any_deal_of_slow_bots_is_over(write_bot, tmp_path):
    write_bot("slow", "import time\ndef choose(view):\n    time.sleep(0.02)\n    return view.moves[0]")
    bots = ["slow.py", *["heaviest"] * 3]
    terminal, far_end = pty.openpty()
    command = [sys.executable, "-m", "chickensim", "tourney", *bots, "--plain", "--jobs", "1", "--out", "run"]
    shown = bytearray()

    def has_estimate():
        if select.select([terminal], [], [], 0.05)[0]:
            shown.extend(os.read(terminal, 65536))
        return re.search(rb"\d+:\d\d:\d\d", shown)

    with subprocess.Popen(command, cwd=tmp_path, stderr=far_end, env={**os.environ, "TERM": "xterm"}) as process:
        try:
            wait_until(has_estimate)
        finally:
            process.kill()
    os.close(terminal)
    os.close(far_end)
    assert chickensim.load(tmp_path / "run").deals == 0


def test_the_pace_leaves_out_start_up_and_what_was_played_before(monkeypatch):
    clock = iter([100.0, 110.0])
    monkeypatch.setattr(progress.time, "monotonic", lambda: next(clock))
    pace = progress.Pace()
    found = [pace.seconds_left(fraction) for fraction in (0.5, 0.5, 0.6, 0.7)]
    monkeypatch.undo()
    assert found == [None, None, None, pytest.approx(30)]
