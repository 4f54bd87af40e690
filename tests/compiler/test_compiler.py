"""The ways that compiling and caching could give a wrong result with no error, and a cache in poor health."""

import concurrent.futures
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from in_process import job_for, records_of
from probing import module_from
from processes import figures

import chickensim
from chickensim import Tile, TileSet
from chickensim.compiler import Capture, cache, native
from chickensim.engine.batch import play_batch
from chickensim.players.native_engine import prepare_engine
from chickensim.players.preparation import player_of
from chickensim.players.trial import parity_of
from chickensim.rules import load_rules

FIRST, LAST = (f"def choose(view):\n    return view.moves[{index}]\n" for index in (0, -1))


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    """It starts with the engine alone, which is slow to compile."""
    prepare_engine(load_rules())
    folder = tmp_path / "cache"
    folder.mkdir()
    shutil.copy(cache.folder() / f"{native.function_key(play_batch, 1)}.compiled", folder)
    monkeypatch.setenv("CHICKENSIM_CACHE", str(folder))
    return folder


def points(*bots, **options):
    return chickensim.tourney(bots, rounds=400, seed=1, jobs=1, **options).standings["points"].sort_index().tolist()


def assert_compiled_as_plain(*bots):
    assert all(entrant.compiled for entrant in job_for(bots).entrants)
    assert records_of(bots) == records_of(bots, plain=True)


def test_two_bots_with_the_same_names_each_run_their_own_code(write_bot):
    bots = [write_bot("one/mine", FIRST), write_bot("two/mine", LAST)]
    compiled, cached = points(*bots), points(*bots)
    assert compiled == cached == points(*bots, plain=True)
    assert compiled[0] != compiled[1]


@pytest.mark.parametrize(
    ("file", "content"),
    [("helper.py", "def place():\n    return -1\n"), ("offset.txt", "1"), ("table.npy", np.ones(300_000, int))],
    ids=["a sibling", "a constant from a file", "a large array"],
)
def test_an_edit_to_anything_that_a_bot_reaches_is_noticed(write_bot, tmp_path, file, content):
    bot = write_bot(
        "mine",
        """
        from pathlib import Path
        import numpy as np
        import helper
        OFFSET = int(Path(__file__).with_name("offset.txt").read_text())
        TABLE = np.load(Path(__file__).with_name("table.npy"))
        def choose(view):
            return view.moves[helper.place() + OFFSET + TABLE[view.yard_size * 1000]]
        """,
    )
    write_bot("helper", "def place():\n    return 0\n")
    write_bot("offset.txt", "0")
    np.save(tmp_path / "table.npy", np.zeros(300_000, int))
    before = records_of([bot])
    write_bot(file, content) if isinstance(content, str) else np.save(tmp_path / file, content)
    assert_compiled_as_plain(bot)
    assert records_of([bot]) != before


def test_the_key_changes_with_the_engine_and_the_libraries(tmp_path, monkeypatch):
    package = shutil.copytree(Path(chickensim.__file__).parent, tmp_path / "chickensim")
    monkeypatch.setattr(native, "__file__", str(package / "compiler" / "native.py"))
    keys = [native.environment.__wrapped__()]
    assert keys == [native.environment()]
    (package / "engine" / "turn.py").write_text("")
    keys.append(native.environment.__wrapped__())
    monkeypatch.setattr(np, "__version__", "0")
    keys.append(native.environment.__wrapped__())
    assert len(set(keys)) == 3


def test_a_new_parameter_needs_no_compile(write_bot, capfd):
    bot = write_bot("mine", "def choose(view, place=0, bold=False):\n    return view.moves[place - bold]\n")
    first = points(bot, "heaviest")
    capfd.readouterr()
    assert points(f"{bot}:bold=true", "heaviest") != first == points(f"{bot}:place=1,bold=yes", "heaviest")
    assert "Compiling" not in capfd.readouterr().err


@pytest.mark.long
@pytest.mark.parametrize("highest", [9, 14, 18])
def test_a_tile_set_is_a_set_of_tiles_to_its_highest_bit(write_bot, highest):
    """Taken for a tuple it would have one item, and as a float it would lose its low bits."""
    bot = write_bot(
        "mine",
        """
        from chickensim import Tile, TileSet
        def choose(view):
            top = Tile(view.rules.highest, view.rules.highest)
            whole = view.hand | view.unseen | view.played
            assert len(whole) == sum(1 for tile in whole) == view.rules.tile_count
            assert top in whole and top not in whole.without(top) and Tile(0, 0) in whole.without(top)
            ends = TileSet([Tile(0, 0), top])
            assert ends != ends.without(Tile(0, 0)) and len(whole - ends) == len(whole) - 2
            ends &= whole.doubles
            assert [tile.high for tile in ends] == [0, top.high] and not view.hand & view.unseen
            return view.moves[len(view.unseen.showing(top.high)) % 2]
        """,
    )
    job = job_for([bot], rules={"highest": highest})
    assert job.entrants[0].why_plain == ""
    assert parity_of(player_of(job.entrants[0], job.rules), job.rules).positions > 20
    assert len(records_of([bot], rules={"highest": highest})) == highest + 1


def test_a_tile_set_has_the_manners_of_a_frozenset():
    tiles = [Tile(0, 0), Tile(6, 4), Tile(18, 18)]
    sets = [frozenset(tiles[start:stop]) for start in range(3) for stop in range(start, 4)]
    for one, other in ((one, other) for one in sets for other in sets):
        for name in ("and", "or", "xor", "sub", "le", "lt", "ge", "gt", "eq", "ne"):
            expected = getattr(one, f"__{name}__")(other)
            assert getattr(TileSet(one), f"__{name}__")(TileSet(other)) == expected
            assert getattr(TileSet(one), f"__{name}__")(other) == expected
    with pytest.raises(TypeError, match="not the list"):
        TileSet(tiles) - tiles


def test_a_wild_index_is_an_error(write_bot):
    bot = write_bot("mine", "import numpy as np\nT = np.zeros(2, int)\ndef choose(v):\n    return v.moves[T[v.seat]]\n")
    with pytest.raises(chickensim.BotError, match=r"IndexError.*mine.py:4"):
        points(bot)


def test_a_truncated_cache_file_is_compiled_again(own_cache, write_bot, capfd):
    engine, bot = set(own_cache.iterdir()), write_bot("mine", LAST)
    before = points(bot)
    for path in set(own_cache.iterdir()) - engine:
        path.write_bytes(path.read_bytes()[:-5])
    capfd.readouterr()
    assert points(bot) == before
    assert capfd.readouterr().err == "Compiling mine...\n"


def test_two_runs_may_fill_the_cache_at_once(own_cache, write_bot, cli):
    def run(number):
        return cli("tourney", write_bot(f"{number}/mine", FIRST), "--rounds", 400, "--seed", 1, "--jobs", 1, "--json")

    with concurrent.futures.ThreadPoolExecutor() as threads:
        one, other = threads.map(run, range(2))
    later = run(2)
    assert figures(one.stdout) == figures(other.stdout) == figures(later.stdout)
    assert json.loads(later.stdout)["bots"][0]["compiled"]
    assert "Compiling" not in later.stderr


def test_nothing_is_written_into_the_install(own_cache, tmp_path):
    """Which is what a read-only one needs. Permissions would prove nothing to a test run by root."""
    install = shutil.copytree(Path(chickensim.__file__).parent, tmp_path / "site" / "chickensim")
    shutil.copytree(Path(chickensim.__file__).parents[1] / "bots", install / "bots")
    before = {path: path.stat().st_mtime_ns for path in install.rglob("*")}
    code = "import chickensim; print(chickensim.__file__, chickensim.tourney('heaviest', rounds=10, jobs=1))"
    environment = {**os.environ, "PYTHONPATH": str(install.parent), "PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.stdout.startswith(str(install)), done.stderr
    assert "(plain)" not in done.stdout
    assert {path: path.stat().st_mtime_ns for path in install.rglob("*")} == before


@pytest.mark.parametrize(("limit", "value"), [("MOST_FILES", 3), ("MOST_BYTES", 3500)])
def test_the_cache_keeps_only_what_was_used_last(tmp_path, monkeypatch, limit, value):
    monkeypatch.setenv("CHICKENSIM_CACHE", str(tmp_path))
    monkeypatch.setattr(cache, limit, value)
    for age, key in enumerate("abc"):
        cache.put(key, bytes(1000))
        os.utime(tmp_path / f"{key}.compiled", (age, age))
    assert cache.get("a") == bytes(1000)
    cache.put("d", bytes(1000))
    assert sorted(path.stem for path in tmp_path.iterdir()) == ["a", "c", "d"]


@pytest.mark.long
@pytest.mark.parametrize(
    "choice",
    [
        "max(view.moves, key=lambda m: (m.points, -m.leaves))",
        "min(view.moves, key=lambda m: m.tile.is_double or m.points > 8)",
    ],
)
def test_moves_that_are_ranked_beforehand_follow_the_rules_in_force(write_bot, choice):
    bot = write_bot("mine", f"def choose(view):\n    return {choice}\n")
    for rules in ("texas", "trains", {"blank": 25}, "texas", {"highest": 18}):
        assert job_for([bot], rules=rules).entrants[0].why_plain == ""
        assert records_of([bot], rules=rules) == records_of([bot], rules=rules, plain=True)


@pytest.mark.parametrize(
    "source",
    [
        "import functools\n@functools.cache\ndef place(n):\n    return n\nchoose = lambda view: view.moves[place(0)]\n",
        "class Bot:\n    def choose(self, view):\n        return view.moves[0]\nchoose = Bot().choose\n",
    ],
    ids=["cached function", "method"],
)
def test_each_import_of_a_bot_finds_the_same_code(source):
    first, second = (Capture(module_from(source).choose).digest for _ in range(2))
    assert first == second
