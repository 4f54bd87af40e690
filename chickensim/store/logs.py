"""The files in which bots' logs are kept."""

import contextlib
import hashlib
import re
from collections.abc import Collection
from pathlib import Path

from chickensim.store.run_folder import MANIFEST, RunFolder
from chickensim.text.escaping import printable_lines
from chickensim.text.files import write_whole
from chickensim.workers.logs import Logs, capped

LOGS = "logs"

_PLAIN_NAME = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)\b)\w[\w. -]{0,59}", re.IGNORECASE)


def file_stem(name: str, taken: Collection[str] = ()) -> str:
    """A bot's name as any system takes it for a file, and unlike those `taken` even where case is ignored."""
    if _PLAIN_NAME.fullmatch(name) and name.casefold() not in map(str.casefold, taken):
        return name
    mark = hashlib.sha256(name.encode(errors="backslashreplace")).hexdigest()[:8]
    return f"{re.sub(r'[^A-Za-z0-9_]+', '_', name)[:50]}-{mark}"


def read_log(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""


def write_log(path: Path, text: str) -> None:
    """With control characters spelled out, so that it is safe to show in a terminal. No failure here loses a run."""
    with contextlib.suppress(OSError):
        write_whole(path, capped(printable_lines(text.expandtabs())).encode())


def save_logs(folder: RunFolder, logs: Logs) -> None:
    """Write a run's logs, unless it never began."""
    stems: list[str] = []
    for name, text in sorted(logs.texts().items()) if (folder.path / MANIFEST).exists() else ():
        stems.append(file_stem(name, stems))
        write_log(folder.path / LOGS / f"{stems[-1]}.log", text)
