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
from chickensim.store.migrations.shipped_bots import as_released
from chickensim.text.escaping import printable
from chickensim.text.numbers import parse_count, parse_whole
from chickensim.text.progress import note
from chickensim.text.temporary import claim
from chickensim.workbench.compare import Comparison, compare
from chickensim.workers.bot_limits import DEFAULT_MOVE_TIMEOUT
from chickensim.workers.pool import open_pool, usable_cores

FORMAT = 1
DEFAULT_MINUTES = 5

_FEWEST_COMPARED, _MOST_COMPARED = 4000, 400_000  # rounds


@dataclass(frozen=True, repr=False)
class Training:
    """What `train` did. The counts include those of earlier calls that it went on from.

    Attributes:
        out: The bot's file.
        weights: The file of its weights.
        chart: The file of its learning curve.
        checkpoint: The file from which a later call goes on.
        complete: Whether it ran to its end, which is false after Ctrl-C.
        steps: How many steps it has learned for.
        best_step: The step whose weights the bot has, which is 0 for the starting ones.
        rounds: How many rounds it has learned from.
        curve: The points of the learning curve, each a dict of `steps`, `rounds` and `margin`.
        comparison: The comparison with `champion`, or None if Ctrl-C came first.
        against: The name of the bot that had the other seats, or None if the learner played itself.
        start: The weights that it began with: `"champion"` or `"nothing"`.
        rules: The rules of its table.
        seed: The seed that it used.
        timing: The seconds that it has learned for, under the key `"training"`.
    """

    out: str
    weights: str
    chart: str
    checkpoint: str
    complete: bool
    steps: int
    best_step: int
    rounds: int
    curve: list[dict[str, Any]]
    comparison: Comparison | None
    against: str | None
    start: str
    rules: Rules
    seed: int
    timing: dict[str, float]

    def to_dict(self) -> dict[str, Any]:
        """Return the data that `chickensim train --json` prints."""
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
    """Learn a bot by playing, and compare it with `champion`. This needs the extra `train`.

    The bot gets the best weights that have proved themselves in play, which may be the starting ones. After Ctrl-C, the
    best bot so far is written and the result's `complete` is false. The same call then goes on from where it stopped.

    For example, `train(out="mine.py", set={"blank": 25}, players=2, minutes=5).comparison` tells what five minutes gain
    under a house rule.

    Args:
        out: The bot's file, which ends in `.py`. Its weights, its learning curve and a checkpoint are written beside
            it.
        rules: The rules, as a preset's name, a TOML file, a mapping such as that file holds, or a `Rules`.
        set: Options of the rules to change, such as `{"arms": 4}`.
        players: The number of seats at a table. By default it is the number that the rules give, or else 4.
        against: A bot to have the other seats. By default the learner plays itself in every seat.
        start: Whether to begin with the weights of `"champion"`, or with `"nothing"`, which means random ones.
        minutes: How long to train, counting earlier calls. It is 5 if you give neither this nor `steps`.
        steps: How many steps to train for, counting earlier calls, as a number or as text such as `"1k"`. With the same
            seed, the same steps give the same bot again.
        seed: The seed of the deals and of the learning. By default it is the checkpoint's, or else is picked at random.
        jobs: How many cores to use, which by default is all of them. Only the final comparison uses more than two.
        move_timeout: The most seconds that a bot may take over one move when it is first tried, and in the final
            comparison. There is no limit during training.

    Returns:
        The names of the files, the learning curve and the comparison.

    Raises:
        InputError: An argument cannot be used as given, `out` exists with no checkpoint, or the checkpoint is damaged
            or was made with other settings.
        BotError: The bot of `against` broke.
        ChickensimError: JAX or optax is not installed, or a file cannot be written.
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
    from chickensim.store.migrations.trainings import BEGUN_BY_0_1_0

    files = BotFiles.at(out)
    if spec.source.path == str(files.bot.resolve()):
        raise InputError(f"{files.bot} cannot be both --out and --against. To have it play itself, give no --against.")
    with claim(files.bot):
        files.refuse_strangers()
        try:
            saved = read_checkpoint(files.checkpoint) if files.checkpoint.exists() else None
            chosen_seed = seed_or_random(saved.settings.get("seed") if saved and seed is None else seed)
            if saved and BEGUN_BY_0_1_0 in saved.settings:
                spec = as_released(spec)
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
        best_step=session.best.step,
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
