import json
import os
import random
import re
import shlex
import subprocess
import sys

import pytest
from in_process import job_for, records_of

import chickensim
from chickensim import BotError, InputError
from chickensim.bot.view import view_of
from chickensim.engine.driver import answer, choices
from chickensim.jobs.batch import play_deals
from chickensim.records.position import Position
from chickensim.records.tables import record_of, table_at_start

MINDS_THE_SCORE = """
    import random

    def choose(view):
        if view.total(view.seat) % 2:
            return random.choice(view.moves)
        return view.moves[0]
"""


def breaks_in_round_two(how, condition="True"):
    return f"""
        import ctypes

        def choose(view):
            if view.double == 8 and len(view.history) > 10 and {condition}:
                {how}
            return view.moves[0]
    """


@pytest.mark.parametrize("plain", [False, True])
def test_it_shows_the_very_round_that_a_tournament_played(write_bot, plain):
    bots = [write_bot("score", MINDS_THE_SCORE), "random_move", "heaviest"]
    played = play_deals(job_for(bots, "records", "games", players=3, seed=11), 4, 5).details
    seating = [bots[index] for index in played["games"][0, 1]["entrants"][:3]]
    watched = chickensim.watch(seating, players=3, seed=11, deal=5, round=7, count=4, plain=plain, quiet=True)
    assert watched == played["records"][16:20]


def test_bots_are_seated_in_order_and_repeated(capsys):
    chickensim.watch(["heaviest", "variety"], players=5, seed=1, plain=True)
    seats = [line.split()[2] for line in capsys.readouterr().out.splitlines()[1:6]]
    assert seats == ["heaviest", "variety", "heaviest", "variety", "heaviest"]


def test_json_goes_game_after_game(cli):
    done = cli("watch", "heaviest", "--rules", "double-six", "--round", 6, "--count", 4, "--json", "--plain")
    records = [json.loads(line) for line in done.stdout.splitlines()]
    assert [record["double"] for record in records] == [1, 0, 6, 5]
    seed = done.stderr.removeprefix("The seed is ").rstrip(".\n")
    again = chickensim.watch("heaviest", rules="double-six", seed=seed, deal=2, round=2, plain=True, quiet=True)
    assert again[0].to_dict() == records[3]


@pytest.mark.parametrize("rules", [{"base": "trains", "draw": "until-playable"}, {"base": "double-six", "toes": 1}])
def test_the_display_agrees_with_the_engine_at_every_choice(rules):
    compared = 0
    for record in chickensim.watch("random_move", rules=rules, seed=2, count=15, plain=True, quiet=True):
        table = table_at_start(record)
        for seat in choices(table):
            view, so_far = view_of(table, seat), record_of(table)
            position, turn = Position(so_far, len(so_far.turns)), record.turns[len(so_far.turns)]
            assert position.ends == [number for number in range(10) for _ in range(view.ends(number))]
            assert (position.toes_left, tuple(position.wanted)) == (view.toes_left, view.wanted)
            assert {*position.hands[seat], *turn.drew} == {(tile.high, tile.low) for tile in view.hand}
            assert position.yard_size - len(turn.drew) == view.yard_size
            answer(table, next(move for move in view.moves if (move.covers, move.leaves) == turn.played)._key)
            compared += 1
    assert compared > 50


def test_prints_are_in_step_and_unseen_rounds_are_silent(write_bot):
    bot = write_bot("talker", "def choose(v):\n    print('ASKED', v.double, len(v.history) + 1)\n    return v.moves[0]")
    command = [sys.executable, "-m", "chickensim", "watch", bot, "--plain", "--seed", "1", "--round", "3"]
    assert "ASKED" not in subprocess.run(command, capture_output=True, text=True, check=True).stdout
    merged = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout.splitlines()
    asked = [(line.split(), merged[index + 1].split()) for index, line in enumerate(merged) if "ASKED" in line]
    assert asked
    assert all(printed == ["ASKED", "7", following[0]] for printed, following in asked)


def test_breakpoint_stops_in_the_round_shown(cli, write_bot):
    bot = write_bot("stops", "def choose(view):\n    breakpoint()\n    return view.moves[0]")
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONBREAKPOINT"}
    typed = "p view.double * 111\nquit\n"
    done = cli("watch", bot, "--plain", "--seed", 1, "--round", 2, input=typed, status=130, env=environment)
    assert "888" in done.stderr


@pytest.mark.parametrize(
    ("how", "told", "flags"),
    [
        ("return 1 / 0", "raised ZeroDivisionError", ["--plain"]),
        ("return None", "returned no move", []),
        ("return view.moves[99]", "broken.py:5", []),
        ("ctypes.string_at(0)", "crashed the process", []),
        ("__import__('time').sleep(60)", "took more than 0.5 s", ["--move-timeout", 0.5]),
    ],
)
def test_a_fault_follows_the_round_up_to_it(cli, write_bot, how, told, flags):
    sound = write_bot("sound", "def choose(view):\n    return view.moves[0]")
    first = chickensim.watch(sound, seed=5, plain=True, quiet=True)[0]
    # The condition keeps the fault out of the trial that admits the bot, which would only cost time.
    bot = write_bot("broken", breaks_in_round_two(how, f"view.total(0) == {first.points[0]}"))
    done = cli("watch", bot, "--seed", 5, "--round", 4, *flags, status=1)
    assert done.stdout.startswith("Round 2 of deal 1")
    assert "\n  11  seat" in done.stdout
    assert "points" not in done.stdout
    assert told in done.stderr


def test_a_fault_keeps_json_whole(cli, write_bot):
    bot = write_bot("broken", breaks_in_round_two("return 7"))
    done = cli("watch", bot, "--seed", 5, "--count", 3, "--json", "--plain", status=1)
    assert [json.loads(line)["double"] for line in done.stdout.splitlines()] == [9]
    assert "Round 2 of deal 1" in done.stderr


def test_the_command_in_a_tournaments_fault_meets_that_fault(cli, write_bot):
    bot = write_bot("broken", breaks_in_round_two("raise ValueError('no')"))
    with pytest.raises(BotError) as raised:
        play_deals(job_for([bot, "random_move"], plain=True, players=3), 2, 3)
    fault, _, command = str(raised.value).partition("\nTo see that round again:\n")
    assert fault.partition("\n")[2] in cli(*shlex.split(command)[1:], "--plain", status=1).stderr


@pytest.mark.long
def test_differs_shows_both_choices_and_changes_no_play(write_bot, capsys):
    first = write_bot("first", "def choose(view):\n    return view.moves[0]")
    last = write_bot("last", "def choose(view):\n    view.random()\n    return view.moves[-1]")
    chickensim.watch([first, last], seed=3, count=1, differs=True, plain=True, top=5)
    *positions, summary = capsys.readouterr().out.split("\n\n")[1:]
    losses = []
    for lines in map(str.splitlines, positions):
        moves = lines[-4].split()[1:]
        assert lines[-3:-1] == [f"  first plays {moves[0]}", f"  last plays {moves[-1]}"]
        losses.append(float(re.fullmatch(r"  (?:first|last) gives up (\S+) ± \S+ points.", lines[-1])[1]))
    assert len(losses) == 5
    assert losses == sorted(losses, reverse=True)
    assert re.search(r"differ at (\d\d) of \1 choices .* Those are the 5 that cost most", summary)

    twins = {"bots": ["random_move", "random_move"], "seed": 3, "count": 2, "plain": True}
    records = chickensim.watch(**twins, differs=True)
    assert "differ at 0 of" in capsys.readouterr().out
    assert records == chickensim.watch(**twins, quiet=True)


def test_a_class_hears_of_each_round_as_it_does_in_a_tournament(write_bot):
    bot = write_bot(
        "counter",
        """
        class Bot:
            rounds = 0
            def choose(self, view):
                return view.moves[self.rounds % 2]
            def round_over(self, view):
                self.rounds += 1
        """,
    )
    assert chickensim.watch(bot, seed=1, count=4, quiet=True) == records_of([bot], plain=True)[:4]


def test_html_holds_the_rounds(tmp_path):
    chickensim.watch("heaviest", seed=4, count=2, plain=True, html=tmp_path / "rounds.html")
    assert "Round 2 of deal 1, seed 4" in (tmp_path / "rounds.html").read_text(encoding="utf-8")


def test_plain_leaves_the_callers_randomness_alone():
    before = random.getstate()
    chickensim.watch("random_move", seed=1, plain=True, quiet=True)
    assert random.getstate() == before


def test_a_name_cannot_steer_the_terminal(write_bot, capsys):
    chickensim.watch(write_bot("a\x1b[2Jb", "def choose(view):\n    return view.moves[0]"), seed=1, plain=True)
    assert "\x1b" not in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ({"bots": ["heaviest"] * 3, "players": 2}, "3 bots do not fit 2 seats"),
        ({"round": 11}, "--round"),
        ({"deal": 0}, "--deal"),
        ({"count": 0}, "--count"),
        ({"differs": True}, "two bots"),
        ({"html": "mine.py"}, "ends in .html"),
        ({"html": "nowhere/a.html"}, "no folder"),
        ({"html": "a.html", "count": "1M"}, "at most"),
    ],
)
def test_bad_input(arguments, told):
    with pytest.raises(InputError, match=told):
        chickensim.watch(**{"bots": "heaviest", **arguments})
