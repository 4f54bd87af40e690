"""A roster is read, and ties what is handed in to students. Nothing is played here."""

import csv
import os

import pytest
from enrolling import zipped

import chickensim
from chickensim.leagues import api
from chickensim.leagues.class_list import owners_of, read_class_list
from chickensim.store.league_folder import Student

CLEAN = 'match,name,alias\n10423,"García, Ana",Hen\n10424,Bo,Fox\n'
STUDENTS = [Student("10423", "García, Ana", "Hen"), Student("10424", "Bo", "Fox")]
BOT = "def choose(view):\n    return view.moves[0]  # {}\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.replace("10423", "1.0423E+04").encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        "sep=;\nMatch; Name ;ALIAS\n10423;García, Ana;Hen\n;;\n10424.0;Bo;Fox;\n".encode("cp1252"),
        "match\tname\talias\n10423\tGarcía, Ana\tHen\n10,424\tBo\xa0\tFox".encode("utf-16"),
        'Class 7b\n\n,email,alias,name,match\n0,@,Hen, "García, Ana",10423\n1,,Fox,Bo,10424\n1,,Fox,Bo,10424'.encode(),
    ],
)
def test_it_is_read_as_spreadsheets_save_it(tmp_path, content):
    (tmp_path / "roster.csv").write_bytes(content)
    assert read_class_list(tmp_path / "roster.csv") == STUDENTS


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("match,", "id,", "needs a row of headings"),
        ("alias", "Aliases", ":1: there is a column 'aliases'. Did you mean 'alias'"),
        ("alias", "name", ":1: there are two columns called name"),
        ("10424", "010423", ":3: the match '010423' is on line 2 too"),
        ("Fox", "hen", ":3: the alias 'hen' is on line 2 too"),
        ("Bo", '"García, Ana"', ":3: the name 'García, Ana' is on line 2 too"),
        ("10424", "", ":3: this row has no match"),
        ("10424", "1.04E+11", ":3: a spreadsheet may have rounded"),
        ('"', "", ":2: this row has too many cells"),
        (",Fox\n", ',"Fox\n10425,Cy,Owl', ":4: .*quot"),
        (CLEAN, "match,name", "lists 0 students"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, old, new, message):
    (tmp_path / "roster.csv").write_text(CLEAN.replace(old, new), encoding="utf-8")
    with pytest.raises(chickensim.InputError, match=message):
        read_class_list(tmp_path / "roster.csv")


@pytest.mark.parametrize(
    ("names", "matches", "expected"),
    [
        (["diana.py"], ["ana", "diana"], ["diana"]),
        (["ana_maria.py"], ["ana", "Ana María"], ["Ana María"]),
        (["garciaana_10423_9981_bot.py"], ["García"], ["García"]),
        (["garciaana_10423_9981_bot.py"], ["García Ana", "ana"], ["García Ana"]),
        (["garciaana_10423_9981_bot.py"], ["1042", "0423"], []),
        (["garciaana_10423_9981_10424.py"], ["10424", "9981", "10423"], ["10423"]),
        (["garciaana_10423_9981_s777.py"], ["777"], ["777"]),
        (["s00123.py"], ["123"], ["123"]),
        (["bot.py", "ana"], ["ana"], ["ana"]),
        (["bot.py", "handed-in"], ["ed"], []),
        (["ana_and_bo.py"], ["ana", "bo"], ["ana", "bo"]),
    ],
)
def test_whose_a_file_is(names, matches, expected):
    students = [Student(match, f"student {match}") for match in matches]
    assert [student.match for student in owners_of(names, students).students] == expected


@pytest.fixture
def course(tmp_path, monkeypatch):
    """course(*files, **options) makes a call in which every new entry is admitted unseen."""

    def admit_all(register, jobs, coach):
        for entry in register.in_state("new"):
            entry.state = "admitted"
        register.save()
        return 0

    monkeypatch.setattr(api, "_catch_up", admit_all)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "roster.csv").write_text(CLEAN, encoding="utf-8")
    return lambda *files, **options: chickensim.league("class", files, isolate=False, **options)


def export(name, day=1, **marks):
    """Moodle's, in which each student, such as `Ana_10423`, has a bot with this mark in it."""
    with open(name, "wb") as file:  # noqa: PTH123
        file.write(
            zipped({f"{who}_assignsubmission_file_/bot.py": BOT.format(mark) for who, mark in marks.items()}, day)
        )
    return name


def paths(league):
    return {name: [each["path"].split("/")[0] for each in own] for name, own in league.to_dict()["history"].items()}


def test_strangers_and_absentees_are_listed_until_the_roster_is_mended(course, tmp_path):
    league = course(export("w1.zip", Ana_10423=1, Cy_10999=1), "heaviest", roster="roster.csv")
    for listed in (league, course()):
        assert (listed.missing, [each["name"] for each in listed.unmatched]) == (
            ["Bo"],
            ["Cy_10999_assignsubmission_file_"],
        )
    assert "Nothing from: Bo" in repr(league) and "Not entered: w1.zip/Cy_10999" in repr(league)
    with (tmp_path / "class/standings.csv").open(encoding="utf-8") as file:
        rows = [(row["alias"], row["status"]) for row in csv.DictReader(file)]
    assert rows == [("Hen", "ranked"), ("heaviest", "ranked"), ("Fox", "missing"), ("", "unmatched")]
    (tmp_path / "roster.csv").write_text(CLEAN.replace("10424", "10999"), encoding="utf-8")
    league = course("w1.zip", roster="roster.csv")
    assert (league.missing, league.unmatched, len(league.standings)) == ([], [], 3)


def test_a_student_has_one_entry_the_latest(course, write_bot):
    weeks = export("w2.zip", 8, Ana_10423=2), export("w1.zip", 1, Ana_10423=1, Bo_10424=1)
    assert paths(course(*weeks, roster="roster.csv")) == {"García, Ana": ["w2.zip"], "Bo": ["w1.zip"]}
    write_bot("late/10424.py", BOT.format("mended"))
    write_bot("late/10424 report.pdf", "%PDF")
    os.utime("late/10424 report.pdf", (2**31, 2**31))
    assert paths(course("late/*"))["Bo"] == ["w1.zip", "late"]
    # Repeating a command brings nothing old back, but a student may go back to an earlier bot.
    assert paths(course(*weeks))["Bo"] == ["w1.zip", "late"]
    write_bot("again/10424/bot.py", BOT.format(1))
    assert paths(course("again/*"))["Bo"] == ["w1.zip", "late", "again"]


def test_an_export_undoes_no_email_unless_it_has_changed_and_the_way_back_works(course, write_bot, capsys):
    course(export("w1.zip", Ana_10423=1, Bo_10424=1), roster="roster.csv")
    write_bot("late/10424.py", BOT.format("mended"))
    course("late/10424.py")
    assert paths(course(export("w2.zip", 28, Bo_10424=1)))["Bo"] == ["w1.zip", "late"]
    assert paths(course(export("w3.zip", Bo_10424=2)))["Bo"] == ["w1.zip", "late", "w3.zip"]
    assert paths(course("late/10424.py"))["Bo"][-1] == "w3.zip"
    assert capsys.readouterr().err.endswith("give it with --retry Bo\n")
    assert paths(course("late/10424.py", retry="Bo"))["Bo"][-1] == "late"


@pytest.mark.parametrize("options", [{"roster": "roster.csv"}, {}])
def test_an_old_export_brings_nothing_back_but_a_new_one_may(course, options):
    for week, mark in enumerate([1, 1, 2], 1):
        course(export(f"w{week}.zip", Bo_10424=mark), **options)
    assert paths(course("w1.zip"))["Bo"] == ["w2.zip", "w3.zip"]
    assert paths(course(export("w4.zip", Bo_10424=1)))["Bo"] == ["w2.zip", "w3.zip", "w4.zip"]


@pytest.mark.parametrize("other", ["Bo Li Wang", "Bo Lindqvist"])
def test_somebody_who_is_not_listed_takes_no_students_place(course, tmp_path, other):
    (tmp_path / "roster.csv").write_text("match,name\nBo Li,Bo")
    course(export("w1.zip", **{"Bo Li_1": 1, f"{other}_2": 2}), roster="roster.csv")
    league = course(export("w2.zip", **{f"{other}_7": 2}))
    assert paths(league) == {"Bo": ["w1.zip"]} and league.standings["path"].iloc[0].startswith("w1.zip/Bo Li_1")
    assert league.unmatched and not course("w2.zip", remove=league.unmatched[0]["path"]).unmatched


@pytest.mark.parametrize("stranger", ["Ana García Ortiz_2", "Pedro García_2"])
def test_a_stranger_is_not_taken_for_a_student_who_has_handed_in_nothing(course, tmp_path, stranger):
    (tmp_path / "roster.csv").write_text("match,name\ngarcia,Ana García\nLi,Bo Li", encoding="utf-8")
    (tmp_path / "w0.zip").write_bytes(zipped({"libo_10424_9981_bot.py": BOT}))
    league = course("w0.zip", export("w1.zip", **{stranger: 1}), roster="roster.csv")
    assert (list(league.standings.index), league.missing, len(league.unmatched)) == (["Bo Li"], ["Ana García"], 1)
    course(remove=league.unmatched[0]["path"])
    assert course(roster="roster.csv").missing == ["Ana García"]
    # If it is hers after all, the advice lets it in.
    (tmp_path / "roster.csv").write_text(f"match,name\n{stranger[:-2]},Ana García\nLi,Bo Li", encoding="utf-8")
    assert course("w1.zip", roster="roster.csv").missing == []


def test_a_later_roster_makes_no_two_people_one(course, write_bot, tmp_path):
    course(write_bot("ana", BOT), write_bot("diana", BOT), export("w1.zip", **{"Wei Li_1": 1, "Wei Chen_2": 2}))
    (tmp_path / "roster.csv").write_text("match,name\nana,Ana\nWei,Wei")
    assert set(course(roster="roster.csv").standings.index) == {"Ana", "diana", "Wei Li", "Wei Chen"}
    assert (tmp_path / "class/feedback/Ana.html").exists()


def test_a_mended_roster_leaves_no_classmates_name_on_a_page_and_brings_nobody_back(course, write_bot, tmp_path):
    files = write_bot("10423.ipynb", "{}"), export("w1.zip", Cy_10425=1)
    (tmp_path / "roster.csv").write_text("match,name\n10424,Ana\n10423,Bo\n10425,Cy")
    course(*files, roster="roster.csv", remove=["Cy", "Ana"])
    (tmp_path / "roster.csv").write_text("match,name\n10423,Di\n10424,Bo\n10425,Cyrus")
    league = course(*files, roster="roster.csv")
    assert (list(paths(league)), len(paths(league)["Di"]), league.missing) == (["Di"], 1, ["Bo"])
    assert "Di cannot be entered" in (tmp_path / "class/feedback/Di.html").read_text()


def test_a_baseline_is_removed_only_when_it_is_meant(course, monkeypatch):
    def baselines(*files, **options):
        return [column for column in course(*files, **options).standings if column.startswith("vs_")][::3]

    monkeypatch.setattr(api, "publish", lambda register, league: None)
    assert baselines("heaviest", baseline=["heaviest", "blocker"], remove="blocker") == ["vs_heaviest"]
    assert baselines(remove="heaviest") == ["vs_heaviest"]
    with pytest.raises(chickensim.InputError, match="is called baseline/heaviest"):
        course(remove="heaviest")
    assert baselines(remove="baseline/heaviest") == []
    course("blocker")
    assert baselines(remove="blocker", baseline="blocker") == ["vs_blocker"]


def test_a_match_that_fits_two_people_enters_neither(course, tmp_path):
    (tmp_path / "roster.csv").write_text("match,name\nWei,Wei\nAna,Ana")
    league = course(export("w1.zip", Wei_1=1, Wei_2=2, Ana_3=3, Diana_4=4), roster="roster.csv")
    assert [each["name"].split("_")[0] for each in league.unmatched] == ["Wei", "Wei", "Diana"]
    assert (league.missing, list(league.standings["path"])) == (["Wei"], ["w1.zip/Ana_3_assignsubmission_file_"])


@pytest.mark.parametrize("options", [{"roster": "roster.csv"}, {}])
def test_a_withdrawal_is_not_undone_by_the_export(course, options, capsys):
    course(export("w1.zip", Ana_10423=1, Bo_10424=1), **options)
    for league in (course("w1.zip", remove="Bo"), course("w1.zip", remove="Bo"), course("w1.zip")):
        assert ("Bo" not in league.standings.index, league.missing) == (True, [])
    assert capsys.readouterr().err.count("is left out") == 3
    assert "Bo" in course("w1.zip", retry="Bo").standings.index
    course(remove="Bo")
    assert "Bo" in course(export("w2.zip", Bo_10424=2)).standings.index


def test_a_file_that_is_named_beside_its_withdrawal_stays_out(course, write_bot):
    files = [write_bot(name, BOT) for name in ("ana", "gus")]
    course(*files)
    assert list(course(*files, remove="gus").standings.index) == ["ana"]


def test_a_later_roster_renames_entries_and_hides_those_that_it_lacks(course, write_bot, tmp_path):
    course(*(write_bot(name, BOT) for name in ("s10423", "s10999")))
    league = course(roster="roster.csv")
    assert {bot["name"]: bot["alias"] for bot in league.to_dict()["bots"]} == {
        "García, Ana": "Hen",
        "s10999": "entrant 2",
    }
    assert len(list(tmp_path.glob("class/feedback/*"))) == 2 and not (tmp_path / "class/feedback/s10423.html").exists()


def test_without_a_roster_no_platforms_number_is_published(course, write_bot, tmp_path):
    write_bot("in/Cy_10777_assignsubmission_file_/bot.py", BOT)
    write_bot("in/libo_10424_9981_bot.py", BOT)
    course("in/*")
    with (tmp_path / "class/public/standings.csv").open() as file:
        assert [row["name"] for row in csv.DictReader(file)] == ["Cy", "libo"]
