"""`train`: learn a bot for one set of rules, one table and one kind of opponent."""

import dataclasses
import importlib.util
import math
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from chickensim.errors import ChickensimError, InputError, shown
from chickensim.jobs.entrants import prepare_all
from chickensim.jobs.seeds import seed_or_random
from chickensim.limits import MAX_JOBS
from chickensim.roster.shipped import shipped_bots
from chickensim.roster.spec import Bot, parse_bot
from chickensim.rules import Rules, load_rules
from chickensim.rules.loading import RulesSource
from chickensim.rules.spelling import rules_name
from chickensim.text.escaping import printable
from chickensim.text.numbers import parse_count, parse_whole
from chickensim.text.progress import note
from chickensim.text.temporary import claim
from chickensim.workbench.compare import Comparison, compare
from chickensim.workers.pool import open_pool, usable_cores
from chickensim.workers.supervisor import DEFAULT_MOVE_TIMEOUT

FORMAT = 1
DEFAULT_MINUTES = 5

_FEWEST_COMPARED, _MOST_COMPARED = 4000, 400_000  # rounds


@dataclass(frozen=True, repr=False)
class Training:
    """What `train` did. The counts take in earlier sittings. A point of `curve` has `steps`, `rounds` and `margin`."""

    out: str
    weights: str
    chart: str
    checkpoint: str
    complete: bool  # false after Ctrl-C
    steps: int
    best_step: int  # the step whose weights the bot has; 0 for the starting ones
    rounds: int
    curve: list[dict[str, Any]]
    comparison: Comparison | None  # with `champion`, unless Ctrl-C came first
    against: str | None
    start: str
    rules: Rules
    seed: int
    timing: dict[str, float]

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        table = {"rules": self.rules.options(), "players": self.rules.players}
        comparison = self.comparison and self.comparison.to_dict()
        return {"format": FORMAT, **dataclasses.asdict(self), **table, "comparison": comparison}

    def __repr__(self) -> str:
        lines = [
            f"{rules_name(self.rules)}, seed {self.seed}",
            f"Learned from {self.rounds:,} rounds, in {self.steps:,} steps.",
            self._which_weights(),
            printable(f"Wrote {self.out}, its weights {self.weights} and its learning curve {self.chart}."),
            repr(self.comparison).partition("\n")[2] if self.comparison else "Stopped. The same command goes on.",
        ]
        return "\n".join(lines)

    def _which_weights(self) -> str:
        if not self.best_step:
            whose = "the champion's" if self.start == "champion" else "random"
            return f"The bot keeps its starting weights, which are {whose}, since no later ones proved better in play."
        later = " No later ones proved better." * (self.best_step < self.steps)
        return f"The bot has the weights of step {self.best_step:,}, the best that play has proved.{later}"


def train(
    *,
    out: str | os.PathLike[str],
    rules: RulesSource = "texas",
    set: Mapping[str, object] | None = None,
    players: int | None = None,
    against: Bot | None = None,
    start: Literal["champion", "nothing"] = "champion",
    minutes: float | None = None,
    steps: int | str | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    move_timeout: float = DEFAULT_MOVE_TIMEOUT,
) -> Training:
    """Learn a bot by playing, write the best that play has proved to `out`, and compare it with `champion`.

    For example: `train(out="mine.py", set={"blank": 25}, players=2, minutes=5).comparison`

    The arguments are the options of `chickensim train`. The same call goes on from where an earlier one stopped.
    After Ctrl-C the best bot so far is written, and the result's `complete` is false. It needs the extra `train`.
    """
    table_rules = load_rules(rules, players, set)
    if start not in ("champion", "nothing"):
        raise InputError(f"--start must be 'champion' or 'nothing', not {shown(start)}.")
    most_steps, most_seconds = _limits(steps, minutes)
    cores = usable_cores() if jobs is None else parse_whole(jobs, "--jobs", 1, MAX_JOBS)
    champion = shipped_bots()["champion"]
    spec = parse_bot(champion if against is None else against, "--against")
    if missing := [name for name in ("jax", "optax") if importlib.util.find_spec(name) is None]:
        raise ChickensimError(f"train needs {' and '.join(missing)}: pip install 'chickensim[train]'")
    from chickensim.learning.bot_files import BotFiles
    from chickensim.learning.checkpoint import DamagedCheckpoint, read_checkpoint
    from chickensim.learning.session import Session

    files = BotFiles.at(out)
    if spec.source.path == str(files.bot.resolve()):
        raise InputError(f"{files.bot} cannot be both --out and --against. To have it play itself, give no --against.")
    with claim(files.bot):
        files.refuse_strangers()
        try:
            saved = read_checkpoint(files.checkpoint) if files.checkpoint.exists() else None
            chosen_seed = seed_or_random(saved.settings.get("seed") if saved and seed is None else seed)
            with open_pool(1, move_timeout) as pool:
                (rival,) = prepare_all(pool, [spec], table_rules, engine=False)
            session = Session(files, saved, table_rules, rival, against is not None, start, chosen_seed)
        except DamagedCheckpoint as error:
            raise InputError(f"{error} {files.how_to_start_again}") from None

        progress, comparison = session.progress, None
        curve = progress.curve
        try:
            session.run(most_steps, most_seconds, parallel=cores > 1)
            curve = session.finish()
            note("Comparing it with champion...")
            comparison = compare(
                files.bot.resolve(),
                champion,
                rules=table_rules,
                against=None if spec.source.path == str(champion) else against,
                rounds=min(max(progress.rounds, _FEWEST_COMPARED), _MOST_COMPARED),
                seed=chosen_seed,
                jobs=cores,
                move_timeout=move_timeout,
            )
        except KeyboardInterrupt:
            if not files.checkpoint.exists():
                raise
    return Training(
        out=str(files.bot),
        weights=str(files.weights),
        chart=str(files.curve),
        checkpoint=str(files.checkpoint),
        complete=comparison is not None,
        steps=progress.steps,
        best_step=int(session.best.step),
        rounds=progress.rounds,
        curve=curve,
        comparison=comparison,
        against=None if against is None else rival.name,
        start=start,
        rules=table_rules,
        seed=chosen_seed,
        timing={"training": progress.seconds},
    )


def _limits(steps: object, minutes: object) -> tuple[float, float]:
    """The most steps and the most seconds."""
    most_steps = math.inf if steps is None else parse_count(steps, "--steps")
    if minutes is None:
        return most_steps, 60 * DEFAULT_MINUTES if steps is None else math.inf
    if isinstance(minutes, bool) or not (isinstance(minutes, int | float) and 0 < minutes < math.inf):
        raise InputError(f"--minutes must be a number above 0, not {shown(minutes)}.")
    return most_steps, 60 * minutes
