"""Games that count for nothing, and so may be shown: they give an entry its replays, and its choices to compare."""

import json
from concurrent.futures import Future
from typing import TypeVar

from chickensim.errors import ChickensimError
from chickensim.jobs.batch import play_deals
from chickensim.jobs.job import Job
from chickensim.jobs.qualifying import qualifying, time_moves
from chickensim.leagues.agreement import choices_of, shipped_choices
from chickensim.leagues.register import Register
from chickensim.players.external.spawner import CannotIsolate
from chickensim.players.preparation import prepare_bot
from chickensim.roster.roster import Roster
from chickensim.roster.shipped import is_shipped_file, shipped_bots, shipped_folder
from chickensim.roster.spec import parse_bot
from chickensim.store.league_folder import Entry, LostRound, Practice
from chickensim.text.progress import display
from chickensim.workers.pool import Pool

T = TypeVar("T")

_USUAL_OPPONENT = "kitchen_table"
_ROUNDS, _REPLAYS = 40, 3


def unpractised(register: Register) -> list[Entry]:
    return [entry for entry in register.ranked if not entry.practice]


def practise(register: Register, pool: Pool) -> None:
    """A bot that breaks here keeps its place."""
    if not (entries := unpractised(register)):
        return
    rules = register.rules
    ours = [name for name, path in shipped_bots().items() if is_shipped_file(path, shipped_folder())]
    shipped = {name: pool.submit(shipped_choices, None, name, rules) for name in reversed(ours)}
    if register.baselines:
        opponent, called = register.bot_of(register.baselines[0]), register.baselines[0].entered_as
    else:
        called = _USUAL_OPPONENT
        opponent = pool.submit(prepare_bot, None, parse_bot(called, "a league"), rules, True, False).result()
    tasks = []
    for entry in entries:
        bot, seed = register.bot_of(entry), register.seed_for("practice", entry.fingerprint)
        job = Job.of(rules, seed, (bot,), opponent, "records", "games")
        tasks.append((pool.submit(choices_of, Roster(rules, seed, (bot,))), pool.submit(_lost_rounds, job, called)))
    # A league of format 1 kept no times.
    untimed = [entry for entry in entries if entry.move_seconds is None]
    timings = {each.number: pool.submit(time_moves, qualifying(register.bot_of(each), rules)[0]) for each in untimed}
    choices_by_name = {name: _unless_broken(shipped[name], b"") for name in ours}
    for count, (entry, (choices, rounds)) in enumerate(zip(entries, tasks, strict=True), 1):
        practice = Practice(_unless_broken(choices, b""), _unless_broken(rounds, []))
        seconds = _unless_broken(timings[entry.number], None) if entry.number in timings else entry.move_seconds
        with register.checkpoints.changing():
            entry.move_seconds = seconds
            entry.practice, register.saved.shipped_choices = practice, choices_by_name
        register.checkpoints.save_if_due()
        display().progress(count / len(entries))


def _unless_broken(future: "Future[T]", otherwise: T) -> T:
    try:
        return future.result()
    except CannotIsolate:
        raise
    except ChickensimError:
        return otherwise


def _lost_rounds(job: Job, opponent: str) -> list[LostRound]:
    """In a worker: those in which the job's first bot was left with the most points, and more than any other seat."""
    played = play_deals(job, 0, job.deals_for(_ROUNDS))
    seatings = played.details["games"]["entrants"].reshape(-1, played.details["games"]["entrants"].shape[-1])
    seats = seatings[:, : job.rules.players].argmin(axis=1).repeat(len(job.rules.doubles)).tolist()
    rounds = zip(played.details["records"], seats, strict=True)
    lost = [(record, seat) for record, seat in rounds if record.points[seat] == max(record.points) > min(record.points)]
    lost.sort(key=lambda each: -max(each[0].points))
    return [LostRound(json.dumps(record.to_dict()), seat, opponent) for record, seat in lost[:_REPLAYS]]
