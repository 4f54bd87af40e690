"""One network's training: its recipe, one step, and its checkpoint."""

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


class Lesson(Protocol):
    network: Any  # the NamedTuple of matrices that a bot loads
    weights: tuple[np.ndarray, ...]  # all that learn, which may be more

    def gradients(self, seed: int, progress: float) -> tuple[np.ndarray, ...]:
        """For each of `weights`, from fresh rounds. Progress goes from 0 to 1."""


@dataclasses.dataclass(frozen=True)
class Recipe:
    seed: int
    steps: int
    rate: float
    champion: str = ""  # a digest of the weights that play the rounds, where those are fixed


class Learner:
    def __init__(self, new_lesson: Callable[[np.random.Generator], Lesson], recipe: Recipe) -> None:
        # Having freed one large block, glibc keeps smaller ones for reuse. Otherwise a third of a step is page faults.
        np.empty(30 << 20, np.uint8)
        self.recipe = recipe
        self.steps_done = 0
        self.lesson = new_lesson(np.random.default_rng([recipe.seed, 0]))
        self._moments = [new_moments(weights) for weights in self.lesson.weights]

    def step(self) -> None:
        """Play fresh rounds and learn from them once. They depend on nothing but the weights, the seed and the step."""
        recipe, step = self.recipe, self.steps_done + 1
        progress = self.steps_done / recipe.steps
        # Far from any seed that a person would type, so that no measurement meets a deal from training.
        deal_seed = int(np.random.default_rng([recipe.seed, step]).integers(1 << 61, 1 << 62))
        gradients = self.lesson.gradients(deal_seed, progress)
        rate = recipe.rate * min(step / 20, 1, 1.3 * (1 - progress) + 0.01)
        for weights, gradient, moments in zip(self.lesson.weights, gradients, self._moments, strict=True):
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
        arrays = (*self.lesson.weights, *(array for moments in self._moments for array in moments))
        return {f"array{index}": array for index, array in enumerate(arrays)}


def save_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    content = io.BytesIO()
    np.savez(content, **arrays)
    try:
        write_whole(path, content.getvalue())
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
