"""`serve`: it checks its arguments, listens, says where, and answers until it is stopped."""

import contextlib
import io
import logging
import os
import secrets
import socket
import threading
import webbrowser
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import platformdirs
import segno
import waitress
import waitress.wasyncore
from flask import Flask
from rich.console import Console

from chickensim.coaching.judge import Judge
from chickensim.errors import InputError, shown
from chickensim.jobs.seeds import secret_seed, seed_for
from chickensim.roster.spec import Bots, parse_bots
from chickensim.rules.loading import RulesSource
from chickensim.server.address import Address, address_of, listen
from chickensim.server.dealer import JUDGES_SEED, Dealer
from chickensim.server.forms import MOST_LOADED_BYTES, OfferedRules
from chickensim.server.guard import guard
from chickensim.server.opponents import Opponents
from chickensim.server.routes import MOST_LONG_REQUESTS, application
from chickensim.store.game_folder import GameFolder
from chickensim.text.paths import is_path
from chickensim.text.progress import note
from chickensim.workers.bot_limits import DEFAULT_MOVE_TIMEOUT
from chickensim.workers.pool import open_pool


def serve(
    bots: Bots = (),
    *,
    rules: RulesSource = "texas",
    set: Mapping[str, object] | None = None,
    players: int | None = None,
    host: str = "127.0.0.1",
    port: int | None = None,
    browser: bool = True,
    games: str | os.PathLike[str] | None = None,
    seed: int | None = None,
    move_timeout: float = DEFAULT_MOVE_TIMEOUT,
    isolate: bool = False,
    on_listening: Callable[[str], None] | None = None,
) -> None:
    """Open a table in the browser, to play against bots, practise, and ask for advice. It runs until Ctrl-C.

    Args:
        bots: Bots to offer besides the shipped ones, named as for `tourney`. Their moves can be seen at any position.
        rules: The rules to offer first, as a preset's name, a TOML file, a mapping such as that file holds, or a
            `Rules`. The presets are offered too.
        set: Options of those rules to change, such as `{"arms": 4}`.
        players: The number of seats to offer first. By default it is the number that the rules give, or else 4.
        host: The address at which to listen. By default only this machine can connect. With `"0.0.0.0"`, so can a phone
            on the same network, for which a QR code is printed.
        port: The port at which to listen, or 0 for any free one. By default it is 8469 if that is free.
        browser: Whether to open the table in your browser.
        games: The folder in which games are saved. By default it is `chickensim/games` in your folder for
            applications' data.
        seed: The same seed deals the same tiles again, game by game. By default it is a secret one.
        move_timeout: The most seconds that a bot may take over one move.
        isolate: Whether to run each bot in a confined process of its own, which needs Linux.
        on_listening: A function that is given the table's address, with its token, once that can be opened. By default
            the address is printed.

    Raises:
        InputError: An argument or a bot's file cannot be used as given, or the port is taken.
    """
    offered, path = OfferedRules(rules, set, players), _games_path(games)
    specs = parse_bots(bots, isolate=isolate) if bots else []
    # The usual seed of six digits could be found by trying each against one's own hand.
    deals_seed = seed_for(secret_seed(None) if seed is None else seed, isolate, path)
    with listen(host, port) as listener, contextlib.ExitStack() as workers:
        opponents = Opponents(workers.enter_context(open_pool(1, move_timeout)), specs, isolate)
        judge = Judge(workers.enter_context(open_pool(None, DEFAULT_MOVE_TIMEOUT)), JUDGES_SEED)
        app = application(Dealer(GameFolder(path), opponents, judge, deals_seed), offered)
        address, token = address_of(listener, host), secrets.token_urlsafe(16)
        guard(app, token, address.hosts, address.port)
        # The workers are ended first, so that no request which waits for one holds up Ctrl-C.
        with _web_server(app, listener) as run, workers, contextlib.suppress(KeyboardInterrupt):
            url = _announce(address, token, path, on_listening or _print_address)
            judge.get_ready(offered.usual)
            if browser:
                # Some browsers do not return until they are closed.
                threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
            run()


@contextlib.contextmanager
def _web_server(app: Flask, listener: socket.socket) -> Iterator[Callable[[], None]]:
    """Gives the function that answers requests until it is interrupted."""
    # It would otherwise warn of every request that has to wait for a thread.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    connections: dict[int, object] = {}
    limits = {"threads": 2 * MOST_LONG_REQUESTS, "max_request_body_size": 2 * MOST_LOADED_BYTES}
    server = waitress.create_server(app, connections, sockets=[listener], **limits)
    try:
        yield lambda: waitress.wasyncore.loop(timeout=1, map=connections)
    finally:
        server.task_dispatcher.shutdown()
        waitress.wasyncore.close_all(connections)


def _games_path(given: object) -> Path:
    if given is None:
        return platformdirs.user_data_path("chickensim", appauthor=False) / "games"
    if not is_path(given):
        raise InputError(f"--games takes a folder, not {shown(given)}.")
    return Path(os.path.expanduser(given)).absolute()  # noqa: PTH111  (never raises)


def _print_address(url: str) -> None:
    print(f"The table is open at {url}", flush=True)


def _announce(address: Address, token: str, games: Path, on_listening: Callable[[str], None]) -> str:
    url = f"http://{address.hosts[0]}:{address.port}/?token={token}"
    if address.on_network:
        note("Scan this with a phone on the same network. Anybody who has the address can play, and see your games.")
        code = io.StringIO()
        segno.make(url, micro=False).terminal(code, border=2, compact=True)
        # It is drawn in light blocks, so it needs a dark ground in any terminal.
        Console(stderr=True).print(code.getvalue().rstrip("\n"), style="bright_white on black", soft_wrap=True)
        if others := address.on_network[1:]:
            note(f"If the phone cannot connect, try another of this machine's addresses: {', '.join(others)}.")
    note(f"Games are saved in {games}. Press Ctrl-C to stop.")
    on_listening(url)
    return url
