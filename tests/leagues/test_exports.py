"""What a learning platform exports is read into entries."""

import stat
import unicodedata
import zipfile

import pytest
from enrolling import submissions, zipped

import chickensim
from chickensim.leagues import archives
from chickensim.leagues import submissions as reading
from chickensim.store.league_folder import Student

BOT = b"def choose(view):\n    return view.moves[0]\n"
OTHER = BOT.replace(b"0", b"-1")
ANA, BO = "Ana García_10423_assignsubmission_file_", "Bo Li_10424_assignsubmission_file"
STUDENTS = [Student("10423", "Ana"), Student("10424", "Bo")]


@pytest.fixture
def read(tmp_path):
    """read(files) gives each entry's files by its name, or else the reason for its refusal."""

    def read(files, name="week.zip", students=()):
        (tmp_path / name).write_bytes(files if isinstance(files, bytes) else zipped(files))
        found = submissions(tmp_path / name, tmp_path / "class", students)
        assert {path.name for path in tmp_path.rglob("*")} == {name, "class", ".lock"}
        return {each.entry.name: each.entry.reason or dict(each.files) for each in found}

    return read


@pytest.mark.parametrize(
    "files",
    [
        {f"{ANA}/bot.py": BOT},
        {f"{ANA}_bot.py".replace("__", "_"): BOT},
        {f"export/week 1/{ANA}/bot.py": BOT, f"__MACOSX/{ANA}/._bot.py": b"\0", f"export/{ANA}/.DS_Store": b""},
        {f"{ANA}\\bot.py": BOT},
        {unicodedata.normalize("NFD", f"{ANA}/bot.py"): BOT},
        {f"{ANA}/project/src/bot.py": BOT, f"{ANA}/project/docs/notes.txt": b"", f"{ANA}/project/setup.py": b""},
        {f"{ANA}/code.zip": zipped({"bot.py": BOT}), f"{ANA}/plot.py": b"x = 1", f"{ANA}/analysis.ipynb": b"{}"},
        {f"{ANA}/mine.ZIP": zipped({"mine/bot.py": BOT, "__MACOSX/mine/._bot.py": b"\0", "mine/.git/HEAD": b""})},
        {f"{ANA}/report.pdf": b"%PDF", f"{ANA}/a.zip": zipped({"b.zip": zipped({"bot.py": BOT})})},
    ],
)
def test_moodles_export_however_it_is_wrapped(read, files):
    assert read(files) == {"Ana García": {"bot.py": BOT}}


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_a_name_in_a_zip_that_does_not_say_its_encoding(read, encoding):
    stand_in = "#" * len("í".encode(encoding))
    content = zipped({f"{ANA.replace('í', stand_in)}/bot.py": BOT}).replace(
        f"c{stand_in}a".encode(), "cía".encode(encoding)
    )
    assert list(read(content)) == ["Ana García"]


def test_canvas_files_get_their_own_names_back_and_the_latest_upload_counts(read):
    files = {
        "garciaana_10423_9990_bot-2.py": BOT,
        "garciaana_10423_9981_bot-1.py": OTHER,
        "garciaana_10423_9991_helper-1.py": b"x = 1",
        "garciaana_10423_9992_weights-1.json": b"{}",
        "libo_LATE_10424_10001_mine-1.zip": zipped({"bot.py": OTHER}),
    }
    expected = {"bot.py": BOT, "helper.py": b"x = 1", "weights.json": b"{}", "weights-1.json": b"{}"}
    assert read(files) == {"garciaana": expected, "libo": {"bot.py": OTHER}}


def test_an_export_that_was_unzipped_gives_the_same_entries(read, tmp_path):
    files = {
        "garciaana_10423_9981_bot-1.py": BOT,
        "garciaana_10423_9982_helper.py": b"x = 1",
        f"{BO}/mine.zip": zipped({"mine/bot.py": OTHER}),
    }
    from_zip = read(files, students=STUDENTS)
    zipfile.ZipFile(tmp_path / "week.zip").extractall(tmp_path / "in")
    loose = submissions(tmp_path / "in" / "*", tmp_path / "class", STUDENTS)
    assert {each.entry.name: each.files for each in loose} == from_zip and len(from_zip["Ana"]) == 2


@pytest.mark.parametrize(
    ("files", "names"),
    [
        ({"bot.py": BOT, "rival.py": OTHER}, ["ana"]),
        ({"project/mine.py": BOT, "project/helper.py": b"", "project/test_mine.py": BOT}, ["ana"]),
        ({"mine.py": BOT, "weights_2026_1001_best.json": b"{}"}, ["ana"]),
        ({"ada.py": BOT, "ben.py": OTHER}, ["ada", "ben"]),
        ({"all/ada.py": BOT, "all/b.c/bot.py": BOT, "all/cy.zip": zipped({"bot.py": BOT})}, ["ada", "b.c", "cy"]),
    ],
)
def test_a_zip_is_of_one_entry_or_of_many(read, files, names):
    found = read(files, "ana.zip")
    assert list(found) == names and not any(isinstance(each, str) for each in found.values())


def test_a_students_own_zip_cannot_hand_in_for_another(read):
    found = read({"10423.py": b"import helper\n" + BOT, "10424.py": b"x = 1"}, "10423.zip", STUDENTS)
    assert list(found) == ["Ana"]


@pytest.mark.parametrize(
    ("name", "files", "expected"),
    [
        ("ana hw.zip", {"mine.py": BOT, "analysis.py": b"", "benchmark.py": b""}, "Ana"),
        ("project.zip", {"bot.py": BOT, "ben.py": OTHER}, "project"),
        ("CS 101.zip", {"Ben_7_assignsubmission_file_/bot.py": BOT}, "Ben"),
    ],
)
def test_a_chance_match_gives_nobody_anothers_work(read, name, files, expected):
    students = [Student("ana", "Ana"), Student("ben", "Ben"), Student("101", "Cy")]
    assert list(read(files, name, students)) == [expected]


def test_a_students_number_in_the_name_of_an_export_or_a_folder_counts_for_nothing(read, write_bot, tmp_path):
    students = [Student("1", "Ana"), Student("2", "Bo")]
    assert list(read({"1.py": BOT, "2.py": BOT}, "week1.zip", students)) == ["Ana", "Bo"]
    files = [write_bot(name, "") for name in ("week2/zed", "week2/1", "late/2/bot")]
    assert [each.entry.name for each in submissions(files, tmp_path / "class", students)] == ["zed", "Ana", "Bo"]


def link(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return info


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        (
            {"bot.ipynb": b"{}", "data/x.csv": b""},
            "bot.ipynb is a notebook. Copy the bot's code into a file called bot.py",
        ),
        ({"bot.py.txt": b"#!/usr/bin/env python\n" + BOT}, "ends in .py"),
        ({"Bot.java": b"class Bot {}"}, "Bot.java is Java. Hand in its classes with a script"),
        ({"bot.cpp": b"int main() {}", "notes.txt": b""}, "Hand in the compiled program"),
        ({"bot.js": b"let x"}, "a first line such as"),
        ({"bot.rar": b"Rar!"}, "Hand in a .zip"),
        ({"essay.pdf": b"%PDF"}, "Hand in the bot's code as bot.py"),
        ({"bot.py": BOT, "../../../loot.py": BOT}, "outside its folder"),
        ({"a.zip": zipped({"bot.py": BOT, "../../../loot.py": BOT})}, "outside its folder"),
        ({"a.zip": zipped({"/tmp/loot.py": BOT})}, "outside its folder"),
        ({"a.zip": zipped({link("bot.py"): b"/etc/passwd"})}, "bot.py is a link"),
        ({"a.zip": zipped({"bot.py": BOT}, method=zipfile.ZIP_BZIP2)}, "an unusual method"),
        ({"a.zip": zipped({"bot.py": BOT})[:-30]}, "damaged or cut short"),
        ({"a.zip": zipped({"bot.py": BOT}, method=zipfile.ZIP_STORED).replace(b"view", b"wiev")}, "bot.py is damaged"),
        ({"a.zip": zipped({"bot.py": BOT, "data": bytes(2**17)})}, "the limit for a bot"),
        ({f"{number}.py": b"" for number in range(1001)}, "more than 1,000 files"),
        ({"bot.py": BOT, "bot.py/x": b""}, "cannot be unpacked"),
        ({"a/" * 1400 + "bot.py": BOT}, "more than 30 folders deep"),
        ({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"d.zip": b""})})})}, "more than 3 zip files"),
        ({"old/bot.py": BOT, "new/bot.py": BOT}, "put it at the top"),
        ({"work/bot.ipynb": b"{}", "notes/a.txt": b""}, "is a notebook"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_play_is_told_why_and_stops_nobody_else(read, monkeypatch, files, reason):
    monkeypatch.setattr("chickensim.roster.submission.MAX_BOT_BYTES", 2**16)
    found = read({f"{ANA}/{name}": content for name, content in files.items()} | {f"{BO}/bot.py": BOT})
    assert reason in found["Ana García"] and "chmod" not in found["Ana García"]
    assert found["Bo Li"] == {"bot.py": BOT}


def test_a_script_is_a_program_without_its_mode_and_with_the_line_ends_of_windows(tmp_path):
    files = {"bot": b"#!/bin/sh\r\nexec java Bot\r\n", "build.sh": b"#!/bin/sh\n", "Bot.java": b"", "Bot.class": b""}
    (tmp_path / "ana.zip").write_bytes(zipped(files))
    (found,) = submissions(tmp_path / "ana.zip", tmp_path / "class")
    assert (found.entry.is_program, found.entry.file, found.files["bot"]) == (
        True,
        "bot",
        b"#!/bin/sh\nexec java Bot\n",
    )


def test_a_disk_on_which_every_file_is_executable_makes_no_notebook_a_program(write_bot, tmp_path):
    (tmp_path / write_bot("ana/bot.ipynb", "{}")).chmod(0o755)
    for given in ("ana", "ana/bot.ipynb"):
        assert "is a notebook" in submissions(tmp_path / given, tmp_path / "class")[0].entry.reason


@pytest.mark.parametrize(
    ("content", "limit", "message"),
    [
        (b"not a zip", None, "week.zip is no zip file"),
        (zipped({".hidden": b""}), None, "holds no files"),
        (zipped({f"{ANA}/bot.py": BOT, f"{BO}/bot.py": BOT}), (archives, "MAX_ZIP_FILES", 1), "more than 1 files"),
        (zipped({f"{ANA}/bot.py": BOT, f"{BO}/bot.py": BOT}), (reading, "MAX_ZIP_BYTES", 50), "the limit for one call"),
    ],
    ids=range(4),
)
def test_a_zip_that_cannot_be_read_starts_no_league(tmp_path, monkeypatch, content, limit, message):
    if limit:
        monkeypatch.setattr(*limit)
    (tmp_path / "week.zip").write_bytes(content)
    with pytest.raises(chickensim.InputError, match=message):
        chickensim.league(tmp_path / "class", tmp_path / "week.zip", isolate=False)
    assert [path.name for path in (tmp_path / "class").iterdir()] == [".lock"]
