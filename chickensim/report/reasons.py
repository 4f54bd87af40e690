"""What the replayed sample shows, in sentences. Each names a difference only where it is clear."""

import numpy as np

from chickensim.analysis.ratios import Parts, Ratios
from chickensim.analysis.sample import HEAVY_ROUND
from chickensim.report.findings import Findings
from chickensim.report.phrases import HABIT_NAMES, SOURCE_NAMES, listed, ordinal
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


def against_leader(findings: Findings, sample: Sample) -> list[str]:
    """A sentence for each way in which bots clearly differ from the sample's best, which names every such bot."""
    (leader_name, leader), *others = findings.sampled.items()
    habits, parts = sample.play.habits, sample.play.by_tile
    comparisons = len(others) * (len(habits) + len(parts))
    sentences, differing = [], set[str]()

    def tell(measure: Ratios | Parts, sign: int, words: str, spelling: str) -> None:
        clear = measure.differs_from(leader, comparisons) & (sign * (measure.mean - measure.mean[leader]) > 0)
        if bots := {name: format(measure.mean[bot], spelling) for name, bot in others if clear[bot]}:
            differing.update(bots)
            named = listed([f"{name} ({figure})" for name, figure in bots.items()], len(bots))
            sentences.append(f"{words} than {leader_name} ({measure.mean[leader]:{spelling}}): {named}.")

    for kind, habit in habits.items():
        for sign, word in ((1, "more"), (-1, "less")):
            tell(habit, sign, f"{HABIT_NAMES[kind][0].capitalize()} {word} often", ".1%")
    for kind, part in parts.items():
        tell(part, 1, f"Loses more points a round to {SOURCE_NAMES[kind][1]}", ".2f")
    if alike := [name for name, _ in others if name not in differing]:
        sentences.append(f"Nothing in this sample clearly sets {listed(alike, len(alike))} apart from {leader_name}.")
    return sentences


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
