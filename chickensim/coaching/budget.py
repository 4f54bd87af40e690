"""How much play the coach can afford for a bot, and what it does without if that is little."""

from collections.abc import Sequence
from dataclasses import dataclass

from chickensim.analysis.intervals import FEWEST_DEALS
from chickensim.coaching.move_cost import seconds_a_choice
from chickensim.coaching.tips import BASICS, TIPS, Tip
from chickensim.roster.prepared import PreparedBot
from chickensim.rules import Rules
from chickensim.workers.pool import Pool

CHOICES_A_TILE = 0.4  # in a typical round, for each tile of the set
BASIC_TIPS = [tip for tip in TIPS if tip.measure in BASICS]

_SEARCH_SHARE = 0.8
# Scores are skewed, so only a slow bot's advice is proved on fewer deals than this.
_SOUND_DEALS = 40

# Rough costs on one core.
_SECONDS_A_TILE = 3e-8  # the engine's, for each tile of the set in each round
_SECONDS_A_PLAIN_AMENDMENT = 4e-5
_STAND_IN_ROUNDS_A_SECOND = 100_000
# Plain Python plays so few rounds that it is given longer.
_PATIENCE = 3
# However brief the effort, a slow bot may take this long to be watched, and as long again to be measured.
_SLOW_SECONDS = 10.0
_LONGEST_GAME = 30.0


@dataclass(frozen=True)
class Effort:
    """How hard the coach looks. `seconds` of one core's play set the rounds, unless `rounds` does."""

    tips: Sequence[Tip] = TIPS
    most_tips: int = 5
    seconds: float = 20.0
    rounds: int | None = None
    watched_choices: int = 2000  # from which the bot's habits are worked out
    judges_examples: bool = True
    is_for_a_person: bool = False  # whether the tips are to be all that is followed


@dataclass(frozen=True)
class Budget:
    """What an effort comes to for one bot in one field."""

    watched_choices: int  # 0 if even one game would take too long
    most_tips: int
    search_rounds: float
    proof_rounds: float
    fewest_deals: int = _SOUND_DEALS  # of a proof
    searches_a_stand_in: bool = False
    proves_a_stand_in: bool = False


def budget_for(effort: Effort, pool: Pool, bot: PreparedBot, field: PreparedBot, rules: Rules) -> Budget:
    own = seconds_a_choice(pool, bot, rules)
    theirs = own if field.is_same_bot(bot) else seconds_a_choice(pool, field, rules)
    # An amendment has to work out the bot's habits again.
    amended = own + min(own, _SECONDS_A_PLAIN_AMENDMENT) + _SECONDS_A_PLAIN_AMENDMENT * (not bot.compiled)
    choice = (amended + (rules.players - 1) * theirs) / rules.players
    a_round = rules.tile_count * (_SECONDS_A_TILE + CHOICES_A_TILE * choice)
    seconds = effort.seconds * (1 if bot.compiled and field.compiled else _PATIENCE)
    affordable, a_deal = float(f"{seconds / a_round:.1g}"), rules.players * len(rules.doubles)
    rounds = effort.rounds or affordable
    if max(rounds, affordable) >= len(effort.tips) * effort.most_tips * FEWEST_DEALS * a_deal:
        return Budget(effort.watched_choices, effort.most_tips, _SEARCH_SHARE * rounds, (1 - _SEARCH_SHARE) * rounds)

    deals = int((effort.rounds or max(seconds, _SLOW_SECONDS) / a_round) / a_deal)
    watched = max(int(min(effort.watched_choices, _SLOW_SECONDS / max(own, 1e-9))), 1)
    search_rounds = effort.seconds * _STAND_IN_ROUNDS_A_SECOND
    if deals < FEWEST_DEALS and not effort.rounds:
        watched *= own * CHOICES_A_TILE * rules.tile_count * len(rules.doubles) <= _LONGEST_GAME
        return Budget(watched, effort.most_tips, search_rounds, search_rounds / 4, _SOUND_DEALS, True, True)
    # A proof plays about two versions for each tip.
    most_tips = min(max(deals // (3 * _SOUND_DEALS), 1), effort.most_tips)
    return Budget(watched, most_tips, search_rounds, rounds, min(max(deals, FEWEST_DEALS), _SOUND_DEALS), True)
