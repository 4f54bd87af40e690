"""A sample of a bot's choices against itself, with how far each legal move follows each tip."""

import contextlib
import functools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chickensim.bot.view import View
from chickensim.coaching.budget import CHOICES_A_TILE
from chickensim.coaching.paste import Base
from chickensim.coaching.proof import without
from chickensim.coaching.recorded import choices_in
from chickensim.coaching.still_view import still
from chickensim.coaching.tips import Tip, Weights, points_shed
from chickensim.jobs.dispatcher import deals_in_order
from chickensim.jobs.job import Job, Played
from chickensim.records.record import Record
from chickensim.records.tables import record_of
from chickensim.roster.prepared import PreparedBot
from chickensim.rules import Rules
from chickensim.text.progress import portion
from chickensim.text.wording import counted
from chickensim.tiles import Move
from chickensim.workers.pool import Pool

# By [move, measure]. The move that was played comes first, and so does the measure of its points.
Measured = NDArray[np.float32]

# The habits become part of a compiled bot. With a seed of their own, they do not change from one run to the next.
_SEED = 20_260_102


class Sighting(NamedTuple):
    record: Record
    turn: int
    measured: Measured

    def position(self) -> tuple[View, list[Move]]:
        """The view, and its moves in the order of `measured`."""
        view, chosen = next((view, chosen) for turn, view, chosen in choices_in(self.record) if turn == self.turn)
        return view, sorted(view.moves, key=chosen.__ne__)


class Sightings:
    """Making one watches about `count` choices. Raises FaultError."""

    def __init__(self, pool: Pool, bot: PreparedBot, rules: Rules, tips: Sequence[Tip], count: int) -> None:
        measures = list(dict.fromkeys([points_shed, *(tip.measure for tip in tips)]))
        self.names = [measure.__name__ for measure in measures]
        job = Job.of(rules, _SEED, (bot,), None).summarising(functools.partial(_sighted, measures))
        deals = range(job.deals_for(math.ceil(count / (CHOICES_A_TILE * rules.tile_count))))
        with portion(0, 0), contextlib.closing(deals_in_order(pool, job, deals)) as batches:
            self.choices: list[Sighting] = [choice for played in batches for choice in played.details["tables"]]

    def worth(self, choice: Sighting, weights: Weights) -> Measured:
        """What these tips add to the count of each move."""
        columns = [self.names.index(tip.name) for tip in weights]
        return choice.measured[:, columns] @ np.array(list(weights.values()), np.float32)

    def counts(self, choice: Sighting, base: Base, amendment: Weights) -> Measured:
        """Each move's count in the bot's paste, which plays the first of the highest."""
        usual = choice.measured[:, 0] + self.worth(choice, base.habits)
        if not base.is_replaced:
            usual[0] = usual.max() + 0.5
        return usual + self.worth(choice, amendment)

    def explained(self, habits: Weights) -> float:
        """The share of the choices in which the bot played a move that these habits count highest."""
        counts = [choice.measured[:, 0] + self.worth(choice, habits) for choice in self.choices]
        return sum(bool(count[0] == count.max()) for count in counts) / max(len(counts), 1)

    def today_text(self, tip: Tip, base: Base, amendment: Weights) -> str:
        """How often the bot follows a tip, and how often its paste does. It is empty if the sample shows no change."""
        worths = [(choice, self.worth(choice, {tip: tip.weight})) for choice in self.choices]
        mattering = [(choice, worth == worth.max()) for choice, worth in worths if worth.min() < worth.max()]
        before, others, after = (
            sum(bool(follows[self.counts(choice, base, tips).argmax()]) for choice, follows in mattering)
            for tips in ({}, without(amendment, tip), amendment)
        )
        today = f"The bot does this in {before:,} of the {counted(len(mattering), 'watched choice')} where it matters."
        if after > before:
            return f"{today} With the coach's code it does in {after:,}."
        return f"{today} The other advice would cut that to {others:,}, and this keeps it at {after:,}." * (
            others < after
        )


def _sighted(measures: Sequence[Callable[[View, Move], int]], job: Job, played: Played) -> list[Sighting]:
    choices = []
    for record in map(record_of, played.details["tables"]):
        for turn, view, chosen in choices_in(record):
            seen, moves = still(view), sorted(view.moves, key=chosen.__ne__)
            measured = np.array([[measure(seen, move) for measure in measures] for move in moves], np.float32)
            choices.append(Sighting(record, turn, measured))
    return choices
