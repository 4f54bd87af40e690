"""`review`: each choice of some rounds, judged from what its seat could see."""

import collections
import dataclasses
import math
import os
import textwrap
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from chickensim.analysis.intervals import Floats, critical_value
from chickensim.bot.position_text import position_text
from chickensim.coaching.estimates import Estimate, estimate_of, is_surely_positive, rough_text
from chickensim.coaching.judge import Case, Choice, Judge, JudgeName, weights_of_judge
from chickensim.coaching.playouts import MARGIN
from chickensim.coaching.recorded import Source, choices_in, placed_records
from chickensim.coaching.tips import reasons_for
from chickensim.coaching.weighing import GROUPS, Weighing, affordable, weigh
from chickensim.errors import InputError
from chickensim.jobs.seeds import seed_or_random
from chickensim.records.legality import first_breach
from chickensim.records.record import Record
from chickensim.text.numbers import parse_whole
from chickensim.text.progress import display, note
from chickensim.text.wording import columns_text, counted
from chickensim.tiles import Move
from chickensim.workers.bot_limits import DEFAULT_MOVE_TIMEOUT
from chickensim.workers.pool import open_pool

FORMAT = 1

# The least that a move gives up to earn each mark.
MARKS = {"very bad": 10.0, "bad": 5.0, "doubtful": 2.0}

# A first look picks the best move, and a second measures its lead in fresh worlds. A lead that may earn a mark is
# measured to within a standard error of so many points, or of such a share of itself.
_FIRST_WORLDS, _FEWEST_WORLDS, _MOST_WORLDS = 1024, 1024, 4096
_SUSPECT_POINTS, _ERROR_POINTS, _ERROR_SHARE = 1.0, 0.3, 0.08
_STRICTNESS = 25  # a mark must stand as if among so many comparisons, which allows one false one in 1,000
_CHOICES_AT_ONCE = 24
_MOST_SHOWN = 10
_WIDTH = 100
_LEFT_OUT = "The intervals leave out the judge's own errors, and how the people at your table play."


@dataclass(frozen=True)
class SeatReview:
    """How well one seat played in the rounds of a review.

    Attributes:
        seat: The seat, counted from 0.
        loss: The points of margin a round that its choices gave up, as a `mean` with the `low` and `high` of a 95%
            interval.
        rounds: How many of the rounds had this seat.
        choices: How many times it had more than one move to choose from.
    """

    seat: int
    loss: Estimate
    rounds: int
    choices: int


@dataclass(frozen=True)
class JudgedChoice:
    """One of the choices that a review judged.

    Attributes:
        round: Which of the reviewed rounds it was in, counted from 1.
        turn: Its turn in that round, counted from 1 as `replay` shows it.
        seat: The seat that had it, counted from 0.
        loss: The points of margin that the move gave up. Between close moves, chance may put this a little below 0.
    """

    round: int
    turn: int
    seat: int
    loss: float


@dataclass(frozen=True)
class Mistake:
    """A move that was clearly worse than another.

    Attributes:
        round: Which of the reviewed rounds it was in, counted from 1.
        turn: Its turn in that round, counted from 1 as `replay` shows it.
        seat: The seat that played it, counted from 0.
        played: The move, with the covered number first, such as `9-4`.
        better: The best move that was found in its place.
        loss: The points of margin that it gave up against `better`, as a `mean` with the `low` and `high` of a 95%
            interval.
        mark: It is `"doubtful"` for a loss of 2 points or more, `"bad"` from 5, and `"very bad"` from 10.
        why: The coach's rules of thumb that the better move follows and this one does not.
        position: What the seat could see, as text for printing.
    """

    round: int
    turn: int
    seat: int
    played: str
    better: str
    loss: Estimate
    mark: str
    why: list[str]
    position: str


@dataclass(frozen=True, repr=False)
class Review:
    """What `review` found. Printing it gives a table of the seats, and the worst mistakes.

    Attributes:
        seats: A summary for each seat that was judged.
        mistakes: The moves that were clearly worse than another, by an estimated 2 points or more, worst first.
        choices: Every choice that was judged, in the order of play.
        rounds: How many rounds were reviewed.
        seed: The seed that gives this same result again.
    """

    seats: list[SeatReview]
    mistakes: list[Mistake]
    choices: list[JudgedChoice]
    rounds: int
    seed: int

    def to_dict(self) -> dict[str, Any]:
        """Return the data that `chickensim review --json` prints."""
        return {"format": FORMAT, **dataclasses.asdict(self)}

    def __repr__(self) -> str:
        marks = collections.Counter((mistake.seat, mistake.mark) for mistake in self.mistakes)
        rows = [["seat", "points lost a round", "choices", *reversed(MARKS)]]
        for each in self.seats:
            loss = "{mean:.1f} ({low:.1f} to {high:.1f})".format_map(each.loss)
            rows.append(
                [str(each.seat), loss, f"{each.choices:,}", *(str(marks[each.seat, m]) for m in reversed(MARKS))]
            )
        parts = [f"{counted(self.rounds, 'round')}, seed {self.seed}", columns_text(rows, left=(0,))]
        return "\n\n".join([*parts, mistakes_text(self.mistakes, _MOST_SHOWN), _LEFT_OUT])


def reason_text(mistake: Mistake) -> str:
    """Such as `9-4 gives up 6.1 ± 0.5 points against 6-6. Lay a double when you can.`"""
    loss = f"{mistake.played} gives up {rough_text(mistake.loss)} points against {mistake.better}."
    return " ".join([loss, *mistake.why])


def verdict_text(mistake: Mistake) -> str:
    return f"{mistake.mark.capitalize()}: {reason_text(mistake)}"


def loss_text(own: SeatReview) -> str:
    """Such as `your 6 choices gave up 4.2 points`."""
    lost = f"{own.loss['mean']:.1f} points{' a round' if own.rounds > 1 else ''}"
    return f"your {counted(own.choices, 'choice')} gave up {lost}"


def mistakes_text(mistakes: Sequence[Mistake], most: int) -> str:
    if not mistakes:
        return f"No move clearly gives up {min(MARKS.values()):g} points or more."
    parts = [
        f"Round {each.round}, turn {each.turn}, seat {each.seat}:\n{each.position}\n"
        + textwrap.fill(verdict_text(each), _WIDTH, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False)
        for each in mistakes[:most]
    ]
    rest = [f"Those are the worst {most} of {len(mistakes):,} marked moves."] if len(mistakes) > most else []
    return "\n\n".join([*parts, *rest])


def review(
    file: Source,
    *,
    seat: int | None = None,
    html: str | os.PathLike[str] | None = None,
    judge: JudgeName = "champion",
    seed: int | None = None,
    jobs: int | None = None,
) -> Review:
    """Judge each choice in recorded rounds, going only by what its seat could see.

    >>> records = chickensim.watch("random_move", seed=7, count=2, quiet=True)
    >>> review(records, seat=0, seed=7).seats[0].loss["mean"] > 0
    True

    Args:
        file: A file of round records, or `"-"` for standard input. It may also be one record or several, each a
            `Record` or a mapping in its JSON form.
        seat: The only seat to judge, counted from 0. By default all are judged.
        html: A file in which to write the rounds, with their mistakes marked, as a page to step through.
        judge: The file of a bot from `train`, to play the imagined rounds out in place of `champion`.
        seed: The same seed gives the same result again. By default one is picked at random.
        jobs: The number of worker processes. By default there is one for each usable core.

    Returns:
        What each seat's choices gave up, and the mistakes.

    Raises:
        InputError: An argument cannot be used as given, or a record cannot be read or breaks the rules.
    """
    run_seed, weights = seed_or_random(seed), weights_of_judge(judge)
    from chickensim.report.viewer_file import ViewerFile  # the report is built on the coach

    page = None if html is None else ViewerFile(html)
    records = _legal_records(file)
    most_seats = max(record.rules.players for record in records)
    seats = range(most_seats) if seat is None else [parse_whole(seat, "--seat", 0, most_seats - 1)]
    if page:
        page.check_room(len(records))
    with open_pool(jobs, DEFAULT_MOVE_TIMEOUT) as pool:
        found = review_records(Judge(pool, run_seed, weights), records, seats, run_seed)
    if page:
        page.add_review(records, found)
        note(page.write())
    return found


def _legal_records(source: Source) -> list[Record]:
    records = []
    for number, (place, record) in enumerate(placed_records(source, "review"), 1):
        if breach := first_breach(record):
            raise InputError(f"{place}round {number}: {breach.place}: {breach.rule}")
        records.append(record)
    return records


@dataclass(frozen=True)
class _Decision:
    round: int
    turn: int
    choice: Choice
    played: int  # the move's place among the legal ones
    # Its worlds depend on the position alone, so a round gets the same figures in any file.
    key: int


def review_records(judge: Judge, records: Sequence[Record], seats: Sequence[int], seed: int) -> Review:
    """`review`, for records that are known to be legal."""
    decisions = [
        _Decision(number, turn, Choice.at(view), view.moves.index(played), zlib.crc32(f"{view}{view.played}".encode()))
        for number, record in enumerate(records, 1)
        for turn, view, played in choices_in(record)
        if view.seat in seats
    ]
    # By [round, seat]: the points lost, the variance that the sampling gives those, and the number of choices.
    sums = np.zeros((len(records), max(seats) + 1, 3))
    choices, mistakes = [], []
    for start in range(0, len(decisions), _CHOICES_AT_ONCE):
        for each, better, losses in _judged(judge, decisions[start : start + _CHOICES_AT_ONCE]):
            sums[each.round - 1, each.choice.seat] += losses.mean(), losses.var(ddof=1) / len(losses), 1
            choices.append(JudgedChoice(each.round, each.turn, each.choice.seat, float(losses.mean())))
            mistakes += _mistake_in(each, better, losses)
        display().progress(len(choices) / len(decisions))
    mistakes.sort(key=lambda mistake: -mistake.loss["mean"])
    players = np.array([record.rules.players for record in records])
    summaries = [_seat_review(seat, sums[players > seat, seat]) for seat in seats]
    return Review(summaries, mistakes, choices, len(records), seed)


def joined(reviews: Sequence[Review]) -> Review:
    """What `review_records` gives for several rounds of one seat, from what it gave for each."""
    if len(reviews) == 1:
        return reviews[0]
    numbered = list(enumerate(reviews, 1))
    choices = [dataclasses.replace(each, round=number) for number, part in numbered for each in part.choices]
    mistakes = [dataclasses.replace(each, round=number) for number, part in numbered for each in part.mistakes]
    mistakes.sort(key=lambda mistake: -mistake.loss["mean"])
    sums = np.array([(sum(each.loss for each in part.choices), 0, len(part.choices)) for part in reviews])
    return Review([_seat_review(reviews[0].seats[0].seat, sums)], mistakes, choices, len(reviews), reviews[0].seed)


def _judged(judge: Judge, decisions: Sequence[_Decision]) -> Iterator[tuple[_Decision, Move, Floats]]:
    """Each with the best move, and its lead in worlds that had no part in picking it, so that luck is no loss."""
    weighings = [Weighing([each.choice], (each.key, 0)) for each in decisions]
    weigh(judge, weighings, _FIRST_WORLDS)
    pairs = list(zip(decisions, weighings, strict=True))
    outcomes = judge.outcomes([_second_look(judge, each, first) for each, first in pairs if first.best != each.played])
    for each, first in pairs:
        margins = np.zeros((2, 2)) if first.best == each.played else next(outcomes)[..., MARGIN]
        yield each, first.moves[first.best], margins[:, 1] - margins[:, 0]


def _second_look(judge: Judge, decision: _Decision, first: Weighing) -> Case:
    losses, worlds = first.losses(decision.played), float(_FEWEST_WORLDS)
    if losses.mean() >= _SUSPECT_POINTS:
        variance = losses.var(ddof=1) * first.worlds(decision.played) / GROUPS
        worlds = np.clip(variance / max(_ERROR_POINTS, _ERROR_SHARE * losses.mean()) ** 2, worlds, _MOST_WORLDS)
    moves = first.moves[decision.played], first.moves[first.best]
    return Case(
        decision.choice, moves, max(round(affordable(judge, decision.choice, worlds)), GROUPS), (decision.key, 1)
    )


def _mistake_in(decision: _Decision, better: Move, losses: Floats) -> list[Mistake]:
    mark = next((mark for mark, points in MARKS.items() if losses.mean() >= points), None)
    if not (mark and is_surely_positive(losses, _STRICTNESS)):
        return []
    view = decision.choice.view
    played, place = view.moves[decision.played], (decision.round, decision.turn, view.seat)
    why = reasons_for(view, better, played)
    return [Mistake(*place, str(played), str(better), estimate_of(losses), mark, why, position_text(view))]


def _seat_review(seat: int, sums: Floats) -> SeatReview:
    """The interval is over rounds. That of a single round is only the sampling's."""
    losses, variances, choices = sums.T
    if len(losses) > 1:
        loss = estimate_of(losses)
    else:
        reach = float(critical_value(GROUPS)) * math.sqrt(variances[0])
        loss = {"mean": float(losses[0]), "low": float(losses[0] - reach), "high": float(losses[0] + reach)}
    return SeatReview(seat, {name: max(value, 0.0) for name, value in loss.items()}, len(losses), int(choices.sum()))
