"""How the time to compile grows with a bot: with a large table at the top of its file, and with a long function."""

import itertools
import sys
from collections.abc import Iterator

from experiments.benchmark.commands import Finished, Workshop
from experiments.benchmark.rows import Row, ratios

_TABLE = "TABLE = {i: [i % 7, i % 11, i % 13] for i in range(100_000)}\n"
_READING = "score = TABLE[(move.points * 7919 + view.yard_size) % 100_000][move.leaves % 3]"

# For each bot, it prints the seconds from the live function to its machine code.
_TIMING = """
import runpy, sys, time
from chickensim.compiler import Compilation

for file in sys.argv[1:]:
    choose = runpy.run_path(file, run_name="__main__")["choose"]
    began = time.perf_counter()
    compilation = Compilation(choose, {}, 1, lambda: None)
    assert compilation.native, compilation.obstacle
    print(time.perf_counter() - began)
"""

_numbers = itertools.count()


def compiling(shop: Workshop, repeats: int) -> Iterator[Row]:
    runs: list[Finished] = []

    def start(bot: str, *options: str) -> float:
        runs.append(shop.tourney([bot], 1, *options))
        assert runs[-1].result["bots"][0]["compiled"] == (not options)
        return runs[-1].result["timing"]["startup"]

    start(_new_bot(shop, _decisions(1)))  # so that the engine is in the cache
    large = _new_bot(shop, [_READING], _TABLE)
    pairs = max(1, repeats - 1)  # each takes ten seconds
    starts = ratios(pairs, lambda: start(_new_bot(shop, [_READING], _TABLE)), lambda: start(large, "--plain"))
    yield Row("start with a dict of 100,000 lists, against --plain", starts, "", 4, 2, at_most=True)
    yield Row("  its peak memory", [max(run.peak_mb for run in runs)], "MB")

    # In the order in which `ratios` asks for them, after one that pays for the compiler's imports.
    bots = [_new_bot(shop, _decisions(count)) for count in (1, 200, *(2000, 200) * repeats)]
    seconds = map(float, shop.run([sys.executable, "-c", _TIMING, *bots], cores=1).output.split()[1:])
    lengths = ratios(repeats, seconds.__next__, seconds.__next__)
    yield Row("compiling a function of 2,000 lines, against one of 200", lengths, "", 15, 10, at_most=True)


def _decisions(count: int) -> list[str]:
    return [f"if move.points == {n % 19} and view.yard_size > {n % 23}: score += {n}" for n in range(count)]


def _new_bot(shop: Workshop, scoring: list[str], top: str = "") -> str:
    """The name of a bot that scores each move by some lines. Its number keeps it from being found in the cache."""
    number, body = next(_numbers), "\n        ".join(scoring)
    (shop.folder / f"large_{number}.py").write_text(f"""{top}
def choose(view):  # {number}
    best, most = view.moves[0], -1
    for move in view.moves:
        score = 0
        {body}
        if score > most:
            best, most = move, score
    return best
""")
    return f"large_{number}.py"
