"""The benchmark's part for bots that play in processes of their own."""

import subprocess
from collections.abc import Iterator

from experiments.benchmark.commands import EXPERIMENTS, Workshop
from experiments.benchmark.rows import Row, ratios

_ROUNDS = 200_000
_YARDSTICK_ROUNDS = 1_000_000


def isolation(shop: Workshop, repeats: int) -> Iterator[Row]:
    rates = []

    def yardstick() -> float:
        return shop.yardstick_rate(_YARDSTICK_ROUNDS)

    def two_isolated() -> float:
        finished = shop.tourney(shop.kinds[:2], _ROUNDS, "--isolate")
        assert all(bot["compiled"] for bot in finished.result["bots"])
        rates.append(finished.rate)
        return rates[-1]

    def program() -> float:
        return shop.tourney(["./heaviest_c", shop.kinds[0]], _ROUNDS // 80).rate

    shop.tourney(shop.kinds[:2], 1000, "--isolate")
    yield Row("two compiled, isolated bots, one core, against C", ratios(repeats, two_isolated, yardstick), "", 0.03)
    yield Row("  their rounds a second", [rate / 1e3 for rate in rates], "k")
    source = EXPERIMENTS.parent / "examples" / "heaviest.c"
    subprocess.run(["cc", "-O2", "-o", shop.folder / "heaviest_c", source], check=True)
    yield Row("a program in C and a compiled bot, rounds a second", [program() / 1e3 for _ in range(repeats)], "k")
