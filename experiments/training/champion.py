"""Training for the champion: the learner of `chickensim train`, from nothing, at a mix of tables."""

from chickensim.bots._network import Network
from chickensim.engine.codes import mask_words
from chickensim.learning.actor_critic import ActorCritic, Seating
from chickensim.rl.opponents import Opponent
from chickensim.roster.spec import parse_bot
from chickensim.rules import load_rules

TABLES = (
    *[load_rules("texas", players) for players in (2, 2, 2, 2, 2, 3, 3, 4, 4, 4, 4, 4, 5, 7)],
    *[load_rules("trains", players) for players in (2, 4, 6)],
    *[load_rules("double-six", players) for players in (2, 3, 4)],
    *[load_rules("texas", players, {"highest": 12}) for players in (4, 6, 6)],
)
# Three rounds in four are self-play. In the fourth it sits alone, so that it learns to notice and punish `heaviest`.
_ALONE = (False, False, False, True)


def new_champion(seed: int, start: Network | None = None) -> ActorCritic:
    heaviest = Opponent.of(parse_bot("heaviest", "the field"), max(TABLES, key=mask_words))
    return ActorCritic([Seating(rules, alone) for rules in TABLES for alone in _ALONE], [heaviest], seed, start)
