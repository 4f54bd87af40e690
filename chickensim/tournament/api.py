"""`tourney`, as Python calls it and as the command does."""

import contextlib
import math
import os
import secrets
import time
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal

from chickensim.errors import BotError, ChickensimError, InputError
from chickensim.limits import MAX_JOBS, MAX_SEED
from chickensim.roster.spec import Bot, field_for, parse_bots
from chickensim.rules import Rules, load_rules
from chickensim.text.numbers import parse_count, parse_whole
from chickensim.text.progress import Observer
from chickensim.workers.pool import LocalPool, Pool, usable_cores
from chickensim.workers.supervisor import DEFAULT_MEMORY_MB, DEFAULT_MOVE_TIMEOUT, Limits

if TYPE_CHECKING:
    from chickensim.store.run import Plan, Run
    from chickensim.store.run_folder import Folder
    from chickensim.tournament.result import Result

RulesGiven = str | os.PathLike[str] | Mapping[str, object] | Rules
Cluster = Any  # a Dask scheduler's address, or a `distributed.Client`


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with the standings so far, if there are any, and the command that goes on, if the run was saved."""

    def __init__(self, result: "Result | None", advice: str) -> None:
        super().__init__(advice)
        self.result, self.advice = result, advice


def tourney(
    bots: Iterable[Bot] | Bot,
    *,
    rules: RulesGiven = "texas",
    set: Mapping[str, object] | None = None,
    players: int | None = None,
    rounds: int | str = 1_000_000,
    seed: int | None = None,
    jobs: int | None = None,
    cluster: Cluster = None,
    against: Bot | None = None,
    plain: bool = False,
    out: str | os.PathLike[str] | None = None,
    keep_rounds: bool = False,
    on_fault: Literal["stop", "drop"] = "stop",
    move_timeout: float = DEFAULT_MOVE_TIMEOUT,
) -> "Result":
    """Play bots against each other, and rank them.

    >>> tourney(["heaviest", "mine.py:loyalty=2", a_function], players=2, seed=7).standings  # doctest: +SKIP

    The arguments are the options of `chickensim tourney`. `rules` may also be a mapping such as a rules file holds,
    `set` maps options to values, and `cluster` may be a `distributed.Client`. `players` is 4 unless given. The run is
    saved only if `out` names a folder. Raises InputError for bad input, and BotError when a bot breaks.
    """
    return run_tourney(
        bots, Observer(), time.perf_counter(), saves=out is not None, rules=rules, set=set, players=players,
        rounds=rounds, seed=seed, jobs=jobs, cluster=cluster, against=against, plain=plain, out=out,
        keep_rounds=keep_rounds, on_fault=on_fault, move_timeout=move_timeout,
    )  # fmt: skip


def run_tourney(
    bots: Iterable[Bot] | Bot,
    observer: Observer,
    began: float,
    *,
    saves: bool,
    rules: RulesGiven,
    set: Mapping[str, object] | None,
    players: int | None,
    rounds: int | str,
    seed: int | None,
    jobs: int | None,
    cluster: Cluster,
    against: Bot | None,
    plain: bool,
    out: str | os.PathLike[str] | None,
    keep_rounds: bool,
    on_fault: str,
    move_timeout: float,
) -> "Result":
    """`tourney` for a command, which has an observer and a clock of its own, and `saves` even with no `out`."""
    table_rules = load_rules(rules, players, set)
    round_count, seed = parse_count(rounds, "--rounds"), seed_or_random(seed)
    check_on_fault(on_fault)
    if keep_rounds and not saves:
        raise InputError("keep_rounds needs out=, a folder to keep them in.")
    specs = parse_bots(bots, observer.note)
    field = None if against is None else field_for(against, specs)

    with workers(jobs, move_timeout, observer, cluster=cluster) as pool:
        # Imported while the workers start.
        from chickensim.store.run import Options, Plan
        from chickensim.store.run_folder import Folder

        options = Options(on_fault, float(move_timeout), bool(keep_rounds), bool(plain))
        plan = Plan(table_rules, seed, round_count, tuple(specs), field, options)
        if not saves:
            return finish(plan, None, pool, observer, began, cluster)
        with Folder.create(out) as folder:
            return finish(plan, folder, pool, observer, began, cluster, is_new=True)


def finish(
    start: "Plan | Run",
    folder: "Folder | None",
    pool: Pool,
    observer: Observer,
    began: float,
    cluster: Cluster,
    is_new: bool = False,
) -> "Result":
    """Take a run from wherever it stands to its end. A new folder is removed if the run cannot begin."""
    from chickensim.faults.fault import FaultError
    from chickensim.store.run import Run
    from chickensim.store.run_folder import command_for
    from chickensim.tournament.result import Result
    from chickensim.tournament.runner import can_drop, enter_run, play_run

    def advice(lead: str, *arguments: str) -> str:
        where = ("--cluster", cluster) if isinstance(cluster, str) else ()
        return f"{lead}:\n  {command_for('resume', folder.path, *where, *arguments)}" if folder else ""

    run = start if isinstance(start, Run) else None
    try:
        if not isinstance(start, Run):
            if folder and is_new:
                folder.describe(start)
            start = enter_run(start, pool, observer)
        if folder:
            folder.describe(start)
            start.out = folder.path
        run = start
        run.timing["startup"] = time.perf_counter() - began
        play_run(run, pool, observer, folder)
    except KeyboardInterrupt:
        raise Interrupted(Result(run) if run and run.tally.deals else None, advice("To go on")) from None
    except ChickensimError as error:
        if folder and is_new and run is None:
            folder.discard()
        elif folder and run and isinstance(error, FaultError) and can_drop(run, error.fault):
            raise BotError(f"{error}\n{advice('To go on without it', '--on-fault', 'drop')}") from None
        elif folder and not isinstance(error, BotError):
            kind = InputError if isinstance(error, InputError) else ChickensimError
            raise kind(f"{error}\n{advice('What was saved is sound. To go on')}") from error
        raise
    return Result(run)


def seed_or_random(seed: object) -> int:
    return secrets.randbelow(10**6) if seed is None else parse_whole(seed, "--seed", 0, MAX_SEED)


def check_on_fault(on_fault: object) -> None:
    if on_fault not in ("stop", "drop"):
        raise InputError(f"--on-fault must be 'stop' or 'drop', not {on_fault!r}.")


@contextlib.contextmanager
def workers(jobs: object, move_timeout: float, observer: Observer, cluster: Cluster = None) -> Iterator[Pool]:
    """The pool that `--jobs`, `--move-timeout` and `--cluster` ask for."""
    slots = usable_cores() if jobs is None else parse_whole(jobs, "--jobs", 1, MAX_JOBS)
    if isinstance(move_timeout, bool) or not (isinstance(move_timeout, int | float) and 0 < move_timeout < math.inf):
        raise InputError(f"--move-timeout must be a number of seconds above 0, not {move_timeout!r}.")
    memory_mb = parse_whole(os.environ.get("CHICKENSIM_MEMORY_MB", DEFAULT_MEMORY_MB), "CHICKENSIM_MEMORY_MB", 256)
    limits = Limits(move_timeout, memory_mb)
    with LocalPool(slots, limits, observer.note) as pool:
        if cluster is None:
            yield pool
            return
        from chickensim.workers.cluster import cluster_pool

        with cluster_pool(cluster, pool, limits, observer.note) as remote:
            yield remote
