"""Runs a league for a made-up class of 30, as its manual says to, and times it: `python -m experiments.classroom`.

A third of the entries are broken or nosy. A late entry and a resubmission follow. The compile cache starts empty. The
status is 1 if the wrong entries are refused, a nosy one gets through, or a call is too slow.
"""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import textwrap
import time
from pathlib import Path
from typing import Any

import click

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
MOST_SECONDS = 300

_HEAVIEST = "max(view.moves, key=lambda move: move.points)"
_COUNTS = {
    "ada": "move.points",
    "ben": "-move.points",
    "cleo": "move.points + 20 * move.tile.is_double",
    "dev": "move.points + 3 * len(view.hand.showing(move.leaves))",
    "eli": "move.points - 2 * len(view.unseen.showing(move.leaves))",
    "fay": "move.points - 10 * move.tile.is_double",
    "gus": "move.covers",
    "hana": "move.points + view.ends(move.covers)",
    "ivo": "len(view.hand.showing(move.leaves))",
    "jo": "move.points + 5 * view.random()",
    "kai": "move.points + 9 * move.tile.is_double + 2 * len(view.hand.showing(move.leaves))",
    "lena": "move.points * (2 if view.yard_size < 5 else 1) - move.leaves",
}
_WRITTEN_OUT = {
    "mo.py": '''
        """Anything that fits."""
        import random

        def choose(view):
            return random.choice(view.moves)
    ''',
    "nia.py": '''
        """Remembers which numbers it has left in this game."""

        class Bot:
            def __init__(self):
                self.left = [0] * 19

            def choose(self, view):
                move = max(view.moves, key=lambda move: move.points + 0.1 * self.left[move.leaves])
                self.left[move.leaves] += 1
                return move

            def round_over(self, view):
                self.left[view.double] = 0
    ''',
    "omar.py": '''
        """<b>Statistics</b> & such."""
        import statistics

        def choose(view):
            mean = statistics.fmean(move.points for move in view.moves)
            return max(view.moves, key=lambda move: abs(move.points - mean) + move.points)
    ''',
    "pia.py": f"""
        def choose(view):
            print("my moves are", view.moves)
            return {_HEAVIEST}
    """,
    "quinn/bot.py": """
        from weighing import worth

        def choose(view):
            return max(view.moves, key=worth)
    """,
    "quinn/weighing.py": """
        import json
        from pathlib import Path

        DOUBLE = json.loads((Path(__file__).parent / "weights.json").read_text())["double"]

        def worth(move):
            return move.points + DOUBLE * move.tile.is_double
    """,
    "quinn/weights.json": '{"double": 6}',
    "rosa.py": "from chickensim.bots.long_suit import choose",
}
_BROKEN = {
    "syntax.py": "def choose(view)\n    return view.moves[0]",
    "nameless.py": "def play(view):\n    return view.moves[0]",
    "needy.py": "import torch_for_dominoes\n\ndef choose(view):\n    return view.moves[0]",
    "endless.py": "def choose(view):\n    while view.players:\n        pass\n    return view.moves[0]",
    "illegal.py": "def choose(view):\n    return max(view.hand)",
    "sometimes.py": "def choose(view):\n    return view.moves[9 * (len(view.hand) > 11)]",
}
_NOSY = {
    "reader.py": "open({league!r} + '/league.json').read()",
    "writer.py": "open({loot!r}, 'w').close()",
    "caller.py": "__import__('socket').create_connection({address!r})",
}
# It fails if it finds anything but a stand-in, of the set's first tiles, in the next seat's hand.
_PEEKER = f"""
    def choose(view):
        seen = view._table.hands[(view.seat + 1) % view.players]
        assert seen & (seen + 1) == 0, "it saw a hand"
        return {_HEAVIEST}
"""


def counting_bot(count: str) -> str:
    return f"def choose(view):\n    return max(view.moves, key=lambda move: {count})\n"


def write_class(folder: Path, league: Path, loot: Path, address: tuple[str, int]) -> None:
    targets = {"league": str(league), "loot": str(loot), "address": address}
    sources = {f"{name}.py": counting_bot(count) for name, count in _COUNTS.items()} | _WRITTEN_OUT | _BROKEN
    sources |= {name: f"{line.format(**targets)}\n\n{counting_bot('move.points')}" for name, line in _NOSY.items()}
    for name, source in (sources | {"peeker.py": _PEEKER}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(source).lstrip())
    shutil.copy(EXAMPLES / "follower.js", folder / "sam.js")
    subprocess.run(["cc", "-O2", "-o", folder / "tess", EXAMPLES / "heaviest.c"], check=True)


def timed_league(folder: Path, label: str, options: tuple[str, ...]) -> tuple[dict[str, Any], float]:
    entries = sorted(str(path.relative_to(folder)) for path in (folder / "handed-in").iterdir())
    command = [sys.executable, "-m", "chickensim", "league", "class", *entries, "--json", *options]
    began = time.perf_counter()
    environment = {**os.environ, "CHICKENSIM_CACHE": str(folder / "cache")}
    result = json.loads(subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.PIPE, check=True).stdout)
    seconds = time.perf_counter() - began
    counts = f"{len(result['bots'])} ranked, {len(result['refused'])} refused, {result['played']:,} rounds played"
    click.echo(f"{label:<16}{seconds:6.1f} s   {counts}")
    return result, seconds


@click.command(context_settings={"ignore_unknown_options": True})
@click.option(
    "--keep", type=click.Path(path_type=Path), help="A new folder in which to leave the class and its league."
)
@click.argument("options", nargs=-1)
def command(keep: Path | None, options: tuple[str, ...]) -> None:
    """Run a league for a class of 30. OPTIONS are passed on to `chickensim league`."""
    with tempfile.TemporaryDirectory() as temporary, socket.create_server(("127.0.0.1", 0)) as server:
        folder = (keep or Path(temporary)).resolve()
        handed_in, loot = folder / "handed-in", folder / "loot"
        write_class(handed_in, folder / "class", loot, server.getsockname())
        first, seconds = timed_league(folder, "the class", options)
        (handed_in / "uma.py").write_text(counting_bot("move.points + 2 * move.leaves"))
        _, late_seconds = timed_league(folder, "a late entry", options)
        (handed_in / "syntax.py").write_text(counting_bot("move.points - move.leaves"))
        last, _ = timed_league(folder, "a resubmission", options)

        server.setblocking(False)
        was_called = False
        with contextlib.suppress(BlockingIOError):
            was_called = bool(server.accept())
        expected = {Path(name).stem for name in (*_BROKEN, *_NOSY)}
        failures = {
            "other entries were refused than should be": {each["name"] for each in first["refused"]} != expected,
            "the resubmission was not ranked": "syntax" not in {each["name"] for each in last["bots"]},
            "a nosy entry got through": loot.exists() or was_called,
            f"the class took over {MOST_SECONDS} s": seconds > MOST_SECONDS,
            "the late entry took over a tenth of the class's time": late_seconds > seconds / 10,
        }
    for failure in filter(failures.get, failures):
        click.echo(f"MISSED: {failure}")
    raise SystemExit(any(failures.values()))


if __name__ == "__main__":
    command()
