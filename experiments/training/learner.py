"""The training loop's state for one network: its weights, its optimiser, and their checkpoint."""

import dataclasses
import io
import json
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from chickensim.errors import InputError
from chickensim.text.files import write_whole
from experiments.training.optimiser import descend, new_moments

# NamedTuples of weight matrices. A bot loads the first; any other, such as a critic, only helps to train it.
Networks = tuple[Any, ...]


class Batch(Protocol):
    """One step's training examples, which are refilled from fresh rounds at each step."""

    def gradients(self, networks: Networks, seed: int, progress: float) -> tuple[np.ndarray, ...]:
        """Refill the batch, and return its loss's gradient for each matrix in turn. Progress goes from 0 to 1."""


@dataclasses.dataclass(frozen=True)
class Recipe:
    """The settings that a checkpoint records, and that must be the same for training to continue from it."""

    seed: int
    steps: int
    rate: float
    champion: str = ""  # a digest of the weights that play the rounds, where those are fixed


class Learner:
    """Networks in training, with their optimiser's state."""

    def __init__(self, new_networks: Callable[[np.random.Generator], Networks], batch: Batch, recipe: Recipe) -> None:
        # Having freed one large block, glibc keeps smaller ones for reuse. Otherwise a third of a step is page faults.
        np.empty(30 << 20, np.uint8)
        self.recipe = recipe
        self.steps_done = 0
        self.networks = new_networks(np.random.default_rng([recipe.seed, 0]))
        self._batch = batch
        self._weights = [matrix for network in self.networks for matrix in network]
        self._moments = [new_moments(weights) for weights in self._weights]

    def step(self) -> None:
        """Play fresh rounds and learn from them once. They depend on nothing but the weights, the seed and the step."""
        recipe, step = self.recipe, self.steps_done + 1
        progress = self.steps_done / recipe.steps
        # Far from any seed that a person would type, so that no measurement meets a deal from training.
        deal_seed = int(np.random.default_rng([recipe.seed, step]).integers(1 << 61, 1 << 62))
        gradients = self._batch.gradients(self.networks, deal_seed, progress)
        rate = recipe.rate * min(step / 20, 1, 1.3 * (1 - progress) + 0.01)
        for weights, gradient, moments in zip(self._weights, gradients, self._moments, strict=True):
            descend(weights, gradient, moments, rate, step)
        self.steps_done = step

    def save_checkpoint(self, path: Path) -> None:
        recipe = np.array(json.dumps(dataclasses.asdict(self.recipe)))
        save_arrays(path, {"recipe": recipe, "steps_done": np.array(self.steps_done), **self._state()})

    def load_checkpoint(self, path: Path) -> None:
        advice = "Delete it to start again, or name another folder with --checkpoints."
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
        arrays = (*self._weights, *(array for moments in self._moments for array in moments))
        return {f"array{index}": array for index, array in enumerate(arrays)}


def save_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    content = io.BytesIO()
    np.savez(content, **arrays)
    try:
        write_whole(path, content.getvalue())
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
