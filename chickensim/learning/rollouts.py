"""Episodes in which a policy network makes the learner's choices, played side by side on the compiled engine."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from chickensim.core.numbering import move_code, tile_index
from chickensim.engine.episodes import ANSWERED, LEARNER_TO_MOVE, TO_BEGIN
from chickensim.learning.features import CONTEXT_INPUTS, MOVE_INPUTS, NUMBER_INPUTS, describe_choice
from chickensim.rl.describer import Describer, floats, integers
from chickensim.rl.lanes import Lanes

Weights = dict[str, np.ndarray]


class Choices(NamedTuple):
    """Choices that the policy has made.

    `moves` and `ratings` have a row for each legal move, and the rest have one for each choice.
    """

    lanes: np.ndarray
    seats: np.ndarray
    move_counts: np.ndarray
    chosen: np.ndarray  # the place of the move among those of its choice
    log_chances: np.ndarray  # of that move
    # The critic's inputs, which show the hidden hands. They have no rows unless the rollouts are for a critic.
    contexts: np.ndarray
    numbers: np.ndarray
    moves: np.ndarray
    ratings: np.ndarray


def _rectified(values: np.ndarray) -> np.ndarray:
    return np.maximum(values, 0, out=values)


def rate(policy: Weights, moves: np.ndarray, relu: Callable[[np.ndarray], np.ndarray] = _rectified) -> np.ndarray:
    """The policy's logit for each row of inputs. With JAX's `relu`, it takes JAX's arrays."""
    wide = relu(moves @ policy["wide"] + policy["wide_bias"])
    return relu(wide @ policy["narrow"] + policy["narrow_bias"]) @ policy["rating"]


class Rollouts:
    """Plays one episode in each of its lanes at a time."""

    def __init__(self, lanes: Lanes, for_critic: bool = False) -> None:
        self.lanes, self._critic_numbers = lanes, lanes.most_numbers if for_critic else 0
        critic_rows = floats(CONTEXT_INPUTS), floats(lanes.most_numbers, NUMBER_INPUTS)
        rows = [integers(), integers(2), floats(MOVE_INPUTS), *critic_rows]
        self._describer = Describer(describe_choice, lanes.tables, lanes.words, rows)
        self._others = np.array([table.rules.players - 1 for table in lanes.tables])

    def play(self, policy: Weights, rng: np.random.Generator, greedy: bool = False) -> Iterator[Choices]:
        """The next choice of every lane that has one, again and again. The tables wait until the caller goes on.

        Each move is drawn from the policy, or with `greedy` is the one that it rates highest.
        """
        rows = self.lanes.rows
        # Far from any seed that a person would type, so that no measurement meets a deal from training.
        rows["seed"], rows["next_deal"] = rng.integers(2**61, 2**62, len(rows)), rng.integers(2**20, size=len(rows))
        rows["state"] = TO_BEGIN
        self.lanes.play()
        while len(waiting := np.flatnonzero(rows["state"] == LEARNER_TO_MOVE)):
            described = self._describer.describe(waiting, critic_numbers=self._critic_numbers)
            counts, halves, moves, contexts, numbers = described
            starts, ratings = np.cumsum(counts) - counts, rate(policy, moves)
            picked = highest_of_each(ratings if greedy else ratings + rng.gumbel(size=len(ratings)), starts, counts)
            gaps = ratings - np.repeat(np.maximum.reduceat(ratings, starts), counts)
            log_chances = gaps[picked] - np.log(np.add.reduceat(np.exp(gaps), starts))
            seats, chosen = rows["seat"][waiting], picked - starts
            yield Choices(waiting, seats, counts, chosen, log_chances, contexts, numbers, moves, ratings)
            covers, leaves = halves[picked].T
            codes = move_code(tile_index(np.maximum(covers, leaves), np.minimum(covers, leaves)), covers)
            rows["answer"][waiting], rows["state"][waiting] = codes, ANSWERED
            self.lanes.play()

    def margins(self) -> np.ndarray:
        """By lane and seat, the margins of the episodes that were played last."""
        return self.lanes.rows["margins"] / self._others[:, None]


def highest_of_each(values: np.ndarray, starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The index of the first highest value in each run."""
    highest = np.flatnonzero(values == np.repeat(np.maximum.reduceat(values, starts), counts))
    return highest[np.searchsorted(highest, starts)]
