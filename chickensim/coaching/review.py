"""`review`: each choice of some rounds, judged from what its seat could see."""

import collections
import dataclasses
import math
import os
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from chickensim.analysis.intervals import Floats, critical_value
from chickensim.bot.position_text import position_text
from chickensim.coaching.estimates import Estimate, estimate_of, is_surely_positive
from chickensim.coaching.judge import Case, Choice, Judge
from chickensim.coaching.recorded import Source, choices_in, placed_records
from chickensim.coaching.tips import reasons_for
from chickensim.errors import InputError
from chickensim.jobs.seeds import seed_or_random
from chickensim.players.audit import restarting_plain
from chickensim.records.legality import first_breach
from chickensim.records.record import Record
from chickensim.text.numbers import parse_whole
from chickensim.text.progress import note, portion
from chickensim.text.wording import columns_text, counted, estimate_text
from chickensim.tiles import Move
from chickensim.workers.bot_limits import DEFAULT_MOVE_TIMEOUT
from chickensim.workers.pool import open_pool

FORMAT = 1

# The least that a move gives up to earn each mark.
MARKS = {"very bad": 10.0, "bad": 5.0, "doubtful": 2.0}

# Each choice is tried in this many worlds over the number of rounds, within bounds, and a suspect again in more.
_WORLDS, _FEWEST_WORLDS, _MOST_WORLDS = 20_000, 256, 4096
_SECOND_LOOK = 4
_SUSPECT_POINTS = 1.5
_MOST_SHOWN = 10
_WIDTH = 100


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
            loss = "{mean:.2f} ({low:.2f} to {high:.2f})".format_map(each.loss)
            rows.append(
                [str(each.seat), loss, f"{each.choices:,}", *(str(marks[each.seat, m]) for m in reversed(MARKS))]
            )
        parts = [f"{counted(self.rounds, 'round')}, seed {self.seed}", columns_text(rows, left=(0,))]
        return "\n\n".join([*parts, mistakes_text(self.mistakes, _MOST_SHOWN)])


def verdict_text(mistake: Mistake) -> str:
    """Such as `Bad: 9-4 gives up 6.10 ± 0.21 points against 6-6. Lay a double when you can.`"""
    loss = f"{mistake.played} gives up {estimate_text(mistake.loss)} points against {mistake.better}."
    return " ".join([f"{mistake.mark.capitalize()}: {loss}", *mistake.why])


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


@restarting_plain
def review(
    file: Source,
    *,
    seat: int | None = None,
    html: str | os.PathLike[str] | None = None,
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
        seed: The same seed gives the same result again. By default one is picked at random.
        jobs: The number of worker processes. By default there is one for each usable core.

    Returns:
        What each seat's choices gave up, and the mistakes.

    Raises:
        InputError: An argument cannot be used as given, or a record cannot be read or breaks the rules.
    """
    run_seed = seed_or_random(seed)
    from chickensim.report.viewer_file import ViewerFile  # the report is built on the coach

    page = None if html is None else ViewerFile(html)
    records = _legal_records(file)
    most_seats = max(record.rules.players for record in records)
    seats = range(most_seats) if seat is None else [parse_whole(seat, "--seat", 0, most_seats - 1)]
    if page:
        page.check_room(len(records))
    with open_pool(jobs, DEFAULT_MOVE_TIMEOUT) as pool:
        found = review_records(Judge(pool, run_seed), records, seats, run_seed)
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
    played: Move
    case: Case


def review_records(judge: Judge, records: Sequence[Record], seats: Sequence[int], seed: int) -> Review:
    """`review`, for records that are known to be legal."""
    worlds = min(max(_WORLDS // len(records), _FEWEST_WORLDS), _MOST_WORLDS)
    decisions = [
        _Decision(number, turn, played, Case(Choice.at(view), view.moves, worlds, (number, turn, 0)))
        for number, record in enumerate(records, 1)
        for turn, view, played in choices_in(record)
        if view.seat in seats
    ]
    # By [round, seat]: the points lost, the variance that the sampling gives those, and the number of choices.
    sums = np.zeros((len(records), max(seats) + 1, 3))
    suspects, choices = [], []
    with portion(0, 0.6):
        for each, margins in zip(decisions, judge.margins([each.case for each in decisions]), strict=True):
            leads = margins - margins[:, [each.case.moves.index(each.played)]]
            losses = _cross_checked(leads)
            sums[each.round - 1, each.case.choice.seat] += losses.mean(), losses.var(ddof=1) / len(losses), 1
            choices.append(JudgedChoice(each.round, each.turn, each.case.choice.seat, float(losses.mean())))
            if leads.mean(axis=0).max() >= _SUSPECT_POINTS:
                moves = (each.played, each.case.moves[leads.mean(axis=0).argmax()])
                again = Case(each.case.choice, moves, _SECOND_LOOK * worlds, (each.round, each.turn, 1))
                suspects.append(dataclasses.replace(each, case=again))
    with portion(0.6, 1):
        mistakes = _confirmed(judge, suspects)
    players = np.array([record.rules.players for record in records])
    summaries = [_seat_review(seat, sums[players > seat, seat]) for seat in seats]
    return Review(summaries, mistakes, choices, len(records), seed)


def _cross_checked(leads: Floats) -> Floats:
    """In each world, the lead of the move that is best in the other half of them. So luck is not counted as a loss."""
    first, second = np.array_split(leads, 2)
    return np.concatenate([first[:, second.mean(axis=0).argmax()], second[:, first.mean(axis=0).argmax()]])


def _confirmed(judge: Judge, suspects: list[_Decision]) -> list[Mistake]:
    mistakes = []
    for each, margins in zip(suspects, judge.margins([each.case for each in suspects]), strict=True):
        losses = margins[:, 1] - margins[:, 0]
        mark = next((mark for mark, points in MARKS.items() if losses.mean() >= points), None)
        if mark and is_surely_positive(losses, len(suspects)):
            view, (played, better) = each.case.choice.view, each.case.moves
            why = reasons_for(view, better, played)
            mistakes.append(Mistake(
                each.round, each.turn, view.seat, str(played), str(better), estimate_of(losses), mark, why,
                position_text(view),
            ))  # fmt: skip
    return sorted(mistakes, key=lambda mistake: -mistake.loss["mean"])


def _seat_review(seat: int, sums: Floats) -> SeatReview:
    """The interval is over rounds. That of a single round is only the sampling's."""
    losses, variances, choices = sums.T
    if len(losses) > 1:
        loss = estimate_of(losses)
    else:
        reach = float(critical_value(_FEWEST_WORLDS)) * math.sqrt(variances[0])
        loss = {"mean": float(losses[0]), "low": float(losses[0] - reach), "high": float(losses[0] + reach)}
    return SeatReview(seat, {name: max(value, 0.0) for name, value in loss.items()}, len(losses), int(choices.sum()))
