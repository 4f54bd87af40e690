"""The shipped bots as 0.1.0 had them, for stored data that names them but has no copy of its own.

`bots-0.1.0.zip` is the folder `bots/` of commit 9de5a7e, and must never change. Because of it, today's bots may be
retrained, rewritten or deleted, and no run, study, league or training of that release is affected.
"""

import dataclasses
import functools
import zipfile
from pathlib import Path

from chickensim.roster.shipped_imports import with_shipped_files
from chickensim.roster.source import BotSource
from chickensim.roster.spec import BotSpec


@functools.cache
def released_files() -> dict[str, bytes]:
    """The contents of each file, by its path within `bots/`."""
    with zipfile.ZipFile(Path(__file__).with_name("bots-0.1.0.zip")) as archive:
        return {entry.filename: archive.read(entry) for entry in archive.infolist() if not entry.is_dir()}


def is_as_released(content: bytes) -> bool:
    """Whether a file is one that 0.1.0 shipped. Git may have changed its line ends."""
    return any(each in released_files().values() for each in (content, content.replace(b"\r\n", b"\n")))


def as_released(spec: BotSpec) -> BotSpec:
    """A bot that is, or calls, the shipped bots of 0.1.0 in place of today's."""
    return dataclasses.replace(spec, source=with_shipped_files(spec.source, released_files()))


def with_shipped_among_files(source: BotSource) -> BotSource:
    """The source of such a bot as 0.1.0 would have found it, on loading it. It is for hashing, and not for loading."""
    if source.pickled or source.isolated:
        return source
    folder = Path(source.shipped_folder)
    shipped = {str(folder / name): content for name, content in source.shipped.items() if name != "__init__.py"}
    return dataclasses.replace(source, files={**source.files, **shipped}, shipped={})
