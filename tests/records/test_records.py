import io
import json
import re
from pathlib import Path
from types import MappingProxyType

import numpy as np
import pytest
import referee

from chickensim.errors import InputError
from chickensim.records.reading import parse_record, parse_tile, read_records
from chickensim.records.record import Record, TurnRecord
from chickensim.rules import load_rules

MANUAL = Path(__file__).parents[2] / "docs" / "records.md"
EXAMPLE = json.loads(re.search(r"```json\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1])
LINE = json.dumps(EXAMPLE)
RECORD = Record(
    rules=load_rules("texas", 2, {"highest": 3, "hand": 2, "arms": 1}),
    double=3,
    hands=(((3, 1), (1, 0)), ((2, 2), (0, 0))),
    yard=((2, 0), (1, 1), (2, 1), (3, 0), (3, 2)),
    first=0,
    turns=(TurnRecord(0, (), (3, 1)), TurnRecord(1, ((2, 0),), None), TurnRecord(0, (), (1, 0))),
    end="out",
    points=(0, 56),
)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "rounds.jsonl"


def test_the_example_in_the_manual_is_a_right_round():
    assert parse_record(EXAMPLE) == RECORD
    assert RECORD.to_dict() == EXAMPLE | {"rules": RECORD.rules.options()}
    assert referee.check_record(RECORD.to_dict()).winners() == [0]


def test_a_record_from_python_may_hold_tuples_mappings_and_numpy_numbers():
    turns = tuple(MappingProxyType(turn) for turn in EXAMPLE["turns"])
    changes = {"turns": turns, "yard": tuple(EXAMPLE["yard"]), "double": np.int64(3), "points": (0.0, "56")}
    assert parse_record(MappingProxyType(EXAMPLE | changes)) == RECORD


def test_a_move_keeps_its_direction_and_a_tile_does_not():
    record = parse_record(EXAMPLE | {"turns": [{"seat": 0, "drew": ["1-3"], "played": "1-3"}]})
    assert record.to_dict()["turns"] == [{"seat": 0, "drew": ["3-1"], "played": "1-3"}]


@pytest.mark.parametrize("text", ["12-4", "4-12", " 4 - 12 ", "12|4", "12\u20134"])
def test_tiles(text):
    assert parse_tile(text) == (12, 4)


@pytest.mark.parametrize("text", ["64", "6-", "-6-4", "6-4-2", "19-0", "a-b", "", 64, None, [6, 4]])
def test_what_is_not_a_tile(text):
    with pytest.raises(InputError, match="is not a tile"):
        parse_tile(text)


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (f"{LINE}\n{LINE}", [1, 2]),
        (f"\n# two rounds\n{LINE}\n\n{LINE}\n\n", [3, 5]),
        (f"[\n{LINE},\n{LINE}\n]\n", [2, 3]),
        (json.dumps(EXAMPLE, indent=2), [1]),
        (json.dumps([EXAMPLE], indent=2), [2]),
        (LINE.upper().replace("NULL", "null"), [1]),
        (re.sub(r"(?<=[ \[])(\d+)", r'"\1"', LINE), [1]),
    ],
    ids=["lines", "gaps", "array", "pretty", "pretty-array", "capitals", "quoted"],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_layouts(file, text, lines, encoding):
    file.write_text(text, encoding=encoding, newline="\r\n")
    assert list(read_records(file)) == [(line, RECORD) for line in lines]


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(LINE.encode("utf-16"))))
    assert list(read_records("-")) == [(1, RECORD)]


def changed(**changes):
    return json.dumps(EXAMPLE | changes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LINE[:-9], "this is not JSON"),
        ("7", "a round record must be an object"),
        (LINE.replace('"first": 0, ', ""), "a round record has the wrong shape. Object missing required field `first`"),
        (LINE.replace('"first": 0', '"first": 0, "first": 1'), "the key 'first' is given twice"),
        (changed(First=1), "first is given twice"),
        (changed(yards=[]), "unknown key 'yards'. Did you mean 'yard'?"),
        (changed(format=3, novelty=1), "this record has format 3, which is above 2"),
        (changed(round=0), "round, the place in its game, must be from 1 to 4, not 0"),
        (changed(round=2), "double is 3, but round 2 of a game with order = down has 2"),
        (changed(totals=[]), "totals must hold a score for each of the 2 hands, but holds 0"),
        (changed(totals=[0, -1]), "a score in totals must be from 0 to 1000000000, not -1"),
        (changed(totals=[0, 2**31]), "a score in totals must be from 0 to 1000000000"),
        (changed(totals=7), "a round record has the wrong shape. Expected `array | null`, got `int` - at `$.totals`"),
        (changed(rules={"toes": 9}), "rules: toes must be from 1 to 4"),
        (changed(rules="mine.toml"), "rules: base must be a preset"),
        (changed(rules=None), "rules must be an object"),
        (changed(hands=[["3-1"]]), "hands must list from 2 to 12 hands, not 1"),
        (changed(hands=[[], ["3"]]), "the hand of seat 1: '3' is not a tile"),
        (changed(yard="2-0"), "a round record has the wrong shape. Expected `array`, got `str` - at `$.yard`"),
        (changed(double=4), "double must be from 0 to 3, not 4"),
        (changed(first=2), "first must be from 0 to 1, not 2"),
        (changed(end="block"), "end cannot be 'block'. Did you mean 'blocked'?"),
        (changed(points=[0]), "points must hold a score for each of the 2 hands"),
        (changed(points=[0, 1.5]), "a score in points must be a whole number"),
        (
            changed(turns=[{"seat": 0, "drew": []}]),
            "turn 1: a turn has the wrong shape. Object missing required field `played`",
        ),
        (changed(turns=[{"seat": 2, "drew": [], "played": None}]), "turn 1: seat must be from 0 to 1"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_shape_names_the_line_and_the_round(file, text, message):
    file.write_text(f"{LINE}\n\n{text}\n")
    with pytest.raises(InputError, match=re.escape(f"{file}:3: round 2: {message}")):
        list(read_records(file))


@pytest.mark.parametrize(
    ("text", "message"), [("", "no round records"), ("[]", "no round records"), (f"[{LINE},", "never closed")]
)
def test_empty_and_unfinished_files(file, text, message):
    file.write_text(text)
    with pytest.raises(InputError, match=message):
        list(read_records(file))
