import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from browser import PHONE, chromium, open_page  # noqa: F401
from enrolling import submissions
from isolated import needs_confinement
from pasting import assert_gains, copied, pasted
from processes import wait_until

import chickensim
from chickensim.players.external.confinement import what_is_missing
from chickensim.roster import shipped_imports

FIXTURE = Path(__file__).parents[1] / "fixtures" / "league-format-1"
SEED = 2**62 + 12345
QUICK = {"rounds": 100, "seed": SEED, "jobs": 1, "isolate": False, "coach": False}
HOSTILE = "=<img src=x onerror=alert(1)>"


def plain_bot(move, head=""):
    """`id` does not compile."""
    return f"{head}\ndef choose(view):\n    id(view)\n    return {move}\n"


def figures(league, *ignored):
    content = league if isinstance(league, dict) else league.to_dict()
    return [{key: value for key, value in bot.items() if key not in ("path", *ignored)} for bot in content["bots"]]


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    """A folder with an isolated league of sound and broken entries in it, and what the command printed."""
    folder = tmp_path_factory.mktemp("term")
    sources = {
        "first.py": plain_bot("view.moves[0]", f'"""{HOSTILE}"""\nPRIVATE = "first\'s own code"'),
        f"{HOSTILE}.py": plain_bot("print('<script>x</script>' * 9) or view.choice(view.moves)"),
        "team/bot.py": plain_bot("view.moves[INDEX]", "from helper import INDEX"),
        "team/helper.py": "INDEX = int(open('data/index.txt').read())",
        "team/data/index.txt": "-1",
        "syntax.py": "def choose(view)\n",
        "nameless.py": "x = 1",
        "needy.py": "\nimport first",
        "hangs.py": plain_bot("__import__('time').sleep(60)"),
        "illegal.py": plain_bot("view.hand"),
        "writer.py": plain_bot("view.moves[0]", f"open({str(folder / 'loot')!r}, 'w')"),
        "notes.txt": "Dear teacher",
        "twin.py": plain_bot("view.moves[0]"),
        "twin/bot.py": plain_bot("view.moves[0]"),
    }
    for name, source in sources.items():
        (folder / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "in" / name).write_text(source)
    options = ["--rounds", "100", "--seed", str(SEED), "--move-timeout", "1", "--no-coach", "--json"]
    command = [sys.executable, "-m", "chickensim", "league", "class", "in/*", "heaviest", *options]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return folder, done


@needs_confinement
def test_no_entry_stops_the_others(term):
    folder, done = term
    result = json.loads(done.stdout)
    assert {bot["name"] for bot in result["bots"]} == {"first", HOSTILE, "team", "heaviest"}
    assert result["played"] == 6 * 100
    expected = [
        ("hangs", "hangs.py:4"),
        ("illegal", "not a move from view.moves"),
        ("nameless", "has no function `choose`"),
        ("needy", "No module named 'first', while it was imported (needy.py:2)"),
        ("notes", "neither a .py file nor a program"),
        ("syntax", "syntax.py:1: syntax error"),
        ("twin", "the same name"),
        ("twin", "the same name"),
        ("writer", "PermissionError"),
    ]
    assert [each["name"] for each in result["refused"]] == [name for name, _ in expected]
    for each, (_, reason) in zip(result["refused"], expected, strict=True):
        assert reason in each["reason"]
    assert not (folder / "loot").exists()
    assert "<script>" not in done.stderr


@needs_confinement
def test_the_csv_has_a_row_and_a_path_for_every_entry(term):
    with (term[0] / "class/standings.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert {row["path"] for row in rows} == {"heaviest", *(f"in/{path.name}" for path in (term[0] / "in").iterdir())}
    assert [row["status"] for row in rows] == ["ranked"] * 4 + ["refused"] * 9
    assert f"'{HOSTILE}" in [row["name"] for row in rows]
    assert float(rows[0]["margin"]) == json.loads(term[1].stdout)["bots"][0]["margin"]["mean"]


@needs_confinement
def test_pages_keep_text_as_text_and_give_away_no_seed_and_no_code(term, open_page):  # noqa: F811
    league = term[0] / "class"
    pages = {path.stem: path for path in [league / "index.html", *league.glob("feedback/*")]}
    assert len(pages) == 1 + 11
    assert str(SEED) not in (league / "standings.csv").read_text()
    for path in pages.values():
        assert not any(secret in path.read_text() for secret in (str(SEED), "own code", "<img", "<script>x"))
    texts = {}
    for name in ("index", "first", "hangs", next(name for name in pages if "onerror" in name)):
        page = open_page(pages[name], PHONE)
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE[0]
        texts[name[:5]] = page.inner_text("body")
    assert texts["index"].count(HOSTILE) >= 3
    assert all(part in texts["first"] for part in ("of 4", "first.py:4", "heaviest", "team"))
    assert "hangs.py:4" in texts["hangs"]
    assert "<script>x</script>" in texts["_img_"]


@needs_confinement
def test_the_grid_paints_only_clear_pairs_and_keeps_its_names_in_view(term, open_page):  # noqa: F811
    page = open_page(term[0] / "class/index.html", (240, 600))
    # Five deals prove nothing.
    assert (page.locator(".grid .unclear").count(), page.locator(".grid td[style]").count()) == (12, 0)
    name = page.locator(".grid tbody th").first
    left = name.bounding_box()["x"]
    assert page.locator("#pairs .scrolls").evaluate("(box) => (box.scrollLeft = 999, box.scrollLeft)") > 0
    assert name.bounding_box()["x"] == left


@pytest.mark.long
@needs_confinement
def test_the_standings_are_the_same_in_any_order_of_arrival(term, tmp_path):
    entries = [term[0] / "in" / name for name in ("team", f"{HOSTILE}.py", "first.py")]
    chickensim.league(tmp_path / "late", entries[:2], rounds=100, seed=SEED, jobs=1, coach=False)
    late = chickensim.league(tmp_path / "late", ["heaviest", *entries], jobs=1, coach=False)
    assert late.played == 5 * 100
    assert figures(late) == figures(json.loads(term[1].stdout))


@pytest.mark.long
@needs_confinement
def test_the_coach_advises_an_entrant_from_inside_its_confinement(write_bot, tmp_path, open_page):  # noqa: F811
    loot = tmp_path / "loot"
    bot = write_bot("light", f"""
        import contextlib
        with contextlib.suppress(OSError):
            open({str(loot)!r}, "w").close()

        def choose(view):
            return view.moves[0]
    """)  # fmt: skip
    alone = chickensim.league(tmp_path / "class", bot, jobs=1)
    assert alone.to_dict()["bots"][0]["margin"] == {"mean": None, "low": None, "high": None}
    assert not loot.exists()
    page = open_page(tmp_path / "class/feedback/light.html", PHONE)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert_gains(page.inner_text("#gain"), pasted(bot, copied(page)), bot)


@pytest.mark.long
@needs_confinement
def test_an_entry_that_is_slow_at_every_move_is_refused_until_it_is_given_time(write_bot, tmp_path):
    bot = write_bot("slow", plain_bot("time.sleep(0.02 * (view.double == 9)) or view.moves[0]", "import time"))
    options = {"jobs": 1, "coach": False, "move_timeout": 0.5}
    [refused] = chickensim.league(tmp_path / "class", bot, players=2, mean_move_time=1e-6, **options).refused
    assert "more than 1e-06 s a move on average" in refused["reason"]
    assert not chickensim.league(tmp_path / "class", mean_move_time=1, **options).refused


def test_a_changed_entry_plays_only_its_own_pairs_and_a_withdrawal_nothing(write_bot, tmp_path):
    folder, mine = tmp_path / "class", write_bot("mine", plain_bot("view.moves[0]", "print('old')"))
    without = chickensim.league(folder, ["heaviest", "blocker"], **QUICK)
    first = chickensim.league(folder, mine, **QUICK)
    assert (without.played, first.played, chickensim.league(folder, mine, **QUICK).played) == (100, 200, 0)

    write_bot("mine", plain_bot("max(view.moves, key=lambda move: move.points)", "print('new')"))
    second = chickensim.league(folder, mine, **QUICK)
    assert second.played == 200
    assert second.head_to_head.loc["heaviest", "blocker"] == first.head_to_head.loc["heaviest", "blocker"]
    assert second.standings.loc["mine", "margin"] == pytest.approx(second.head_to_head.loc["mine"].sum() / 2)
    assert second.standings.loc["mine", "margin"] > first.standings.loc["mine", "margin"] + 5
    assert set((folder / "logs/mine.log").read_text().split()) == {"new"}

    after = chickensim.league(folder, remove="mine", coach=False)
    assert (after.played, figures(after)) == (0, figures(without))
    assert not list(folder.glob("*/mine*"))


@pytest.mark.long
@needs_confinement
def test_an_entry_is_played_again_once_a_shipped_bot_that_it_imports_has_changed(write_bot, tmp_path, monkeypatch):
    wrapper = write_bot("wrapper", plain_bot("variety.choose(view)", "from chickensim.bots import variety"))
    others = [write_bot(name, plain_bot(f"view.moves[{index}]")) for name, index in (("first", 0), ("last", -1))]
    options, files = {**QUICK, "isolate": True}, shipped_imports.installed_files()
    # An entry that calls only what 0.1.0 shipped would go on with that.
    files["variety.py"] += b"# Later than 0.1.0."
    monkeypatch.setattr(shipped_imports, "installed_files", lambda: files)
    assert chickensim.league(tmp_path / "club", [wrapper, *others], **options).played == 300
    Path(wrapper).unlink()
    assert chickensim.league(tmp_path / "club", **options).played == 0
    files["variety.py"] += b" Other moves."
    assert [chickensim.league(tmp_path / "club", **options).played for _ in range(2)] == [200, 0]


def test_an_entry_that_is_not_isolated_may_import_a_shipped_bot(write_bot, tmp_path):
    wrapper = write_bot("wrapper", plain_bot("variety.choose(view)", "from chickensim.bots import variety"))
    league = chickensim.league(tmp_path / "club", [wrapper, "heaviest"], **QUICK)
    assert (league.refused, league.played) == ([], 100)


def test_a_fault_in_a_late_pair_takes_all_that_entrys_results_away(write_bot, tmp_path):
    # Only against other bots does it fall so far behind.
    rare = write_bot(
        "rare", plain_bot("view.moves[99 * (view.total(view.seat) > 4 * min(map(view.total, range(4))) + 220)]")
    )
    options = QUICK | {"rounds": 3000}
    with_it = chickensim.league(tmp_path / "with", ["heaviest", "blocker", rare], **options)
    assert [each["name"] for each in with_it.refused] == ["rare"]
    assert with_it.played > 3000
    assert figures(with_it) == figures(chickensim.league(tmp_path / "without", ["heaviest", "blocker"], **options))


@pytest.mark.long
def test_it_survives_a_kill(write_bot, tmp_path):
    gate = tmp_path / "gate"
    pause = f"os.path.exists({str(gate)!r}) and view.total(0) != view.total(1) and time.sleep(0.0005)"
    bots = ["heaviest", "blocker", write_bot("slow", plain_bot(f"{pause} or view.moves[0]", "import os, time"))]
    gate.touch()
    options = ["--rounds", "2000", "--seed", str(SEED), "--no-isolate", "--no-coach", "--jobs", "1"]
    command = [sys.executable, "-m", "chickensim", "league", tmp_path / "killed", *bots, *options]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        saved = tmp_path / "killed/league.json"
        try:
            wait_until(lambda: saved.exists() and json.loads(saved.read_text())["pairs"])
            with pytest.raises(chickensim.InputError, match="another process"):
                chickensim.league(tmp_path / "killed")
        finally:
            process.kill()
    gate.unlink()
    resumed = chickensim.league(tmp_path / "killed", isolate=False, jobs=2, coach=False)
    assert 0 < resumed.played <= 2 * 2000
    assert figures(resumed) == figures(chickensim.league(tmp_path / "whole", bots, **QUICK | {"rounds": 2000}))


def test_a_saved_league_opens_and_goes_on(tmp_path):
    folder = shutil.copytree(FIXTURE, tmp_path / "class")
    published = (folder / "standings.csv").read_text()
    opened = chickensim.league(folder, coach=False)
    for row in csv.DictReader(published.splitlines()):
        if row["status"] == "ranked":
            assert opened.standings.loc[row["name"], "margin_low"] == pytest.approx(float(row["margin_low"]))
    assert (opened.played, [each["name"] for each in opened.refused]) == (0, ["cy"])
    assert what_is_missing() or "ms a move" in (folder / "feedback/ada.html").read_text(encoding="utf-8")

    copy = shutil.copy(next(folder.glob("entries/ada-*/ada.py")), tmp_path)
    chickensim.league(folder, remove="ada", coach=False)
    again = chickensim.league(folder, copy, isolate=False, jobs=1, coach=False)
    # The saved entry played as plain Python, and the same file now compiles.
    assert (again.played, figures(again, "compiled")) == (2 * 100, figures(opened, "compiled"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rounds": 300}, "plays 100 rounds a pair"),
        ({"seed": 1}, "has another seed"),
        ({"players": 3}, "plays texas, 4 players"),
        ({"rules": "trains"}, "plays texas"),
        ({"set": {"arms": 4}}, "plays texas"),
        ({"remove": ["bo", "adda"]}, "Did you mean 'ada'"),
        ({"bots": ["heaviest", "absent.py"]}, "there is no bot 'absent.py'"),
        ({"bots": [len]}, "an entry is a file"),
        ({"mean_move_time": 0}, "--mean-move-time must be"),
    ],
)
def test_bad_input_changes_nothing(tmp_path, options, message):
    folder = shutil.copytree(FIXTURE, tmp_path / "class")
    with pytest.raises(chickensim.InputError, match=message):
        chickensim.league(folder, **options)
    assert (folder / "league.json").read_bytes() == (FIXTURE / "league.json").read_bytes()
    assert len(list(folder.glob("entries/*"))) == len(list(FIXTURE.glob("entries/*")))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 1', '"format": 9', "Upgrade chickensim"),
        ('"stem": "ada"', '"stem": "../ada"', "damaged"),
        ('"pairs"', "", "damaged"),
        ('"engine_version": ', '"engine_version": 9', "plays differently"),
        ('"ada.py": "', '"ada.py": "0', "copy of ada"),
    ],
)
def test_a_folder_that_cannot_be_played_says_why(tmp_path, old, new, message):
    manifest = shutil.copytree(FIXTURE, tmp_path / "class") / "league.json"
    manifest.write_text(manifest.read_text().replace(old, new))
    with pytest.raises(chickensim.InputError, match=message):
        chickensim.league(manifest.parent, "heaviest", isolate=False, jobs=1)


def test_a_folder_of_other_things_is_not_taken_for_a_league(write_bot, tmp_path):
    with pytest.raises(chickensim.InputError, match="neither a league nor empty"):
        chickensim.league(tmp_path, write_bot("mine", ""))
    with pytest.raises(chickensim.InputError, match="there is no league"):
        chickensim.league(tmp_path / "new")


def test_a_folder_must_be_one_bot_and_no_way_to_other_files(write_bot, tmp_path):
    for name in ("two/a", "two/b", "linked/bot", "based/bot"):
        write_bot(name, "import base\ndef choose(view): ...")
    write_bot("based/base", "def choose(view): ...")
    (tmp_path / "linked/data").symlink_to(write_bot("secret.txt", "hush"))
    two, linked, based = (
        each.entry for each in submissions([tmp_path / name for name in ("two", "linked", "based")], tmp_path / "class")
    )
    assert "2 files that could be the bot" in two.reason
    assert "a link to something outside" in linked.reason
    assert (based.name, based.shown, list(based.files)) == ("based", "based/bot.py", ["base.py", "bot.py"])
