"""Measures a policy as its bot would play, in a field of one bot, on deals that no training uses."""

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np

from chickensim.analysis.intervals import mean_interval
from chickensim.analysis.sequential import ConfidenceSequence, decide
from chickensim.bots._network import Weights
from chickensim.learning.rollouts import Rollouts
from chickensim.rl.lanes import Lanes
from chickensim.rl.opponents import Opponent
from chickensim.rules import Rules
from chickensim.workbench.compare import rare_lead

_ROUNDS_AT_ONCE = 2000
_TOLERANCE = 0.1  # points a round, within which two policies count as equal


class Gauge:
    def __init__(self, rules: Rules, field: Opponent, seed: int) -> None:
        self._rules, self._seed = rules, seed
        self._unit = len(rules.doubles) * (rules.players - 1)  # a game's margin over this is in points a round
        games = _ROUNDS_AT_ONCE // len(rules.doubles)
        self._rollouts = Rollouts(Lanes([rules] * games, [field], whole_games=True, keeps_every_deal=True))

    def margin(self, policy: Weights, rounds: float) -> dict[str, float]:
        """An estimate from about so many rounds. More rounds are more of the same deals."""
        games = np.concatenate(list(self._margins(policy, np.random.default_rng([self._seed, 0, 1]), rounds)))
        estimate = mean_interval(games.mean(), games.var(ddof=1), len(games))
        return {key: float(end) for key, end in estimate._asdict().items()}

    def beats(self, policy: Weights, other: Weights, step: int, most_rounds: float) -> bool:
        """Whether play proves a policy the better, by the test of `compare`. Each step has deals of its own."""
        rng = np.random.default_rng([self._seed, step, 2])
        ours, theirs = (self._margins(each, copy.deepcopy(rng), most_rounds) for each in (policy, other))
        leads = ConfidenceSequence(rare_lead(self._rules))
        return decide(leads, map(np.subtract, ours, theirs), _TOLERANCE) == "different" and leads.mean > 0

    def _margins(self, policy: Weights, rng: np.random.Generator, rounds: float) -> Iterator[Any]:
        """The learner's margin a round in each game, a few hundred games at a time."""
        rows = self._rollouts.lanes.rows
        for _ in range(max(1, round(rounds / _ROUNDS_AT_ONCE))):
            for _ in self._rollouts.play(policy, rng):
                pass
            yield rows["margins"][np.arange(len(rows)), rows["seat"]] / self._unit
