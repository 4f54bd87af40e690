"""The benchmark's part for rates of play on one core, as shares of the C yardstick's."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from experiments.benchmark.commands import EXPERIMENTS, Workshop
from experiments.benchmark.rows import Row, in_rotation

HEURISTICS = ("blocker", "double_guard", "doubles_first", "heaviest", "kitchen_table", "long_suit", "variety")
EVERY_BOT = [str(path) for path in sorted((EXPERIMENTS.parent / "bots").glob("[!_]*.py"))]


def speed(shop: Workshop, repeats: int) -> Iterator[Row]:
    def rate(bots: Sequence[str], rounds: int, *options: str, plain_bots: int = 0) -> Callable[[], float]:
        def measure() -> float:
            finished = shop.tourney(bots, rounds, *options)
            assert sum(not bot["compiled"] for bot in finished.result["bots"]) == plain_bots
            return finished.rate

        return measure

    # `id` does not compile, so every move would be handed back.
    source = (shop.folder / shop.kinds[0]).read_text()
    (shop.folder / "uncompiled.py").write_text(source.replace("    return", "    id(view)\n    return"))
    measures = {
        "yardstick": lambda: shop.yardstick_rate(1_000_000),
        "kinds": rate(shop.kinds, 1_500_000),
        "heuristics": rate(HEURISTICS, 1_000_000),
        "one plain": rate(["uncompiled.py", *shop.kinds[1:]], 100_000, plain_bots=1),
        "plain": rate(["long_suit"], 12_000, "--plain", plain_bots=1),
        "champion": rate(["champion"], 50_000),
        "every bot": rate(EVERY_BOT, 400_000),
        "no champion": rate([bot for bot in EVERY_BOT if Path(bot).stem != "champion"], 1_000_000),
    }
    rates = in_rotation(2 * repeats, measures)

    def against_c(what: str, name: str, must: float, aim: float) -> Row:
        shares = [each / max(rates["yardstick"]) for each in rates[name]]
        return Row(f"{what}, against C", shares, "", must, aim, summary=max)

    yield against_c("four kinds of heaviest", "kinds", 0.6, 1.0)
    yield Row("  their rounds a second", [each / 1e6 for each in rates["kinds"]], "M", summary=max)
    yield Row("  the yardstick's", [each / 1e6 for each in rates["yardstick"]], "M", summary=max)
    yield against_c("the shipped heuristic bots", "heuristics", 0.5, 0.8)
    yield against_c("one uncompiled seat among four", "one plain", 0.03, 0.06)
    yield against_c("long_suit in every seat, plain", "plain", 0.006, 0.012)
    yield against_c("champion in every seat", "champion", 0.025, 0.05)
    times = [max(rates["no champion"]) / each for each in rates["every bot"]]
    yield Row("time of bots/*.py, against the same without champion", times, "", 3, 2, at_most=True, summary=min)
