"""A bot is charged for its own computing and sleep, and not for waiting for a core."""

import contextlib
import os
import subprocess
import sys
import time

import pytest
from isolated import confining, job_of, needs_confinement  # noqa: F401

from chickensim.faults.fault import FaultError
from chickensim.jobs.batch import play_deals
from chickensim.players.preparation import players_of
from chickensim.rules import load_rules
from chickensim.workers import bot_limits, heartbeat
from chickensim.workers.bot_limits import Limits
from chickensim.workers.supervisor import Supervisor, WorkerLost

pytestmark = needs_confinement

COMPUTING = "end = time.process_time() + {}\nwhile time.process_time() < end: pass"


@contextlib.contextmanager
def crowded(*pids):
    """Has these processes share one core with five that never rest."""
    core = {min(os.sched_getaffinity(0))}
    with contextlib.ExitStack() as stack:
        hogs = [stack.enter_context(subprocess.Popen(["sh", "-c", "while :; do :; done"])) for _ in range(5)]
        for hog in hogs:
            stack.callback(hog.kill)
        for pid in (*pids, *(hog.pid for hog in hogs)):
            os.sched_setaffinity(pid, core)
        yield


@pytest.mark.long
@pytest.mark.parametrize(
    ("move", "is_refused"),
    [
        (COMPUTING.format(0.005), False),
        (COMPUTING.format(0.03), True),
        ("time.sleep(0.03)", True),
        ("for _ in range(60): print('x' * 99), time.sleep(0.0005)", True),
    ],
)
def test_on_a_busy_machine_only_a_slow_or_sleeping_bot_is_refused(write_bot, monkeypatch, move, is_refused):
    bot = write_bot("mine", f"import time\ndef choose(view):\n    exec({move!r})\n    return view.moves[0]")
    monkeypatch.setattr(bot_limits, "current", Limits(move_seconds=0.1, mean_move_seconds=0.01))
    job = job_of([bot, "heaviest"], rules=load_rules("texas", 2, {"game_length": 10 if is_refused else 2}))
    refusal = pytest.raises(FaultError, match="mine took more than") if is_refused else contextlib.nullcontext()
    with crowded(players_of(job)[0].process(0).bot_process._pid), refusal:
        assert play_deals(job, 0, 1).tally.rounds == 4


def one_move(source):
    with heartbeat.doing(heartbeat.PLAYING):
        exec(source, {"time": time})


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the clock on the wall counts")
def test_a_trusted_bots_move_is_timed_in_the_same_way():
    with contextlib.closing(Supervisor(Limits(move_seconds=0.3), print)) as worker:
        worker.run(one_move, None, ("",))
        with crowded(worker.run(os.getpid, None, ())):
            worker.run(one_move, None, (COMPUTING.format(0.15),))
            with pytest.raises(WorkerLost, match=r"took more than 0\.3 s"):
                worker.run(one_move, None, ("time.sleep(30)",))
