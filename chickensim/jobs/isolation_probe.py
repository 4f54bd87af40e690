"""A bot of our own that is played in isolation before any other, so that a fault of the machine is blamed on none."""

from pathlib import Path

from chickensim.errors import InputError
from chickensim.faults.fault import FaultError
from chickensim.jobs.batch import play_deals
from chickensim.jobs.job import Job
from chickensim.players.external.spawner import CannotIsolate
from chickensim.players.preparation import players_of, prepare_bot
from chickensim.roster.shipped import shipped_folder
from chickensim.roster.source import BotSource
from chickensim.roster.spec import BotSpec
from chickensim.rules import Rules

# It does each kind of thing that the manual says an isolated bot may do.
_FILES = {
    "probe.py": b"""
import colorsys, tempfile, threading
import numpy.polynomial
from chickensim.bots.heaviest import choose

with open("data.txt") as data, tempfile.TemporaryFile("w") as scratch:
    scratch.write(data.read())
thread = threading.Thread()
thread.start()
thread.join()
""",
    "data.txt": b"data",
}


def prove_isolation(rules: Rules) -> None:
    """In a worker. Raises CannotIsolate."""
    folder = Path("probe").absolute()
    files = {str(folder / name): content for name, content in _FILES.items()}
    source = BotSource(str(folder / "probe.py"), "probe.py", str(folder), str(shipped_folder()), files, isolated=True)
    try:
        job = Job.of(rules, 0, (prepare_bot(BotSpec("a bot of our own", "", source), rules, True, False),), None)
        play_deals(job, 0, 1)
    except (FaultError, InputError) as error:
        raise CannotIsolate(str(error).splitlines()[0]) from None
    for player in players_of(job):
        player.close()
