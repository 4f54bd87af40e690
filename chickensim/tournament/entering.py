"""Has a pool admit the nominees, side by side."""

from collections.abc import Sequence
from concurrent.futures import Future
from pathlib import Path

from chickensim.compiler import cache
from chickensim.roster.entrant import Entrant, Nominee
from chickensim.rules import Rules
from chickensim.tournament import board
from chickensim.tournament.admission import admit, player_of, prepare_engine
from chickensim.tournament.blame import PROOF, suspicion, weight
from chickensim.tournament.faults import Fault, FaultError
from chickensim.tournament.locating import located
from chickensim.tournament.observer import Observer
from chickensim.tournament.pool import Pool
from chickensim.tournament.supervisor import WorkerLost

_ATTEMPTS = 6

_caches_checked: set[Path] = set()


def enter(
    pool: Pool, nominees: Sequence[Nominee], rules: Rules, observer: Observer, plain: bool = False, engine: bool = True
) -> list[Entrant | Fault]:
    """Each as an entrant, or as the fault of its import. Raises InputError. With `engine`, that is compiled too."""
    compiling = [pool.submit(prepare_engine, None, rules)] if engine else []
    futures = [pool.submit(admit, None, nominee, rules, plain) for nominee in nominees]
    _tell_of_unwritable_cache(observer)
    outcomes = [_admitted(pool, *pair, rules, plain) for pair in zip(futures, nominees, strict=True)]
    for future in compiling:
        # If its worker was lost, the first batch compiles the engine instead.
        if not isinstance(future.exception(), WorkerLost):
            future.result()
    plain_ones = {outcome.why_plain: outcome.name for outcome in outcomes if isinstance(outcome, Entrant)}
    for why_plain, name in plain_ones.items():
        if why_plain:
            observer.note(f"{name} plays as plain Python, which is slower: {why_plain}")
    return outcomes


def enter_all(
    pool: Pool, nominees: Sequence[Nominee], rules: Rules, observer: Observer, plain: bool = False, engine: bool = True
) -> tuple[Entrant, ...]:
    """As `enter`, where every bot is needed: raises FaultError."""
    entrants = []
    for outcome in enter(pool, nominees, rules, observer, plain, engine):
        if isinstance(outcome, Fault):
            raise FaultError(outcome)
        entrants.append(outcome)
    return tuple(entrants)


def warm_up(pool: Pool, entrants: Sequence[Entrant], rules: Rules, observer: Observer) -> None:
    """Compile saved entrants side by side, and once. Whatever fails here fails again in play, which can tell why."""
    tasks = [pool.submit(prepare_engine, None, rules), *(pool.submit(_prepare, None, each, rules) for each in entrants)]
    _tell_of_unwritable_cache(observer)
    for task in tasks:
        task.exception()


def _tell_of_unwritable_cache(observer: Observer) -> None:
    folder = cache.folder()
    if folder not in _caches_checked and not cache.is_writable():
        observer.note(
            f"The compile cache, {folder}, cannot be written to, so every run compiles afresh. "
            "Set CHICKENSIM_CACHE to another folder."
        )
    _caches_checked.add(folder)


def _prepare(entrant: Entrant, rules: Rules) -> None:
    player_of(entrant, rules)


def _admitted(pool: Pool, future: "Future[Entrant]", nominee: Nominee, rules: Rules, plain: bool) -> Entrant | Fault:
    on_import = in_trial = 0
    for attempts_left in reversed(range(_ATTEMPTS)):
        try:
            return future.result()
        except (FaultError, WorkerLost) as failure:
            fault = suspicion(failure, [nominee])
            on_import += weight(failure) if fault else 0
            if fault and on_import >= PROOF:
                return located(pool, fault, failure, nominee) if isinstance(failure, WorkerLost) else fault
            if not attempts_left:
                raise
            # A bot that hangs or crashes in the trial will do so in the run, which can show the round.
            if isinstance(failure, WorkerLost) and failure.activity == board.CHECKING:
                in_trial += weight(failure) if failure.cause == "killed" else PROOF
            future = pool.submit(admit, None, nominee, rules, plain, in_trial < PROOF)
    raise AssertionError("the last attempt returns or raises")
