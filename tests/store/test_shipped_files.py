"""A run saves the shipped files that its bots call, and goes on with those after the installed ones have changed."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from isolated import needs_confinement

import chickensim
from chickensim import InputError
from chickensim.bot.randomness import keeping_random_states
from chickensim.bots import champion, long_suit
from chickensim.roster.loader import load
from chickensim.roster.shipped import SHIPPED_FILES, module_of, shipped_folder
from chickensim.roster.spec import parse_bots

TRAINED = Path(__file__).parents[1] / "fixtures" / "released-9de5a7e" / "trained"
PLAY = """
import json, sys
import chickensim
from chickensim.bots import champion

def calls_champion(view):
    return champion.choose(view)

def imports_as_it_plays(view):
    def ask():
        from chickensim.bots.variety import choose
        return choose(view)
    from chickensim.bots import blocker
    return ask() if len(view.hand) > 3 else blocker.choose(view)

def calls_by_full_name(view):
    return chickensim.bots.champion.choose(view)

bots = [calls_champion, calls_by_full_name, imports_as_it_plays, "dotted.py", "trained", "champion"]
isolate = sys.argv[1] == "True"
options = dict(against="first.py", rules="double-six", set={"game_length": 1}, players=2, seed=1, jobs=1, plain=True)
chickensim.tourney(bots, rounds=4, out="run", isolate=isolate, **options)
print(json.dumps(chickensim.tourney(bots, rounds=8, isolate=isolate, **options).to_dict()["bots"]))
"""


def files_kept_with(bot, **options):
    (spec,) = parse_bots([bot], **options)
    return set(spec.source.shipped)


@pytest.mark.long
@pytest.mark.parametrize("isolate", [False, pytest.param(True, marks=[needs_confinement, pytest.mark.long])])
def test_a_run_goes_on_unchanged_after_the_shipped_bots_are_changed_or_deleted(isolate, tmp_path, write_bot, cli):
    package = shutil.copytree(
        Path(chickensim.__file__).parent, tmp_path / "site" / "chickensim", ignore=shutil.ignore_patterns("bots.pyi")
    )
    bots = shutil.copytree(shipped_folder(), package / "bots", dirs_exist_ok=True)
    environment = {**os.environ, "PYTHONPATH": str(package.parent)}
    shutil.copytree(TRAINED, tmp_path / "trained")
    write_bot("first", "def choose(view):\n    return view.moves[0]")
    write_bot("dotted", "import chickensim.bots.blocker\nimport chickensim\nchoose = chickensim.bots.blocker.choose")
    command = [sys.executable, "-P", write_bot("play", PLAY), str(isolate)]
    unbroken = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300)
    assert unbroken.returncode == 0, unbroken.stderr
    assert json.loads((tmp_path / "run" / "manifest.json").read_bytes())["bots"][0]["shipped_folder"] == str(bots)

    with np.load(bots / "duel.npz") as file:
        weights = dict(file)
    np.savez(bots / "duel.npz", **weights | {"policy/rating": -weights["policy/rating"]})
    network = (bots / "_network.py").read_text(encoding="utf-8")
    assert "ratings[row] > most" in network
    (bots / "_network.py").write_text(network.replace("ratings[row] > most", "ratings[row] < most"), encoding="utf-8")
    (bots / "blocker.py").write_text("def choose(view):\n    raise ValueError", encoding="utf-8")
    (bots / "variety.py").unlink()

    resumed = cli("resume", "run", "--rounds", 8, "--jobs", 1, "--json", env=environment)
    assert "comes out differently" not in resumed.stderr
    assert json.loads(resumed.stdout)["bots"] == json.loads(unbroken.stdout)


@pytest.mark.parametrize("name", sorted(name for name in SHIPPED_FILES if name.endswith(".py")))
def test_the_search_finds_just_the_files_that_a_shipped_module_reads_as_it_loads(name, write_bot):
    bot = write_bot("mine", f"from {module_of(name)} import __name__ as name\ndef choose(view): ...")
    with keeping_random_states():
        read = set(map(Path, load(parse_bots(bot)[0].source).files)) - {Path(bot)}
    read_names = {path.relative_to(shipped_folder()).as_posix() for path in read}
    assert files_kept_with(bot, isolate=True) == {"__init__.py", *read_names}


def test_a_function_keeps_only_what_it_calls():
    assert files_kept_with(lambda view: view.moves[0]) == set()
    assert files_kept_with(lambda view: long_suit.choose(view)) == {"__init__.py", "long_suit.py"}
    assert {"champion.py", "_network.py", "duel.npz"} < files_kept_with(lambda view: champion.choose(view))


def test_a_saved_shipped_file_is_checked_and_cannot_be_named_outside_its_folder(tmp_path):
    options = {"rules": "double-six", "rounds": 7, "jobs": 1, "plain": True}
    run = chickensim.tourney(lambda view: long_suit.choose(view), out=tmp_path / "run", **options).out
    (copy,) = run.glob("bots/*/chickensim.bots/long_suit.py")
    copy.write_bytes(copy.read_bytes() + b"# mine now")
    with pytest.raises(InputError, match=re.escape("long_suit.py has been changed")):
        chickensim.load(run)
    manifest = run / "manifest.json"
    manifest.write_bytes(manifest.read_bytes().replace(b'"long_suit.py"', b'"../long_suit.py"'))
    with pytest.raises(InputError, match=re.escape("manifest.json is damaged")):
        chickensim.load(run)
