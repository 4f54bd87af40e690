"""`tourney`, as Python calls it and as the command does."""

import contextlib
import dataclasses
import math
import os
import secrets
import time
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Literal

from chickensim.errors import InputError
from chickensim.limits import MAX_JOBS, MAX_SEED
from chickensim.reading import parse_count, parse_whole
from chickensim.roster.naming import Bot, nominate, nominate_one
from chickensim.rules import Rules, load_rules
from chickensim.tournament.observer import Observer
from chickensim.tournament.pool import LocalPool, Pool, usable_cores
from chickensim.tournament.supervisor import DEFAULT_MEMORY_MB, DEFAULT_MOVE_TIMEOUT, Limits

if TYPE_CHECKING:
    from chickensim.result import Result

RulesGiven = str | os.PathLike[str] | Mapping[str, object] | Rules


def tourney(
    bots: Iterable[Bot] | Bot,
    *,
    rules: RulesGiven = "texas",
    set: Mapping[str, object] | None = None,
    players: int | None = None,
    rounds: int | str = 1_000_000,
    seed: int | None = None,
    jobs: int | None = None,
    against: Bot | None = None,
    plain: bool = False,
    on_fault: Literal["stop", "drop"] = "stop",
    move_timeout: float = DEFAULT_MOVE_TIMEOUT,
    _observer: Observer | None = None,
    _began: float | None = None,
) -> "Result":
    """Play bots against each other, and rank them.

    >>> tourney(["heaviest", "mine.py:loyalty=2", a_function], players=2, seed=7).standings  # doctest: +SKIP

    The arguments are the options of `chickensim tourney`. `rules` may also be a mapping such as a rules file holds,
    and `set` maps options to values. `players` is 4 unless given. Raises InputError for bad input, and BotError when
    a bot breaks.
    """
    began = time.perf_counter() if _began is None else _began
    observer = _observer or Observer()
    table_rules = load_rules(rules, players, set)
    round_count, seed = parse_count(rounds, "--rounds"), seed_or_random(seed)
    if on_fault not in ("stop", "drop"):
        raise InputError(f"--on-fault must be 'stop' or 'drop', not {on_fault!r}.")
    nominees = nominate(bots, observer.note)
    field = [] if against is None else [nominate_one(against, "--against")]
    if field and field[0].name in [nominee.name for nominee in nominees]:
        field = [dataclasses.replace(field[0], name=f"{field[0].name} (field)")]

    with workers(jobs, move_timeout, observer) as pool:
        # Imported while the workers start.
        from chickensim.result import Result
        from chickensim.roster.entrant import Entrant
        from chickensim.tournament.entering import enter
        from chickensim.tournament.faults import Fault, FaultError
        from chickensim.tournament.run import Run, play_run
        from chickensim.tournament.tally import Tally

        outcomes = enter(pool, [*nominees, *field], table_rules, observer, plain)
        opponent = outcomes.pop() if field else None
        entrants = tuple(outcome for outcome in outcomes if isinstance(outcome, Entrant))
        faults = tuple(outcome for outcome in outcomes if isinstance(outcome, Fault))
        if isinstance(opponent, Fault):
            raise FaultError(opponent)
        if faults and (on_fault == "stop" or not entrants):
            raise FaultError(faults[0])
        for fault in faults:
            observer.note(f"{fault}\n{fault.bot} is dropped.")
        run = Run(table_rules, seed, round_count, entrants, opponent, Tally.empty(len(entrants)), faults)
        run.timing["startup"] = time.perf_counter() - began
        play_run(run, pool, observer, drops_faulty=on_fault == "drop")
    return Result(run)


def seed_or_random(seed: object) -> int:
    return secrets.randbelow(10**6) if seed is None else parse_whole(seed, "--seed", 0, MAX_SEED)


@contextlib.contextmanager
def workers(jobs: object, move_timeout: float, observer: Observer) -> Iterator[Pool]:
    """The pool that `--jobs` and `--move-timeout` ask for."""
    slots = usable_cores() if jobs is None else parse_whole(jobs, "--jobs", 1, MAX_JOBS)
    if not (isinstance(move_timeout, int | float) and 0 < move_timeout < math.inf):
        raise InputError(f"--move-timeout must be a number of seconds above 0, not {move_timeout!r}.")
    memory_mb = parse_whole(os.environ.get("CHICKENSIM_MEMORY_MB", DEFAULT_MEMORY_MB), "CHICKENSIM_MEMORY_MB", 256)
    with LocalPool(slots, Limits(move_timeout, memory_mb), observer.note) as pool:
        yield pool
