"""Rules files and round records are read in every encoding that chickensim 0.1.0 read."""

import json
from pathlib import Path

import pytest
from releases import assert_holds

import chickensim

RELEASED = Path(__file__).parents[1] / "fixtures" / "released"
EXPECTED = json.loads((RELEASED / "encodings.json").read_text(encoding="utf-8"))
UNICODE = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
ENCODINGS = [*UNICODE, *(f"{encoding}-bom" for encoding in UNICODE), "utf-8-crlf", "cp1252"]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_rules_file_is_read(encoding, cli):
    done = cli("rules", RELEASED / "encodings" / f"{encoding}.toml", "--json")
    assert json.loads(done.stdout)["rules"].items() >= EXPECTED["rules"].items()


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_record_is_read(encoding):
    (record,) = chickensim.replay(RELEASED / "encodings" / f"{encoding}.jsonl", quiet=True)
    assert_holds(record.to_dict(), EXPECTED["record"])
