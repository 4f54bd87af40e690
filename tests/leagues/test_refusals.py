"""Who is refused, what a refusal keeps, and what the entry's page then says."""

import json
import os
import re
import shlex
import signal
from pathlib import Path

import pytest
from enrolling import commands_on
from isolated import needs_confinement
from processes import ending, running, wait_until

import chickensim

QUICK = {"rounds": 100, "seed": 2**62, "jobs": 1, "coach": False}
BOT = "def choose(view):\n    id(view)\n    return view.moves[0]\n"
SMALL = ["--rules", "ours.toml", "--players", 2]


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    folder = tmp_path_factory.mktemp("term") / "Ms Smith"
    sources = {
        "in/sound/bot.py": f"import numpy, os\nprint(os.getcwd(), numpy.__file__, __file__)\n{BOT}",
        "in/sound/try_it.py": "import bot\ndef choose(view): ...",
        "in/caf\udce9/m\udce9.py": f"'''\\udce9'''\n{BOT}",
        "in/bad\udce9.py": "def choose(view):\n    return id(view) / 0",
        "in/slow.py": BOT.replace(
            "id(view)", "end = time.process_time() + 0.003\n    while time.process_time() < end: pass"
        ),
        "in/sleepy.py": BOT.replace("id(view)", "time.sleep(0.003)"),
        "in/fussy.py": BOT.replace("id(view)", "assert id(view) and view.rules.toes == 3"),
        "in/rare.py": BOT.replace("id(view)", "assert id(view) and view.random() > 0.0005"),
        "in/needy.py": f"import sound\n{BOT}",
        "in/dicey.py": "import os\n" + BOT.replace("id(view)", "os.urandom(1)"),
        "in/importer.py": "from numpy import nothing",
        "in/two/a.py": BOT,
        "in/two/b.py": BOT,
        "model.py": "'''The model answer.'''\n" + BOT,
        "ours.toml": 'base = "double-six"\ntoes = 2\ngame_length = 5',
    }
    for name, source in sources.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("import time\n" * ("time." in source) + source)
    (folder / "in/eve.py").symlink_to("../model.py")
    (folder / "in/loop.py").symlink_to("loop.py")
    options = QUICK | {"rounds": 1000, "rules": folder / "ours.toml", "players": 2, "mean_move_time": 0.001}
    return folder, chickensim.league(folder / "class", sorted((folder / "in").iterdir()), **options)


@pytest.mark.long
@needs_confinement
def test_each_is_refused_for_its_own_fault_and_the_file_that_plays_is_shown(term):
    folder, league = term
    assert league.standings["file"].to_dict() == {"sound": "bot.py", "caf?": "m?.py"}
    assert "bot.py" in repr(league) and "<code>bot.py</code>" in (folder / "class/feedback/sound.html").read_text()
    assert repr(league).startswith("ours.toml, 2 players")
    reasons = {
        "bad?": "ZeroDivisionError",
        "dicey": "os.urandom",
        "eve": "is a link",
        "fussy": "AssertionError",
        "importer": "ImportError",
        "loop": "is a link",
        "needy": "No module named 'sound'",
        "rare": "AssertionError",
        "sleepy": "0.001 s a move on average",
        "slow": "0.001 s a move on average",
        "two": "a.py, b.py",
    }
    assert [each["name"] for each in league.refused] == list(reasons)
    assert all(reasons[each["name"]] in each["reason"] for each in league.refused)
    json.dumps(league.to_dict(), ensure_ascii=False).encode()


@pytest.mark.long
@needs_confinement
def test_no_page_shows_a_path_of_the_teachers_or_what_a_link_leads_to(term):
    pages = {page.stem: page.read_text() for page in (term[0] / "class").rglob("*.html")}
    for text in pages.values():
        assert not re.search(
            r"(?<![\w<…])/[\w.-]+/|Smith|model answer",
            re.sub("(?s)<script>.*?</script>", "", text.partition("<body>")[2]),
        )
    assert "…/own …/__init__.py …/bot.py" in pages["sound"]


@pytest.mark.long
@needs_confinement
@pytest.mark.parametrize(
    ("name", "takes_isolation"),
    [("slow", False), ("rare", False), ("fussy", False), ("sleepy", True)],
)
def test_the_commands_on_its_page_show_the_fault(term, cli, name, takes_isolation):
    folder, league = term
    (reason,) = (each["reason"] for each in league.refused if each["name"] == name)
    anywhere, isolated = commands_on(folder / f"class/feedback/{name}.html")
    for command in [isolated] if takes_isolation else [anywhere, isolated]:
        assert reason.splitlines()[0].partition(": about")[0] in cli(*command, cwd=folder / "in", status=1).stdout


def test_a_refusal_sets_results_aside_and_lifting_it_loses_none(write_bot, tmp_path):
    gate, folder, options = tmp_path / "gate", tmp_path / "class", QUICK | {"isolate": False}
    # With the gate shut it qualifies, and then breaks in a pair, whose deals are other ones.
    check = f"assert not os.path.exists({str(gate)!r}) or view._table.game_key in KEYS"
    head = "import os\nfrom chickensim.engine.stream import derive\nKEYS = {derive(1, deal) for deal in range(999)}\n"
    mine = write_bot("mine", head + BOT.replace("id(view)", check))
    before = chickensim.league(folder, ["heaviest", mine], **options)
    gate.touch()
    saved = json.loads((folder / "league.json").read_text())
    saved["entries"][1]["state"] = "new"
    (folder / "league.json").write_text(json.dumps(saved))
    refused = chickensim.league(folder, "blocker", **options)
    assert [each["name"] for each in refused.refused] == ["mine"]
    assert commands_on(folder / "feedback/mine.html")[0][:3] == ["check", "mine.py", "--position"]
    gate.unlink()
    with pytest.raises(chickensim.InputError, match="'blocker' is no refused entry"):
        chickensim.league(folder, retry="blocker", **options)
    lifted = chickensim.league(folder, retry="mine", **options)
    assert (lifted.refused, lifted.played) == ([], 100)
    assert lifted.head_to_head.loc["mine", "heaviest"] == before.head_to_head.loc["mine", "heaviest"]


def test_labels_name_entries_and_last(tmp_path):
    options = QUICK | {"isolate": False}
    chickensim.league(tmp_path / "class", {"blocker": "heaviest", "mine": "long_suit:loyalty=2"}, **options)
    again = chickensim.league(tmp_path / "class", **options)
    assert (again.played, again.standings["file"].to_dict()) == (0, {"blocker": "heaviest.py", "mine": "long_suit.py"})
    assert chickensim.league(tmp_path / "class", {"mine": "long_suit:loyalty=3"}, **options).played == 100


@pytest.mark.long
@needs_confinement
def test_the_command_after_ctrl_c_keeps_the_options_and_a_later_call_clears_up_after_a_kill(
    write_bot, tmp_path, monkeypatch
):
    (temporary := tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    write_bot("mine", f"import time\ntime.sleep(20)\n{BOT}")
    options = ["--rounds", "100", "--jobs", "1", "--no-coach", "--json"]
    for stop in (signal.SIGINT, signal.SIGKILL):
        with running(tmp_path, "league", "class", "mine.py", *options) as process:
            wait_until(lambda: any("mine.py" in names for _, _, names in os.walk(temporary)))
            if stop == signal.SIGINT:
                process.send_signal(stop)
                assert shlex.split(ending(process, 130)[1].splitlines()[-1]) == [
                    "chickensim",
                    "league",
                    "class",
                    *options,
                ]
            else:
                process.workers()[0].send_signal(signal.SIGSTOP)
    assert list(temporary.rglob("mine.py"))
    for name in (".draft", "entries/gone-0123abcd/gone.py", "feedback/gone.html", "entries/mine-0123abcd/mine.py"):
        write_bot(f"class/{name}", "left by a kill")
    with running(tmp_path, "league", "class", "heaviest", "--remove", "mine", *options) as process:
        ending(process)
    assert not list(temporary.iterdir())
    left = {path.relative_to(tmp_path / "class").as_posix() for path in Path(tmp_path, "class").rglob("*.*")}
    pages = {"index.html", "standings.csv", "public/index.html", "public/standings.csv", "feedback/heaviest.html"}
    assert left - {".lock"} == {"league.json", *pages}
