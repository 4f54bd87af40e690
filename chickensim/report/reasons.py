"""Why, in sentences made from the replayed sample. Each names a difference only where it is clear."""

import numpy as np

from chickensim.analysis.sample import HEAVY_ROUND
from chickensim.report.findings import Findings
from chickensim.report.sample import Sample
from chickensim.report.wording import HABIT_NAMES, SOURCE_NAMES, ordinal
from chickensim.text.wording import counted


def heavy_rounds(sample: Sample) -> str:
    wins = sample.scores.wins_by_heavy_round()
    if not wins.counts[1]:
        return f"No seat scored {HEAVY_ROUND} points in one round."
    if not wins.counts[0]:
        return f"In every game, every seat had a round of {HEAVY_ROUND} points or more."
    figures = (
        f"A seat that had a round of {HEAVY_ROUND} points or more won {wins.mean[1]:.1%} of those"
        f" {counted(int(wins.counts[1]), 'game')}; a seat that had none won {wins.mean[0]:.1%}."
    )
    return ("One bad round can lose a game. " if wins.clear_extremes() == (1, 0) else "") + figures


def against_leader(findings: Findings, sample: Sample) -> dict[str, str]:
    """For each bot but the leader: the habit and the source of points in which it differs most from it.

    Each completes a sentence that starts with the bot, and is empty where nothing differs clearly.
    """
    leader, *others = findings.order
    habits, parts = sample.play.habits, sample.play.by_tile
    comparisons = len(others) * (len(habits) + len(parts))
    clear_habits = {name: habit.differs_from(leader, comparisons) for name, habit in habits.items()}
    clear_parts = {name: part.differs_from(leader, comparisons) for name, part in parts.items()}
    leader_name = findings.names[0]

    def differences(bot: int) -> str:
        found = []
        gaps = {name: each.mean[bot] - each.mean[leader] for name, each in habits.items() if clear_habits[name][bot]}
        if gaps:
            name = max(gaps, key=lambda name: abs(gaps[name]))
            own, leaders = habits[name].mean[[bot, leader]]
            found.append(
                f"{HABIT_NAMES[name][0]} {'more' if gaps[name] > 0 else 'less'} often than {leader_name}"
                f" ({own:.1%} of the time, against {leaders:.1%})"
            )
        costs = {name: each.mean[bot] - each.mean[leader] for name, each in parts.items() if clear_parts[name][bot]}
        if costs and max(costs.values()) > 0:
            name = max(costs, key=costs.__getitem__)
            than = "" if found else f" than {leader_name}"
            found.append(f"loses {costs[name]:.1f} more points a round{than} to {SOURCE_NAMES[name]}")
        return ", and ".join(found)

    return {name: differences(bot) for name, bot in zip(findings.names[1:], others, strict=True)}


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
