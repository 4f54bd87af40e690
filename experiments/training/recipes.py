"""The recipes: the networks that the bots load, the tables at which each learns, and for how long."""

import random
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from chickensim.bots._dense import load_weights
from chickensim.bots._network import Weights, read_policy, weights_under
from chickensim.learning.actor_critic import ActorCritic, Course, Seating, fresh_networks, lanes_for
from chickensim.rl.opponents import Opponent
from chickensim.roster.spec import parse_bot
from chickensim.rules import Rules, load_rules
from experiments.training.belief import BeliefLearner
from experiments.training.polish import Polisher

# What a table with house rules may have in place of each option of `texas`.
_HOUSE_RULES: dict[str, Sequence[object]] = {
    "arms": (2, 3, 4, 4, "players"),
    "toes": (1, 2, 2, 4),
    "opening": ("draw-laps", "highest-held"),
    "reserve": (1, 2),
    "draw": ("until-playable",),
    "drawn_in_foot": ("keep",),
    "drawn_in_open": ("keep",),
    "double_blank": (0, 25, 100),
    "blank": (10, 25),
    "dead_foot": ("end-round",),
    "out_on_double": (25, 50),
    "blocked": ("first-stuck",),
}
_CHANCE_OF_EACH = 0.2
_SEATINGS_A_COURSE = 120
_CHOICES_A_POLISH = 36_000  # of which about half are close
_SHARE_ALONE = 0.25  # among `heaviest`, so that the learner notices and punishes such play


class Learner(Protocol):
    state: Any

    @property
    def networks(self) -> dict[str, Weights]:
        """What has been learned, by the names that the bots load."""

    def step(self, number: int) -> Any:
        """The state after one more step, which depends only on this state, the seed and the step's number."""


class Recipe(NamedTuple):
    file: str
    new_learner: Callable[..., Learner]  # from the seed, and the file of each recipe that it needs
    steps: int
    needs: tuple[str, ...] = ()
    is_shipped: bool = True  # or else its file is kept with the checkpoints


def seatings_of(rng: random.Random, highest: int, players: Sequence[int], house_share: float) -> list[Seating]:
    """Tables with one set of tiles, most of them under a preset."""

    def rules() -> Rules:
        seats, options = rng.choice(players), {"highest": highest}
        if rng.random() < house_share:
            changes = {
                name: rng.choice(values) for name, values in _HOUSE_RULES.items() if rng.random() < _CHANCE_OF_EACH
            }
            share = (highest + 1) * (highest + 2) // 2 // seats
            return load_rules(
                "texas", seats, options | changes | {"hand": max(round(share * rng.uniform(0.25, 0.8)), 2)}
            )
        return load_rules(
            "double-six" if highest == 6 else "trains" if rng.random() < 0.25 else "texas", seats, options
        )

    return [Seating(rules(), rng.random() < _SHARE_ALONE) for _ in range(_SEATINGS_A_COURSE)]


def courses(seed: int, is_duel: bool) -> Iterator[tuple[list[Seating], list[Opponent]]]:
    """Of every twelve steps, nine are with double-9, two with double-6 and one with double-12."""
    crowds = {6: (3, 3, 4, 4, 5), 9: (3, 3, 3, 4, 4, 4, 4, 4, 4, 4, 5, 5, 6, 7), 12: (3, 4, 4, 5, 6, 6, 8)}
    rng = random.Random(seed)
    for highest in (9, 9, 9, 6, 9, 9, 9, 12, 9, 9, 9, 6):
        seatings = seatings_of(rng, highest, (2,) if is_duel else crowds[highest], 0.25 if is_duel else 0.1)
        yield seatings, [Opponent.of(parse_bot("heaviest", "the field"), seatings[0].rules)]


def from_nothing(seed: int, is_duel: bool) -> ActorCritic:
    return ActorCritic([Course(*each) for each in courses(seed, is_duel)], seed, *fresh_networks(seed, is_duel))


def polished(seed: int, draft: Path) -> Polisher:
    lanes = [lanes_for(*each, _CHOICES_A_POLISH) for each in courses(seed, is_duel=False)]
    return Polisher(lanes, seed, read_policy(draft), weights_under(load_weights(draft), "value"))


def belief(seed: int, duel_file: Path, crowd_file: Path) -> BeliefLearner:
    duel, crowd = read_policy(duel_file), read_policy(crowd_file)
    duels = [load_rules(preset, 2) for preset in ("texas", "texas", "texas", "trains")]
    crowds = [load_rules(preset, players) for preset in ("texas", "texas", "trains") for players in (3, 4, 4, 6)]
    small_duels, small_crowds = [load_rules("double-six", 2)], [load_rules("double-six", seats) for seats in (3, 4)]
    mix = [(duel, duels), (crowd, crowds), (duel, small_duels), (duel, duels), (crowd, small_crowds), (duel, duels)]
    return BeliefLearner(mix, seed)


# In the order of training.
RECIPES = {
    "duel": Recipe("duel.npz", partial(from_nothing, is_duel=True), steps=2100),
    "draft": Recipe("draft.npz", partial(from_nothing, is_duel=False), steps=1700, is_shipped=False),
    "crowd": Recipe("crowd.npz", polished, steps=1600, needs=("draft",)),
    "belief": Recipe("search/belief.npz", belief, steps=600, needs=("duel", "crowd")),
}
