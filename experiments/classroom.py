"""Runs two weeks of a made-up course, as the manual says to, and times them: `python -m experiments.classroom`.

A third of the class hands in something broken or nosy. The first week comes as Moodle exports it, and the second as
Canvas does. The compile cache starts empty. The status is 1 if a result is not as it should be, or a week is too slow.
"""

import contextlib
import io
import json
import os
import socket
import subprocess
import sys
import tempfile
import textwrap
import time
import zipfile
from pathlib import Path
from typing import Any

import click

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
MOST_SECONDS = 300

Files = dict[str, bytes]

_BASELINES = ("--baseline", "heaviest", "--baseline", "champion")
_LATECOMER = "vic"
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
    "rosa.py": "from chickensim.bots.champion import choose",
    "uma.py": "# Borrowed.\ndef choose(view):\n    return max(view.moves, key=lambda each: each.points + 0)",
}
_BROKEN = {
    "syntax.py": "def choose(view)\n    return view.moves[0]",
    "nameless.py": "def play(view):\n    return view.moves[0]",
    "needy.py": "import torch_for_dominoes\n\ndef choose(view):\n    return view.moves[0]",
    "endless.py": "def choose(view):\n    while view.players:\n        pass\n    return view.moves[0]",
    "illegal.py": "def choose(view):\n    return max(view.hand)",
    "sometimes.py": "def choose(view):\n    return view.moves[9 * (len(view.hand) > 11)]",
    "notebook.ipynb": '{"cells": []}',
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


def first_week(folder: Path, address: tuple[str, int]) -> dict[str, Files]:
    """Each student's files."""
    targets = {"league": str(folder / "class"), "loot": str(folder / "loot"), "address": address}
    sources = {f"{name}.py": counting_bot(count) for name, count in _COUNTS.items()} | _WRITTEN_OUT | _BROKEN
    sources |= {name: f"{line.format(**targets)}\n\n{counting_bot('move.points')}" for name, line in _NOSY.items()}
    week: dict[str, Files] = {}
    for name, source in (sources | {"peeker.py": _PEEKER}).items():
        path = Path(name)
        files = week.setdefault(Path(path.parts[0]).stem, {})
        files[path.name if path.parent.name else f"bot{path.suffix}"] = textwrap.dedent(source).lstrip().encode()
    subprocess.run(["cc", "-O2", "-o", folder / "compiled", EXAMPLES / "heaviest.c"], check=True)
    week["sam"] = {"bot.js": (EXAMPLES / "follower.js").read_bytes()}
    week["tess"] = {"bot": (folder / "compiled").read_bytes()}
    week["quinn"] = {"project.zip": zipped({f"project/{name}": content for name, content in week["quinn"].items()})}
    return week


def second_week(first: dict[str, Files]) -> dict[str, Files]:
    """Half of the simple bots are improved, one is broken, two are mended, and a latecomer joins."""
    counts = {name: f"{count} + 3 * len(view.hand.showing(move.leaves))" for name, count in [*_COUNTS.items()][::2]}
    counts |= {"ben": "move.pints", "syntax": "move.points - move.leaves", "notebook": "move.leaves"}
    counts |= {_LATECOMER: "move.points + 2 * move.leaves"}
    return first | {name: {"bot-1.py": counting_bot(count).encode()} for name, count in counts.items()}


def zipped(files: Files) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def write_course(folder: Path, address: tuple[str, int]) -> list[str]:
    """The roster and the two exports. Gives what no public page may show."""
    first = first_week(folder, address)
    second = second_week(first)
    numbers = {name: 710_401 + place for place, name in enumerate(second)}
    rows = [f"{number};{name} García;Hen {place}" for place, (name, number) in enumerate(numbers.items(), 1)]
    (folder / "roster.csv").write_text("\r\n".join(["Match;Name;Alias", *rows]), encoding="cp1252")
    moodle = {
        f"{name} García_{numbers[name]}_assignsubmission_file_/{file}": content
        for name, files in first.items()
        for file, content in files.items()
    }
    canvas = {
        f"garcia{name}_{numbers[name]}_9981_{file}": content
        for name, files in second.items()
        for file, content in files.items()
    }
    (folder / "week1.zip").write_bytes(zipped(moodle | {"__MACOSX/._litter": b""}))
    (folder / "week2.zip").write_bytes(zipped(canvas | {"stranger_5000_9981_bot.py": b""}))
    return ["García", *(f"_{number}" for number in numbers.values())]


def timed_league(folder: Path, *arguments: str) -> tuple[dict[str, Any], float]:
    command = [sys.executable, "-m", "chickensim", "league", "class", *arguments, "--json"]
    began = time.perf_counter()
    environment = {**os.environ, "CHICKENSIM_CACHE": str(folder / "cache")}
    result = json.loads(subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.PIPE, check=True).stdout)
    seconds = time.perf_counter() - began
    counts = f"{len(result['bots'])} ranked, {len(result['refused'])} refused, {result['played']:,} rounds played"
    click.echo(f"{arguments[0]:<12}{seconds:6.1f} s   {counts}")
    return result, seconds


def wrong_results(first: dict[str, Any], second: dict[str, Any]) -> dict[str, bool]:
    def names(rows: list[dict[str, Any]]) -> set[str]:
        return {row["name"].split()[0] for row in rows}

    before, after = ({bot["name"].split()[0]: bot["baselines"] for bot in week["bots"]} for week in (first, second))
    broken = {Path(name).stem for name in (*_BROKEN, *_NOSY)}
    alike = [{name.split()[0] for name in pair["names"]} for pair in first["similar"]]
    return {
        "other entries were refused than should be": names(first["refused"]) != broken
        or names(second["refused"]) != broken - {"syntax", "notebook"} | {"ben"},
        "the latecomer or the stranger was not listed": first["missing"] != [f"{_LATECOMER} García"]
        or len(second["unmatched"]) != 1,
        "a copy got another grade": before["ada"] != before["uma"],
        "a grade changed with the class, or with a broken resubmission": any(
            before[name] != after[name] for name in ("uma", "rosa", "ben")
        ),
        "the history lost a grade": [each["baselines"] for each in second["history"]["ada García"]]
        != [before["ada"], after["ada"]],
        "a copy went unnoticed": {"ada", "uma"} not in alike or {"rosa", "champion"} not in alike,
    }


@click.command(context_settings={"ignore_unknown_options": True})
@click.option(
    "--keep", type=click.Path(path_type=Path), help="A new folder in which to leave the class and its league."
)
@click.argument("options", nargs=-1)
def command(keep: Path | None, options: tuple[str, ...]) -> None:
    """Run two weeks of a course. OPTIONS are passed on to `chickensim league`."""
    with tempfile.TemporaryDirectory() as temporary, socket.create_server(("127.0.0.1", 0)) as server:
        (folder := (keep or Path(temporary)).resolve()).mkdir(parents=True, exist_ok=True)
        private = write_course(folder, server.getsockname())
        first, seconds = timed_league(folder, "week1.zip", "--roster", "roster.csv", *_BASELINES, *options)
        second, later_seconds = timed_league(folder, "week2.zip", *options)
        public = "".join(path.read_text(encoding="utf-8") for path in (folder / "class" / "public").iterdir())

        server.setblocking(False)
        was_called = False
        with contextlib.suppress(BlockingIOError):
            was_called = bool(server.accept())
        failures = wrong_results(first, second) | {
            "a nosy entry got through": (folder / "loot").exists() or was_called,
            "a public page names a student": any(text in public for text in private),
            f"a week took over {MOST_SECONDS} s": max(seconds, later_seconds) > MOST_SECONDS,
        }
    for failure in filter(failures.get, failures):
        click.echo(f"MISSED: {failure}")
    raise SystemExit(any(failures.values()))


if __name__ == "__main__":
    command()
