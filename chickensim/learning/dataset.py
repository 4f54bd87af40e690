"""`dataset`: play bots against each other, and write each choice to a Parquet file."""

import contextlib
import dataclasses
import itertools
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from chickensim.engine import ENGINE_VERSION
from chickensim.errors import ChickensimError, InputError
from chickensim.jobs.dispatcher import deals_in_order
from chickensim.jobs.entrants import prepare_all
from chickensim.jobs.job import Job
from chickensim.jobs.seeds import seed_for
from chickensim.learning.choices import Chunks, trimmed_tables
from chickensim.learning.output_path import output_path
from chickensim.players.audit import restarting_plain
from chickensim.rl.encoding import Encoding
from chickensim.roster.spec import Bot, Bots, field_for, parse_bots
from chickensim.rules import Rules, load_rules
from chickensim.rules.loading import RulesSource
from chickensim.rules.spelling import rules_name
from chickensim.store.checkpoints import uninterrupted
from chickensim.text.escaping import printable
from chickensim.text.files import put_in_place
from chickensim.text.numbers import parse_count
from chickensim.text.progress import note
from chickensim.text.temporary import claim
from chickensim.workers.bot_limits import DEFAULT_MOVE_TIMEOUT
from chickensim.workers.pool import Pool, open_pool

FORMAT = 1
METADATA_KEY = "chickensim"


@dataclass(frozen=True, repr=False)
class Dataset:
    """What `dataset` wrote.

    Attributes:
        out: The path of the file.
        rows: How many rows it has, which is one for each choice.
        rounds: How many rounds were played, at all tables together.
        deals: How many deals those rounds make up.
        bots: The names of the bots, apart from `against`.
        against: The name of the bot in the other seats, or None if the bots met each other.
        rules: The rules in force, with the number of players.
        seed: The seed that gives these same rows again.
    """

    out: str
    rows: int
    rounds: int
    deals: int
    bots: list[str]
    against: str | None
    rules: Rules
    seed: int

    def to_dict(self) -> dict[str, Any]:
        """Return the data that `chickensim dataset --json` prints."""
        table = {"rules": self.rules.options(), "players": self.rules.players}
        return {"format": FORMAT, **dataclasses.asdict(self), **table}

    def __repr__(self) -> str:
        written = f"Wrote {self.rows:,} choices from {self.rounds:,} rounds to {printable(self.out)}."
        return f"{rules_name(self.rules)}, seed {self.seed}\n{written}"


@restarting_plain
def dataset(
    bots: Bots,
    *,
    out: str | os.PathLike[str],
    rules: RulesSource = "texas",
    set: Mapping[str, object] | None = None,
    players: int | None = None,
    against: Bot | None = None,
    rounds: int | str = 10_000,
    seed: int | None = None,
    jobs: int | None = None,
    plain: bool = False,
    move_timeout: float = DEFAULT_MOVE_TIMEOUT,
    isolate: bool = False,
) -> Dataset:
    """Play the rounds that `tourney` would, and write a row for each choice to a Parquet file.

    A row holds the observation and the action mask of `chickensim.rl`, the action that was taken, and the seat's margin
    in that round. After Ctrl-C the file holds the deals that were finished, and `KeyboardInterrupt` is raised.

    For example: `dataset("champion", out="champion.parquet", rounds="100k", seed=7).rows`

    Args:
        bots: The bots, named as for `tourney`.
        out: The `.parquet` file to write. It must not exist yet, and missing folders are made.
        rules: The rules, as a preset's name, a TOML file, a mapping such as that file holds, or a `Rules`.
        set: Options of the rules to change, such as `{"arms": 4}`.
        players: The number of seats at a table. By default it is the number that the rules give, or else 4.
        against: A bot to fill the other seats. If you give one, each of `bots` sits alone among copies of it, and plays
            `rounds` rounds.
        rounds: How many rounds to play, as a number or as text such as `"10k"`. It is rounded up to whole deals.
        seed: The same seed gives the same result again. By default one is picked at random.
        jobs: The number of worker processes. By default there is one for each usable core.
        plain: Whether to run the bots as plain Python, without compiling them.
        move_timeout: The most seconds that a bot may take over one move.
        isolate: Whether to run each bot in a confined process of its own, which needs Linux. Unless you give a seed,
            the seed is then a secret one, too large for a bot to guess.

    Returns:
        Where the file is, and how much it holds.

    Raises:
        InputError: An argument or a bot's file cannot be used as given, or `out` exists already.
        BotError: A bot broke.
        ChickensimError: Writing the file failed part of the way through.
    """
    table_rules, path = load_rules(rules, players, set), output_path(out, ".parquet")
    round_count, chosen_seed = parse_count(rounds, "--rounds"), seed_for(seed, isolate, path)
    with claim(path) as drafts:
        if os.path.lexists(path):
            raise InputError(f"{path} already exists. Name another file, or delete it.")
        specs = parse_bots(bots, isolate=isolate)
        field = [] if against is None else [field_for(against, specs, isolate)]
        with open_pool(jobs, move_timeout) as pool:
            entrants = prepare_all(pool, [*specs, *field], table_rules, plain)
            job = Job.of(table_rules, chosen_seed, entrants[: len(specs)], entrants[-1] if field else None)
            try:
                return _write(pool, job.summarising(trimmed_tables), job.deals_for(round_count), drafts / "draft", path)
            except OSError as error:
                raise ChickensimError(f"{path} cannot be written: {error.strerror or error}.") from None


def _write(pool: Pool, job: Job, deals: int, draft: Path, path: Path) -> Dataset:
    encoding, names, ranked = Encoding(job.rules), [bot.name for bot in job.entrants], job.schedule.ranked
    chunks, schema = Chunks(job, encoding), _schema(job, encoding)
    done = Dataset(str(path), 0, 0, 0, names[:ranked], names[-1] if names[ranked:] else None, job.rules, job.seed)
    rows, stopped = 0, False

    def write(choices: Any, observations: np.ndarray, masks: np.ndarray) -> None:
        nonlocal rows
        if len(choices):
            writer.write_table(pa.table(_columns(job, encoding, choices, observations, masks), schema=schema))
            rows += len(choices)

    # An open file, since pyarrow takes no path that is not UTF-8.
    with draft.open("wb") as file, pq.ParquetWriter(file, schema, compression="zstd") as writer:
        try:
            with contextlib.closing(deals_in_order(pool, job, range(deals))) as batches:
                for played in batches:
                    with uninterrupted():
                        for chunk in chunks.add(played.details["tables"]):
                            write(*chunk)
                        done = dataclasses.replace(done, deals=played.stop)
        except KeyboardInterrupt:
            if not done.deals:
                raise
            stopped = True
        write(*chunks.taken())
    done = dataclasses.replace(
        done, out=str(_publish(draft, path)), rows=rows, rounds=done.deals * job.all_rounds_per_deal
    )
    if stopped:
        note(repr(done))
        raise KeyboardInterrupt
    return done


def _publish(draft: Path, path: Path) -> Path:
    """Give the finished draft its name, or the next free one if something else has taken that meanwhile."""
    names = itertools.chain([path], (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2)))
    free = next(name for name in names if not os.path.lexists(name))
    if free != path:
        note(f"{path} was made by something else meanwhile, so the dataset is written to {free}.")
    put_in_place(draft, free)
    return free


def _schema(job: Job, encoding: Encoding) -> Any:
    about = {
        "format": FORMAT,
        "engine": ENGINE_VERSION,
        "rules": job.rules.options(),
        "players": job.rules.players,
        "seed": job.seed,
        "bots": [bot.name for bot in job.entrants],
        "parts": {name: [cells.start, cells.stop] for name, cells in encoding.parts.items()},
    }
    fields = {
        "observation": pa.list_(pa.float32(), encoding.size),
        "action_mask": pa.list_(pa.int8(), encoding.action_count),
        "action": pa.int32(),
        "bot": pa.string(),
        "seat": pa.int32(),
        "deal": pa.int64(),
        "seating": pa.int32(),
        "round": pa.int32(),
        "margin": pa.float64(),
    }
    return pa.schema(fields, {METADATA_KEY: json.dumps(about)})


def _columns(job: Job, encoding: Encoding, choices: Any, observations: np.ndarray, masks: np.ndarray) -> dict[str, Any]:
    return {
        "observation": pa.FixedSizeListArray.from_arrays(observations.ravel(), observations.shape[1]),
        "action_mask": pa.FixedSizeListArray.from_arrays(masks.ravel(), masks.shape[1]),
        "action": encoding.actions[choices["move"]],
        "bot": pa.array([bot.name for bot in job.entrants]).take(choices["entrant"].copy()),
        "seat": choices["seat"].copy(),
        "deal": choices["deal"] // job.shuffles_per_deal + 1,
        "seating": choices["seating"] + 1,
        "round": choices["round"] + 1,
        "margin": choices["margin"] / (job.rules.players - 1),
    }
