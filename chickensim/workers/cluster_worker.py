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
from chickensim.workers.supervisor import Supervisor

VERSION = f"{__version__} (engine {ENGINE_VERSION})"
JOBS = "chickensim"  # the key of the scheduler's metadata under which jobs are published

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


def version_probe() -> Callable[[], str | None]:
    def probe() -> str | None:
        try:
            from chickensim.workers.cluster_worker import VERSION
        except ImportError:
            return None
        return VERSION

    return probe


def entry_point() -> Callable[[str, bytes], tuple[str, str | None, bytes]]:
    def enter(wanted: str, call: bytes) -> tuple[str, str | None, bytes]:
        from distributed import get_worker

        try:
            from chickensim.workers.cluster_worker import VERSION, serve
        except ImportError:
            return get_worker().address, None, b""
        return get_worker().address, VERSION, serve(call) if wanted == VERSION else b""

    return enter


def check_version(worker: str, version: str | None, wanted: str) -> None:
    if version != wanted:
        has = f"has chickensim {version}" if version else "cannot import chickensim"
        raise InputError(f"--cluster: the worker {worker} {has}. Every worker needs chickensim {wanted}, as here.")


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
