"""The coach's code, added to the end of files of every shape, is the bot that the coach plays."""

import pytest
from in_process import job_for
from pasting import pasted

from chickensim.coaching.amendment import with_weights
from chickensim.coaching.paste import Base, paste_for
from chickensim.coaching.tips import tip_named
from chickensim.coaching.tryouts import Tryouts
from chickensim.workers.inline import InlinePool

GUARD, DOUBLE, FOLLOW = tip_named("last_guards_spent", -1), tip_named("lays_double", 1), tip_named("followers", 1)
ADVICE = {GUARD: -10, FOLLOW: 2}

SHAPES = {
    "no last newline": "def choose(view):\n    return view.moves[-1]",
    "every name taken": """
Tile = usual_count = with_advice = still = bot_before_advice = 1
def last_guards_spent(move):
    return move.points * Tile * usual_count * with_advice * still * bot_before_advice
def choose(view, for_followers=1, count=2.5, best=float("inf")):
    return max(view.moves, key=lambda move: min(for_followers * count * last_guards_spent(move), best))
if __name__ == "__main__":
    raise SystemExit
""",
    "attributes": "def choose(view):\n    choose.n += 1\n    return view.moves[choose.n % 2]\nchoose.n = 0\n",
    "looks ahead with itself": """
def choose(view, deep=True):
    if deep and view.moves[0].points % 2:
        return choose(view, False) if choose(view, False).points > 6 else view.moves[-1]
    return view.moves[0]
""",
    "class": """
class Bot:
    step = 1
    def __init__(self, start=0):
        self.rounds = start
    def choose(self, view):
        return view.moves[self.rounds % len(view.moves)]
    def round_over(self, view):
        self.rounds += Bot.step
""",
    "class that is a tuple": """
from typing import NamedTuple
class Bot(NamedTuple):
    place: int = -1
    def choose(self, view):
        return view.moves[self.place]
""",
    "class with an old super": """
class Root:
    def choose(self, view):
        return view.moves[-1]
class Bot(Root):
    __slots__ = ()
    def choose(self, view):
        return super(Bot, self).choose(view)
""",
    "hidden builtins": "from numpy import *\nlen = 3\ndef choose(view):\n    return view.moves[-1]\n",
    "decorated": """
import functools
def counting(function):
    @functools.wraps(function)
    def wrapper(view):
        wrapper.calls += 1
        return function(view)
    wrapper.calls = 0
    return wrapper
@counting
def choose(view):
    assert choose.calls
    return view.moves[choose.calls % 2]
""",
    "latin-1": "# coding: latin-1\n# caf\xe9\ndef choose(view):\r\n    return view.moves[0]\r\n",
}


def prepared(path):
    return job_for([path], rules="double-six", players=2, plain=True)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_pasted_file_plays_as_the_measured_bot(shape, tmp_path):
    (path := tmp_path / "mine.py").write_bytes(SHAPES[shape].encode("latin-1"))
    for name in ("once.py", "twice.py"):
        job = prepared(path)
        (bot,) = job.entrants
        base = Base(bot, {DOUBLE: 5}, is_class=shape.startswith("class"), hears_of_rounds=shape == "class")
        path = pasted(path, paste_for(base, ADVICE).strip().join("\n\n"), name)
        tryouts = Tryouts(InlinePool(), job.rules, 1)
        tryouts.seat(base, bot, [DOUBLE, GUARD, FOLLOW])
        tryouts.settle_on(ADVICE)
        measured, played = tryouts.margins([ADVICE, *prepared(path).entrants], 8).T
        assert measured.tolist() == played.tolist()
        assert name == "twice.py" or measured.any()


def test_the_code_keeps_the_parameters_that_the_bot_was_coached_with(write_bot):
    path = write_bot("mine", "# We choose by place.\ndef choose(view, place=0):\n    return view.moves[place]\n")
    base = Base(*prepared(f"{path}:place=-1").entrants, {})
    (amended,) = prepared(pasted(path, paste_for(base, ADVICE))).entrants
    assert amended.defaults == {"place": -1, "for_last_guards_spent": -10, "for_followers": 2}
    assert list(with_weights(base, amended, {FOLLOW: 3}).parameters.values()) == [-1, 0, 3]


def test_a_bot_that_calls_itself_keeps_its_defaults_for_those_calls(write_bot):
    path = write_bot("mine", "def choose(view, deep=False):\n    return choose(view) if deep else view.moves[-1]\n")
    job = prepared(f"{path}:deep=true")
    base = Base(*job.entrants, {})
    paste = paste_for(base, ADVICE)
    assert ":deep=true after the file's name" in paste
    tryouts = Tryouts(InlinePool(), job.rules, 1)
    tryouts.seat(base, base.bot, ADVICE)
    tryouts.settle_on(ADVICE)
    measured, played = tryouts.margins([ADVICE, *prepared(f"{pasted(path, paste)}:deep=true").entrants], 4).T
    assert measured.tolist() == played.tolist() != [0] * 4
