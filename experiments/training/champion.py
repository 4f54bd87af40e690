"""The tables at which the champion's networks learn, and the two of them that learn as `chickensim train` does."""

from collections.abc import Sequence

from chickensim.bots._network import Network
from chickensim.engine.codes import mask_words
from chickensim.learning.actor_critic import ActorCritic, Seating
from chickensim.rl.opponents import Opponent
from chickensim.roster.spec import parse_bot
from chickensim.rules import Rules, load_rules

EVERY_TABLE = (
    *[load_rules("texas", players) for players in (2, 2, 2, 2, 2, 3, 3, 4, 4, 4, 4, 4, 5, 7)],
    *[load_rules("trains", players) for players in (2, 4, 6)],
    *[load_rules("double-six", players) for players in (2, 3, 4)],
)
CROWD_TABLES = (
    *[load_rules("texas", players) for players in (3, *[4] * 11, 5, 7)],
    *[load_rules("trains", players) for players in (3, 4, 6)],
    *[load_rules("double-six", players) for players in (3, 4, 5)],
)
LARGE_SET_TABLES = (
    *[load_rules("texas", players, {"highest": 12}) for players in (2, 2, 3, 4, 4, 6, 6, 6, 8)],
    load_rules("trains", 5, {"highest": 12}),
    load_rules("texas", 4, {"highest": 10}),
)


def seatings_at(tables: Sequence[Rules]) -> list[Seating]:
    """Three rounds in four are self-play. In the fourth it sits alone, and learns to notice and punish `heaviest`."""
    return [Seating(rules, alone) for rules in tables for alone in (False, False, False, True)]


def field_of(bot: str, tables: Sequence[Rules]) -> Opponent:
    return Opponent.of(parse_bot(bot, "the field"), max(tables, key=mask_words))


def actor_critic(seed: int, start: Network | None, tables: Sequence[Rules]) -> ActorCritic:
    return ActorCritic(seatings_at(tables), [field_of("heaviest", tables)], seed, start)
