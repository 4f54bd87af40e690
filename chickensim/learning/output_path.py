"""The check of `--out`, made before any work is done."""

import os
from pathlib import Path

from chickensim.errors import InputError, shown


def output_path(out: object, suffix: str) -> Path:
    """The path of the file to write, whose folder is made if need be."""
    if not isinstance(out, str | os.PathLike) or Path(out).suffix.lower() != suffix:
        given = os.fspath(out) if isinstance(out, os.PathLike) else out
        raise InputError(f"--out must name a {suffix} file, not {shown(given)}.")
    path = Path(out).expanduser()
    try:
        if path.is_dir():
            raise InputError(f"--out must name a file, but {path} is a folder.")
        path.parent.mkdir(parents=True, exist_ok=True)
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be written: {getattr(error, 'strerror', None) or error}.") from None
    return path
