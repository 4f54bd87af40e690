"""Inside a Dask worker: passes each task on to a supervised process, so that no bot can hang or crash Dask."""

import functools
import pickle
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from chickensim import __version__
from chickensim.engine import ENGINE_VERSION
from chickensim.errors import ChickensimError, InputError
from chickensim.roster.roster import Roster
from chickensim.workers import machine
from chickensim.workers.supervisor import Supervisor

VERSION = f"{__version__} (engine {ENGINE_VERSION})"
JOBS = "chickensim"  # the key of the scheduler's metadata under which jobs are published

Traits = dict[str, str]
_VERSION_TRAIT = "chickensim"

# A parent that was killed cannot dismiss its processes.
_IDLE_SECONDS = 30


@dataclass
class _Slot:
    supervisor: Supervisor
    notes: list[str] = field(default_factory=list)
    idle_since: float | None = None


_lock = threading.Lock()
_slots: dict[tuple[str, int], _Slot] = {}  # by the pool's key and the thread


# These two are closures so that Dask sends their code, and a worker without chickensim can still say so.


def probe() -> Callable[[], Traits | None]:
    def traits_there() -> Traits | None:
        try:
            from chickensim.workers.cluster_worker import traits
        except ImportError:
            return None
        return traits()

    return traits_there


def entry_point() -> Callable[[Traits, bytes], tuple[str, Traits | None, bytes]]:
    """A worker may join at any time, so each task is played only by one that has the wanted traits."""
    traits_there = probe()

    def enter(wanted: Traits, call: bytes) -> tuple[str, Traits | None, bytes]:
        from distributed import get_worker

        if (own := traits_there()) != wanted:
            return get_worker().address, own, b""
        from chickensim.workers.cluster_worker import serve

        return get_worker().address, own, serve(call)

    return enter


def traits() -> Traits:
    """All in which a worker must agree with the parent, for its figures to be the parent's."""
    return {_VERSION_TRAIT: VERSION, **machine.traits()}


def admit(worker: str, theirs: Traits | None) -> None:
    """Raises InputError unless the worker agrees with this process."""
    if theirs is None or theirs.get(_VERSION_TRAIT) != VERSION:
        has = f"has chickensim {theirs.get(_VERSION_TRAIT)}" if theirs else "lacks chickensim, or has an earlier one"
        raise InputError(f"--cluster: the worker {worker} {has}. Every worker needs chickensim {VERSION}, as here.")
    if differences := [name for name, ours in traits().items() if theirs.get(name) != ours]:
        raise InputError(
            f"--cluster: the worker {worker} differs from this machine in {' and in '.join(differences)}, so bots "
            "could play other moves there. Stop that worker, or see 'Machines must agree' in docs/clusters.md."
        )


def serve(call: bytes) -> bytes:
    """What the task raised, what it returned, and its notes."""
    pool_key, limits, task, job_key, args = pickle.loads(call)
    key = (pool_key, threading.get_ident())
    try:
        job = _job(pool_key, job_key)
        with _lock:
            if key not in _slots:
                notes: list[str] = []
                _slots[key] = _Slot(Supervisor(limits, notes.append), notes)
                threading.Thread(target=_dismiss_when_idle, args=(key, _slots[key]), daemon=True).start()
            slot = _slots[key]
            slot.idle_since = None
    except ChickensimError as error:
        return pickle.dumps((error, None, []))
    slot.notes.clear()
    try:
        return pickle.dumps((None, slot.supervisor.run(task, job, args), slot.notes))
    except Exception as error:
        return pickle.dumps((error, None, slot.notes))
    finally:
        slot.idle_since = time.monotonic()


def rounds_under_way(pool_key: str) -> float:
    with _lock:
        return sum(slot.supervisor.rounds_under_way() for key, slot in _slots.items() if key[0] == pool_key)


def dismiss(pool_key: str) -> None:
    with _lock:
        for key in [key for key in _slots if key[0] == pool_key]:
            _slots.pop(key).supervisor.close()
    _job.cache_clear()


@functools.lru_cache(maxsize=4)
def _job(pool_key: str, job_key: str) -> Roster:
    from distributed import get_client

    try:
        return pickle.loads(get_client().get_metadata([JOBS, pool_key, job_key]))
    except (KeyError, TypeError):
        raise ChickensimError("the run is over.") from None


def _dismiss_when_idle(key: tuple[str, int], slot: _Slot) -> None:
    while _slots.get(key) is slot:
        time.sleep(1)
        with _lock:
            if slot.idle_since and time.monotonic() - slot.idle_since > _IDLE_SECONDS and _slots.get(key) is slot:
                _slots.pop(key).supervisor.close()
