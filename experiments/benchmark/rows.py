"""A row of the benchmark, and two ways to take its samples on a noisy machine."""

import math
import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """`must` and `aim` are floors, or with `at_most` ceilings."""

    what: str
    samples: Sequence[float]
    unit: str = ""
    must: float | None = None
    aim: float | None = None
    at_most: bool = False
    summary: Callable[[Sequence[float]], float] = statistics.median

    @property
    def value(self) -> float:
        return self.summary(self.samples)

    def meets(self, target: float | None) -> bool:
        return target is None or (self.value <= target if self.at_most else self.value >= target)

    def __str__(self) -> str:
        spread = f"({min(self.samples):.3g} to {max(self.samples):.3g})" if len(self.samples) > 1 else ""
        targets = [
            f"{name} {target:g}{'' if self.meets(target) else ' MISSED'}"
            for name, target in (("must", self.must), ("aim", self.aim))
            if target is not None
        ]
        return f"{self.what:<58}{self.value:>7.3g} {self.unit:<4}{spread:<20}{', '.join(targets)}".rstrip()


def ratios(repeats: int, measure: Callable[[], float], reference: Callable[[], float]) -> list[float]:
    """Each measure over the references on either side of it, so that a drift in the machine's speed cancels."""
    references, ratios = [reference()], []
    for _ in range(repeats):
        measured = measure()
        references.append(reference())
        ratios.append(measured / math.sqrt(references[-2] * references[-1]))
    return ratios


def in_rotation(repeats: int, measures: Mapping[str, Callable[[], float]]) -> dict[str, list[float]]:
    """Samples of each measure, spread over the time that they all take, so that some miss a busy spell.

    A neighbour on the same physical core slows vector arithmetic far more than it does branches. That does not cancel
    in `ratios`, so for unlike kinds of work only the best samples can be compared.
    """
    samples: dict[str, list[float]] = {name: [] for name in measures}
    for _ in range(repeats):
        for name, measure in measures.items():
            samples[name].append(measure())
    return samples
