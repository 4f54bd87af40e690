"""What becomes of an entry that breaks, and what its author is given to find the fault by."""

import contextlib
import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from chickensim.errors import ChickensimError
from chickensim.faults.fault import Fault, FaultError, SlowBotError
from chickensim.jobs.job import Job
from chickensim.jobs.saved_position import save_position
from chickensim.leagues.register import Register
from chickensim.players.redo import Mismatch
from chickensim.store.league_folder import Entry
from chickensim.text.progress import note
from chickensim.workers.pool import Pool


def settle(
    register: Register,
    pool: Pool,
    entries: Sequence[Entry],
    job: Job,
    failure: FaultError | Mismatch,
    is_graded: bool = False,
) -> None:
    """Refuse the one of a job's entries that broke. If its compiled code failed an audit, it starts again as Python.

    A bot words its own failure, and could spell out there all the hands that it has seen. So of a failure in a graded
    deal, nothing that it has worded may reach its page.
    """
    name = failure.bot if isinstance(failure, Mismatch) else failure.fault.bot
    entry, position = next(entry for entry in entries if entry.name == name), ""
    if (
        isinstance(failure, FaultError)
        and failure.fault.record
        and not (is_graded or isinstance(failure, SlowBotError))
    ):
        with contextlib.suppress(ChickensimError):
            position = pool.submit(save_position, job, failure.fault).result()
    with register.checkpoints.changing():
        if isinstance(failure, Mismatch):
            note(f"{failure} Its rounds are played again in plain Python.")
            entry.compiled = False
            entry.why_plain = "Its compiled code made another move than Python." if is_graded else failure.difference
            register.forget_pairs(entry)
        elif isinstance(failure, SlowBotError):
            # These words are ours, and no one position is to blame.
            register.refuse(entry, str(Fault(name, failure.fault.what)))
        elif is_graded:
            register.refuse(entry, failure.fault.headline)
            entry.place_of_secret_fault = _own_line(entry, failure.fault.place)
        else:
            refuse_for(register, entry, failure.fault)
            entry.position = position
        entry.broke_in_pair |= isinstance(failure, FaultError) and len(entries) > 1 and not is_graded
    register.checkpoints.save_if_due()


def refuse_for(register: Register, entry: Entry, fault: Fault) -> None:
    register.refuse(entry, str(fault))
    entry.traceback = fault.calls


def _own_line(entry: Entry, place: str) -> str:
    """Such as `bot.py:12`, if the place is no more than that."""
    found = re.fullmatch(r"(.+):(\d{1,4})", place)
    return f"{file}:{found[2]}" if found and (file := PurePosixPath(found[1]).name) in entry.files else ""
