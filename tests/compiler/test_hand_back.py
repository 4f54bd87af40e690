"""What compiled code cannot vouch for costs only the moves that reach it, and what keeps state is not compiled."""

import logging
import re
import textwrap

import pytest
from probing import ask, compiled, module_from, positions
from tables import copy_of

from chickensim.bot.view import view_of

IMPORTS = (
    "import collections, contextlib, copy, types, typing, decimal, functools, heapq, logging, random, numpy as np\n"
)


def bot(source):
    return module_from(IMPORTS + textwrap.dedent(source).strip())


def marked_line(source):
    return next(
        number for number, line in enumerate(textwrap.dedent(source).strip().split("\n"), 2) if "# here" in line
    )


RARE_LINES = {
    "print(view)": "print",
    "decimal.Decimal(1)": "Decimal",
    "2**62 * (view.seat + 2)": "too large",
    "np.int8(100) + np.int8(100 + view.seat)": "int8",
    "list({'a', 'b'})": "order of this set",
    "sorted([1.0, float('nan'), 0.5])": "no consistent order",
    "np.zeros(3)[view.seat + 3]": "IndexError",
    "[0] * 10**9": "memory",
    "(deep := lambda n: 1 + deep(n + 1))(0)": "too deep",
    "np.zeros(2, PAIR) == 0": "an array of void",
    "copy.copy(iter([]))": "a copy of this kind",
    "np.array([(n, n) for n in range(view.total(view.seat) - 83)], int) == 0": "no rows",
    "view._table": "no attribute",
    "f'{view.seat:2}' == ' 1'": "put together in play",
}


@pytest.mark.parametrize("line", RARE_LINES)
def test_a_line_costs_only_the_moves_that_reach_it(line):
    source = f"""
        PAIR = np.dtype("i8, f8")
        def choose(view):
            move = view.choice(view.moves)
            if view.total(view.seat) == 83:
                return view.moves[bool({line})]  # here
            return move
    """
    module = bot(source)
    compilation, (table,) = compiled(module.choose), positions(1)
    plain = copy_of(table)
    assert ask(compilation, table) == module.choose(view_of(plain, plain.seat))._key
    table.totals[table.seat] = 83
    before = bytes(table)
    assert re.match(
        rf"probe\d+.py:{marked_line(source)}: .*{RARE_LINES[line]}",
        compilation.why_handed_back(ask(compilation, table)),
    )
    assert bytes(table) == before


@pytest.mark.parametrize(
    "body",
    [
        "print(view)  # here",
        "for move in view.moves:\n        print(move)  # here",
        "max(view.moves, key=lambda move: print(move) or 1)  # here",
    ],
)
def test_a_bot_that_would_hand_back_every_move_is_plain_and_is_told_the_line(body):
    source = f"def choose(view):\n    {body}\n    return view.moves[0]"
    compilation = compiled(bot(source).choose)
    assert compilation.native is None
    assert compilation.obstacle.endswith(f".py:{marked_line(source)}: print() works only in plain Python")


def test_logging_compiles_only_while_it_is_switched_off():
    module = bot(
        "log = logging.Logger('mine', 30)\ndef choose(view):\n    log.debug('%s', view)\n    return view.moves[0]"
    )
    assert compiled(module.choose).native
    module.log = logging.Logger("mine", logging.DEBUG)
    assert "logging is switched on" in compiled(module.choose).obstacle


CLASS = """
    class Bot:
        def __init__(self, place=0, scale=1.0, flip=False):
            self.place, self.scale, self.flip, self.bonuses = place, scale, flip, [0, 0]
        def choose(self, view):
            return view.moves[int(self.place * self.scale) + self.bonuses[1] - self.flip]
"""


def test_an_instances_numbers_are_data():
    module, (table,) = bot(CLASS), positions(1)
    instances = [module.Bot(), module.Bot(2, 0.5), module.Bot(flip=True)]
    compilations = [compiled(each.choose) for each in instances]
    assert len({each.key for each in compilations}) == 1
    view = view_of(table, table.seat)
    assert [ask(each, table) for each in compilations] == [each.choose(view)._key for each in instances]
    instances[0].bonuses[1] = 1
    assert ask(compiled(instances[0].choose), table) == view.moves[1]._key


def test_worlds_are_freed_as_a_search_goes_on_and_those_that_are_kept_stay_whole():
    """Unfreed, these would need more than the arena's limit, and the move would be handed back."""
    module = bot("""
        def choose(view, copies=0):
            world, kept, total = view.sample(), [], 0
            for number in range(copies):
                future = copy.copy(world) if number % 2 else copy.deepcopy(world)
                future.play(future.moves[number % len(future.moves)])
                if number % (copies // 4) == 0:
                    kept.append(future)
                    last = future.copy()
            for place, future in enumerate([*kept, last, world]):
                total += (place + 1) * (future.score(view.seat) + len(future.view(0).history))
            return view.moves[total % len(view.moves)]
    """)
    many, few = compiled(module.choose, copies=80_000), compiled(module.choose, copies=20)
    for table in positions(8):
        plain = copy_of(table)
        assert ask(many, copy_of(table)) >= 0
        assert ask(few, table) == module.choose(view_of(plain, plain.seat), 20)._key
