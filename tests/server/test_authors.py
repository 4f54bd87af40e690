"""A table with the user's own bots: their memory, their faults, their files, and what they would play."""

import concurrent.futures
import itertools
import json
import re
import time

import pytest
from isolated import needs_confinement
from serving import Server, Table

import chickensim
from chickensim.bot.view import view_of
from chickensim.bots import heaviest
from chickensim.coaching.positions.position_call import position_call
from chickensim.engine.table import table_from
from chickensim.rules import load_rules
from chickensim.server.opponents import questions_in

FIRST, LAST = (f"def choose(view):\n    return view.moves[{place}]\n" for place in (0, -1))
# Its move depends on every call that its seat has had in the game.
COUNTER = """
class Bot:
    def __init__(self):
        self.count = 0
    def choose(self, view):
        self.count += 1
        return view.moves[self.count % len(view.moves)]
    def round_over(self, view):
        self.count += 3
"""
PLAIN_COUNTER = COUNTER.replace("+= 1", "+= len(eval('[1]'))")
BREAKS = """\
def choose(view):
    return helper(view)

def helper(view):
    raise KeyError(f"boom {view.hand}")
"""
BOTS = {
    "counter": COUNTER,
    "plain_counter": PLAIN_COUNTER,
    "edited": FIRST,
    "breaks": BREAKS,
    "hangs": "def choose(view):\n    while True:\n        pass\n",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("serve")
    for name, source in BOTS.items():
        (made / f"{name}.py").write_text(source)
    return made


@pytest.fixture(scope="module")
def server(folder):
    with Server(folder, "--seed", 1, "--move-timeout", 1, *(f"{name}.py" for name in BOTS)) as started:
        yield started


def choices_of(table, seat):
    """For each of a seat's choices in the saved rounds: the round, the moves, and the one played."""
    records = chickensim.replay(table.records, quiet=True)
    return [(each.round, view.moves, move) for each in records for view, move in each.views() if view.seat == seat]


def counters_moves(choices):
    return [moves[(count + 3 * (number - 1)) % len(moves)] for count, (number, moves, _) in enumerate(choices, 1)]


@pytest.mark.long
def test_a_bot_keeps_its_memory_through_undos_other_games_and_a_restart(server, folder):
    seating = ["counter", "plain_counter", "counter"]
    table, other = server.begin(seating, game_length=3), server.begin(seating)
    for _ in range(3):
        table.to_choice().step(lambda state: state["moves"][-1])
        table.to_choice().act("undo")
        table.step()
        other.to_choice().step()
    table.play_until(lambda state: state["number"] == 2).to_choice().step()
    table.to_choice()
    with Server(folder, "counter.py", "plain_counter.py") as restarted:
        again = Table(restarted, table.path)
        assert again.state == table.state
        again.to_end()
    for seat in (1, 2, 3):
        choices = choices_of(table, seat)
        assert [move for _, _, move in choices] == counters_moves(choices)
        assert len(choices) > 5


def test_a_changed_file_plays_from_the_next_game_on(server, folder):
    def plays_only(table, place):
        return all(move == moves[place] for _, moves, move in choices_of(table.to_end_of_round(), 1))

    begun = server.begin(["edited"])
    (folder / "edited.py").write_text(LAST)
    assert plays_only(server.begin(["edited"]), -1)
    assert plays_only(begun, 0)

    new_game = {"setting": {"rules": "texas", "players": 2}, "opponents": ["edited"]}
    (folder / "edited.py").write_text("def choose(view)\n")
    assert "edited.py:1: syntax error" in server.call("/games", new_game, 422)["error"]
    (folder / "edited.py").write_text(f"{FIRST}1 / 0\n")
    error = server.call("/games", new_game, 422)["error"]
    assert 'File "edited.py", line 3, in <module>\n    1 / 0' in error and "ZeroDivisionError" in error
    (folder / "edited.py").write_text(FIRST)
    assert plays_only(server.begin(["edited"]), 0)


def test_a_bot_that_breaks_shows_its_traceback_but_not_its_hand_and_the_game_goes_on(server, folder):
    table = server.begin(["breaks", "hangs"], game_length=2)
    (folder / "breaks.py").write_text("\n" * 3 + BREAKS)
    server.begin(["breaks", "hangs"], game_length=2)
    table.play_until(lambda state: len(state["notices"]) == 2)
    broke, hung = sorted(table.state["notices"], key=lambda notice: notice["title"])
    assert "line 2, in choose\n    return helper(view)\n" in broke["detail"]
    assert 'line 5, in helper\n    raise KeyError(f"boom {view.hand}")' in broke["detail"]
    assert "breaks raised KeyError: 'boom" in broke["detail"]
    assert "hangs took more than" in hung["detail"]
    assert not re.search(r"\d-\d", json.dumps(table.state["notices"]))

    details = [notice["detail"] for notice in table.to_end().state["notices"]]
    assert len(details) == 2 and all(re.search(r"hand  \d-\d", detail) for detail in details)
    assert len(chickensim.replay(table.records, quiet=True)) == 2


@needs_confinement
@pytest.mark.long
def test_isolated_bots_and_programs_sit_too(tmp_path):
    (tmp_path / "breaks.py").write_text(BREAKS)
    (tmp_path / "counter.py").write_text(COUNTER)
    program = tmp_path / "last"
    program.write_text(
        "#!/usr/bin/env python3\nimport json, sys\n"
        "for line in sys.stdin:\n    print(json.loads(line)['moves'][-1], flush=True)\n"
    )
    program.chmod(0o755)
    with Server(tmp_path, "--isolate", "breaks.py", "counter.py", "./last") as server:
        table = server.begin(["breaks", "counter", "last"], game_length=2)
        table.to_choice().step()
        table.to_choice().act("undo")
        (notice,) = table.to_end().state["notices"]
    assert "line 5, in helper" in notice["detail"]
    assert [move for _, _, move in choices_of(table, 2)] == counters_moves(choices_of(table, 2))
    assert all(move == moves[-1] for _, moves, move in choices_of(table, 3))


def test_each_named_bot_says_what_it_would_play_in_a_game_and_in_a_loaded_file(folder):
    with Server(folder, "--seed", 1, "counter.py", "breaks.py", "heaviest") as server:
        table = server.begin(["counter", "medium"], game_length=2).to_choice()
        live = server.call(f"{table.path}/inspection", table.place)
        assert [bot["name"] for bot in live["bots"]] == ["counter", "breaks", "heaviest"]
        assert "in helper" in live["bots"][1]["output"]
        loaded = server.call("/records", table.to_end().records.read_bytes())["url"]

        second = chickensim.replay(table.records, quiet=True)[1]
        choices = [(len(view.history) + 1, view, move) for view, move in second.views() if view.seat == 1]
        assert len(choices) > 1
        for source, (turn, view, move) in zip(itertools.cycle([table.path, loaded]), choices[::-1]):
            found = server.call(f"{source}/inspection", {"round": 2, "turn": turn})
            counter, _, simple = found["bots"]
            assert counter["plays"] == str(move)
            assert counter["inCall"] == str(view.moves[1])
            assert simple["plays"] == str(heaviest.choose(eval(found["call"])))
            assert sorted(each["move"] for each in found["ranking"]["moves"]) == sorted(map(str, view.moves))
        forced = next(turn for turn in range(1, 99) if turn not in {len(v.history) + 1 for v, _ in second.views()})
        assert "has no choice" in server.call(f"{loaded}/inspection", {"round": 2, "turn": forced})["title"]


@pytest.mark.parametrize(
    ("options", "players"),
    [
        ({}, 4),
        ({"base": "trains", "draw": "until-playable"}, 2),
        ({"base": "double-six", "drawn_in_open": "keep"}, 3),
        ({"highest": 15, "hand": 9, "arms": 12, "toes": 1, "opening": "highest-held"}, 12),
    ],
)
def test_the_copied_call_builds_the_same_view(options, players):
    rules, lacks = load_rules(options, players), 0
    for record in chickensim.watch("random_move", rules=rules, seed=4, count=3, plain=True, quiet=True):
        for view, _ in record.views():
            copied, seats = eval(position_call(view)), [(view.seat + step) % players for step in range(players)]
            for name in ["hand", "moves", "wanted", "played", "unseen", "yard_size", "toes_left", "foot", "rules"]:
                assert getattr(copied, name) == getattr(view, name)
            assert [copied.ends(number) for number in range(19)] == [view.ends(number) for number in range(19)]
            assert copied.double == view.double
            assert copied.rounds_left == view.rounds_left or rules.opening == "highest-held"
            for place, seat in enumerate(seats):
                assert (copied.hand_size(place), copied.total(place)) == (view.hand_size(seat), view.total(seat))
            for turn in copied.history:
                really_held = view_of(view._table, seats[turn.seat]).hand
                assert not really_held & turn.fitting
                lacks += len(turn.wanted)
    assert lacks > 0


def test_stopping_the_server_while_a_bot_thinks_does_not_blame_the_bot(tmp_path):
    thinking = tmp_path / "thinking"
    (tmp_path / "slow.py").write_text(
        "import os, time\ndef choose(view):\n    if os.path.exists('armed'):\n"
        f"        os.mkdir({str(thinking)!r})\n        time.sleep(100)\n    return view.moves[0]\n"
    )
    with (
        concurrent.futures.ThreadPoolExecutor(1) as threads,
        Server(tmp_path, "slow.py", "--move-timeout", 99) as server,
    ):
        table = server.begin(["slow"])
        (tmp_path / "armed").touch()
        playing = threads.submit(table.to_end)
        while not (thinking.exists() or playing.done()):
            time.sleep(0.05)
    assert thinking.exists() and playing.exception()
    saved = json.loads(table.file.read_text())
    assert (saved["version"], saved["breakdowns"]) == (table.state["version"], [])
    assert "slow had" not in server.log.read_text() and "still running" not in server.log.read_text()


def test_another_bot_of_the_same_name_does_not_take_a_seat_unannounced(tmp_path):
    (tmp_path / "heaviest.py").write_text(LAST)
    with Server(tmp_path, "heaviest.py") as first, Server(tmp_path) as second:
        table = first.begin(["heaviest"])
        assert table.state["notices"] == []
        assert "heaviest.py was not named" in Table(second, table.path).state["notices"][0]["title"]


def test_the_panel_shows_prints_and_asks_a_bot_with_no_memory_each_earlier_question_once(tmp_path):
    (tmp_path / "talker.py").write_text(
        "import os\ndef choose(view):\n    print('I hold', len(view.hand))\n"
        "    os.write(2, b'asked\\n')\n    return view.moves[0]\n"
    )
    with Server(tmp_path, "--seed", 1, "talker.py") as server:
        table = server.begin(["medium"]).play_until(lambda state: state["number"] == 2).to_choice()
        (opinion,) = server.call(f"{table.path}/inspection", table.place)["bots"]
        assert re.fullmatch(r"I hold \d+\n", opinion["output"])
        before = server.log.read_text().count("asked")
        assert server.call(f"{table.path}/inspection", table.place)["bots"] == [opinion]
        # Once at the position, and once in its copy.
        assert server.log.read_text().count("asked") == before + 2


def test_each_game_has_its_own_random_numbers_which_an_undo_keeps():
    def draws(seed):
        (record,) = chickensim.watch("heaviest", seed=seed, plain=True, quiet=True)
        tables = [table_from(question, record.rules) for question in questions_in([record], 1)]
        return {(each.game_key, each.streams[1].position) for each in tables}

    assert draws(1) == draws(1)
    assert len({position for _, position in draws(1)}) == len(draws(1)) > 1
    assert not {value for pair in draws(1) for value in pair} & {value for pair in draws(2) for value in pair}
