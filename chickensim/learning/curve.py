"""A learning curve: the policy's margin in a field of one bot, measured at ever longer intervals, and its chart."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from chickensim.analysis.intervals import mean_interval
from chickensim.learning.rollouts import Rollouts, Weights
from chickensim.rl.lanes import Lanes
from chickensim.rl.opponents import Opponent
from chickensim.rules import Rules
from chickensim.text.escaping import chart_text

Point = dict[str, Any]  # `steps`, `rounds` of training, and the `margin`, an estimate

_ROUNDS_AT_ONCE = 2000
_MOST_ROUNDS = 50_000
_SHARE_OF_TRAINING = 1 / 20


def is_measured(step: int) -> bool:
    """Whether the curve has a point after this step: 0, 8, 12, 16, 24, 32, 48 and so on."""
    return step == 0 or (step >= 8 and step // (step & -step) in (1, 3))


class Gauge:
    """Measures a policy as its bot would play, on deals that no training uses."""

    def __init__(self, rules: Rules, field: Opponent, seed: int) -> None:
        self._rounds_a_game, self._seed = len(rules.doubles), seed
        games = _ROUNDS_AT_ONCE // self._rounds_a_game
        self._rollouts = Rollouts(Lanes([rules] * games, [field], whole_games=True, keeps_every_deal=True))

    def point(self, policy: Weights, steps: int, rounds: int) -> Point:
        """The point after so much training. Later ones are measured on more of the same deals."""
        rng, rows, margins = np.random.default_rng([self._seed, 0, 1]), self._rollouts.lanes.rows, []
        for _ in range(max(1, round(min(rounds * _SHARE_OF_TRAINING, _MOST_ROUNDS) / _ROUNDS_AT_ONCE))):
            for _ in self._rollouts.play(policy, rng, greedy=True):
                pass
            margins.append(self._rollouts.margins()[np.arange(len(rows)), rows["seat"]] / self._rounds_a_game)
        games = np.concatenate(margins)
        estimate = mean_interval(games.mean(), games.var(ddof=1), len(games))
        return {
            "steps": steps,
            "rounds": rounds,
            "margin": {key: float(end) for key, end in estimate._asdict().items()},
        }


def curve_svg(points: Sequence[Point], title: str, field: str) -> bytes:
    from matplotlib.ticker import EngFormatter

    from chickensim.report.palette import MUTED, bot_colours
    from chickensim.report.plotting import chart_style, image_bytes, new_chart

    rounds, colour = [point["rounds"] for point in points], bot_colours([field])[field]
    mean, low, high = ([point["margin"][key] for point in points] for key in ("mean", "low", "high"))
    with chart_style():
        figure, axes = new_chart(title, 3.0)
        axes.axhline(0, color=MUTED, linewidth=0.8)
        axes.fill_between(rounds, low, high, color=colour, alpha=0.2, linewidth=0)
        axes.plot(rounds, mean, color=colour, marker="o", markersize=3)
        axes.grid(axis="y")
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.set_xlabel("rounds of training; the band is a 95% interval")
        axes.set_ylabel(chart_text(f"margin a round against {field}"))
    return image_bytes(figure, "svg")
