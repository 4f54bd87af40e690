"""The state of a training run: its recipe, its networks, one step, and its checkpoint."""

import dataclasses
import io
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from chickensim.errors import InputError
from chickensim.files import write_whole
from experiments.training.gradients import CriticPass, PolicyPass, lambda_returns, new_networks
from experiments.training.optimiser import descend, new_moments
from experiments.training.selfplay import SelfPlay


@dataclasses.dataclass(frozen=True)
class Recipe:
    """The defaults made the shipped weights."""

    seed: int = 1
    steps: int = 60_000
    batch: int = 1024  # decisions a step
    heaviest_share: float = 0.25  # of the rounds, in which one seat learns and `heaviest` holds the others
    rate: float = 0.003
    trace: float = 0.65
    first_entropy_bonus: float = 0.06
    last_entropy_bonus: float = 0.01


class Learner:
    def __init__(self, recipe: Recipe) -> None:
        # Having freed one large block, glibc keeps smaller ones for reuse. Otherwise a third of a step is page faults.
        np.empty(30 << 20, np.uint8)
        self.recipe = recipe
        self.steps_done = 0
        self.network, self.critic = new_networks(np.random.default_rng([recipe.seed, 0]))
        self._moments = [new_moments(weights) for weights in (*self.network, *self.critic)]
        self._self_play = SelfPlay(recipe.batch, recipe.heaviest_share)

    def step(self) -> None:
        """Play fresh rounds and learn from them once. They depend on nothing but the weights, the seed and the step."""
        recipe, step = self.recipe, self.steps_done + 1
        progress = self.steps_done / recipe.steps
        # Far from any seed that a person would type, so that no measurement meets a deal from training.
        deal_seed = int(np.random.default_rng([recipe.seed, step]).integers(1 << 61, 1 << 62))
        decisions = self._self_play.play(self.network, deal_seed)

        critic = CriticPass(self.critic, decisions)
        returns = lambda_returns(decisions, critic.values, recipe.trace)
        bonus = recipe.first_entropy_bonus + progress * (recipe.last_entropy_bonus - recipe.first_entropy_bonus)
        policy_gradient = PolicyPass(self.network, decisions).gradient(returns - critic.values, bonus)
        gradients = (*policy_gradient, *critic.gradient(returns))

        rate = recipe.rate * min(step / 20, 1, 1.3 * (1 - progress) + 0.01)
        for weights, gradient, moments in zip((*self.network, *self.critic), gradients, self._moments, strict=True):
            descend(weights, gradient, moments, rate, step)
        self.steps_done = step

    def save_checkpoint(self, path: Path) -> None:
        recipe = np.array(json.dumps(dataclasses.asdict(self.recipe)))
        save_arrays(path, {"recipe": recipe, "steps_done": np.array(self.steps_done), **self._state()})

    def load_checkpoint(self, path: Path) -> None:
        advice = "Delete it to start again, or name another with --checkpoint."
        try:
            with np.load(path, allow_pickle=False) as saved:
                recipe = json.loads(str(saved["recipe"]))
                for name, value in dataclasses.asdict(self.recipe).items():
                    if recipe[name] != value:
                        raise InputError(f"{path} was begun with {name} {recipe[name]}, not {value}. {advice}")
                for name, array in self._state().items():
                    array[:] = saved[name].reshape(array.shape)
                self.steps_done = int(saved["steps_done"])
        except InputError:
            raise
        except (OSError, EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile):
            raise InputError(f"{path} is not a checkpoint of this training. {advice}") from None

    def _state(self) -> dict[str, np.ndarray]:
        arrays = (*self.network, *self.critic, *(array for moments in self._moments for array in moments))
        return {f"array{index}": array for index, array in enumerate(arrays)}


def save_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    content = io.BytesIO()
    np.savez(content, **arrays)
    try:
        write_whole(path, content.getvalue())
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
