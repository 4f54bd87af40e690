"""Ranks the positions where two bots disagree by the points that hang on them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from chickensim.analysis.intervals import Floats
from chickensim.bot.position_text import position_text
from chickensim.coaching.estimates import estimate_of, is_surely_positive, rough_text
from chickensim.coaching.judge import Case, Choice, Judge
from chickensim.text.escaping import printable
from chickensim.workers.bot_limits import DEFAULT_MOVE_TIMEOUT
from chickensim.workers.pool import open_pool

# A first look shares these worlds among all the differences, and picks twice as many as are wanted for a closer one.
_FIRST_WORLDS, _FEWEST_WORLDS = 200_000, 64
_CLOSER_WORLDS, _MOST_WORLDS = 100_000, 4000


@dataclass(frozen=True)
class Difference:
    place: str  # such as "Round 2 of deal 1, turn 47"
    choice: Choice
    moves: tuple[int, int]  # by bot, as places among the legal ones


def costliest_texts(differences: Sequence[Difference], names: Sequence[str], most: int, seed: int) -> Iterator[str]:
    """A paragraph for each of the costliest. Its figure comes from other worlds than those that picked it."""

    def leads(chosen: Sequence[int], worlds: int, look: int) -> Iterator[Floats]:
        """How far the first bot's move is ahead, in each world."""
        worlds = min(max(worlds // len(chosen), _FEWEST_WORLDS), _MOST_WORLDS)
        cases = []
        for number in chosen:
            choice, moves = differences[number].choice, differences[number].choice.view.moves
            cases.append(Case(choice, [moves[place] for place in differences[number].moves], worlds, (number, look)))
        return (margins[:, 0] - margins[:, 1] for margins in judge.margins(cases))

    picked = list(range(len(differences)))
    with open_pool(None, DEFAULT_MOVE_TIMEOUT) as pool:
        judge = Judge(pool, seed)
        if len(picked) > 2 * most:
            sizes = [abs(each.mean()) for each in leads(picked, _FIRST_WORLDS, 0)]
            picked = sorted(sorted(picked, key=lambda number: -sizes[number])[: 2 * most])
        closer = dict(zip(picked, leads(picked, _CLOSER_WORLDS, 1), strict=True))
    for number in sorted(picked, key=lambda number: -abs(closer[number].mean()))[:most]:
        yield _text(differences[number], names, closer[number], len(picked))


def _text(difference: Difference, names: Sequence[str], leads: Floats, comparisons: int) -> str:
    view, loser = difference.choice.view, int(leads.mean() > 0)
    losses = leads if loser else -leads
    lines = [
        f"  {printable(name)} plays {view.moves[place]}" for name, place in zip(names, difference.moves, strict=True)
    ]
    verdict = "  Neither move is clearly better."
    if is_surely_positive(losses, comparisons):
        verdict = f"  {printable(names[loser])} gives up {rough_text(estimate_of(losses))} points."
    return "\n".join([f"{difference.place}, seat {view.seat}:", position_text(view), *lines, verdict, ""])
