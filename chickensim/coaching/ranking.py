"""A position's moves in order, each with the points that it gives up, as `advise` and the hints of `play` show them."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from chickensim.analysis.intervals import Floats, share_interval
from chickensim.bot.view import View
from chickensim.coaching.estimates import Estimate, estimate_of, is_surely_positive, rough_text
from chickensim.coaching.judge import Choice, Judge
from chickensim.coaching.tips import reasons_for
from chickensim.coaching.weighing import Weighing, weigh
from chickensim.text.wording import columns_text

MOST_WORLDS = 4096  # for a move that stays close to the best
_CHOICES_FOR_REASONS = 16
_PIECES_OF_A_HINT = 4  # for the workers to share


@dataclass(frozen=True)
class RankedMove:
    """One of the moves that `advise` ranked.

    Attributes:
        move: The move, with the covered number first, such as `9-4`.
        loss: The points of margin that it gives up against the best move, as a `mean` with the `low` and `high` of a
            95% interval.
        is_worse: Whether that loss is too large to be chance.
        why: If it is worse, the coach's rules of thumb that the best move follows and this one does not.
        wins: The chance of winning the game after it, in the same form as `loss`. It is None unless this is the game's
            last round, you gave `totals`, and there is a choice.
    """

    move: str
    loss: Estimate
    is_worse: bool
    why: list[str]
    wins: Estimate | None


def moves_ranked_at(judge: Judge, view: View) -> tuple[list[RankedMove], bool]:
    """The moves of a choice in a real round, best first, and whether their figures are exact."""
    choice = Choice.at(view)
    weighing = Weighing([choice] * _PIECES_OF_A_HINT, (view.rounds_left, len(view.history)))
    weigh(judge, [weighing], MOST_WORLDS)
    return ranked_moves(weighing), choice.is_exact


def ranked_moves(weighing: Weighing) -> list[RankedMove]:
    """Best first."""
    moves, ranked = weighing.moves, []
    views = [choice.view for choice in weighing.choices[:_CHOICES_FOR_REASONS]]
    for place in sorted(range(len(moves)), key=lambda place: (place != weighing.best, weighing.losses(place).mean())):
        losses = weighing.losses(place)
        # The best was picked from these same worlds, so every pair counts as compared.
        is_worse = is_surely_positive(losses, len(moves) * (len(moves) - 1) // 2)
        # A reason must not rest on anything that was only imagined.
        first, *others = [reasons_for(view, moves[weighing.best], moves[place]) for view in views] if is_worse else [[]]
        why = [reason for reason in first if all(reason in each for each in others)]
        wins = _chance(weighing.wins(place), weighing) if weighing.to_the_end else None
        ranked.append(RankedMove(str(moves[place]), estimate_of(losses), is_worse, why, wins))
    return ranked


def _chance(shares: Floats, weighing: Weighing) -> Estimate:
    if all(choice.is_exact for choice in weighing.choices) and not np.ptp(shares):
        return estimate_of(shares)
    interval = share_interval(np.array([shares.mean()]), np.array([shares.var(ddof=1)]), len(shares))
    return {name: float(value[0]) for name, value in interval._asdict().items()}


def ranking_text(moves: Sequence[RankedMove], is_exact: bool) -> str:
    rows = [["move", "gives up", "wins the game" if moves[0].wins else "", "why"]]
    for each, (loss, why) in zip(moves, verdicts_on(moves, is_exact), strict=True):
        rows.append([each.move, loss, f"{each.wins['mean']:.0%}" if each.wins else "", "".join(why[:1])])
        rows += [["", "", "", more] for more in why[1:]]
    return columns_text(rows, left=(0, 3))


def verdicts_on(moves: Sequence[RankedMove], is_exact: bool) -> list[tuple[str, list[str]]]:
    """For each move, what it gives up, in figures, and sentences that say why."""
    verdicts: list[tuple[str, list[str]]] = [("best", [])]
    tie = "It is just as good." if is_exact else "Too close to call."
    for each in moves[1:]:
        loss = f"{each.loss['mean']:g}" if is_exact else rough_text(each.loss)
        verdicts.append((loss, each.why or ["It does worse in play." if each.is_worse else tie]))
    return verdicts


def key_text(is_exact: bool) -> str:
    """What the figures of a ranking mean."""
    basis = (
        "Nothing is hidden, so these are exact, with best play by both."
        if is_exact
        else "Each was played out in imagined deals, and ± gives a 95% interval for the luck of those. "
        "It leaves out the judge's own errors, and how the people at your table play."
    )
    return textwrap.fill(f"A move gives up points of margin in this round. {basis}", 100)
