"""The parts of the benchmark, each of which yields rows."""

import functools
import hashlib
import itertools
import json
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from experiments.benchmark import cluster_cost
from experiments.benchmark.commands import CHICKENSIM, Workshop
from experiments.benchmark.compiling import compiling
from experiments.benchmark.isolation import isolation
from experiments.benchmark.learning import learning
from experiments.benchmark.memory import memory
from experiments.benchmark.rows import Row, ratios
from experiments.benchmark.serving import serving
from experiments.benchmark.speed import EVERY_BOT, speed

SIGNATURE_ROUNDS = 100_000

_ROUNDS = 1_000_000
_CPU_OF_PARENT = """
import sys, time, chickensim
result = chickensim.tourney(sys.argv[3:], rounds=sys.argv[1], seed=1, out=sys.argv[2] or None)
print(time.process_time(), result.to_dict()["timing"]["play"])
"""


def signature(result: Mapping[str, Any]) -> str:
    """Of what `tourney --json` printed. It changes with any round's length, end or scores."""
    means = {bot["name"]: bot["points"]["mean"] for bot in result["bots"]}
    return hashlib.sha256(json.dumps([result["turns"], result["blocked"], means]).encode()).hexdigest()[:12]


def start(shop: Workshop, repeats: int) -> Iterator[Row]:
    def startup() -> float:
        return shop.tourney(shop.kinds, 1000, cores=2).result["timing"]["startup"]

    def after_an_edit(edit: int) -> float:
        bot = shop.folder / shop.kinds[0]
        source = bot.read_text()
        bot.write_text(source.replace("move.points", f"move.points + {edit + 1}"))
        try:
            return startup()
        finally:
            bot.write_text(source)

    def seconds_of(*command: str) -> list[float]:
        return [shop.run(command, cores=2).seconds for _ in range(repeats)]

    yield Row("start to first round, nothing cached", [startup()], "s", must=30, at_most=True)
    yield Row("start to first round, all cached", [startup() for _ in range(repeats)], "s", 1.5, 0.8, True)
    yield Row("the same after editing one bot", [after_an_edit(edit) for edit in range(repeats)], "s", 1.5, 1, True)
    yield Row("chickensim --help", seconds_of(*CHICKENSIM, "--help"), "s", 0.2, 0.1, True)
    yield Row('python -c "import numba"', seconds_of(sys.executable, "-c", "import numba"), "s")


def waits(shop: Workshop, repeats: int) -> Iterator[Row]:
    weights = itertools.count(1)

    def seconds_with_new_values(count: int) -> Callable[[], float]:
        def seconds() -> float:
            bots = [f"long_suit:loyalty={next(weights) / 64}" for _ in range(count)]
            return shop.tourney(bots, 1000, cores=2).seconds

        return seconds

    shop.tourney(["long_suit"], 1000, cores=2)
    samples = ratios(repeats, seconds_with_new_values(100), seconds_with_new_values(1))
    yield Row("100 new values of a parameter, against one", samples, "", 3, 1.5, True)

    startup = shop.tourney(["search/master"], 1, "--players", 2).result["timing"]["startup"]
    yield Row("start to first round, compiling search/master", [startup], "s", 20, 10, True)

    run = shop.tourney(EVERY_BOT, 1_000_000, cores=2).result["out"]
    seconds = [shop.run([*CHICKENSIM, "report", run], cores=2).seconds for _ in range(max(1, repeats - 1))]
    yield Row("report on a run of bots/*.py", seconds, "s", 15, 8, True)


def scale(shop: Workshop, repeats: int) -> Iterator[Row]:
    def rate(bots: Sequence[str] = shop.kinds, rounds: int = _ROUNDS, cores: int = 1) -> Callable[[], float]:
        return lambda: shop.tourney(bots, rounds, cores=cores).rate

    def turn_rate(highest: int, rounds: int) -> Callable[[], float]:
        return lambda: shop.tourney(shop.kinds, rounds, "--set", f"highest={highest}").turn_rate

    two_cores, one_core = rate(rounds=10 * _ROUNDS, cores=2), rate(rounds=5 * _ROUNDS)
    yield Row("two cores against one", ratios(repeats + 2, two_cores, one_core), "", 1.8, 1.95)
    for highest in (12, 18):
        samples = ratios(repeats, turn_rate(highest, _ROUNDS // 2), turn_rate(9, _ROUNDS))
        yield Row(f"double-{highest} against double-9, per turn", samples, "", 0.5, 0.8)
    fifty = (shop.kinds * 13)[:50]
    yield Row("50 bots against 2", ratios(repeats, rate(fifty), rate(shop.kinds[:2])))
    yield Row("ten times the rounds", ratios(1, rate(rounds=10 * _ROUNDS), rate()))


def long_run(shop: Workshop, repeats: int, millions: int = 20) -> Iterator[Row]:
    def parent_cpu_and_play(out: str) -> list[float]:
        command = [sys.executable, "-c", _CPU_OF_PARENT, "10M", out, *shop.kinds]
        return list(map(float, shop.run(command, cores=2).output.split()))

    shop.tourney(shop.kinds, 1000, cores=2)
    short = shop.tourney(shop.kinds, 2_000_000, cores=2)
    long = shop.tourney(shop.kinds, millions * 1_000_000, cores=2)
    saved = sum(path.stat().st_size for path in (shop.folder / long.result["out"]).rglob("*") if path.is_file())
    yield Row("peak memory of a process, 2M rounds", [short.peak_mb], "MB", must=400, at_most=True)
    yield Row(f"peak memory of a process, {millions}M rounds", [long.peak_mb], "MB", must=400, at_most=True)
    yield Row(f"the run folder of {millions}M rounds", [saved / 2**20], "MB", must=20, at_most=True)
    # The difference in rate is lost in the machine's noise. Only the parent saves, so its CPU time tells.
    (saving, play), (not_saving, _) = parent_cpu_and_play(f"saved-{millions}"), parent_cpu_and_play("")
    yield Row("saving, of two cores' time over 10M rounds", [50 * (saving - not_saving) / play], "%", 3, at_most=True)


def cluster(shop: Workshop, repeats: int) -> Iterator[Row]:
    cost = cluster_cost.measure()
    for who, seconds in (("parent", cost.parent_seconds), ("scheduler", cost.scheduler_seconds)):
        yield Row(f"a batch on a cluster, CPU time of the {who}", [1000 * seconds], "ms")
        yield Row(f"  its load with {cluster_cost.CORES:,} cores", [100 * cost.load(seconds)], "%", 100, at_most=True)


PARTS: dict[str, Callable[[Workshop, int], Iterator[Row]]] = {
    "start": start,
    "speed": speed,
    "waits": waits,
    "compiling": compiling,
    "scale": scale,
    "memory": memory,
    "learning": learning,
    "isolation": isolation,
    "serving": serving,
    "long-run": long_run,
    "cluster": cluster,
}
# These run only when they are named.
EXTRA_PARTS = {"very-long-run": functools.partial(long_run, millions=500)}
