"""The list of a person's games, and whether the points that their choices lose are falling."""

import dataclasses
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from chickensim.analysis.intervals import critical_value
from chickensim.errors import InputError
from chickensim.rules import Rules
from chickensim.rules.spelling import spelled_out
from chickensim.server.dealer import Dealer
from chickensim.server.game import PERSON, Game
from chickensim.text.wording import counted

FEWEST_ROUNDS = 20  # for a trend: a round's loss is skewed, so each half needs ten


@dataclass(frozen=True)
class Summary:
    """A game's line in the list."""

    game: Game
    rules: Rules
    standing: str
    losses: dict[int, float]  # by judged round
    mistakes: int = 0  # in those rounds

    @property
    def loss(self) -> float | None:
        """The points lost a round."""
        return max(statistics.fmean(self.losses.values()), 0.0) if self.losses else None

    @property
    def helped(self) -> int:
        """How many of the judged rounds had a hint or an undo."""
        return len(self.losses.keys() & self.game.saved.helped)


def summaries(dealer: Dealer) -> tuple[list[Summary], list[str]]:
    """Of all the games, with the earliest first, and a message for each file that cannot be read."""
    found, problems = [], []
    for name in dealer.folder.names():
        try:
            found.append(_summary(dealer.open(name)))
        except InputError as error:
            problems.append(f"The game {name} is left out: {error}")
    return sorted(found, key=lambda each: each.game.saved.started.timestamp()), problems


def _summary(game: Game) -> Summary:
    rules, own = game.current.rules, game.score[PERSON]
    standing = f"Round {game.round_number} of {len(rules.doubles)}"
    if game.is_over:
        ahead = sum(score < own for score in game.score)
        place = f"Place {ahead + 1} of {rules.players}" if ahead else "Won"
        standing = f"{place}{' in a tie' * (game.score.count(own) > 1)}, with {counted(own, 'point')}"
    reviews = {number: review for number in sorted(game.saved.reviews) if (review := game.review(number))}
    losses = {number: sum(each.loss for each in review.choices) for number, review in reviews.items()}
    return Summary(game, rules, standing, losses, sum(len(review.mistakes) for review in reviews.values()))


def trend_text(games: Sequence[Summary]) -> str:
    """Only like is compared with like: rounds without help, under the rules of the latest game that was judged."""
    judged = [(dataclasses.replace(each.rules, game_length="all"), each) for each in games if each.losses]
    if not judged:
        return ""
    rules = judged[-1][0]
    losses = [
        loss
        for its_rules, each in judged
        for number, loss in each.losses.items()
        if its_rules == rules and number not in each.game.saved.helped
    ]
    which = f"without a hint or an undo ({spelled_out(rules)})"
    if len(losses) < FEWEST_ROUNDS:
        return f"It takes {FEWEST_ROUNDS} rounds {which} to tell whether you are improving. You have {len(losses)}."
    earlier, later = np.array_split(losses, 2)
    fall = earlier.mean() - later.mean()
    # Welch's interval, with the smaller half's degrees of freedom, which errs on the wide side.
    reach = critical_value(len(later)) * np.sqrt(earlier.var(ddof=1) / len(earlier) + later.var(ddof=1) / len(later))
    verdict = "Your points lost are " + ("falling." if fall > 0 else "rising.")
    return (
        f"{verdict if abs(fall) > reach else 'There is no clear change so far.'} Of your {len(losses)} rounds {which}, "
        f"the earlier half lost {earlier.mean():z.1f} points a round and the later half {later.mean():z.1f}. "
        f"Chance alone can put the two up to {reach:.1f} apart."
    )
