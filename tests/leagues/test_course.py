"""Two weeks of a course: grades, history, copies, and what each page may show."""

import csv
import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from browser import PHONE, chromium, open_page  # noqa: F401
from enrolling import commands_on, zipped
from isolated import needs_confinement
from pasting import copied
from released.releases import assert_holds

import chickensim
from chickensim.leagues.register import Register
from chickensim.records.unfinished import dealt
from chickensim.store.league_folder import LeagueFolder

ROOT = Path(__file__).parents[2]
TABLE = {"rules": "double-six", "players": 2, "rounds": 280, "seed": 2**62 + 7}
QUICK = {"jobs": 1, "coach": False}
HEAVY = (
    '"""Private words."""\ndef choose(view):\n    id(view)\n    return max(view.moves, key=lambda move: move.points)\n'
)
LIGHT = HEAVY.replace("max", "min")
# In each game's first round it prints its hand, and the one that it saw before, which its scratch folder has kept.
SPY = """
import os, pathlib
def choose(view):
    if view.double == 6 and all(turn.seat != view.seat for turn in view.history):
        kept = pathlib.Path(os.environ["TMPDIR"], "kept")
        print(kept.exists() and kept.read_text(), hand := str(sorted((tile.high, tile.low) for tile in view.hand)))
        kept.write_text(hand)
        assert hand not in GRADED, hand
    return view.moves[0]
"""
# It breaks only by what it remembers of earlier rounds, and by the luck of a draw.
RARE = """
SEEN = []
def lucky(view):
    return 1 / (len(SEEN) < 12 or view.random() > 0.002)
def choose(view):
    SEEN.append(id(view))
    lucky(view)
    return view.choice(view.moves)
"""
NUMBERS = {name: 710_420 + place for place, name in enumerate(["Ana", "Bo", "Cy", "Di", "Spy", "Mole", "Rare", "Nil"])}


def export(path, **sources):
    files = {f"{name} García_{NUMBERS[name]}_assignsubmission_file_/bot.py": code for name, code in sources.items()}
    path.write_bytes(zipped(files))
    return path


def grades(league):
    return {bot["name"].split()[0]: bot["baselines"] for bot in league["bots"]}


def graded_hands(league):
    """Those of the first round of each game, as the spy prints them."""
    with LeagueFolder(league) as folder:
        register = Register(folder.read(), folder, True)
    games = [dealt(register.rules, register.seed_for("graded", "heaviest"), game) for game in range(2 * register.deals)]
    return {str(sorted(hand)) for game in games for hand in game.hands}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """The league's folder, its JSON after each week, and the graded hands."""
    folder = tmp_path_factory.mktemp("course")
    rows = [f"{number},{name} García,Hen {place}" for place, (name, number) in enumerate(NUMBERS.items())]
    (folder / "roster.csv").write_text("\n".join(["match,name,alias", *rows]), encoding="utf-8")
    league, wrapper = folder / "class", "from chickensim.bots.kitchen_table import choose"
    week = export(folder / "1.zip", Ana=HEAVY, Bo=LIGHT, Cy=f"# Mine.\n{HEAVY}", Di=wrapper)
    first = chickensim.league(
        league, week, roster=folder / "roster.csv", baseline="heaviest", **TABLE, **QUICK
    ).to_dict()
    hands = graded_hands(league)
    spies = {"Spy": f"GRADED = ()\n{SPY}", "Mole": f"GRADED = {hands}\n{SPY}"}
    week = export(folder / "2.zip", Ana=HEAVY.replace("points", "pints"), Bo=HEAVY, Di=wrapper, Rare=RARE, **spies)
    return league, first, chickensim.league(league, week, **QUICK).to_dict(), hands


@needs_confinement
def test_entries_that_play_alike_get_one_grade_whoever_else_has_entered(course):
    _, first, second, _ = course
    before, after = grades(first), grades(second)
    assert before["Ana"] == before["Cy"] == after["Cy"] == after["Bo"]
    assert before["Bo"]["heaviest"]["high"] < 0 < before["Ana"]["heaviest"]["high"]
    assert list(before) == [bot["name"].split()[0] for bot in first["bots"]] and "heaviest" not in before
    assert first["played"] == (6 + 4) * 280


@pytest.mark.long
def test_a_grade_is_the_margin_that_a_tournament_measures(tmp_path):
    options = {"rounds": 20_000, "seed": 1, "jobs": 1}
    league = chickensim.league(tmp_path, "variety", baseline="tuned", isolate=False, coach=False, **options)
    grade = league.standings.loc["variety", ["vs_tuned_low", "vs_tuned", "vs_tuned_high"]].tolist()
    truth = chickensim.tourney(["variety", "tuned"], **options | {"rounds": "2m"}).standings.loc["variety", "margin"]
    assert grade[0] < truth < grade[2] < -1 and grade[2] - grade[0] < 0.5


@needs_confinement
def test_each_submission_keeps_its_grade_and_a_broken_one_erases_nothing(course):
    league, first, second, _ = course
    history = second["history"]
    assert [each["baselines"] for each in history["Bo García"]] == [grades(first)["Bo"], grades(second)["Bo"]]
    assert [each["refused"] for each in history["Ana García"]] == [False, True]
    assert grades(second)["Ana"] == grades(first)["Ana"]
    assert [each["name"].split()[0] for each in second["refused"]] == ["Ana", "Mole", "Rare"]
    with (league / "standings.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert sorted(row["name"].split()[0] for row in rows) == sorted(NUMBERS)
    (ana,) = (row for row in rows if row["alias"] == "Hen 0")
    assert (ana["status"], float(ana["vs_heaviest_low"])) == ("ranked", grades(first)["Ana"]["heaviest"]["low"])
    assert "A later submission" in ana["reason"] and "AttributeError" in ana["reason"]


@needs_confinement
def test_nothing_of_the_graded_deals_reaches_a_student(course):
    league, _, second, hands = course
    # The mole has shown that a bot meets these hands, and that they are spelled as they are sought here.
    (reason,) = (each["reason"] for each in second["refused"] if each["name"] == "Mole García")
    assert any(hand in reason for hand in hands)
    assert "one of the graded deals, at <code>bot.py:9</code>" in (league / "feedback/Mole García.html").read_text()
    assert (league / "logs/Spy García.log").read_text().count("[(") > 100
    for path in [*league.glob("feedback/*"), *league.glob("logs/*"), *league.glob("public/*")]:
        assert not any(hand in path.read_text(encoding="utf-8") for hand in hands), path
    saved = json.loads((league / "league.json").read_bytes())["entries"]
    replays = [
        json.loads(each["record"]) for entry in saved for each in (entry["practice"] or {}).get("lost_rounds", ())
    ]
    shown = {
        str(sorted(tuple(map(int, tile.split("-"))) for tile in hand)) for each in replays for hand in each["hands"]
    }
    assert len(replays) >= 12 and not shown & hands


@needs_confinement
def test_the_class_knows_each_other_by_aliases_alone(course):
    league, _, second, _ = course
    assert sorted(path.name for path in (league / "public").iterdir()) == ["index.html", "standings.csv"]
    for path in (league / "public").iterdir():
        text = path.read_text(encoding="utf-8")
        assert all(bot["alias"] in text for bot in second["bots"])
        assert not re.search(r"García|\b71042\d\b|Private words|bot\.py|Error|kitchen_table|heaviest", text)
    for page in league.glob("feedback/*"):
        text = page.read_text(encoding="utf-8")
        assert set(re.findall(r"\w+ García", text)) == {page.stem} and not re.search(r"\b71042\d\b", text)
    teachers = (league / "index.html").read_text(encoding="utf-8")
    assert all(text in teachers for text in ("Nil García", "Hen 3", "Private words", "ZeroDivisionError"))


@needs_confinement
def test_the_teacher_is_told_which_entries_play_alike(course):
    similar = {tuple(pair["names"]): pair["agreement"] for pair in course[1]["similar"]}
    assert similar["Ana García", "Cy García"] == similar["Di García", "kitchen_table"] == 1
    assert not any("Bo García" in names for names in similar)


@needs_confinement
def test_a_student_can_step_through_lost_rounds_and_copy_the_command(course, open_page):  # noqa: F811
    page = open_page(course[0] / "feedback/Ana García.html", PHONE)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert re.search(r"ms a move .* The limit is 10 ms", page.inner_text("#speed"))
    assert "Traceback" in page.inner_text("#fault") and page.locator("#history tbody tr").count() == 2
    assert page.locator("#replays option").count() == 3
    page.click("#replays [data-do=last]")
    assert "heaviest" in page.inner_text("#replays .rv-story")
    assert shlex.split(copied(page))[1:] == commands_on(course[0] / "feedback/Ana García.html")[0]


@needs_confinement
def test_a_saved_position_shows_the_fault_without_isolation_until_it_is_mended(course, write_bot, cli):
    anywhere, isolated = commands_on(course[0] / "feedback/Rare García.html")
    (reason,) = (each["reason"] for each in course[2]["refused"] if each["name"] == "Rare García")
    assert "--isolate" not in anywhere and "--isolate" in isolated
    write_bot("bot", RARE)
    shown = " ".join(cli(*anywhere, status=1).stdout.split())
    assert " ".join(reason.partition("\n")[2].split()) in shown and "in lucky" in shown
    assert chickensim.check(write_bot("bot", RARE.replace("1 / ", "")), position=anywhere[-1], quiet=True)
    for damaged in (anywhere[-1][:-3], anywhere[-1][1:], "", "é"):
        with pytest.raises(chickensim.InputError, match="damaged or cut short"):
            chickensim.check("heaviest", position=damaged)


@pytest.mark.long
@needs_confinement
@pytest.mark.parametrize("isolate", [True, False])
@pytest.mark.parametrize(
    ("source", "fault"),
    [
        (RARE.replace("0.002", "0.0002"), "ZeroDivisionError"),
        (
            "def choose(view):\n    best = max(view.moves, key=lambda m: m.points)\n"
            "    return view.moves[len(view.hand)] if view.yard_size == 0 and len(view.hand) > 8 else best",
            "IndexError",
        ),
        ("def choose(view):\n    while view.rounds_left == 3: pass\n    return view.moves[0]", "took more than 1 s"),
        (
            "class Bot:\n    def choose(self, view): return view.moves[0]\n"
            "    def round_over(self, view): assert view.rounds_left != 2 or len(view.hand) < 6",
            "AssertionError",
        ),
    ],
    ids=["draw", "rare_crash", "hang", "round_over"],
)
def test_every_kind_of_fault_is_reproduced(write_bot, cli, tmp_path, source, fault, isolate):
    options = {"seed": 2**62, "isolate": isolate, "move_timeout": 1, **QUICK}
    (refused,) = chickensim.league(tmp_path / "class", write_bot("bot", source), baseline="heaviest", **options).refused
    assert fault in refused["reason"]
    for command in commands_on(tmp_path / "class/feedback/bot.html") or [None]:
        assert "--position" in command
        shown = " ".join(cli(*command, status=1).stdout.split())
        assert fault in shown and " ".join(refused["reason"].partition("\n")[2].split()) in shown


@pytest.mark.long
def test_a_later_baseline_grades_earlier_submissions_and_a_broken_one_loses_nothing(write_bot, tmp_path):
    folder, options = tmp_path / "class", {"isolate": False, **TABLE, **QUICK}
    for source in (LIGHT, HEAVY, HEAVY + "# Third."):
        chickensim.league(folder, ["blocker", write_bot("mine", source)], **options)
    graded = chickensim.league(folder, baseline=["heaviest", write_bot("other/mine", LIGHT)], **options).to_dict()
    light, heavy, again = (each["baselines"] for each in graded["history"]["mine"])
    assert graded["played"] == 4 * 2 * 280 and heavy == again and light["mine"]["high"] < heavy["mine"]["low"]

    kept = chickensim.league(folder, write_bot("mine", "def choose(view): 1 / 0"), **options).to_dict()
    assert (kept["played"], kept["bots"]) == (0, graded["bots"])
    with pytest.raises(chickensim.InputError, match=r"it grades nobody.*ZeroDivisionError"):
        chickensim.league(folder, baseline=write_bot("bad", "def choose(view): 1 / 0"), **options)
    assert chickensim.league(folder, remove="bad", **options).to_dict() == kept
    assert list(chickensim.league(folder, remove="heaviest", **options).to_dict()["bots"][0]["baselines"]) == ["mine"]


def test_a_fault_against_a_classmate_changes_no_grade(write_bot, tmp_path):
    # It breaks once it is far ahead, as it gets only against a weak classmate.
    picky = HEAVY.replace("id(view)", "assert id(view) and view.total(1 - view.seat) < view.total(view.seat) + 150")
    folder, options = tmp_path / "class", {"isolate": False, **TABLE, **QUICK}
    chickensim.league(folder, write_bot("mine", LIGHT), baseline="tuned", **options)
    alone = chickensim.league(folder, write_bot("mine", picky), **options)
    joined = chickensim.league(folder, write_bot("weak", LIGHT), **options)
    assert (alone.refused, [each["name"] for each in joined.refused]) == ([], ["mine"])
    assert grades(joined.to_dict())["mine"] == grades(alone.to_dict())["mine"] != grades(joined.to_dict())["weak"]
    assert "changes no grade" in (folder / "feedback/mine.html").read_text(encoding="utf-8")


@pytest.mark.long
@needs_confinement
@pytest.mark.skipif(not shutil.which("javac"), reason="Java is not installed")
def test_the_manuals_recipe_for_java(tmp_path):
    recipe = re.search(r"## Java\n.*?```sh\n(.*?)```", (ROOT / "docs/protocol.md").read_text(), re.DOTALL)[1]
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    subprocess.run(["sh", "-ec", recipe.rpartition("chickensim check")[0]], cwd=tmp_path, check=True)
    assert chickensim.check(tmp_path / "mine", isolate=True, players=4, quiet=True)
    (tmp_path / "ana.zip").write_bytes(zipped({path.name: path.read_bytes() for path in (tmp_path / "mine").iterdir()}))
    league = chickensim.league(tmp_path / "class", [tmp_path / "ana.zip", "heaviest"], rounds=200, **QUICK)
    assert (league.refused, league.similar) == ([], [{"names": ["ana", "heaviest"], "agreement": 1}])


def test_a_saved_course_opens_with_its_figures_and_its_position(tmp_path):
    folder = shutil.copytree(ROOT / "tests/fixtures/league-format-2", tmp_path / "class")
    expected = json.loads((folder / "result.json").read_bytes()) | {"out": str(folder), "played": 0}
    assert_holds(chickensim.league(folder, coach=False).to_dict(), expected)
    assert "Your bot" in (folder / "feedback/Bo.html").read_text(encoding="utf-8")
    latest = max(folder.glob("entries/Ana-*/bot.py"), key=lambda path: "SEEN" in path.read_text())
    checked = chickensim.check(latest, position=commands_on(folder / "feedback/Ana.html")[0][-1], quiet=True)
    assert (checked.steps[-1].name, "ZeroDivisionError" in checked.steps[-1].detail) == ("position", True)
