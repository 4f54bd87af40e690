"""Everyday Python compiles and plays as it does plain, or else its author is told the line and what to change."""

import textwrap
from pathlib import Path

import pytest
from in_process import job_for

from chickensim import BotError, InputError
from chickensim.roster.spec import parse_bots
from chickensim.rules import load_rules
from chickensim.tournament.batch import play_deals
from chickensim.tournament.players import parity_of, prepare_bot

STYLES = Path(__file__).parent / "styles"
HEADER = """\
import collections, functools, itertools, math, operator, random, statistics
import numpy as np
from chickensim import Tile, TileSet
def choose(view):
"""

# Each bot's move depends on every value that it works out, so the check against plain Python sees any difference.
COMPILING = {
    "keys": """
        a = max(view.moves, key=lambda m: (m.tile.is_double, m.points / 2, -m.leaves))
        b = min(view.moves, key=operator.attrgetter("leaves", "points"))
        c = sorted(view.moves, key=lambda m: m.covers % 3, reverse=True)[0]
        d = max((m for m in view.moves if m.points > 9), default=view.moves[0])
        return (a, b, c, d)[view.yard_size % 4]
    """,
    "reductions": """
        n = sum(t.pips for t in view.hand if not t.is_double) + any(m.leaves == 0 for m in view.moves)
        n += all(t.high > 2 for t in view.hand) + math.floor(math.sqrt(len(view.unseen)))
        n += next((t.drew for t in reversed(view.history) if t.move is not None), 7)
        return view.moves[(n + sum(map(lambda x: x * x, view.wanted))) % len(view.moves)]
    """,
    "randomness": """
        moves = list(view.moves)
        random.shuffle(moves)
        if random.random() < 0.3 or np.random.rand() < view.random() / 2:
            return random.choice(moves)
        return moves[random.randint(0, 1)]
    """,
    "optional moves": """
        best = None
        for move in view.moves:
            if not best or move.points > best.points:
                best = move
        played = len([turn for turn in view.history if turn.move])
        return (best or view.moves[0]) if played % 2 else view.moves[0]
    """,
    "some moves or all": """
        doubles = [m for m in view.moves if m.tile.is_double]
        moves = view.moves
        if view.toes_left:
            moves = [m for m in moves if m.leaves > 4] or moves
        return max(doubles or view.moves) if view.seat else (doubles if doubles else moves)[0]
    """,
    "a list that comes to hold floats": """
        counts = [0] * 19
        scores = [0 for _ in view.moves]
        for tile in view.hand:
            counts[tile.high] += 0.5
        for place, move in enumerate(view.moves):
            scores[place] = move.points * 0.3 + counts[move.leaves]
        return view.moves[scores.index(max(scores))]
    """,
    "sets": """
        lacking = set()
        tiles = {view.moves[0].tile}
        for turn in view.history:
            if turn.passed:
                lacking.update(turn.wanted)
            elif turn.drew:
                lacking |= {turn.seat}
        rest = view.hand - tiles | TileSet([Tile(1, 1)])
        return view.moves[(len(lacking) + view.points(rest) + (view.hand >= TileSet(tiles))) % len(view.moves)]
    """,
    "a tile set that grows": """
        tiles = view.hand
        for turn in view.history:
            if turn.move is not None:
                tiles |= TileSet([turn.move.tile])
        total = 0
        for tile in tiles:
            total += tile.pips
        return view.moves[total % len(view.moves)]
    """,
    "counting": """
        counts = collections.Counter([t.high for t in view.hand])
        drawn = collections.defaultdict(float)
        for turn in view.history:
            drawn[turn.seat] += turn.drew / 2
        top, unseen = counts.most_common(1)[0][0], drawn[99]
        return max(view.moves, key=lambda m: (m.leaves == top, (counts[m.covers] + len(drawn) + unseen) % 3))
    """,
    "powers": """
        return max(view.moves, key=lambda m: (2 ** -len(view.hand.showing(m.leaves)), m.covers**2 % 5, m.points**0.5))
    """,
    "recursion from a literal depth": """
        def chain(tiles, number, depth=2):
            if depth == 0:
                return 0
            best = 0
            for tile in tiles.showing(number):
                best = max(best, 1 + chain(tiles.without(tile), tile.pips - number, depth - 1))
            return best
        return max(view.moves, key=lambda m: chain(view.hand.without(m.tile), m.leaves, 3) + chain(view.hand, m.covers))
    """,
    "recursion inside max": """
        def chain(tiles, number):
            if not tiles.showing(number):
                return 0
            return 1 + max(chain(tiles.without(tile), tile.pips - number) for tile in tiles.showing(number))
        return max(view.moves, key=lambda m: chain(view.hand.without(m.tile) - view.hand.showing(9), m.leaves))
    """,
    "unpacking and guards": """
        first, *middle, last = view.moves
        match (len(middle), last.tile.is_double):
            case (0, True) | (1, _):
                return last
            case (many, False) if many > 2:
                return middle[many - 1]
        return first
    """,
}

REFUSED = {
    "global count\ncount = 1": (5, "work it out from view.history"),
    "print(view.seat)": (5, "remove it for speed"),
    "pass\nmean = statistics.mean(view.wanted)": (6, "write it out as a loop"),
    "mode = 1\nif view.seat:\n    mode = 'rush'\nview.ends(mode)": (8, "keep each variable to one type"),
    "grid = [[0] * 3 for _ in range(3)]\ngrid[0][1] = 0.5": (6, "begin it with 0.0"),
    "try:\n    view.moves[5]\nexcept IndexError:\n    pass": (7, "test with `if`"),
    "seen = {}\nseen[1] = [2]": (6, "a dict cannot hold lists"),
    "seen = collections.defaultdict(set)": (5, "use a NumPy array"),
    "view.ends(view.moves[0].tile == (0, 0))": (5, "Tile(6, 4)"),
    "counts = collections.Counter({1: 2})\nview.ends(counts[1])": (5, "write it out"),
}


def admitted(write_bot, body):
    return prepare_bot(
        parse_bots(write_bot("mine", HEADER + textwrap.indent(textwrap.dedent(body), "    ")))[0], load_rules()
    )


def assert_compiled_and_alike(entrant):
    assert entrant.why_plain == ""
    assert parity_of(entrant, load_rules()).positions >= 100


@pytest.mark.parametrize("idiom", COMPILING)
def test_an_idiom_compiles(write_bot, idiom):
    assert_compiled_and_alike(admitted(write_bot, COMPILING[idiom]))


@pytest.mark.parametrize("path", sorted(set(STYLES.glob("*.py")) - {STYLES / "methods.py"}), ids=lambda path: path.stem)
def test_a_style_of_bot_compiles(path):
    assert_compiled_and_alike(prepare_bot(parse_bots(path)[0], load_rules()))


def test_a_class_with_methods_plays_plain_and_is_told_why():
    entrant = prepare_bot(parse_bots(STYLES / "methods.py")[0], load_rules())
    assert not entrant.compiled
    assert "methods.py:13: Planner is a class with behaviour of its own; make its methods" in entrant.why_plain


@pytest.mark.parametrize("body", REFUSED)
def test_what_does_not_compile_gets_its_line_and_advice(write_bot, body):
    line, advice = REFUSED[body]
    entrant = admitted(write_bot, f"{body}\nreturn view.moves[0]")
    assert not entrant.compiled
    assert f"mine.py:{line}: " in entrant.why_plain
    assert advice in entrant.why_plain
    assert "\n" not in entrant.why_plain


@pytest.mark.parametrize(
    "number",
    ["(view.yard_size + 2) * 10**18 % 7", "~(view.seat > 1)", "list({m.points * 8 for m in view.moves})[0] // 8"],
)
def test_a_bot_that_would_play_otherwise_compiled_plays_plain_and_is_told(write_bot, number):
    entrant = admitted(write_bot, f"return view.moves[({number}) % len(view.moves)]")
    assert not entrant.compiled
    assert "mine.py:4: compiled, it chooses otherwise" in entrant.why_plain


def test_a_power_that_integers_cannot_hold_is_an_error_however_rare(write_bot):
    body = "return view.moves[int(2 ** (3 - 4 * (view.total(0) > 400))) > 0]"
    with pytest.raises(BotError, match="make the base a float"):
        play_deals(job_for([write_bot("mine", f"{HEADER}    {body}")]), 0, 3000)


def test_a_bot_that_keeps_state_is_warned_of(write_bot, capsys):
    source = "calls = []\ndef choose(view):\n    calls.append(1)\n    return view.moves[len(calls) % 2]\n"
    assert "a bot must keep no state" in job_for([write_bot("mine", source)]).entrants[0].why_plain
    assert "mine keeps state or reads the clock" in capsys.readouterr().err


@pytest.mark.parametrize("call", ["random.seed(1)", "random.SystemRandom()", "np.random.default_rng()"])
def test_randomness_that_the_seed_does_not_govern_is_refused_by_name(write_bot, call):
    with pytest.raises(InputError, match=rf"mine.py:5: {call.partition('(')[0]} would make the run unrepeatable"):
        admitted(write_bot, f"{call}\nreturn view.moves[0]")
