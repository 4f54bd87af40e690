"""`tourney`: play bots against each other, and rank them."""

import contextlib
import os
from collections.abc import Mapping
from typing import Literal

from chickensim.errors import InputError
from chickensim.jobs.seeds import seed_for
from chickensim.roster.spec import Bot, Bots, field_for, parse_bots
from chickensim.rules.loading import RulesSource, load_rules
from chickensim.store.logs import save_logs
from chickensim.store.run import Options, Plan
from chickensim.store.run_folder import RunFolder
from chickensim.text.numbers import parse_count
from chickensim.text.progress import display
from chickensim.tournament.result import Result
from chickensim.tournament.runner import finish
from chickensim.workers.bot_limits import DEFAULT_MOVE_TIMEOUT
from chickensim.workers.logs import ECHOED_LINES, Logs
from chickensim.workers.pool import Cluster, open_pool


def tourney(
    bots: Bots,
    *,
    rules: RulesSource = "texas",
    set: Mapping[str, object] | None = None,
    players: int | None = None,
    rounds: int | str = 1_000_000,
    seed: int | None = None,
    jobs: int | None = None,
    cluster: Cluster = None,
    against: Bot | None = None,
    by: Literal["margin", "wins"] = "margin",
    plain: bool = False,
    out: str | os.PathLike[str] | None = None,
    keep_rounds: bool = False,
    on_fault: Literal["stop", "drop"] = "stop",
    move_timeout: float = DEFAULT_MOVE_TIMEOUT,
    isolate: bool = False,
) -> Result:
    """Play bots against each other, and rank them.

    >>> def first_move(view):
    ...     return view.moves[0]
    >>> tourney(["long_suit:loyalty=2", first_move], players=2, rounds="10k", seed=7).standings.index[0]
    'long_suit:loyalty=2'

    Args:
        bots: One bot, several, or a mapping from labels of your own to bots. A bot is a Python file, a program, a
            shipped bot's name or a function, and a folder or a glob names all the Python files in it. Parameters follow
            a colon, as in `"mine.py:loyalty=2"`.
        rules: The rules, as a preset's name, a TOML file, a mapping such as that file holds, or a `Rules`.
        set: Options of the rules to change, such as `{"arms": 4}`.
        players: The number of seats at a table. By default it is the number that the rules give, or else 4.
        rounds: How many rounds to play, as a number or as text such as `"10k"`. It is rounded up to whole deals.
        seed: The same seed gives the same result again. By default one is picked at random.
        jobs: The number of worker processes. By default there is one for each usable core.
        cluster: A Dask scheduler's address, or a `distributed.Client`, whose workers are to play the rounds.
        against: A bot to fill the other seats. If you give one, the bots do not meet each other. Each sits alone among
            copies of this one, and plays `rounds` rounds.
        by: What the bots are ranked by: their `"margin"` in points, or their share of games won, `"wins"`.
        plain: Whether to run the bots as plain Python, without compiling them.
        out: A new or empty folder in which to save the run. Without it nothing is saved.
        keep_rounds: Whether to save a row for each round as well. This needs `out`.
        on_fault: What to do when a bot breaks: `"stop"` raises an error, and `"drop"` starts the run again without that
            bot.
        move_timeout: The most seconds that a bot may take over one move.
        isolate: Whether to run each bot in a confined process of its own, which needs Linux. Unless you give a seed,
            the seed is then a secret one, too large for a bot to guess.

    Returns:
        The standings, from which a report can be written.

    Raises:
        InputError: An argument or a bot's file cannot be used as given.
        BotError: A bot broke, and was not dropped. The last bot left and the bot of `against` are never dropped.
    """
    began = display().waiting_since()
    table_rules = load_rules(rules, players, set)
    round_count, seed = parse_count(rounds, "--rounds"), seed_for(seed, isolate, out)
    options = Options(on_fault, move_timeout, bool(keep_rounds), bool(plain), by)
    if keep_rounds and out is None:
        raise InputError("keep_rounds needs out=, a folder to keep them in.")
    specs = parse_bots(bots, lenient=on_fault == "drop", isolate=isolate)
    field = None if against is None else field_for(against, specs, isolate)
    plan = Plan(table_rules, seed, round_count, tuple(specs), field, options)
    logs = Logs(ECHOED_LINES)
    with (
        open_pool(jobs, move_timeout, cluster, logs=logs) as pool,
        contextlib.nullcontext() if out is None else RunFolder.create(out) as folder,
    ):
        try:
            return finish(plan, folder, pool, began, jobs, cluster)
        finally:
            if folder:
                save_logs(folder, logs)
