"""What it costs a bot to remember, against the same strategy without a memory."""

from collections.abc import Callable, Iterator

from experiments.benchmark.commands import EXPERIMENTS, Workshop
from experiments.benchmark.rows import Row, ratios

_BOTS = EXPERIMENTS.parent / "tests" / "players" / "cases" / "memory"
_ROUNDS = 400_000
_PLAIN_ROUNDS = 3_000
_SEARCHED_ROUNDS = 80


def memory(shop: Workshop, repeats: int) -> Iterator[Row]:
    def rate(name: str, rounds: int, *options: str) -> Callable[[], float]:
        return lambda: shop.tourney([str(_BOTS / f"{name}.py")], rounds, *options).rate

    for name in ("in_a_class", "in_a_global"):
        compiled = rate(name, _ROUNDS)
        yield Row(
            f"{name}, against reading the history", ratios(repeats, compiled, rate("from_history", _ROUNDS)), "", 0.5
        )
        yield Row(
            "  against itself with --plain", ratios(repeats, compiled, rate(name, _PLAIN_ROUNDS, "--plain")), "", 15
        )
    searches = (rate(name, _SEARCHED_ROUNDS) for name in ("tree_reuse", "ismcts"))
    yield Row("a search that keeps its tree, against one that does not", ratios(repeats, *searches), "", 0.5)
    tree = [str(_BOTS / "tree_reuse.py")]
    short, long = (shop.tourney(tree, rounds).peak_mb for rounds in (_SEARCHED_ROUNDS, 8 * _SEARCHED_ROUNDS))
    yield Row("  its peak memory in a run eight times as long", [long / short], "", 1.1, at_most=True)
