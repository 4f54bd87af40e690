"""Which file of a folder is the bot, and what is refused unread."""

import subprocess
from pathlib import Path

import pytest
from enrolling import submissions

from chickensim import InputError
from chickensim.roster.shipped import SHIPPED_FILES
from chickensim.roster.source import UnfitBot
from chickensim.roster.spec import parse_bots
from chickensim.roster.submission import read_submission

BOT = "def choose(view):\n    return view.moves[0]\n"
BROKEN = "def choose(view)\n"


def dummy(module):
    return f"import {module}\n{BOT}if __name__ == '__main__':\n    tourney([{module}.choose, choose])"


def wrapper(module):
    return f"import {module}\ndef choose(view):\n    return {module}.choose(view)\n"


@pytest.fixture
def folder_of(write_bot, tmp_path):
    def write(files):
        for name, source in files.items():
            write_bot(f"entry/{name}", source)
        return tmp_path / "entry"

    return write


@pytest.mark.parametrize(
    ("files", "main"),
    [
        ({"bot": BOT, "try_it": dummy("bot")}, "bot"),
        ({"bot": BOT, "test_bot": "from bot import choose"}, "bot"),
        ({"bot": BOT, "better": wrapper("bot")}, "bot"),
        ({"bot": "from v2 import choose", "v1": BOT, "v2": BOT}, "bot"),
        ({"bot": BROKEN, "old": BOT}, "bot"),
        ({"bot": "WEIGHT = 2", "mine": f"import bot\n{BOT}"}, "mine"),
        ({"bot": "import mine", "mine": BOT}, "mine"),
        ({"bot": BOT.replace("choose", "chose"), "try_it": dummy("bot")}, "bot"),
        ({"mine": dummy("numpy"), "run": "from mine import choose"}, "mine"),
        (
            {"mine": "import base\ndef pick(v): return base.choose(v)\ndef choose(v): return pick(v)", "base": BOT},
            "mine",
        ),
        ({"mine": BOT, "run": "from mine import choose"}, "mine"),
        ({"mine": BOT, "test_mine": BOT, "Mine_Tests": BOT, "conftest": BOT}, "mine"),
        ({"contest": BOT, "notes": "not Python at all"}, "contest"),
        ({"mine": wrapper("base"), "base": BOT}, "mine"),
        (
            {"mine": "from base import Bot as Base\nclass Bot(Base): ...", "base": "class Bot:\n def choose(): ..."},
            "mine",
        ),
        ({"mine": "from chickensim.bots.champion import choose", "helper": "x = 1"}, "mine"),
    ],
)
def test_the_file_that_a_person_would_choose_plays(folder_of, files, main):
    assert read_submission(folder_of(files)).main == f"{main}.py"


@pytest.mark.parametrize(
    "files",
    [
        {"mine": BOT, "try_it": dummy("mine")},
        {"mine": BOT, "try_it": wrapper("mine") + "if __name__ == '__main__': ..."},
        {"mine": BOT, "try_it": wrapper("mine") + "from chickensim import compare"},
        {"main": "from strategy.core import choose", "try_it": dummy("main")},
        {"mine": BROKEN, "old": BOT},
        dict.fromkeys("abcdefg", BOT),
        {"test_mine": BOT},
    ],
)
def test_where_it_is_unclear_every_candidate_is_named_and_the_advice_works(folder_of, files):
    folder = folder_of(files)
    with pytest.raises(UnfitBot, match=r"Call the .* bot\.py") as refusal:
        read_submission(folder)
    assert all(f"{name}.py" in str(refusal.value) for name in files)
    (folder / f"{next(iter(files))}.py").rename(folder / "bot.py")
    assert read_submission(folder).main == "bot.py"


def test_a_tournament_still_plays_every_bot_of_a_folder(folder_of):
    folder = folder_of({"bot": BOT, "rival": BOT})
    assert [spec.name for spec in parse_bots(folder, isolate=True)] == ["bot", "rival"]
    assert [spec.name for spec in parse_bots(folder, isolate=True, as_entries=True)] == ["bot"]
    folder_of({"rival": dummy("bot")})
    assert [spec.name for spec in parse_bots(folder, isolate=True)] == ["bot"]


def test_a_program_called_bot_is_not_passed_over_for_a_dummy(folder_of):
    folder = folder_of({"bot.sh": "#!/bin/sh", "dummy": BOT})
    (folder / "bot.sh").chmod(0o755)
    with pytest.raises(UnfitBot, match=r"bot\.sh, dummy\.py"):
        read_submission(folder)


def test_an_entrys_own_folder_may_be_no_link_but_the_classs_may(write_bot, tmp_path):
    for name in ("disk/ana/bot", "model/bot"):
        write_bot(name, BOT)
    (tmp_path / "in").symlink_to("disk")
    (tmp_path / "disk/eve").symlink_to("../model")
    ana, eve = submissions({name: tmp_path / "in" / name / "bot.py" for name in ("ana", "eve")}, tmp_path / "class")
    assert (ana.entry.state, eve.files) == ("new", {}) and "eve is a link" in eve.entry.reason


@pytest.mark.parametrize("target", ["entry", "entry/bot.py", "eve.py"])
def test_a_link_is_not_followed_into_isolation(folder_of, tmp_path, target):
    folder_of({"bot": BOT})
    (tmp_path / "eve.py").symlink_to(target)
    with pytest.raises(InputError, match=r"eve\.py is a link"):
        parse_bots(tmp_path / "eve.py", isolate=True)


def test_a_rival_that_does_not_parse_is_no_helper(folder_of):
    folder = folder_of({"spy": f"def later():\n    import rival, helper\n{BOT}", "rival": BROKEN, "helper": "x = ("})
    [spy] = parse_bots(folder / "spy.py", isolate=True)
    assert sorted(Path(path).name for path in spy.source.files) == ["helper.py", "spy.py"]


def test_the_list_of_shipped_files_is_the_repositorys():
    folder = Path(__file__).parents[2] / "bots"
    if not (folder.parent / ".git").exists():
        pytest.skip("needs a clone")
    tracked = subprocess.run(["git", "ls-files"], cwd=folder, capture_output=True, text=True, check=True).stdout
    assert set(tracked.split()) == SHIPPED_FILES
