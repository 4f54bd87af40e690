"""What the replayed sample shows, in sentences. Each names a difference only where it is clear."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from chickensim.analysis.ratios import Parts, Ratios
from chickensim.analysis.sample import HEAVY_ROUND
from chickensim.report.findings import Findings
from chickensim.report.phrases import HABIT_NAMES, SOURCE_NAMES, ordinal
from chickensim.report.replayed_sample import Sample
from chickensim.text.wording import counted


def heavy_rounds(sample: Sample) -> str:
    wins = sample.scores.wins_by_heavy_round()
    if not wins.counts[1]:
        return f"No seat scored {HEAVY_ROUND} points in one round."
    if not wins.counts[0]:
        return f"In every game, every seat had a round of {HEAVY_ROUND} points or more."
    if wins.clear_extremes() != (1, 0):
        return f"The sample does not clearly show what a round of {HEAVY_ROUND} points or more does to a seat's game."
    return (
        f"One bad round can lose a game. A seat that had a round of {HEAVY_ROUND} points or more won"
        f" {wins.mean[1]:.1%} of those {counted(int(wins.counts[1]), 'game')}; a seat that had none won"
        f" {wins.mean[0]:.1%}."
    )


def against_leader(findings: Findings, sample: Sample) -> tuple[dict[str, str], list[str]]:
    """For each bot but the sample's best, a sentence on how it differs from that one; and those that do not clearly.

    Each kind of difference is told once, of the bot that shows it most. So some bots may get no sentence.
    """
    (leader_name, leader), *others = findings.sampled.items()
    habits, parts = sample.play.habits, sample.play.by_tile
    comparisons = len(others) * (len(habits) + len(parts))

    def clear_gaps(measures: Mapping[str, Ratios | Parts]) -> list[_Gap]:
        clear = {kind: each.differs_from(leader, comparisons) for kind, each in measures.items()}
        return [
            _Gap(name, kind, each.mean[bot], each.mean[leader])
            for kind, each in measures.items()
            for name, bot in others
            if clear[kind][bot]
        ]

    habit_gaps, cost_gaps = clear_gaps(habits), clear_gaps(parts)
    clauses: dict[str, list[str]] = {name: [] for name, _ in others}
    for gap in _told_once(habit_gaps):
        clauses[gap.bot].append(
            f"{HABIT_NAMES[gap.kind][0]} {'more' if gap.own > gap.leaders else 'less'} often than {leader_name}"
            f" ({gap.own:.1%} of the time, against {gap.leaders:.1%})"
        )
    for gap in _told_once([gap for gap in cost_gaps if gap.own > gap.leaders]):
        than = "" if clauses[gap.bot] else f" than {leader_name}"
        cost = f"loses {gap.own - gap.leaders:.1f} more points a round{than} to {SOURCE_NAMES[gap.kind][1]}"
        clauses[gap.bot].append(cost)
    differing = {gap.bot for gap in habit_gaps + cost_gaps}
    sentences = {name: f"It {', and '.join(own)}." if own else "" for name, own in clauses.items()}
    return sentences, [name for name in clauses if name not in differing]


class _Gap(NamedTuple):
    bot: str
    kind: str
    own: float
    leaders: float


def _told_once(gaps: list[_Gap]) -> list[_Gap]:
    """The widest, with at most one for each bot, and one for each kind and direction."""
    told: dict[tuple[str, bool], _Gap] = {}
    for gap in sorted(gaps, key=lambda gap: -abs(gap.own - gap.leaders)):
        if all(gap.bot != each.bot for each in told.values()):
            told.setdefault((gap.kind, gap.own > gap.leaders), gap)
    return list(told.values())


def turn_order(sample: Sample) -> str:
    effects = sample.scores.turn_order
    if not (extremes := effects.clear_extremes()):
        return "The sample shows no clear effect of playing earlier or later."
    best, worst = extremes
    return (
        f"Playing {ordinal(best + 1)} is worth {np.ptp(effects.mean):.2f} points a round"
        f" over playing {ordinal(worst + 1)}."
    )


def openings(sample: Sample) -> str:
    points = sample.scores.points_by_opening
    if not (extremes := points.clear_extremes()):
        return "The sample shows no clear effect of the opening double."
    low, high = extremes
    return (
        f"A round that opens with {low}-{low} costs a seat {points.mean[low]:.2f} points,"
        f" and one that opens with {high}-{high} costs {points.mean[high]:.2f}."
    )
