"""From BOT arguments to named bots, or to one clear error."""

import functools
import os
import re
import sys
from pathlib import Path

import pytest

import chickensim
from chickensim import InputError
from chickensim.bots import long_suit
from chickensim.limits import MAX_BOT_BYTES, MAX_BOTS
from chickensim.report.method import reproduction
from chickensim.roster.spec import field_for, parse_bot, parse_bots

BOT = "def choose(view):\n    return view.moves[0]\n"


@pytest.fixture(autouse=True)
def files(tmp_path, write_bot, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("mine", "a/x/bot", "b/x/bot", "b/y/bot", "odd/café au lait", "odd/[1]", "odd/LOUD.PY", "odd/x:y=1.py"):
        write_bot(name, BOT)
    write_bot("class/ann", f"import shared\n{BOT}")
    write_bot("class/bob", "from ann import choose")
    write_bot("class/shared", "WEIGHT = 2")
    write_bot("class/_scratch", "this is not Python")
    write_bot("class/_old", BOT)
    write_bot("class/notes.txt", "")
    write_bot("bad/syntax", "def choose(view):\n    return (\n")
    (tmp_path / "empty").mkdir()


def names(*bots):
    return [spec.name for spec in parse_bots(bots)]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (["mine.py", "heaviest", "Random-Move"], ["mine", "heaviest", "random_move"]),
        (["mine.py:loyalty=2, bold=true"], ["mine:loyalty=2,bold=true"]),
        (["mine.py", "./mine.py", "mine.py"], ["mine", "mine#2", "mine#3"]),
        (["a/x/bot.py", "b/x/bot.py", "b/y/bot.py"], ["a/x/bot", "b/x/bot", "y/bot"]),
        (["b/**/*.py"], ["x/bot", "y/bot"]),
        (["b/*/bot.py:n=1"], ["x/bot:n=1", "y/bot:n=1"]),
        (["odd"], ["LOUD", "[1]", "café au lait", "x:y=1"]),
        (["odd/[1].py", "odd/x:y=1.py"], ["[1]", "x:y=1"]),
        (["class"], ["ann", "bob"]),
        (["class/*.py"], ["ann", "bob"]),
        (["class/_old.py"], ["_old"]),
    ],
)
def test_names(given, expected):
    assert names(*given) == expected


def test_a_file_of_a_shipped_bots_name_is_told_from_it(write_bot):
    write_bot("own/heaviest", BOT)
    assert names("own/heaviest.py", "heaviest") == ["own/heaviest", "bots/heaviest"]


def test_a_link_keeps_its_own_name(tmp_path):
    (tmp_path / "alias.py").symlink_to("mine.py")
    assert names("alias.py", "mine.py") == ["alias", "mine"]


def test_a_skipped_file_that_could_be_a_bot_is_mentioned(capsys):
    parse_bots("class")
    notes = capsys.readouterr().err.splitlines()
    assert [note.split()[0] for note in notes] == ["class/_old.py", "class/shared.py"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_text_becomes_text(write_bot):
    assert parse_bots(write_bot("odd\udcff", "def choose(view): ..."))[0].name == "odd?"


def test_a_set_of_bots_has_one_order():
    assert [each.name for each in parse_bots({"random_move", "mine.py", "heaviest"})] == [
        "heaviest",
        "mine",
        "random_move",
    ]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (["heavyest"], "Did you mean 'heaviest'?"),
        (["mine"], "Did you mean 'mine.py'?"),
        (["class/anne.py"], "Did you mean 'class/ann.py'?"),
        (["nowhere/*.py"], "nowhere/*.py matches no .py file"),
        (["empty"], "the folder empty holds no .py file"),
        (["mine.py", "bad"], "bad/syntax.py:2: syntax error"),
        (["mine.py:loyalty"], "'loyalty' is not NAME=VALUE"),
        (["mine.py:a=1,a=2"], "'a' is given twice"),
        ([""], "there is no bot ''"),
        (["x" * 5000 + "/y"], "there is no bot"),
        (["a\0b"], "there is no bot"),
        ([], "there is no bot to play"),
        ([7], "not 7"),
        (None, "not None"),
        (["mine.py"] * (MAX_BOTS + 1), f"at most {MAX_BOTS} bots"),
    ],
)
def test_bad_names(given, message):
    with pytest.raises(InputError, match=re.escape(message)):
        parse_bots(given)


def test_files_that_cannot_be_bots(tmp_path):
    (tmp_path / "binary.py").write_bytes(b"\x00\x01\x80")
    (tmp_path / "huge.py").touch()
    os.truncate(tmp_path / "huge.py", MAX_BOT_BYTES + 1)
    (tmp_path / "empty/gone.py").symlink_to("nowhere")
    for name, message in {"binary.py": "binary.py", "huge.py": "64 MB", "empty": "gone.py cannot be read"}.items():
        with pytest.raises(InputError, match=message):
            parse_bots(name)


def test_the_field_is_one_bot():
    with pytest.raises(InputError, match="--against takes one bot, but class names 2"):
        parse_bot("class", "--against")


def test_thousands_of_bots_are_refused_before_any_is_read(tmp_path):
    with pytest.raises(InputError, match="at most 200 bots, not 10,000"):
        parse_bots(["nobody"] * 10_000)
    for number in range(1001):
        (tmp_path / f"{number}.py").write_text("(")
    with pytest.raises(InputError, match="at most 200 bots, and more than 1,000 are named"):
        parse_bots(tmp_path)


def test_a_mapping_gives_labels_and_its_values_play():
    specs = parse_bots({"heaviest": "mine.py", "my blocker": "blocker", "f": lambda view: None, "old": "class/_old.py"})
    assert [spec.name for spec in specs] == ["heaviest", "my blocker", "f", "old"]
    assert [Path(spec.source.path).name for spec in specs] == ["mine.py", "blocker.py", "", "_old.py"]
    assert field_for("heaviest", specs).name == "heaviest (field)"


@pytest.mark.parametrize(
    ("bots", "message"),
    [({3: "mine.py"}, "3 is no label"), ({"": "mine.py"}, "is no label"), ({"all": "class"}, "takes one bot, but")],
)
def test_a_bad_mapping_is_refused(bots, message):
    with pytest.raises(InputError, match=message):
        parse_bots(bots)


def test_a_partial_is_named_for_its_function():
    def careful(view, care=1): ...

    partials = [functools.partial(careful, care=2), functools.partial(long_suit.choose, loyalty=2.0)]
    assert [spec.name for spec in parse_bots(partials)] == ["careful", "long_suit"]


def test_the_call_in_the_report_plays_a_labelled_partial_again(monkeypatch):
    def mine(view, place=0):
        return view.moves[place]

    monkeypatch.setattr("chickensim.report.findings.replay_sample", lambda run, jobs: None)
    options = {"rounds": 20, "jobs": 1, "plain": True}
    result = chickensim.tourney({"heaviest": functools.partial(mine, place=-1), "x": "heaviest"}, **options)
    again = eval(reproduction(result._findings)[1], globals(), {"mine": mine})
    assert sorted(result.standings.index) == ["heaviest", "x"] and again.standings.equals(result.standings)
