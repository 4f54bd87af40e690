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
from chickensim.workers.limits import DEFAULT_MOVE_TIMEOUT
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

    The arguments are the options of `chickensim tourney`. `rules` may also be a mapping such as a rules file holds,
    `set` maps options to values, and `cluster` may be a `distributed.Client`. `players` is 4 unless given. The run is
    saved only if `out` names a folder. Raises InputError for bad input, and BotError when a bot breaks.
    """
    began = display().waiting_since()
    table_rules = load_rules(rules, players, set)
    round_count, seed = parse_count(rounds, "--rounds"), seed_for(seed, isolate, out)
    options = Options(on_fault, move_timeout, bool(keep_rounds), bool(plain))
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
