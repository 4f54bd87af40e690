"""Whatever stops a run, it ends with the figures of an unbroken one."""

import contextlib
import json
import resource
import shlex
import shutil
import signal
import sys

import pandas as pd
import psutil
import pytest
from processes import GATED, ending, figures, is_gone, running, wait_until

import chickensim
from chickensim import InputError
from chickensim.engine import ENGINE_VERSION
from chickensim.store import run_folder as store

RUN = {"rounds": 4000, "seed": 11, "keep_rounds": True}
TOURNEY = ("tourney", "heaviest", "gated.py", "--rounds", 4000, "--seed", 11, "--keep-rounds", "--out", "run", "--json")
SHORT = {"seed": 3, "jobs": 1, "plain": True}

USES_FILES = """
from pathlib import Path
import helper

PLACE = int(Path("data/place.txt").read_text()) + int((Path(__file__).parent / "more.txt").read_text())

def choose(view):
    return view.moves[(PLACE + helper.SHIFT) % len(view.moves)]
"""


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    (folder / "gated.py").write_text(GATED)
    return chickensim.tourney(["heaviest", folder / "gated.py"], jobs=1, out=folder / "run", **RUN)


@pytest.fixture
def start(tmp_path, write_bot, unbroken):
    write_bot("gated", GATED)
    with running(tmp_path, *TOURNEY, "--jobs", 2) as process:
        yield process


@pytest.fixture
def assert_resumes(tmp_path, unbroken):
    def check():
        assert figures(chickensim.resume(tmp_path / "run", jobs=1)) == figures(unbroken)
        assert figures(chickensim.load(tmp_path / "run")) == figures(unbroken)
        pd.testing.assert_frame_equal(*(pd.read_parquet(run / "rounds") for run in (tmp_path / "run", unbroken.out)))

    return check


def test_ctrl_c_prints_the_standings_and_the_way_on(start, assert_resumes, tmp_path):
    start.wait_for_save()
    workers = start.workers()
    start.send_signal(signal.SIGINT)
    output, errors = ending(start, 130)
    assert all(map(is_gone, workers))
    assert shlex.split(errors.splitlines()[-1]) == ["chickensim", "resume", "run", "--jobs", "2", "--json"]
    assert not json.loads(output)["complete"]
    assert json.loads(output)["deals"] > 0
    assert figures(output) == figures(chickensim.load(tmp_path / "run"))
    assert_resumes()


def test_killing_the_parent_loses_nothing_and_two_cannot_write_at_once(start, assert_resumes, tmp_path):
    start.wait_for_save()
    with pytest.raises(InputError, match="another process is playing"):
        chickensim.resume(tmp_path / "run")
    workers = start.workers()
    start.kill()
    start.wait()
    wait_until(lambda: all(map(is_gone, workers)), 10)
    assert 0 < chickensim.load(tmp_path / "run").rounds < 4000
    assert_resumes()


def test_a_kill_before_the_bots_are_loaded_leaves_a_folder_that_resumes(start, assert_resumes, tmp_path, capfd):
    wait_until(lambda: len(start.workers()) == 2)
    workers = start.workers()
    for worker in workers:
        wait_until(lambda worker=worker: "-c" in worker.cmdline())
        worker.suspend()
    wait_until((tmp_path / "run" / store.MANIFEST).exists)
    start.kill()
    start.wait()
    for worker in workers:
        with contextlib.suppress(psutil.NoSuchProcess):
            worker.kill()
    with pytest.raises(InputError, match="no round yet"):
        chickensim.load(tmp_path / "run")
    (tmp_path / "gated.py").write_text("def choose(view):\n    return view.moves[0]\n")
    assert_resumes()
    assert "gated.py has been edited" in capfd.readouterr().err


def test_killing_workers_costs_only_time(start, unbroken):
    start.wait_for_save()
    for worker in start.workers():
        worker.kill()
    start.release()
    assert figures(ending(start)[0]) == figures(unbroken)


@pytest.mark.long
@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_a_full_disk_stops_the_run_and_spoils_nothing(start, assert_resumes):
    start.wait_for_save()
    resource.prlimit(start.pid, resource.RLIMIT_FSIZE, (100, 100))
    _, errors = ending(start, 1)
    assert "the run cannot be saved in run: File too large" in errors
    assert "chickensim resume run" in errors
    assert_resumes()


def test_a_kill_between_the_rounds_and_their_tallies_doubles_no_row(tmp_path, write_bot, assert_resumes):
    chickensim.tourney(["heaviest", write_bot("gated", GATED)], jobs=1, out=tmp_path / "run", **RUN | {"rounds": 100})
    tallies = tmp_path / "run" / store.TALLIES
    earlier = tallies.read_bytes()
    for rounds in (200, 300):
        chickensim.resume(tmp_path / "run", rounds=rounds, jobs=1)
    tallies.write_bytes(earlier)
    chickensim.resume(tmp_path / "run", rounds=4000, jobs=1)
    assert_resumes()


def test_a_run_is_extended_from_its_saved_files_wherever_it_is_moved(tmp_path, write_bot, capfd):
    for name, text in {"mine": USES_FILES, "helper": "SHIFT = 1", "data/place.txt": "2", "more.txt": "4"}.items():
        write_bot(f"home/{name}", text)
    with contextlib.chdir(tmp_path / "home"):
        whole = chickensim.tourney(["mine.py", "heaviest"], against="random_move", rounds=400, **SHORT)
        chickensim.tourney(["mine.py", "heaviest"], against="random_move", rounds=100, out="../run", **SHORT)
        write_bot("home/helper", "SHIFT = 0")
        chickensim.resume("../run", rounds=200, jobs=1)
    assert "helper.py has been edited" in capfd.readouterr().err
    shutil.rmtree(tmp_path / "home")
    moved = (tmp_path / "run").rename(tmp_path / "moved run")
    assert figures(chickensim.resume(moved, rounds="4e2", jobs=1)) == figures(whole)
    with pytest.raises(InputError, match="already played 400"):
        chickensim.resume(moved, rounds=100)
    assert figures(chickensim.resume(moved)) == figures(whole)


def test_a_file_that_is_read_during_play_is_saved_too(tmp_path, write_bot, capfd):
    write_bot("reader", "def choose(view):\n    return view.moves[int(open('place.txt').read())]")
    write_bot("place.txt", "0")
    with contextlib.chdir(tmp_path):
        whole = chickensim.tourney(["reader.py", "heaviest"], rounds=200, **SHORT)
        chickensim.tourney(["reader.py", "heaviest"], rounds=100, out="run", **SHORT)
        write_bot("place.txt", "1")
        assert figures(chickensim.resume("run", rounds=200, jobs=1)) == figures(whole)
    assert "may not have been saved whole" in capfd.readouterr().err


def test_a_bot_that_now_plays_differently_is_noticed(tmp_path, write_bot, monkeypatch, capfd):
    bot = write_bot("moody", "import os\ndef choose(view):\n    return view.moves[int(os.environ.get('MOOD', 0))]")
    chickensim.tourney(bot, rounds=50, out=tmp_path / "run", **SHORT)
    chickensim.resume(tmp_path / "run", rounds=60, jobs=1)
    assert "differently" not in capfd.readouterr().err
    monkeypatch.setenv("MOOD", "1")
    chickensim.resume(tmp_path / "run", rounds=70, jobs=1)
    assert "deal 1 now comes out differently" in capfd.readouterr().err


def test_another_engine_can_read_a_run_but_not_add_to_it(tmp_path, unbroken):
    manifest = shutil.copytree(unbroken.out, tmp_path / "run") / store.MANIFEST
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"engine_version": ENGINE_VERSION + 1}))
    assert figures(chickensim.load(tmp_path / "run")) == figures(unbroken)
    with pytest.raises(InputError, match="plays differently"):
        chickensim.resume(tmp_path / "run", rounds=5000)
    assert chickensim.load(tmp_path / "run").complete
