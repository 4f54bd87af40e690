"""How long `serve` takes over a turn, from the request to the new position, with the game saved."""

import json
import os
import statistics
import subprocess
import time
import urllib.request
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from experiments.benchmark.commands import CHICKENSIM, Workshop
from experiments.benchmark.rows import Row

_TABLES = {"double-9": {}, "double-18": {"highest": "18", "hand": "15", "arms": "8", "game_length": "3"}}


def serving(shop: Workshop, repeats: int) -> Iterator[Row]:
    command = [*CHICKENSIM, "serve", "--port", "0", "--no-browser", "--json", "--seed", "1", "--games", "games"]
    environment = {**os.environ, "CHICKENSIM_CACHE": str(shop.folder / "cache")}
    with subprocess.Popen(
        command, cwd=shop.folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as server:
        try:
            assert server.stdout
            origin, _, query = json.loads(server.stdout.readline())["url"].partition("/?")
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

            def call(path: str, body: object = None) -> Any:
                content = None if body is None else json.dumps(body).encode()
                with direct.open(f"{origin}/api{path}?{query}", content, timeout=300) as response:
                    return json.load(response)

            for name, changes in _TABLES.items():
                turns, looks = _timed_game(call, changes)
                yield Row(f"serve: a turn against champion, {name}", turns, "ms", 100, at_most=True)
                yield Row("the slowest turn in a hundred", turns, "ms", aim=100, at_most=True, summary=_slow_end)
                ratio = statistics.median(turns) / statistics.median(looks)
                yield Row("a turn, against a look at the same position", [ratio])
        finally:
            server.terminate()


def _timed_game(call: Callable[..., Any], changes: dict[str, str]) -> tuple[list[float], list[float]]:
    """The milliseconds of each turn, and of a request beside it that changes nothing. The judge is left idle."""
    setting = {"rules": "texas", "players": 4, "changes": changes}
    path = call("/games", {"setting": setting, "opponents": ["hard"] * 3})["url"]
    call("/advice", {"setting": setting, "hand": [[1, 2], [1, 3]], "ends": [1]})  # which waits until it is compiled
    state, turns, looks = call(path), [], []
    while not state["isOver"]:
        action, began = "deal" if state["toMove"] is None else "turn", time.perf_counter()
        move = {"move": max(state["moves"])} if state["moves"] else {}
        state = call(f"{path}/{action}", {"version": state["version"], **move})
        played = time.perf_counter()
        call(path)
        turns.append(1000 * (played - began))
        looks.append(1000 * (time.perf_counter() - played))
    return turns, looks


def _slow_end(samples: Sequence[float]) -> float:
    return statistics.quantiles(samples, n=100)[-1]
