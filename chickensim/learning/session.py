"""One sitting of `train`: from the checkpoint, if there is one, until the time is up."""

import hashlib
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from chickensim.bots import champion
from chickensim.learning.actor_critic import ActorCritic, Seating
from chickensim.learning.bot_files import BotFiles
from chickensim.learning.checkpoint import Checkpoint, save_checkpoint, write_file
from chickensim.learning.curve import Gauge, Point, curve_svg, is_measured
from chickensim.rl.opponents import Opponent
from chickensim.roster.prepared import PreparedBot
from chickensim.rules import Rules
from chickensim.rules.spelling import rules_name
from chickensim.store.checkpoints import Checkpoints, uninterrupted
from chickensim.text.escaping import printable
from chickensim.text.progress import display, note


@dataclass
class Progress:
    steps: int = 0
    rounds: int = 0
    seconds: float = 0.0
    curve: list[Point] = field(default_factory=list)


class Session:
    """The learner plays against `rival` if it is `alone`, and else against itself. Its curve is against `rival`."""

    def __init__(
        self,
        files: BotFiles,
        saved: Checkpoint | None,
        rules: Rules,
        rival: PreparedBot,
        alone: bool,
        start: str,
        seed: int,
    ) -> None:
        self._files, self._table, self._rival = files, rules_name(rules), printable(rival.name)
        against = _described(rival) if alone else "itself"
        self._settings: dict[str, Any] = {"rules": self._table, "against": against, "start": start, "seed": seed}
        if saved:
            saved.require(self._settings)
        opponent = Opponent(rival, rules)
        first = champion.network_for(rules.highest, rules.players) if start == "champion" else None
        self._learner = ActorCritic([Seating(rules, alone)], [opponent] if alone else [], seed, first)
        self._gauge = Gauge(rules, opponent, seed)
        self.progress = Progress()
        if saved:
            self._learner.state, self.progress = saved.restored(self._learner.state), Progress(**saved.progress)
            note(f"Going on from {files.checkpoint}, after {self.progress.steps:,} steps.")

    def run(self, steps: float, seconds: float, parallel: bool) -> None:
        """Train until this and all earlier sittings have taken so many steps or seconds."""
        progress, earlier, began = self.progress, self.progress.seconds, time.perf_counter()
        with Checkpoints(self._save) as checkpoints:
            while True:
                if is_measured(progress.steps) and not self._has_point():
                    point = self._point()
                    with checkpoints.changing():
                        progress.curve.append(point)
                        self._draw(progress.curve)
                if progress.steps >= steps or (progress.steps and progress.seconds >= seconds):
                    return
                state = self._learner.step(progress.steps + 1, parallel)
                with checkpoints.changing():
                    self._learner.state, progress.seconds = state, earlier + time.perf_counter() - began
                    progress.steps += 1
                    progress.rounds += self._learner.rounds_a_step
                checkpoints.save_if_due()
                display().progress(min(max(progress.steps / steps, progress.seconds / seconds), 1.0))

    def finish(self) -> list[Point]:
        """Write the bot, and draw its curve up to here. The last point is not saved, since it is this sitting's."""
        with uninterrupted():
            self._save()
        curve = self.progress.curve + ([] if self._has_point() else [self._point()])
        self._draw(curve)
        return curve

    def _has_point(self) -> bool:
        return any(point["steps"] == self.progress.steps for point in self.progress.curve)

    def _point(self) -> Point:
        point = self._gauge.point(self._learner.state.policy.average, self.progress.steps, self.progress.rounds)
        mean, high = point["margin"]["mean"], point["margin"]["high"]
        note(f"After {point['rounds']:,} rounds: {mean:+.2f} ± {high - mean:.2f} a round against {self._rival}.")
        return point

    def _draw(self, curve: list[Point]) -> None:
        if not self._files.checkpoint.exists():
            self._save()
        title = f"How {self._files.bot.stem} learned: {self._table}"
        write_file(self._files.curve, curve_svg(curve, title, self._rival))

    def _save(self) -> None:
        # The checkpoint first, since it is what marks the other files as this training's.
        save_checkpoint(self._files.checkpoint, self._settings, asdict(self.progress), self._learner.state)
        self._files.write_bot(self._learner.network, self._table)


def _described(bot: PreparedBot) -> str:
    """A bot's name, with a mark that changes with its own files and its parameters, but not with their place."""
    source = bot.source
    own = [
        content
        for path, content in source.files.items()
        if path == source.path or not Path(path).is_relative_to(source.shipped_folder)
    ]
    mark = hashlib.sha256(b"".join(sorted(own)) + repr(dict(bot.parameters)).encode()).hexdigest()[:8]
    return f"{bot.name} (version {mark})"
