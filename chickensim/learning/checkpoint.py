"""A training's checkpoint: an `.npz` file with its settings, its progress and its networks' states."""

import io
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np

from chickensim.errors import ChickensimError, InputError
from chickensim.store.migrations.trainings import upgrade_checkpoint
from chickensim.text.files import write_whole
from chickensim.text.progress import note

FORMAT = 2
_OPTIMISERS_OWN = "moments"


class DamagedCheckpoint(InputError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is damaged, or is not a checkpoint of this training.")


class Checkpoint(NamedTuple):
    path: Path
    settings: dict[str, Any]  # what must be the same for training to go on
    progress: dict[str, Any]
    arrays: dict[str, np.ndarray]
    is_upgraded: bool  # from format 1. It then holds only a policy, which was never tried against the starting one

    def require(self, settings: Mapping[str, Any]) -> None:
        """Raises InputError unless it was begun with these settings."""
        for name, value in json.loads(json.dumps(settings)).items():
            if self.settings.get(name, value) != value:
                raise InputError(
                    f"{self.path} was begun with {name} {self.settings[name]}, not {value}. "
                    "Give the same options to go on from it, or write somewhere else."
                )

    def restored(self, like: Any) -> Any:
        """The saved state, in the shape of a fresh one."""
        fresh = _by_name(like)
        misfits = [name for name, array in fresh.items() if np.shape(self.arrays.get(name, [[[]]])) != array.shape]
        if any(_OPTIMISERS_OWN not in name.split("/") for name in misfits):
            raise DamagedCheckpoint(self.path)
        if misfits:
            note(f"{self.path} is from another version of optax, so part of the optimiser starts afresh.")
        leaves = [array if name in misfits else self.arrays[name] for name, array in fresh.items()]
        return jax.tree.unflatten(jax.tree.structure(like), leaves)


def save_checkpoint(path: Path, settings: Mapping[str, Any], progress: Mapping[str, Any], state: Any) -> None:
    about = json.dumps({"format": FORMAT, "settings": settings, "progress": progress})
    write_file(path, npz_bytes({"about": np.array(about), **_by_name(state)}))


def read_checkpoint(path: Path) -> Checkpoint:
    try:
        with np.load(path, allow_pickle=False) as file:
            arrays = dict(file)
        about = json.loads(str(arrays.pop("about")))
        if is_upgraded := about["format"] < FORMAT:
            about, arrays = upgrade_checkpoint(about, arrays)
        if about["format"] <= FORMAT:
            return Checkpoint(path, dict(about["settings"]), dict(about["progress"]), arrays, is_upgraded)
    except Exception:
        raise DamagedCheckpoint(path) from None
    raise InputError(f"{path} is from a later chickensim. Upgrade this one to go on from it.")


def npz_bytes(arrays: Mapping[str, Any]) -> bytes:
    content = io.BytesIO()
    np.savez(content, **arrays)
    return content.getvalue()


def write_file(path: Path, content: bytes) -> None:
    try:
        write_whole(path, content)
    except OSError as error:
        raise ChickensimError(f"{path} cannot be written: {error.strerror}.") from None


def _by_name(state: Any) -> dict[str, np.ndarray]:
    leaves = jax.tree_util.tree_flatten_with_path(state)[0]
    return {jax.tree_util.keystr(place, simple=True, separator="/"): np.asarray(leaf) for place, leaf in leaves}
