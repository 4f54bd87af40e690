"""Games as they are saved, judged and taken up again."""

import dataclasses
import datetime
import json
import random
import re
import shutil
from pathlib import Path

import pytest
import referee
from serving import Server, Table

import chickensim
from chickensim.coaching.review import joined
from chickensim.records.unfinished import dealt, first_turns, next_turn, with_turn
from chickensim.report.scene import scene, scene_from_seat
from chickensim.rules import load_rules
from chickensim.server.game import Game
from chickensim.server.history import Summary, trend_text
from chickensim.store.game_folder import GameFolder, SavedGame

FIXTURE = Path(__file__).parents[1] / "fixtures" / "games-format-1"
ODD_RULES = [
    {},
    {"base": "double-six", "hand": 1, "out_on_double": 5},
    {"draw": "until-playable", "drawn_in_open": "keep", "dead_foot": "end-round", "reserve": 2},
    {"opening": "highest-held", "blocked": "first-stuck", "highest": 12, "order": "down-and-up"},
]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("serve"), "--seed", 3) as started:
        yield started


def data_of(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page.text)[1])


@pytest.mark.parametrize("options", ODD_RULES)
def test_a_game_that_grows_turn_by_turn_is_the_one_that_watch_plays(options, write_bot):
    rules = load_rules(options | {"game_length": 4}, 3)
    last = write_bot("last", "def choose(view): return view.moves[-1]")
    previous = None
    for expected in chickensim.watch(last, rules=rules, seed=5, count=4, plain=True, quiet=True):
        record = dealt(rules, 5, 0, previous)
        while turn := next_turn(record):
            record = with_turn(record, turn.moves[-1] if turn.moves else None)
            assert (turn.seat, turn.drew, turn.moves[-1:] or (None,)) == (
                record.turns[-1].seat,
                record.turns[-1].drew,
                (record.turns[-1].played,),
            )
        assert record == expected
        previous = record


@pytest.mark.parametrize("options", [{}, {"highest": 18, "hand": 20, "arms": 8}])
def test_a_tile_stays_where_it_was_laid_and_overlaps_none(options):
    from report.test_viewer import overlaps, polygons

    (record,) = chickensim.watch("random_move", set=options, seed=2, plain=True, quiet=True)
    whole = scene(record, as_played=True)
    assert overlaps(polygons(whole)) == []
    for count in range(0, len(record.turns), len(record.turns) // 8):
        slots = scene_from_seat(first_turns(record, count), 0)["slots"]
        assert slots == whole["slots"][: len(slots)]


def test_a_whole_game_is_saved_as_records_and_judged_as_review_judges_it(server, cli):
    table = server.begin(["medium", "hard", "easy"], game_length=3).to_end_of_round()
    assert len(chickensim.replay(table.records, quiet=True)) == 1
    table.to_end()
    records = [json.loads(line) for line in table.records.read_text().splitlines()]
    for record in records:
        referee.check_record(record)
    assert [record["points"] for record in records] == [row[1:] for row in table.state["sheet"]]
    assert table.state["score"] == [sum(column) for column in zip(*(each["points"] for each in records), strict=True)]
    assert "The game is over" in server.call(f"{table.path}/deal", {"version": table.state["version"]}, 400)["error"]

    expected = chickensim.review(table.records, seat=0, seed=0, jobs=1)
    summary = server.call(f"{table.path}/reviews/3", {})["game"]
    assert f"gave up {expected.seats[0].loss['mean']:.1f} points a round" in summary["text"]
    game = Game(table.file.stem, GameFolder(server.games).read(table.file.stem))
    found = joined([game.review(number) for number in (1, 2, 3)])
    assert (found.mistakes, found.choices) == (expected.mistakes, expected.choices)
    assert found.seats[0].loss == pytest.approx(expected.seats[0].loss)
    assert f"{expected.seats[0].loss['mean']:.1f}<span" in server.send("/").text

    puzzles = data_of(server.send(f"{table.path}/again"))
    assert [(each["number"], each["turn"]) for each in puzzles] == [(m.round, m.turn) for m in expected.mistakes]
    assert len(puzzles) == summary["mistakes"] > 1
    for puzzle, mistake in zip(puzzles, expected.mistakes, strict=True):
        assert mistake.better not in json.dumps(puzzle)
        assert list(map(int, mistake.better.split("-"))) in puzzle["moves"]
        assert not any(puzzle["round"]["hands"][1])
    in_second = data_of(server.send(f"{table.path}/again?round=2"))
    assert in_second == [each for each in puzzles if each["number"] == 2]


def test_undo_goes_back_to_the_last_choice_and_counts_as_help(server):
    table = server.begin(["easy", "medium"]).to_choice()
    at_choice = table.state
    table.step()
    later = table.to_choice().state
    assert json.loads(table.file.read_text())["helped"] == []
    table.act("undo")
    assert table.state | {"version": 0} == at_choice | {"version": 0}
    assert json.loads(table.file.read_text())["helped"] == [1]
    table.step()
    assert table.to_choice().state["round"] == later["round"]
    assert not table.to_end_of_round().state["canUndo"]

    table.step()
    hint = server.call(f"{table.to_choice().path}/ranking", table.place)
    assert sorted(each["move"] for each in hint["moves"]) == sorted(f"{a}-{b}" for a, b in table.state["moves"])
    assert json.loads(table.file.read_text())["helped"] == [1, 2]


def test_a_game_that_cannot_be_saved_or_read_says_so_and_loses_nothing(server):
    table = server.begin(["medium"]).to_choice()
    (server.games / ".draft").mkdir()
    body = {"version": table.state["version"], "move": table.state["moves"][0]}
    assert "cannot be saved" in server.call(f"{table.path}/turn", body, 500)["error"]
    (server.games / ".draft").rmdir()
    assert server.call(table.path) == table.state

    saved = json.loads(table.file.read_text())
    other = table.file.with_name("2027-01-01-000000-aaaaaa.json")
    for content, told in [
        ("{", "cannot be read as a game"),
        (json.dumps(saved | {"format": 2}), "Update chickensim"),
        (json.dumps(saved | {"rounds": [{}]}), "wrong shape"),
    ]:
        other.write_text(content)
        home = server.send("/").text
        assert told in home and table.path in home
        assert told in server.call(f"/games/{other.stem}", status=400)["error"]
        assert other.read_text() == content
    other.unlink()


def test_games_of_format_1_open_whole_and_go_on(server):
    (file,) = FIXTURE.glob("*.json")
    shutil.copytree(FIXTURE, server.games, dirs_exist_ok=True)
    saved, table = json.loads(file.read_text()), Table(server, f"/games/{file.stem}")
    assert [row[1:] for row in table.state["sheet"]] == [each["points"] for each in saved["rounds"][:-1]]
    assert len(table.state["round"]["turns"]) == len(saved["rounds"][-1]["turns"]) > 0
    assert "mine.py was not named" in table.state["notices"][0]["title"]
    assert "return view.moves[99]" in table.state["notices"][1]["detail"]
    assert len(data_of(server.send(f"{table.path}/again"))) == len(saved["reviews"]["1"]["mistakes"]) > 0
    records = chickensim.replay(table.to_end().records, quiet=True)
    assert records[:1] == chickensim.replay(file.with_suffix(".jsonl"), quiet=True)
    assert len(records) == 2


def summary_with(losses, helped=(), **options):
    saved = SavedGame(
        started=datetime.datetime.now(), rules_name="", seed=0, deal=0, opponents=[], rounds=[], helped=list(helped)
    )
    return Summary(Game("", saved), load_rules(options), "", dict(enumerate(losses, 1)))


def test_the_trend_compares_like_with_like():
    worse, better = summary_with([9, 11] * 5), summary_with([1, 3] * 5, game_length=10)
    text = trend_text([worse, summary_with([50] * 10, arms=4), summary_with([0] * 3, helped=[1, 2, 3]), better])
    assert text.startswith("Your points lost are falling. Of your 20 rounds")
    # Each half has a variance of 10/9, and Student's t for 9 degrees of freedom is 2.262.
    assert "lost 10.0 points a round and the later half 2.0. Chance alone can put the two up to 1.1 apart" in text
    assert trend_text([better, worse]).startswith("Your points lost are rising.")
    assert trend_text([worse, dataclasses.replace(better, rules=load_rules(players=2))]).endswith("You have 10.")
    assert trend_text([]) == ""


def test_a_player_who_does_not_change_is_rarely_told_of_a_trend():
    chance = random.Random(1)
    texts = [trend_text([summary_with([chance.expovariate(0.2) for _ in range(20)])]) for _ in range(400)]
    assert 0 < sum(text.startswith("Your points") for text in texts) <= 20
