"""The bots that come with chickensim."""

import importlib.util
from pathlib import Path


def shipped_folder() -> Path:
    spec = importlib.util.find_spec("chickensim.bots")
    assert spec and spec.origin
    return Path(spec.origin).resolve().parent


def shipped_bots() -> dict[str, Path]:
    """The file of each shipped bot, by its name, such as `heaviest` or `search/rollout`."""
    folder = shipped_folder()
    paths = [*sorted(folder.glob("[!_.]*.py")), *sorted(folder.glob("*/[!_.]*.py"))]
    return {path.relative_to(folder).with_suffix("").as_posix(): path for path in paths}
