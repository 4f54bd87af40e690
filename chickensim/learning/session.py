"""One sitting of `train`: from the checkpoint, if there is one, until the time is up."""

import copy
import hashlib
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from chickensim.bots._dense import load_weights
from chickensim.bots._network import Weights, weights_under
from chickensim.learning.actor_critic import FINE_RATE, FRESH_RATE, ActorCritic, Course, Seating, fresh_networks
from chickensim.learning.bot_files import BotFiles
from chickensim.learning.checkpoint import Checkpoint, DamagedCheckpoint, save_checkpoint, write_file
from chickensim.learning.curve import Point, curve_svg, is_measured
from chickensim.learning.gauge import Gauge
from chickensim.rl.opponents import Opponent
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.shipped import is_shipped_file, shipped_folder
from chickensim.rules import Rules
from chickensim.rules.spelling import rules_name, spelled_out
from chickensim.store.checkpoints import Checkpoints, uninterrupted
from chickensim.store.migrations.shipped_bots import is_as_released, with_shipped_among_files
from chickensim.store.migrations.trainings import BEGUN_BY_0_1_0
from chickensim.text.escaping import printable
from chickensim.text.progress import display, note
from chickensim.text.wording import estimate_text

# Rounds for a point of the curve, and for the trial of its weights.
_SHARE_OF_TRAINING, _MOST_FOR_A_POINT = 1 / 20, 50_000
# A sitting's last trial takes up to as many rounds as the training has, within these bounds.
_FEWEST_FOR_THE_LAST, _MOST_FOR_THE_LAST = 20_000, 200_000


class Best(NamedTuple):
    """The weights that the bot gets: the starting ones, until later ones have beaten them in play, and so on."""

    step: int
    weights: Weights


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
        self._settings: dict[str, Any] = {"rules": spelled_out(rules), "against": against, "start": start, "seed": seed}
        if saved:
            saved.require(self._settings)
            self._settings |= saved.settings
        is_duel, opponent = rules.players == 2, Opponent(rival, rules)
        policy, critic = fresh_networks(seed, is_duel) if start == "nothing" else _champions_networks(is_duel)
        self.progress, self.best = Progress(), Best(0, policy)
        if saved and BEGUN_BY_0_1_0 in saved.settings:
            start, policy, critic = (
                "saved",
                weights_under(saved.arrays, "policy/weights"),
                _champions_networks(is_duel)[1],
            )
        self._course = Course([Seating(rules, alone)], [opponent] if alone else [])
        self._learner = ActorCritic(
            [self._course], seed, policy, critic, FRESH_RATE if start == "nothing" else FINE_RATE
        )
        self._gauge = Gauge(rules, copy.deepcopy(opponent), seed)
        if saved:
            self._restore(saved)

    def run(self, steps: float, seconds: float, parallel: bool) -> None:
        """Train until this and all earlier sittings have taken so many steps or seconds."""
        progress, earlier, began = self.progress, self.progress.seconds, time.perf_counter()
        with Checkpoints(self._save) as checkpoints:
            while True:
                if is_measured(progress.steps) and not self._has_point():
                    point, best = self._point(), self._after_trial(self._rounds_for_a_point)
                    with checkpoints.changing():
                        self.best = best
                        progress.curve.append(point)
                        self._draw(progress.curve)
                if progress.steps >= steps or (progress.steps and progress.seconds >= seconds):
                    return
                state = self._learner.step(progress.steps + 1, parallel)
                with checkpoints.changing():
                    self._learner.state, progress.seconds = state, earlier + time.perf_counter() - began
                    progress.steps += 1
                    progress.rounds += self._course.rounds
                checkpoints.save_if_due()
                display().progress(min(max(progress.steps / steps, progress.seconds / seconds), 1.0))

    def finish(self) -> list[Point]:
        """Write the bot, and draw its curve up to here. The last point is not saved, since it is this sitting's."""
        with uninterrupted():
            self._save()
        self._hold_last_trial()
        with uninterrupted():
            self._save()
        curve = self.progress.curve + ([] if self._has_point() else [self._point()])
        self._draw(curve)
        return curve

    def _restore(self, saved: Checkpoint) -> None:
        try:
            self.progress = msgspec.convert(saved.progress, Progress)
        except msgspec.ValidationError:
            raise DamagedCheckpoint(saved.path) from None
        note(f"Going on from {saved.path}, after {self.progress.steps:,} steps.")
        if saved.is_upgraded:
            # At once, or the next save would put the starting weights in their place.
            self._hold_last_trial()
        else:
            self._learner.state = saved.restored(self._learner.state)
            if "best/step" not in saved.arrays or not (weights := weights_under(saved.arrays, "best/weights")):
                raise DamagedCheckpoint(saved.path)
            self.best = Best(int(saved.arrays["best/step"]), weights)

    def _hold_last_trial(self) -> None:
        note("Trying the latest weights against the best so far...")
        self.best = self._after_trial(min(max(self.progress.rounds, _FEWEST_FOR_THE_LAST), _MOST_FOR_THE_LAST))

    def _after_trial(self, most_rounds: float) -> Best:
        """The best weights, once the latest have had their chance."""
        latest, best = Best(self.progress.steps, self._learner.state.policy.average), self.best
        if all(np.array_equal(array, best.weights.get(name, ())) for name, array in latest.weights.items()):
            return best
        return latest if self._gauge.beats(latest.weights, best.weights, latest.step, most_rounds) else best

    @property
    def _rounds_for_a_point(self) -> float:
        return min(self.progress.rounds * _SHARE_OF_TRAINING, _MOST_FOR_A_POINT)

    def _has_point(self) -> bool:
        return any(point["steps"] == self.progress.steps for point in self.progress.curve)

    def _point(self) -> Point:
        progress = self.progress
        margin = self._gauge.margin(self._learner.state.policy.average, self._rounds_for_a_point)
        note(f"After {progress.rounds:,} rounds: {estimate_text(margin, '+')} a round against {self._rival}.")
        return {"steps": progress.steps, "rounds": progress.rounds, "margin": margin}

    def _draw(self, curve: list[Point]) -> None:
        if not self._files.checkpoint.exists():
            self._save()
        title = f"How {self._files.bot.stem} learned: {self._table}"
        write_file(self._files.curve, curve_svg(curve, title, self._rival))

    def _save(self) -> None:
        # The checkpoint first, since it is what marks the other files as this training's.
        state = {**self._learner.state._asdict(), "best": self.best}
        save_checkpoint(self._files.checkpoint, self._settings, asdict(self.progress), state)
        self._files.write_bot(self.best.weights, self._table)


def _champions_networks(is_duel: bool) -> tuple[Weights, Weights]:
    arrays = load_weights(shipped_folder() / ("duel.npz" if is_duel else "crowd.npz"))
    return weights_under(arrays, "policy"), weights_under(arrays, "value")


def _described(bot: PreparedBot) -> str:
    """A bot's name, with a mark that changes with its files and its parameters, but not with their place.

    A shipped file that it uses counts only once that differs from 0.1.0's, as checkpoints of then left such files out.
    """
    source = with_shipped_among_files(bot.source)
    folder = Path(source.shipped_folder)

    def counts(path: str) -> bool:
        if path == source.path or not Path(path).is_relative_to(folder):
            return True
        return is_shipped_file(Path(path), folder) and not is_as_released(source.files[path])

    own = [content for path, content in source.files.items() if counts(path)]
    mark = hashlib.sha256(b"".join(sorted(own)) + repr(dict(bot.parameters)).encode()).hexdigest()[:8]
    return f"{bot.name} (version {mark})"
