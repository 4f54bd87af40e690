"""Episodes in which a policy network makes the learner's choices, played side by side on the compiled engine."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from chickensim.bot.view import view_of
from chickensim.bot.world import World
from chickensim.bots._features import MOVE_FEATURES, NUMBER_FEATURES, TABLE_FEATURES, describe
from chickensim.core.values import build
from chickensim.engine.episodes import ANSWERED, LEARNER_TO_MOVE, TO_BEGIN
from chickensim.learning.critic_features import HIDDEN_FEATURES, describe_hidden
from chickensim.learning.sheets import Describer, Sheets, append_row, append_whole, has_next, next_table
from chickensim.rl.lanes import Lanes

MOVE_INPUTS = TABLE_FEATURES + 2 * NUMBER_FEATURES + MOVE_FEATURES
CONTEXT_INPUTS = TABLE_FEATURES + HIDDEN_FEATURES
NUMBER_INPUTS = NUMBER_FEATURES + HIDDEN_FEATURES

Weights = dict[str, np.ndarray]


class Choices(NamedTuple):
    """Choices that the policy has made. `moves` has a row for each legal move, and the rest one for each choice."""

    lanes: np.ndarray
    seats: np.ndarray
    move_counts: np.ndarray
    chosen: np.ndarray  # the place of the move among those of its choice
    log_chances: np.ndarray  # of that move
    contexts: np.ndarray  # this and the next are the critic's inputs, and show the hidden hands
    numbers: np.ndarray
    moves: np.ndarray


def _rectified(values: np.ndarray) -> np.ndarray:
    return np.maximum(values, 0, out=values)


def rate(policy: Weights, moves: np.ndarray, relu: Callable[[np.ndarray], np.ndarray] = _rectified) -> np.ndarray:
    """The policy's logit for each row of inputs. With JAX's `relu`, it takes JAX's arrays."""
    wide = relu(moves @ policy["wide"] + policy["wide_bias"])
    return relu(wide @ policy["narrow"] + policy["narrow_bias"]) @ policy["rating"]


def write_choices(sheets: Sheets) -> int:
    counts, codes, moves, contexts, numbers = (
        sheets.each[0], sheets.each[1], sheets.each[2], sheets.each[3], sheets.each[4],
    )  # fmt: skip
    while has_next(sheets):
        table = next_table(sheets)
        view = view_of(table, table.seat)
        features = describe(view, True)
        append_whole(counts, len(view.moves))
        for row, move in enumerate(view.moves):
            append_whole(codes, move._key)
            append_row(moves, features.table[0])
            append_row(moves, features.numbers[move.covers])
            append_row(moves, features.numbers[move.leaves])
            append_row(moves, features.moves[row])
        hidden_table, hidden_numbers = describe_hidden(view, build(World, None, table))
        append_row(contexts, features.table[0])
        append_row(contexts, hidden_table[0])
        for number in range(len(hidden_numbers)):
            append_row(numbers, features.numbers[number])
            append_row(numbers, hidden_numbers[number])
        for _ in range(NUMBER_INPUTS * (sheets.most_numbers - len(hidden_numbers))):
            append_whole(numbers, 0)
    return 0


class Rollouts:
    """Plays one episode in each of its lanes at a time."""

    def __init__(self, lanes: Lanes) -> None:
        self.lanes = lanes
        shapes = [None, None, (MOVE_INPUTS,), (CONTEXT_INPUTS,), (lanes.most_numbers, NUMBER_INPUTS)]
        self._describer = Describer(write_choices, lanes, shapes)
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
            counts, codes, moves, contexts, numbers = self._describer.describe(waiting)
            starts, ratings = np.cumsum(counts) - counts, rate(policy, moves)
            picked = highest_of_each(ratings if greedy else ratings + rng.gumbel(size=len(ratings)), starts, counts)
            ratings -= np.repeat(np.maximum.reduceat(ratings, starts), counts)
            log_chances = ratings[picked] - np.log(np.add.reduceat(np.exp(ratings), starts))
            yield Choices(
                waiting, rows["seat"][waiting], counts, picked - starts, log_chances, contexts, numbers, moves
            )
            rows["answer"][waiting], rows["state"][waiting] = codes[picked], ANSWERED
            self.lanes.play()

    def margins(self) -> np.ndarray:
        """By lane and seat, the margins of the episodes that were played last."""
        return self.lanes.rows["margins"] / self._others[:, None]


def highest_of_each(values: np.ndarray, starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The index of the first highest value in each run."""
    highest = np.flatnonzero(values == np.repeat(np.maximum.reduceat(values, starts), counts))
    return highest[np.searchsorted(highest, starts)]
