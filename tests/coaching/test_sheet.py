"""The sheet for a person, followed to the letter by a bot that is built from its words and numbers."""

import json
import re
import runpy

import pytest
from browser import PHONE, chromium, open_page  # noqa: F401
from pasting import assert_gains

import chickensim
from chickensim import InputError
from chickensim.coaching.recorded import choices_in
from chickensim.coaching.sheet import _WORDS, SHEET_TIPS

# Each rule as a reader would carry it out, by its words with N for the number. None of the coach's code is used.
READINGS = {
    "Add N if the tile is a double.": "N * (cover == leave)",
    "If the tile is a double, add N for each other tile in your hand that has its number.":
        "N * (cover == leave) * others(view, move, cover)",
    "Do this for both numbers on the tile. Take away N if no other tile of yours has it and its double is hidden.":
        "-N * sum(others(view, move, n) == 0 and hidden(view, n) for n in (cover, leave))",
    "Do this for both numbers on the tile. Take away N if you hold its double, and no other tile to go with that.":
        "-N * sum(others(view, move, n) == 1 and kept(view, move, n) for n in (cover, leave))",
    "Take away N for each different number on the tile that is on no other tile of yours.":
        "-N * ((others(view, move, cover) == 0) + (cover != leave and others(view, move, leave) == 0))",
    "Add N for each other tile in your hand that has the number you leave open.": "N * others(view, move, leave)",
    "Add N if you cover the only open end of a number whose double is hidden.":
        "N * (view.ends(cover) == 1 and hidden(view, cover))",
    "Add N if you leave a number that was not open before, and its double is still in your hand.":
        "N * (view.ends(leave) == 0 and kept(view, move, leave))",
    "While the double blank is hidden, add N if you cover a blank, and take away N if you leave one open.":
        "N * hidden(view, 0) * ((cover == 0) - (leave == 0))",
}  # fmt: skip
READER = """
from chickensim import Tile
def others(view, move, number):
    return sum(tile != move.tile and number in (tile.high, tile.low) for tile in view.hand)
def hidden(view, number):
    return Tile(number, number) not in view.played and Tile(number, number) not in view.hand
def kept(view, move, number):
    return Tile(number, number) in view.hand and Tile(number, number) != move.tile
def score(view, move):
    cover, leave = move.covers, move.leaves
    return (cover + leave or {double_blank}) + {terms}
def choose(view):
    return max(view.moves, key=lambda move: score(view, move))
"""


def reader_of(sentences, double_blank):
    terms = [
        READINGS[re.sub(r"\d+", "N", words)].replace("N", re.search(r"\d+", words)[0]).join("()") for words in sentences
    ]
    return READER.format(double_blank=double_blank, terms=" + ".join(terms))


def test_every_rules_words_say_what_is_counted(write_bot):
    assert sorted(tip.name for tip in SHEET_TIPS) == sorted(_WORDS)
    records = chickensim.watch(["random_move"], count=30, seed=1, quiet=True)
    for tip in SHEET_TIPS:
        score = runpy.run_path(write_bot(tip.name, reader_of([_WORDS[tip.name][1].format(1)], 50)))["score"]
        counts = [
            (score(view, move) - move.points, tip.weight // abs(tip.weight) * tip.measure(view, move))
            for record in records
            for _, view, _ in choices_in(record)
            for move in view.moves
        ]
        assert any(read for read, _ in counts)
        assert all(read == counted for read, counted in counts), tip.name


@pytest.mark.long
def test_a_reader_of_the_sheet_gains_what_it_promises(cli, write_bot, tmp_path, open_page):  # noqa: F811
    # Its usual move is nothing like the count, so a gain that leant on that move would not be met.
    bot = write_bot("<b>last", "def choose(view):\n    return view.moves[-1]")
    table = {"players": 3, "set": {"double_blank": 30}}
    options = ("--players", 3, "--set", "double_blank=30", "--rounds", "600k", "--seed", 1, "--jobs", 1, "--json")
    found = json.loads(cli("coach", bot, "--sheet", "sheet.html", *options).stdout)
    page = open_page(tmp_path / "sheet.html", PHONE)
    sentences, text = page.locator(".words").all_inner_texts(), page.inner_text("body")
    assert 2 <= len(sentences) == len(set(sentences)) == len(found["advice"]) == page.locator("figure").count() <= 5
    assert "“<b>last”" in text
    assert not re.search(r"view\.|def |_", text.replace("double_blank=30", ""))
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 1

    reader = write_bot("reader", reader_of(sentences, re.search(r"double blank counts (\d+)", text)[1]))
    assert_gains(page.inner_text("#gain"), reader, bot, **table)
    score = runpy.run_path(reader)["score"]
    for advice, figure in zip(found["advice"], page.locator("figure").all(), strict=True):
        view = chickensim.position(**advice["example"]["position"], **table)
        scores = {str(move): score(view, move) for move in view.moves}
        shown = [re.findall(r"\u2212?\d+", line)[-1] for line in figure.locator(".count").all_inner_texts()]
        better, usual = advice["example"]["better"], advice["example"]["usual"]
        assert [int(each.replace("\u2212", "-")) for each in shown] == [scores[better], scores[usual]]
        assert scores[better] == max(scores.values()) > scores[usual]


def test_no_page_is_overwritten(tmp_path):
    (tmp_path / "mine.html").write_text("mine")
    for name, told in (("mine.html", "exists already"), ("sheet.pdf", "the name of a page")):
        with pytest.raises(InputError, match=f"--sheet.* {told}"):
            chickensim.coach("heaviest", sheet=tmp_path / name)
