"""The coach's best change for each of the user's bots in a run."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from chickensim.coaching.advice import Coaching
from chickensim.coaching.budget import BASIC_TIPS, Effort
from chickensim.coaching.coach import coach_prepared
from chickensim.errors import ChickensimError
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.shipped import is_shipped_file, shipped_bots, shipped_folder
from chickensim.store.run import Run
from chickensim.text.progress import only_notes, portion
from chickensim.workers.pool import open_pool

# Shipped bots are coached only to make up this number.
_FEWEST_COACHED = 2
_BRIEF = Effort(BASIC_TIPS, most_tips=1, seconds=2.0, watched_choices=600, judges_examples=False)
_SECONDS_FOR_SHIPPED = 1.0


@dataclass
class RunAdvice:
    """What became of each bot that was tried, by name."""

    coachings: dict[str, Coaching] = field(default_factory=dict)
    broke: dict[str, str] = field(default_factory=dict)  # with the reason


def coach_run(run: Run, bots: Sequence[PreparedBot], jobs: object) -> RunAdvice:
    """The user's own bots come first, and otherwise they keep their order. Each meets the run's field, or itself."""
    coached, own = RunAdvice(), [bot for bot in bots if not is_shipped(bot)]
    chosen = sorted(bots, key=is_shipped)[: max(len(own), _FEWEST_COACHED)]
    with open_pool(jobs, run.options.move_timeout) as pool, only_notes(lambda text: False):
        for place, bot in enumerate(chosen):
            effort = dataclasses.replace(_BRIEF, seconds=_SECONDS_FOR_SHIPPED) if is_shipped(bot) else _BRIEF
            try:
                with portion(place / len(chosen), (place + 1) / len(chosen)):
                    found = coach_prepared(pool, bot, run.against or bot, run.rules, run.seed, effort)
                coached.coachings[bot.name] = found
            except ChickensimError as error:
                coached.broke[bot.name] = str(error).splitlines()[0]
    return coached


def is_shipped(bot: PreparedBot) -> bool:
    """A copy of a shipped bot counts too, while it keeps its name. A user's bot that lies among them does not."""
    path, content = Path(bot.source.path), bot.source.files.get(bot.source.path)
    namesakes = [each for each in shipped_bots().values() if each.name == path.name]
    is_copy = any(is_shipped_file(each, shipped_folder()) and each.read_bytes() == content for each in namesakes)
    return is_copy or is_shipped_file(path, Path(bot.source.shipped_folder))
