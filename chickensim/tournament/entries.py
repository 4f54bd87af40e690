"""Has a pool load and compile the bots that are entered, side by side."""

from collections.abc import Sequence
from concurrent.futures import Future
from pathlib import Path

from chickensim.compiler import cache
from chickensim.faults.attribution import PROOF, suspicion, weight
from chickensim.faults.fault import Fault, FaultError
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.spec import BotSpec
from chickensim.rules import Rules
from chickensim.text.progress import note
from chickensim.tournament.audit import as_trusted
from chickensim.tournament.players import player_of, prepare_bot, prepare_engine
from chickensim.tournament.reenactment import with_traced_line
from chickensim.workers import heartbeat
from chickensim.workers.pool import Pool
from chickensim.workers.supervisor import WorkerLost

_ATTEMPTS = 6

_caches_checked: set[Path] = set()


def prepare_bots(
    pool: Pool, specs: Sequence[BotSpec], rules: Rules, plain: bool = False, engine: bool = True
) -> list[PreparedBot | Fault]:
    """Each bot prepared, or the fault of its import. Raises InputError. With `engine`, that is compiled too."""
    compiling = [pool.submit(prepare_engine, None, rules)] if engine else []
    futures = [pool.submit(prepare_bot, None, spec, rules, plain) for spec in specs]
    _tell_of_unwritable_cache()
    outcomes = [_prepared(pool, *pair, rules, plain) for pair in zip(futures, specs, strict=True)]
    for future in compiling:
        # If its worker was lost, the first batch compiles the engine instead.
        if not isinstance(future.exception(), WorkerLost):
            future.result()
    plain_ones = {outcome.why_plain: outcome.name for outcome in outcomes if isinstance(outcome, PreparedBot)}
    for why_plain, name in plain_ones.items():
        if why_plain:
            note(f"{name} plays as plain Python, which is slower: {why_plain}")
    return outcomes


def prepare_all(
    pool: Pool, specs: Sequence[BotSpec], rules: Rules, plain: bool = False, engine: bool = True
) -> tuple[PreparedBot, ...]:
    """Every bot prepared, as by `prepare_bots`. Raises FaultError if one cannot be."""
    entrants = []
    for outcome in prepare_bots(pool, specs, rules, plain, engine):
        if isinstance(outcome, Fault):
            raise FaultError(outcome)
        entrants.append(outcome)
    return tuple(entrants)


def warm_up(pool: Pool, entrants: Sequence[PreparedBot], rules: Rules) -> None:
    """Compile saved entrants side by side, and once. Whatever fails here fails again in play, which can tell why."""
    tasks = [pool.submit(prepare_engine, None, rules), *(pool.submit(_prepare, None, each, rules) for each in entrants)]
    _tell_of_unwritable_cache()
    for task in tasks:
        task.exception()


def _tell_of_unwritable_cache() -> None:
    folder = cache.folder()
    if folder not in _caches_checked and not cache.is_writable():
        note(
            f"The compile cache, {folder}, cannot be written to, so every run compiles afresh. "
            "Set CHICKENSIM_CACHE to another folder."
        )
    _caches_checked.add(folder)


def _prepare(entrant: PreparedBot, rules: Rules) -> None:
    player_of(entrant, rules)


def _prepared(
    pool: Pool, future: "Future[PreparedBot]", spec: BotSpec, rules: Rules, plain: bool
) -> PreparedBot | Fault:
    on_import = in_trial = 0
    for attempts_left in reversed(range(_ATTEMPTS)):
        try:
            return as_trusted(future.result())
        except (FaultError, WorkerLost) as failure:
            fault = suspicion(failure, [spec])
            on_import += weight(failure) if fault else 0
            if fault and on_import >= PROOF:
                return with_traced_line(pool, fault, failure, spec) if isinstance(failure, WorkerLost) else fault
            if not attempts_left:
                raise
            # A bot that hangs or crashes in the trial will do so in the run, which can show the round.
            if isinstance(failure, WorkerLost) and failure.activity == heartbeat.CHECKING:
                in_trial += weight(failure) if failure.cause == "killed" else PROOF
            future = pool.submit(prepare_bot, None, spec, rules, plain, in_trial < PROOF)
    raise AssertionError("the last attempt returns or raises")
