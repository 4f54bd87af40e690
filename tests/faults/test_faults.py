"""Every kind of broken bot, in real workers."""

import contextlib
import json
import os
import shlex
import textwrap
import time
from unittest import mock

import psutil
import pytest
from processes import GATED, ending, figures, is_gone, running, wait_until

import chickensim
from chickensim import BotError
from chickensim.store.run_folder import read_run
from chickensim.workers import heartbeat

HEAD = "import ctypes, os, sys, time\n\ndef deeper(n):\n    return 1 + 3 * deeper(n + 1) % 7\n\n"
# Each starts on line 8 of its bot: what it does there, what is said of it, and the line that is named.
COMPILED = {
    "raises": ("raise ValueError('no idea')", "raised ValueError: no idea", 8),
    "overreaches": ("return view.moves[99]", "raised IndexError", 8),
    "cheats": ("return view.history[0].move", "returned the illegal move", None),
    "forgets": ("return None", "returned no move", None),
    "loops": ("n = 0\nwhile view.double == 5:\n    n += 1\n    n += view.seat", "took more than 0.4 s", 9),
    "recurses": ("return view.moves[deeper(0) % 2]", "", 4),
}
PLAIN = {
    "plain_raises": ("{}['key']", "raised KeyError: 'key'", 8),
    "plain_text": ("return '5-5'", "returned the str '5-5', which is not a move", None),
    "plain_loops": ("n = 0\nwhile True:\n    n += 1\n    n -= 1", "took more than 0.4 s", 9),
    "sleeps": ("time.sleep(1000)", "took more than 0.4 s", 8),
    "plain_recurses": ("deeper(0)", "raised RecursionError", 4),
    "exits": ("sys.exit(3)", "tried to exit the process, with status 3", 8),
    "vanishes": ("os._exit(0)", "exited the process with status 0", 8),
    "crashes": ("ctypes.string_at(0)", "crashed the process", 8),
    "kills_itself": ("os.kill(os.getpid(), 9)", "had its process ended by SIGKILL", 8),
    "asks": ("input()", "raised EOFError", 8),
}
ON_IMPORT = {
    "import_raises": ("import no_such_library", "raised ModuleNotFoundError", 6),
    "import_exits": ("sys.exit()", "tried to exit the process", 6),
    "import_vanishes": ("os._exit(4)", "exited the process with status 4", 6),
    "import_recurses": ("deeper(0)", "raised RecursionError", 4),
    "import_crashes": ("ctypes.string_at(0)", "crashed the process", 6),
}
SOUND = ["heaviest", "random_move"]
RUN = {"rounds": 600, "seed": 5, "move_timeout": 0.4, "on_fault": "drop"}


def breaking(code, when="view.double == 5", plain=False):
    last = "return view.moves[0]" + (" if os.getpid() else None" if plain else "")
    return f"{HEAD}def choose(view):\n    if {when}:\n{textwrap.indent(code, ' ' * 8)}\n    {last}\n"


def breaking_on_import(code):
    return f"{HEAD}{code}\n\ndef choose(view):\n    return view.moves[0]\n"


@pytest.fixture(scope="module")
def classroom(tmp_path_factory):
    """One run that drops them all, one after another."""
    folder = tmp_path_factory.mktemp("classroom")
    sources = {name: breaking(case[0], "view.double == 5 and len(view.history) > 9") for name, case in COMPILED.items()}
    sources |= {name: breaking(case[0], plain=True) for name, case in PLAIN.items()}
    sources |= {name: breaking_on_import(case[0]) for name, case in ON_IMPORT.items()}
    for name, source in sources.items():
        (folder / f"{name}.py").write_text(source)
    with contextlib.chdir(folder):
        bots = [*SOUND, *(f"{name}.py" for name in sources)]
        return folder, chickensim.tourney(bots, jobs=2, out=folder / "run", **RUN)


@pytest.mark.parametrize("name", [*COMPILED, *PLAIN, *ON_IMPORT])
def test_a_fault_says_who_did_what_and_where(classroom, name):
    _, what, line = {**COMPILED, **PLAIN, **ON_IMPORT}[name]
    first, *rest = classroom[1].dropped[name].splitlines()
    assert first.startswith(f"{name} {what}")
    assert line is None or first.endswith(f"({name}.py:{line})")
    if name in ON_IMPORT:
        assert "while it was imported" in first
    else:
        assert "in round 5 of deal 1" in rest[0]
        assert rest[1].startswith("  hand ")
        assert rest[-1].startswith("  chickensim watch ")


def test_the_rest_get_the_figures_of_a_run_that_never_had_them(classroom):
    folder, result = classroom
    assert {**figures(result), "dropped": []} == figures(chickensim.tourney(SOUND, jobs=1, **RUN))
    assert figures(chickensim.load(folder / "run")) == figures(result)
    assert "Dropped: loops took more than" in repr(result)


@pytest.mark.long
@pytest.mark.parametrize("name", ["raises", "loops"])
def test_its_command_shows_that_very_round(classroom, cli, name):
    folder, result = classroom
    *described, _, command = result.dropped[name].splitlines()
    shown = cli(*shlex.split(command)[1:], cwd=folder, status=1)
    assert "\n".join(described[1:]) in shown.stderr
    assert name in shown.stderr


@pytest.mark.long
def test_a_rare_fault_is_the_same_at_any_number_of_jobs(write_bot, tmp_path):
    rare = "view.total(view.seat) == 333 and len(view.hand) == 2"
    bots = [*SOUND, write_bot("rare", breaking("raise ValueError", rare))]
    bots += [write_bot("rarer", breaking("while True:\n    time.sleep(0)\n    time.sleep(0)", rare, plain=True))]
    one, three = (
        chickensim.tourney(bots, jobs=jobs, **RUN | {"rounds": 100_000}, out=tmp_path / str(jobs)) for jobs in (1, 3)
    )
    assert figures(one) == figures(three)
    assert len(one.dropped) == 2
    assert max(fault.deal for fault in read_run(one.out).dropped) > 17, "the faults should lie inside large batches"


@pytest.mark.parametrize("on_import", [False, True])
def test_a_bot_that_eats_memory_is_stopped(write_bot, on_import):
    code = "hoard = []\nwhile True:\n    hoard.append(b'x' * 20_000_000); time.sleep(0.01)"
    bot = write_bot("glutton", breaking_on_import(code) if on_import else breaking(code))
    with (
        mock.patch.dict(os.environ, CHICKENSIM_MEMORY_MB="400"),
        pytest.raises(BotError, match=rf"glutton used more than 400 MB.*glutton.py:{8 if on_import else 10}\)"),
    ):
        chickensim.tourney(bot, jobs=1, rounds=10, plain=True)


@pytest.mark.long
def test_an_import_that_never_ends_is_stopped(write_bot):
    bot = write_bot("endless", breaking_on_import("while True:\n    time.sleep(0.01)\n    time.sleep(0.01)"))
    with pytest.raises(BotError, match=r"endless took more than 5 s, while it was imported \(.*endless.py:6\)"):
        chickensim.tourney(bot, jobs=1, rounds=10, move_timeout=0.4)


def test_a_stopped_run_names_the_bot_and_can_go_on_without_it(cli, write_bot):
    write_bot("mine", breaking("raise ValueError('\\x1b[2J')"))
    common = ("--plain", "--rounds", 300, "--seed", 1, "--jobs", 1, "--json")
    stopped = cli("tourney", *SOUND, "mine.py", *common, status=1)
    assert stopped.stdout == ""
    assert "Error: mine raised ValueError: \\x1b[2J (mine.py:8)" in stopped.stderr
    resumed = cli(*shlex.split(stopped.stderr.splitlines()[-1])[1:], "--json", "--jobs", 1)
    assert figures(resumed.stdout) == figures(cli("tourney", *SOUND, "mine.py", *common, "--on-fault", "drop").stdout)


def test_the_field_and_the_last_bot_cannot_be_dropped(write_bot):
    bot = write_bot("mine", breaking("raise ValueError"))
    for bots, against in ((bot, None), (SOUND, bot)):
        with pytest.raises(BotError, match="mine raised ValueError"):
            chickensim.tourney(bots, against=against, jobs=1, plain=True, **RUN)


def test_a_fault_that_does_not_recur_is_nobodys(write_bot, tmp_path, capfd):
    mark = str(tmp_path / "mark")
    bot = write_bot("once", breaking(f"if not os.path.exists({mark!r}):\n    os.mkdir({mark!r})\n    os._exit(1)"))
    shaken, calm = (chickensim.tourney([*SOUND, bot], jobs=1, plain=True, **RUN) for _ in range(2))
    assert capfd.readouterr().err.count("Nobody is blamed") == 1
    assert figures(shaken) == figures(calm)
    assert not shaken.dropped


def test_print_goes_to_standard_error(cli, write_bot):
    write_bot(
        "talker", "print('hello')\nimport os\ndef choose(view):\n    os.write(1, b'hm')\n    return view.moves[0]"
    )
    done = cli("tourney", "talker.py", "--rounds", 10, "--jobs", 1, "--json")
    assert json.loads(done.stdout)["bots"][0]["name"] == "talker"
    assert "hello" in done.stderr
    assert "hmhm" in done.stderr


def test_no_worker_outlives_its_parent_even_in_a_loop_that_holds_the_gil(write_bot, tmp_path):
    write_bot("stuck", breaking("os.mkdir('stuck'); sum(range(10**15))"))
    with running(tmp_path, "tourney", "stuck.py", "--plain", "--jobs", 1, "--move-timeout", 100) as process:
        wait_until((tmp_path / "stuck").exists)
        [worker] = process.workers()
        process.kill()
        wait_until(lambda: is_gone(worker), 10)


@pytest.mark.long
def test_a_machine_that_slept_is_no_fault(write_bot, tmp_path):
    write_bot("gated", GATED)
    arguments = ("--plain", "--rounds", 2000, "--jobs", 1, "--move-timeout", 0.5, "--out", "run", "--json")
    with running(tmp_path, "tourney", "gated.py", *arguments) as process:
        process.wait_for_save()
        everything = [psutil.Process(process.pid), *process.workers()]
        for each in everything:
            each.suspend()
        time.sleep(1.5)
        for each in reversed(everything):
            each.resume()
        process.release()
        output, errors = ending(process)
    assert json.loads(output)["complete"]
    assert "lost" not in errors


def test_a_supervisor_that_looks_too_early_leaves_the_worker_its_heartbeat(tmp_path, monkeypatch):
    path, write, early = tmp_path / "heartbeat", type(tmp_path).write_bytes, []

    def write_and_look(file, content):
        write(file, content)
        early.append(heartbeat.claim(path))

    monkeypatch.setattr(type(tmp_path), "write_bytes", write_and_look)
    heartbeat.create(path).entrant = 7
    assert early == [None]
    assert heartbeat.claim(path).entrant == 7
    assert not path.exists()
