import re

import pytest

import chickensim
from chickensim import BotError, InputError
from chickensim.coaching.review import mistakes_text
from chickensim.records.position import Position


@pytest.fixture
def person(monkeypatch, capsys):
    """person(reply) answers each prompt with reply(all that was shown so far), and returns what was shown."""
    shown = [""]

    def seat(reply):
        def answer(prompt):
            shown[0] += capsys.readouterr().out
            return reply(shown[0])

        monkeypatch.setattr("builtins.input", answer)
        return lambda: shown[0] + capsys.readouterr().out

    return seat


def test_following_the_hints_plays_the_game_that_watch_shows(person, tmp_path):
    shown = person(lambda text: text.split()[-1].rstrip(".") if "would play" in text.splitlines()[-1] else "hint")
    table = {"rules": "double-six", "players": 3, "seed": 4}
    records = chickensim.play(
        "random_move", **table, seat=1, game=True, hint="heaviest", save=tmp_path / "saved.jsonl", review=False
    )
    seating = ["random_move", "heaviest", "random_move"]
    assert records == chickensim.watch(seating, **table, count=7, plain=True, quiet=True)
    assert records == chickensim.replay(tmp_path / "saved.jsonl", quiet=True)

    played = [turn.played for record in records for turn in record.turns if turn.played]
    assert shown().count("Chickie!") == sum(covers == leaves for covers, leaves in played) > 0


def test_no_hidden_tile_is_shown_before_the_end_and_then_comes_the_review(person):
    shown = person(lambda text: "1")
    (record,) = chickensim.play("heaviest", seed=3, hint="heaviest")
    text = shown()
    during = re.split("Out:|Blocked:", text)[0].partition("leaves a 4.")[2]
    seen = {tuple(sorted(map(int, pair), reverse=True)) for pair in re.findall(r"(\d)-(\d)", during)}
    hidden = set().union(*Position(record, len(record.turns)).hands[1:])
    assert hidden
    assert seen
    assert not seen & hidden

    found = chickensim.review(record, seat=0, seed=3)
    ending = text.partition("Review:")[2]
    assert f"gave up {found.seats[0].loss['mean']:.1f} points" in ending
    assert ending.endswith(f"{mistakes_text(found.mistakes, 5)}\n")


def test_with_no_bot_it_starts_and_the_review_marks_none_of_the_judges_hints(person):
    shown = person(lambda text: text.split()[-1].rstrip(".") if "would play" in text.splitlines()[-1] else "hint")
    chickensim.play(seed=3)
    text = shown()
    assert "kitchen_table (seat 1)" in text
    assert text.count("The judge would play") == text.count("gives up  ") > 1
    assert text.endswith("No move clearly gives up 2 points or more.\n")


def test_a_class_remembers_from_round_to_round(person, write_bot):
    source = "class Bot:\n n = 0\n def choose(s, v): return v.moves[s.n % 2]\n def round_over(s, v): s.n += 1"
    table = {"set": {"game_length": 3}, "players": 2, "seed": 2}
    first = write_bot("first", "def choose(view): return view.moves[0]")
    person(lambda text: "1")
    records = chickensim.play(write_bot("counter", source), **table, game=True, review=False)
    assert records == chickensim.watch([first, write_bot("counter", source)], **table, count=3, plain=True, quiet=True)


def test_a_typo_asks_again_and_the_end_of_input_leaves(cli, tmp_path):
    arguments = ["play", "heaviest", "--hint", "heaviest", "--seed", 3, "--save", "saved.jsonl"]
    done = cli(*arguments, input="\nxyz\n0\n99\n²\n9-9\n1\n")
    assert done.stdout.count("Type a move's number") == 5
    assert "You do not hold 9-9." in done.stdout
    assert done.stdout.count("You play") == 1
    assert done.stdout.endswith("You leave the table.\n")
    assert not (tmp_path / "saved.jsonl").exists()


def test_leaving_keeps_the_finished_rounds_after_those_saved_before(person, tmp_path):
    person(lambda text: "quit" if "Round 3 of" in text.rpartition("You are in seat")[2] else "1")
    file = tmp_path / "saved.jsonl"
    for _ in range(2):
        records = chickensim.play("heaviest", seed=1, game=True, hint="heaviest", save=file, review=False)
        file.write_text(file.read_text().rstrip())
    assert len(records) == 2
    assert chickensim.replay(file, quiet=True) == records * 2


def test_a_bots_fault_is_named(person, write_bot):
    person(lambda text: "1")
    with pytest.raises(BotError, match="broken returned no move"):
        chickensim.play(write_bot("broken", "def choose(view):\n    open"), seed=1)


def test_bad_input(write_bot, tmp_path):
    bot = write_bot("mine", "choose = None\n")
    for arguments, told in [
        ({"bots": ["heaviest"] * 4}, "4 bots do not fit 3 seats"),
        ({"seat": 4}, "--seat"),
        ({"save": bot}, "is not one"),
        ({"save": tmp_path / "no" / "saved.jsonl"}, "cannot be written"),
    ]:
        with pytest.raises(InputError, match=told):
            chickensim.play(**{"bots": "heaviest", **arguments})
    assert (tmp_path / "mine.py").read_text() == "choose = None\n"
