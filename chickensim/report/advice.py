"""The coach's best change for each bot of a run, as far as a short time allows."""

import dataclasses
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from chickensim.coaching.budget import rounds_within
from chickensim.coaching.coach import Advice, Effort, coach_prepared
from chickensim.coaching.tips import BASICS, TIPS
from chickensim.errors import ChickensimError
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.shipped import shipped_bots
from chickensim.store.run import Run
from chickensim.text.progress import only_notes, portion
from chickensim.workers.pool import Pool, open_pool

# No bot of the user's is begun after the first of these, and no shipped one after the second.
SECONDS = (15.0, 4.0)

_BRIEF = Effort(
    tips=[tip for tip in TIPS if tip.measure in BASICS],
    most_tips=1,
    seconds=1.0,
    watched_choices=600,
    judges_examples=False,
)
_OWN_SECONDS = 2.0  # of play, for a bot of the user's
_FEWEST_ROUNDS = 10_000


@dataclass
class RunAdvice:
    """What became of each bot, by name."""

    advice: dict[str, Advice] = field(default_factory=dict)
    nothing_found: list[str] = field(default_factory=list)
    too_slow: list[str] = field(default_factory=list)
    broke: list[str] = field(default_factory=list)
    no_time: list[str] = field(default_factory=list)


def coach_run(run: Run, bots: Sequence[PreparedBot], jobs: object, seconds: tuple[float, float]) -> RunAdvice:
    """The user's own bots come first, and otherwise they keep their order. Each meets the run's field, or itself."""
    coached, began = RunAdvice(), time.monotonic()
    if not any(seconds):
        return RunAdvice(no_time=[bot.name for bot in bots])
    with open_pool(jobs, run.options.move_timeout) as pool, only_notes(lambda text: False), portion(1, 1):
        for bot in sorted(bots, key=is_shipped):
            if time.monotonic() - began >= seconds[is_shipped(bot)]:
                coached.no_time.append(bot.name)
                continue
            try:
                _coach_bot(pool, run, bot, coached)
            except ChickensimError:
                coached.broke.append(bot.name)
    return coached


def is_shipped(bot: PreparedBot) -> bool:
    """A copy of a shipped bot counts too."""
    content = bot.source.files.get(bot.source.path)
    if Path(bot.source.path).is_relative_to(bot.source.shipped_folder):
        return True
    return any(content == path.read_bytes() for path in shipped_bots().values())


def _coach_bot(pool: Pool, run: Run, bot: PreparedBot, coached: RunAdvice) -> None:
    others = run.against or bot
    seconds = _BRIEF.seconds if is_shipped(bot) else _OWN_SECONDS
    rounds = rounds_within(seconds, pool, bot, others, run.rules)
    if rounds < _FEWEST_ROUNDS:
        coached.too_slow.append(bot.name)
    elif found := coach_prepared(
        pool, bot, others, run.rules, run.seed, dataclasses.replace(_BRIEF, rounds=rounds)
    ).advice:
        coached.advice[bot.name] = found[0]
    else:
        coached.nothing_found.append(bot.name)
