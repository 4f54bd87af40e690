"""Whole bots, written as people write them, compile and choose as they do plain."""

from pathlib import Path

import pytest
from in_process import job_for, records_of
from probing import ask, compiled, module_from, positions
from tables import copy_of

from chickensim import InputError
from chickensim.bot import draws
from chickensim.bot.randomness import seat_randomness
from chickensim.bot.view import view_of

HERE = Path(__file__).parent


@pytest.mark.parametrize("path", sorted(HERE.glob("styles/*.py")), ids=lambda path: path.stem)
def test_a_style_of_bot_compiles_and_hands_no_move_back(path):
    module = load(path)
    compilation = compiled(module.choose)
    assert compilation.obstacle == ""
    for table in positions(100):
        assert_same_move(module, compilation, table, may_hand_back=False)


@pytest.mark.parametrize("path", sorted(HERE.glob("differs/*.py")), ids=lambda path: path.stem)
def test_a_rare_branch_gives_pythons_answer_or_is_handed_back(path):
    """Each of these once played otherwise compiled, most of them only at a total of 83."""
    module = load(path)
    compilation = compiled(module.choose)
    answered = []
    for table in positions(40):
        table.totals[table.seat] = 83
        answered.append(assert_same_move(module, compilation, table, may_hand_back=True))
    assert all(answered) == (path.stem not in ("log_zero", "overflow", "unbound"))


@pytest.mark.parametrize("call", ["random.seed(1)", "random.SystemRandom()", "np.random.default_rng()"])
def test_randomness_that_the_seed_does_not_govern_is_refused_by_name(write_bot, call):
    bot = write_bot(
        "mine", f"import random\nimport numpy as np\ndef choose(view):\n    {call}\n    return view.moves[0]"
    )
    with pytest.raises(InputError, match=rf"mine.py:4: {call.partition('(')[0]} would make the run unrepeatable"):
        job_for([bot])


def test_a_bot_with_annotations_that_only_a_type_checker_can_read(write_bot):
    bot = write_bot(
        "mine",
        """
        from __future__ import annotations
        from dataclasses import InitVar, dataclass, field
        from typing import TYPE_CHECKING, ClassVar, NamedTuple
        if TYPE_CHECKING:
            from chickensim import Move, View

        @dataclass(frozen=True, order=True, slots=True)
        class Option:
            worth: float
            move: Move = field(compare=False)
            BONUS: ClassVar[int] = 3

        class Seen(NamedTuple):
            view: View
            scale: float = 0.5

        def choose(view: View, spite: float = 1.0) -> Move:
            seen: Seen = Seen(view)
            def rate(move: Move) -> Option:
                return Option(move.points * seen.scale + Option.BONUS * spite * seen.view.ends(move.leaves), move)
            return max(map(rate, view.moves)).move
        """,
    )
    assert job_for([bot]).entrants[0].why_plain == ""
    assert records_of([bot]) == records_of([bot], plain=True)


def load(path):
    return module_from(path.read_text(), __file__=str(path))


def assert_same_move(module, compilation, table, may_hand_back):
    """The result is whether compiled code answered."""
    before, plain = bytes(table), copy_of(table)
    code = ask(compilation, table)
    if code < 0:
        assert may_hand_back, compilation.why_handed_back(code)
        assert bytes(table) == before
        return False
    draws.set_asked_table(plain)
    with seat_randomness():
        assert module.choose(view_of(plain, plain.seat))._key == code
    assert bytes(table) == bytes(plain)
    return True
