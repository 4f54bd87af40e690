"""Has a pool load and compile the bots that are entered, side by side."""

import dataclasses
from collections.abc import Sequence
from concurrent.futures import Future, wait
from pathlib import Path

from chickensim.compiler import cache
from chickensim.errors import InputError
from chickensim.faults.attribution import PROOF, suspicion, weight
from chickensim.faults.fault import Fault, FaultError
from chickensim.jobs.isolation_probe import prove_isolation
from chickensim.jobs.reenactment import with_traced_line
from chickensim.players.audit import as_trusted
from chickensim.players.native_engine import prepare_engine, prepare_post
from chickensim.players.preparation import player_of, prepare_bot
from chickensim.players.python_player import compiler_failure
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.source import UnfitBot
from chickensim.roster.spec import BotSpec
from chickensim.rules import Rules
from chickensim.text.progress import note
from chickensim.workers import heartbeat
from chickensim.workers.pool import Pool
from chickensim.workers.supervisor import WorkerLost

_ATTEMPTS = 6

_caches_checked: set[Path] = set()


def prepare_bots(
    pool: Pool, specs: Sequence[BotSpec], rules: Rules, plain: bool = False, engine: bool = True, lenient: bool = False
) -> list[PreparedBot | Fault]:
    """Each bot prepared, or the fault of its import. With `engine`, that is compiled too.

    Raises InputError, but with `lenient` a bot whose own files are unfit has a fault instead.
    """
    compiling = [pool.submit(prepare_engine, None, rules)] if engine else []
    if engine and any(spec.source.is_external for spec in specs):
        compiling.append(pool.submit(prepare_post, None, rules))
    futures = [pool.submit(prepare_bot, None, spec, rules, plain) for spec in specs]
    _tell_of_unwritable_cache()
    if any(spec.source.isolated for spec in specs):
        wait(compiling)
        require_isolation(pool, rules)
    outcomes: list[PreparedBot | Fault] = []
    for future, spec in zip(futures, specs, strict=True):
        try:
            outcomes.append(prepared(pool, future, spec, rules, plain))
        except UnfitBot as error:
            if not lenient:
                raise
            outcomes.append(unfit(spec.name, error))
    for future in compiling:
        # If its worker was lost, the first batch compiles the engine instead.
        if not isinstance(future.exception(), WorkerLost):
            future.result()
    plain_ones = {outcome.why_plain: outcome.name for outcome in outcomes if isinstance(outcome, PreparedBot)}
    for why_plain, name in plain_ones.items():
        if why_plain:
            note(f"{name} plays as plain Python, which is slower: {why_plain}")
    return outcomes


def unfit(name: str, error: InputError) -> Fault:
    return Fault(name, f"cannot be loaded: {error}")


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


def prepare_engines(pool: Pool, rules: Rules) -> None:
    """Compile, side by side and once, what isolated bots play on. Whatever fails here fails again in play."""
    tasks = [pool.submit(task, None, rules) for task in (prepare_engine, prepare_post)]
    _tell_of_unwritable_cache()
    for task in tasks:
        task.exception()


def require_isolation(pool: Pool, rules: Rules) -> None:
    """Raises CannotIsolate unless a bot of our own plays in isolation here. Call this before judging any other."""
    pool.submit(prove_isolation, None, rules).result()


def warm_up(pool: Pool, entrants: Sequence[PreparedBot], rules: Rules) -> None:
    """Compile saved entrants side by side, and once. Whatever fails here fails again in play, which can tell why."""
    tasks = [pool.submit(prepare_engine, None, rules), *(pool.submit(_prepare, None, each, rules) for each in entrants)]
    _tell_of_unwritable_cache()
    for task in tasks:
        task.exception()
    if any(entrant.source.isolated for entrant in entrants):
        require_isolation(pool, rules)


def _tell_of_unwritable_cache() -> None:
    folder = cache.folder()
    if folder not in _caches_checked and not cache.is_writable():
        note(
            f"The compile cache, {folder}, cannot be written to, so every run compiles afresh. "
            "Set CHICKENSIM_CACHE to another folder."
        )
    _caches_checked.add(folder)


def _prepare(entrant: PreparedBot, rules: Rules) -> None:
    if not entrant.source.is_program:
        player_of(entrant, rules)


def prepared(
    pool: Pool, future: "Future[PreparedBot]", spec: BotSpec, rules: Rules, plain: bool
) -> PreparedBot | Fault:
    """The outcome of a `prepare_bot` that has been submitted, and is tried again if need be. Raises InputError."""
    on_import = in_trial = in_compiler = 0
    why_plain = ""
    for attempts_left in reversed(range(_ATTEMPTS)):
        try:
            bot = as_trusted(future.result())
            return dataclasses.replace(bot, why_plain=why_plain) if why_plain else bot
        except (FaultError, WorkerLost) as failure:
            fault = suspicion(failure, [spec])
            on_import += weight(failure) if fault else 0
            # In a process of its own, nothing but the bot can have been the cause.
            if fault and (on_import >= PROOF or spec.source.isolated):
                return with_traced_line(pool, fault, failure, spec) if isinstance(failure, WorkerLost) else fault
            if not attempts_left:
                raise
            # A bot that hangs or crashes in the trial will do so in the run, which can show the round.
            if isinstance(failure, WorkerLost) and failure.activity == heartbeat.CHECKING:
                in_trial += weight(failure) if failure.cause == "killed" else PROOF
            # And one whose compiling ends the worker can still play as plain Python.
            if isinstance(failure, WorkerLost) and failure.activity == heartbeat.HARNESS and not plain:
                in_compiler += weight(failure)
                plain, why_plain = (True, compiler_failure(failure.what)) if in_compiler >= PROOF else (False, "")
            future = pool.submit(prepare_bot, None, spec, rules, plain, in_trial < PROOF)
    raise AssertionError("the last attempt returns or raises")
