"""Bots as people write and hand them over, in real workers."""

import ast
import functools
import importlib
import linecache
import subprocess
import sys

import pytest

import chickensim
from chickensim.store.run_folder import read_run

FIRST = "def choose(view):\n    return view.moves[0]\n"
LAST = "def choose(view):\n    return view.moves[-1]\n"
RUN = {"against": "heaviest", "rounds": 80, "seed": 1, "jobs": 1}


def points(bots, **options):
    """Against one field, a bot's points show exactly how it played."""
    result = chickensim.tourney(bots, **RUN | options)
    return {bot["name"]: bot["points"]["mean"] for bot in result.to_dict()["bots"]}


@pytest.fixture(scope="module")
def known(tmp_path_factory):
    folder = tmp_path_factory.mktemp("known")
    (folder / "first.py").write_text(FIRST)
    (folder / "last.py").write_text(LAST)
    found = points(folder, plain=True)
    assert found["first"] != found["last"]
    return found


def test_any_name_and_encoding(tmp_path, known):
    commented = f"# José\n{LAST}"
    files = {
        **dict.fromkeys(("random", "numpy", "chickensim", "déjà vu", "2nd.try"), LAST.encode()),
        "bom": commented.replace("\n", "\r\n").encode("utf-8-sig"),
        "wide": commented.encode("utf-16"),
        "windows": commented.encode("cp1252"),
        "declared": f"# coding: latin-1\nNAME = 'José'\n{LAST}".encode("latin-1"),
        "neighbour": f"import random, numpy\nrandom.Random, numpy.zeros\n{LAST}".encode(),
    }
    for name, content in files.items():
        (tmp_path / f"{name}.py").write_bytes(content)
    assert points(tmp_path, plain=True) == dict.fromkeys(files, known["last"])


def test_helpers_of_one_name_stay_apart_and_are_all_saved(tmp_path, write_bot, known):
    uses = "def choose(view):\n    return view.moves[PLACE]\n"
    borrows = "import sys, os\nsys.path.insert(0, os.path.dirname(__file__) + '/../{}')\nfrom lent import PLACE\n"
    bots = []
    for name, place in (("a", 0), ("b", -1)):
        write_bot(f"{name}/helper", f"PLACE = {place}")
        write_bot(f"{name}/kit/inner", f"PLACE = {place}")
        write_bot(f"{name}/kit/__init__", "from .inner import PLACE")
        write_bot(f"lib_{name}/lent", f"PLACE = {place}")
        bots.append(write_bot(f"{name}/sibling_{name}", f"from helper import PLACE\n{uses}"))
        bots.append(write_bot(f"{name}/package_{name}", f"import kit\nPLACE = kit.PLACE\n{uses}"))
        bots.append(write_bot(f"{name}/borrower_{name}", borrows.format(f"lib_{name}") + uses))
    found = points(bots, plain=True, out=tmp_path / "run")
    assert found == {name: known["first" if name.endswith("a") else "last"] for name in found}
    assert [len(bot.source.files) for bot in read_run(tmp_path / "run").bots] == [2, 3, 2] * 2


def test_a_bot_that_changes_folder_does_not_mislead_the_next(tmp_path, write_bot, monkeypatch, known):
    monkeypatch.chdir(tmp_path)
    write_bot("place.txt", "-1")
    write_bot("other/place.txt", "0")
    write_bot("wanderer", f"import os\nos.chdir('other')\n{FIRST}")
    write_bot("reader", "PLACE = int(open('place.txt').read())\ndef choose(view):\n    return view.moves[PLACE]")
    assert points(["wanderer.py", "reader.py"], plain=True) == {"wanderer": known["first"], "reader": known["last"]}


def run_cell(name, source, namespace):
    """As a notebook does: a statement at a time, with the text only in linecache."""
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    for statement in ast.parse(source).body:
        exec(compile(ast.Module([statement], []), name, "exec"), namespace)


def test_a_notebooks_function_is_compiled_saved_and_resumed(tmp_path, known, capfd):
    namespace = {"__name__": "__main__"}
    run_cell("<cell-1>", "import math\nPLACE = -1\ndef place():\n    return math.floor(PLACE)\n", namespace)
    run_cell("<cell-2>", "def mine(view):\n    return view.moves[place()]\n", namespace)
    first = chickensim.tourney(namespace["mine"], **RUN | {"rounds": 40}, out=tmp_path / "run")
    assert first.standings.compiled["mine"]
    del linecache.cache["<cell-1>"], linecache.cache["<cell-2>"]
    assert chickensim.resume(tmp_path / "run", rounds=80, jobs=1).standings.points["mine"] == known["last"]
    assert "edited" not in capfd.readouterr().err


def test_a_notebooks_fault_names_its_cell():
    namespace = {"__name__": "__main__"}
    run_cell(
        "<cell-3>", "def mine(view):\n    while view.double == 5:\n        pass\n    return view.moves[0]", namespace
    )
    with pytest.raises(chickensim.BotError, match=r"mine took more than .*\(<cell-3>:2\)"):
        points(namespace["mine"], plain=True, move_timeout=0.3)


def test_other_callables_play_too(known):
    class Player:
        def __call__(self, view):
            return view.moves[0]

    def at(place, view):
        return view.moves[place]

    namespace = {}
    exec(LAST, namespace)
    found = points([Player(), functools.partial(at, -1), lambda view: view.moves[0], namespace["choose"]], plain=True)
    assert found == {"Player": known["first"], "at": known["last"], "lambda": known["first"], "choose": known["last"]}


def test_a_function_plays_as_it_was_imported_though_its_files_are_edited(
    tmp_path, write_bot, monkeypatch, known, capfd
):
    monkeypatch.syspath_prepend(tmp_path)
    write_bot("edited_helper", "def place():\n    return 0\n")
    write_bot("edited_bot", "from edited_helper import place\ndef choose(view):\n    return view.moves[place()]\n")
    bot, helper = map(importlib.import_module, ("edited_bot", "edited_helper"))
    try:
        write_bot("edited_helper", "def place():\n    return -1\n")
        assert points(bot.choose) == {"edited_bot": known["first"]}
        assert "edited_helper.py has been edited since it was imported" in capfd.readouterr().err
        importlib.reload(helper)
        assert points(importlib.reload(bot).choose, plain=True) == {"edited_bot": known["last"]}
        assert "edited" not in capfd.readouterr().err
    finally:
        del sys.modules["edited_bot"], sys.modules["edited_helper"]


def test_a_function_that_cannot_be_sent_is_refused():
    moves = (number for number in range(3))
    with pytest.raises(chickensim.InputError, match="lambda cannot be sent to a worker"):
        points(lambda view: view.moves[next(moves)])


def test_a_script_needs_no_main_guard(tmp_path, write_bot, known):
    call = (
        f"print(chickensim.tourney(choose, plain=True, **{RUN | {'jobs': 2}}).to_dict()['bots'][0]['points']['mean'])"
    )
    script = write_bot("script", f"import chickensim\n{LAST}{call}")
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout == f"{known['last']}\n"
    assert not (tmp_path / "results").exists()
