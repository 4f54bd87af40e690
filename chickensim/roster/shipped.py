"""The bots that come with chickensim. In a clone they lie in `bots/`, where users keep their own too."""

import importlib.util
import sys
from importlib.machinery import ModuleSpec
from pathlib import Path

SHIPPED_PACKAGE = "chickensim.bots"

# All that isolated bots may read of that folder. A test holds this to the repository.
SHIPPED_FILES = frozenset(
    """
    __init__.py py.typed _dense.py _evidence.py _features.py _graph.py _network.py _observation.py
    blocker.py champion.py double_guard.py doubles_first.py heaviest.py kitchen_table.py long_suit.py random_move.py
    tuned.py variety.py crowd.npz duel.npz
    search/__init__.py search/_belief.py search/_endgame.py search/_greed.py search/_value.py search/master.py
    search/rollout.py search/belief.npz
    """.split()  # noqa: SIM905
)


def shipped_folder() -> Path:
    spec = importlib.util.find_spec(SHIPPED_PACKAGE)
    assert spec and spec.origin
    return Path(spec.origin).resolve().parent


def shipped_bots() -> dict[str, Path]:
    """The file of each bot in that folder, by its name, such as `heaviest` or `search/rollout`."""
    folder = shipped_folder()
    paths = [*sorted(folder.glob("[!_.]*.py")), *sorted(folder.glob("*/[!_.]*.py"))]
    return {path.relative_to(folder).with_suffix("").as_posix(): path for path in paths}


def module_of(name: str) -> str:
    """The module in a shipped file, given its path within that folder, such as `search/rollout.py`."""
    return f"{SHIPPED_PACKAGE}/{name}".removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def is_shipped_file(path: Path, folder: Path) -> bool:
    """Whether it is one of ours in that folder of shipped bots, and not a user's that lies among them."""
    return path.is_relative_to(folder) and path.relative_to(folder).as_posix() in SHIPPED_FILES


class ShippedFinder:
    """Finds the shipped modules of one folder without listing it, which a confined process may not do."""

    _shipped: Path

    def __init__(self, path: str) -> None:
        """As a hook in `sys.path_hooks`, it raises ImportError to pass on a folder that is not its own."""
        self._folder = Path(path).resolve()
        if not is_shipped_file(self._folder / "__init__.py", self._shipped):
            raise ImportError

    @classmethod
    def install(cls) -> None:
        cls._shipped = shipped_folder()
        sys.path_hooks.insert(0, cls)

    def find_spec(self, name: str, target: object = None) -> ModuleSpec | None:
        stem = name.rpartition(".")[2]
        files = (self._folder / stem / "__init__.py", self._folder / f"{stem}.py")
        found = [file for file in files if is_shipped_file(file, self._shipped)]
        return importlib.util.spec_from_file_location(name, found[0]) if found else None
