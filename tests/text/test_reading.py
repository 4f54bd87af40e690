import json
import re
import subprocess
import sys
import tomllib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chickensim.errors import InputError
from chickensim.text.decoding import read_text
from chickensim.text.names import match_keys, match_name, normalise_keys
from chickensim.text.numbers import parse_count, parse_whole
from chickensim.text.toml import parse_toml, read_toml

TEXT = "# Règles de la maison\narms = 4\n"


@pytest.fixture
def file(tmp_path):
    return tmp_path / "mine.toml"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_every_unicode_encoding_gives_the_same_text(file, encoding, mark, newline):
    file.write_bytes((mark + TEXT.replace("\n", newline)).encode(encoding))
    assert read_text(file) == TEXT


def test_a_code_page_is_taken_for_windows_1252_with_a_note(file, capsys):
    file.write_bytes(TEXT.encode("cp1252"))
    assert read_text(file) == TEXT
    assert "is read as Windows-1252. For any other code page, save it as UTF-8." in capsys.readouterr().err


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("text", ["arms = 4\n\n# ½ ° ±", "# ½ ° ±\narms=4", "#\u201cours\u201d\narms = 4\n"])
def test_short_files_that_mislead_a_detector(file, text, encoding):
    file.write_bytes(text.encode(encoding))
    assert read_text(file) == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize(
    "text",
    ["", "\n", "a=1", "title='é'", "title='Ää'", "arms=4 # café", "# ours\n" * 50_000 + "title='é'"],
    ids=lambda text: text[-10:],
)
def test_an_accent_is_read_wherever_it_is_and_only_a_code_page_gets_a_note(file, capsys, text, encoding):
    file.write_bytes(text.encode(encoding))
    assert read_text(file) == text
    assert ("Windows-1252" in capsys.readouterr().err) == (text.encode(encoding) != text.encode())


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "utf-16-be"])
def test_a_ctrl_z_at_the_end_is_dropped(file, encoding):
    file.write_bytes(f"{TEXT}\x1a".encode(encoding))
    assert read_text(file) == TEXT


@pytest.mark.parametrize(("comment", "encoding"), [("šťastná", "cp1250"), ("家のルール", "shift_jis")])
def test_a_comment_in_another_code_page_does_no_harm(file, comment, encoding):
    file.write_bytes(f"# {comment}\narms = 4\n".encode(encoding))
    assert read_toml(file).data == {"arms": 4}


def test_a_preset_is_read_without_the_detector():
    code = "import sys; from chickensim.rules import load_rules; load_rules('trains'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "chickensim.text.decoding" in modules and "chardet" not in modules


def test_a_markdown_fence_is_dropped_and_lines_keep_their_numbers(file):
    file.write_text("```toml\narms = 4\n```\n")
    toml = read_toml(file)
    assert (toml.data, toml.place("arms")) == ({"arms": 4}, f"{file}:2")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"PK\x03\x04\x14\x00", "mine.toml is not plain text"),
        (TEXT.encode() * 20 + b"\x01", "mine.toml:41: this is not plain text"),
        (TEXT.encode("utf-16")[:-1], "UTF-16 text, but is damaged"),
        (b"#" * (2**20 + 1), "larger than the limit of 1 MB"),
    ],
    ids=["binary", "control", "cut", "large"],
)
def test_files_that_are_not_text(file, content, message):
    file.write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_text(file)


def test_paths_that_are_not_files(file):
    with pytest.raises(InputError, match="no such file"):
        read_text(file)
    with pytest.raises(InputError, match="is a folder"):
        read_text(file.parent)
    with pytest.raises(InputError, match="cannot be read"):
        read_text(file.parent / ("x" * 5000))


@pytest.mark.parametrize(
    ("line", "data"),
    [
        ("double blank = 50", {"double blank": 50}),
        ("opening = draw-laps  # ours", {"opening": "draw-laps"}),
        ("opening = \u201cdraw-laps\u201d", {"opening": "draw-laps"}),
        ("arms\u00a0=\u00a04", {"arms": 4}),
        ("my hand = {2 = 9}", {"my hand": {"2": 9}}),
        ("opening = draw-laps#ours", {"opening": "draw-laps"}),
        ("rounds = 2k", {"rounds": "2k"}),
        ("rounds = 2,000", {"rounds": "2,000"}),
        ("bots = [variety, 'a, b', my/bot.py:x=1]", {"bots": ["variety", "a, b", "my/bot.py:x=1"]}),
        ("bots = [\n  variety,  # ours\n  heaviest\n]", {"bots": ["variety", "heaviest"]}),
        ("vary.double blank = [0, 50]", {"vary": {"double blank": [0, 50]}}),
        ("set = {draw = until playable, toes = 2}", {"set": {"draw": "until playable", "toes": 2}}),
        ("[my part]\nrules = C:\\new\\ours.toml", {"my part": {"rules": "C:\\new\\ours.toml"}}),
        ('title = Who\'s "best"?  # for now', {"title": 'Who\'s "best"?'}),
        ('title = "Study #3" #4', {"title": "Study #3"}),
        ("my flag = true", {"my flag": True}),
        ('title = "\u201cours\u201d"', {"title": "\u201cours\u201d"}),
    ],
)
def test_loose_toml_with_one_meaning(file, line, data):
    file.write_text(f"# ours\n{line}\n", encoding="utf-8")
    assert read_toml(file, ["title"]).data == data


_WORDS = st.text(st.sampled_from("a1 .#=,[]{}'\"\\\n\u201c\u00e9"), max_size=6)
_VALUES = st.recursive(
    _WORDS | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False),
    lambda values: st.lists(values, max_size=3) | st.dictionaries(_WORDS, values, max_size=3),
)


def spelled(value):
    if isinstance(value, dict):
        return f"{{{', '.join(f'{spelled(key)} = {spelled(each)}' for key, each in value.items())}}}"
    return f"[{','.join(map(spelled, value))}]" if isinstance(value, list) else json.dumps(value, ensure_ascii=False)


@given(st.dictionaries(_WORDS, _VALUES, max_size=3))
def test_proper_toml_keeps_its_meaning(data):
    text = "".join(f"{spelled(key)} = {spelled(value)} # '\n" for key, value in data.items())
    assert parse_toml(text, "mine.toml") == tomllib.loads(text) == data


def test_strings_of_many_lines_keep_their_meaning():
    text = "[[a.'b c']]\nx = \"\"\"\ny = # \\\n  \"\"\"\"\nz = '''[\n''''\nw = ''\nv = 1_0.5e-3\n"
    assert parse_toml(text, "mine.toml") == tomllib.loads(text)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("title = Study #3", "the # after 'Study' may be part of the text, or begin a comment. Put the text in quotes"),
        ("Title = Study # 3", "the # after 'Study'"),
        ("title = C# bots", "the # after 'C'"),
        ("bots = variety, heaviest", "may be a list or text. Put a list in [brackets]"),
        ("blank = [2,000, 3]", "in a list, a comma begins the next item"),
        ('rules = "C:\\Users\\ours.toml"', "Write a path with /, or in 'single quotes'"),
        ("arms" + ".a" * 40_000 + " = 1", "nested more than 16 deep"),
        ("[arms" + ".a" * 2000 + "]", "nested more than 16 deep"),
        ("arms = " + "[{a=" * 2000, "nested more than 16 deep"),
        ("opening = 0x" + "f" * 9000, "a number has more than 100 digits"),
        ("arms = [" + "1," * 30_000 + "]", "more than 50,000 keys, values and signs"),
    ],
    ids=lambda value: value[:24],
)
def test_what_is_ambiguous_or_past_a_limit_is_refused_with_its_line(file, line, message):
    file.write_text(f"toes = 3\n{line}\n")
    with pytest.raises(InputError, match=f"mine.toml:2: .*{re.escape(message)}"):
        read_toml(file, ["title"])


@pytest.mark.parametrize("parse", [parse_whole, parse_count])
def test_a_point_that_may_mark_thousands_is_refused_with_both_readings(parse):
    data = parse_toml("a = 200.000\nb = 1.500\nc = 50.0\nd = 1.000.000\ne = 2,000\nf = 2 000", "mine.toml")
    for value in (data["a"], "200.000"):
        with pytest.raises(InputError, match=r"x is ambiguous: 200\.000 may mean 200000 or 200\."):
            parse(value, "x")
    with pytest.raises(InputError, match=r"may mean 1500 or 1\.5\."):
        parse(data["b"], "x")
    assert [parse(data[key], "x") for key in "cdef"] == [50, 1_000_000, 2000, 2000]
    assert data["b"] == 1.5


@pytest.mark.parametrize("line", ["toes: 3", "toes =", "toes = '3' 4", "arms = 5", 'draw = "one', "x = [1"])
def test_bad_toml_names_its_line(file, line):
    file.write_text(f"arms = 4\n\n{line}\n")
    with pytest.raises(InputError, match=r"mine.toml:3: .* is not valid TOML"):
        read_toml(file)


@pytest.mark.parametrize("name", ["double_blank", "Double-Blank", " DOUBLE BLANK ", "doubleBlank", "double\u2013blank"])
def test_spellings_of_a_name(name):
    assert match_name(name, ["blank", "double_blank"]) == "double_blank"
    assert normalise_keys({name: 1}, ["blank", "double_blank"]) == {"double_blank": 1}


def test_the_hint_is_only_for_a_key_that_is_like_no_name():
    with pytest.raises(InputError, match=r"Choose from: arms, toes\. See the manual\.$"):
        match_keys(["loyalty"], ["arms", "toes"], hint="See the manual.")
    with pytest.raises(InputError, match=r"Did you mean 'arms'\?$"):
        match_keys(["arm"], ["arms", "toes"], hint="See the manual.")


@pytest.mark.parametrize("value", [12, "12", " 12 ", "+12", "012", "1_2", 12.0, "12.0", np.int64(12)])
def test_whole_numbers(value):
    number = parse_whole(value, "hand")
    assert (number, type(number)) == (12, int)


@pytest.mark.parametrize(
    "value",
    [True, np.True_, 1.5, "1.5", "1,5", "3 4", "", "six", None, [1], float("nan"), float("inf"), 1e18, "9" * 5000],
)
def test_what_is_not_a_whole_number(value):
    with pytest.raises(InputError, match="hand must be a whole number"):
        parse_whole(value, "hand")


@pytest.mark.parametrize(
    ("value", "count"),
    [
        ("2M", 2_000_000),
        ("1e6", 1_000_000),
        ("1_000_000", 1_000_000),
        ("1,000,000", 1_000_000),
        ("500k", 500_000),
        ("1.5M", 1_500_000),
        ("4.1m", 4_100_000),
        ("100B", 10**11),
        (1e6, 1_000_000),
        (np.int64(7), 7),
        (1, 1),
    ],
)
def test_counts(value, count):
    assert parse_count(value, "--rounds") == count


@pytest.mark.parametrize(
    "value",
    [
        0,
        "0",
        -5,
        "-1k",
        1.5,
        "1.0005k",
        "1e-3",
        "nan",
        float("inf"),
        True,
        None,
        "",
        "1,5M",
        "1.000",
        "1e999",
        10**11 + 1,
    ],
)
def test_what_is_not_a_count(value):
    with pytest.raises(InputError, match="--rounds"):
        parse_count(value, "--rounds")
