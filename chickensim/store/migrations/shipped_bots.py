"""The shipped bots as 0.1.0 had them, for stored data that names them but has no copy of its own.

`bots-0.1.0.zip` is the folder `bots/` of commit 9de5a7e, and must never change. Because of it, today's bots may be
retrained, rewritten or deleted, and no saved run is affected.
"""

import dataclasses
import functools
import hashlib
import zipfile
from pathlib import Path

from chickensim.roster.source import BotSource

# The files that have been edited since, but make the same moves, each with the SHA-256 of what it holds today. A
# further edit takes a file off this list, until its new hash is put here. Do that only if no move has changed.
_SAME_MOVES = {
    "_dense.py": "a1196754a4427e366319ace74f882157d8ad5b7bcea1de7ea89e46d6d0ebb875",
    "_evidence.py": "ebad86fcd336dab5ef4e80679329a806b2ea73d646e369ee7799af0ecbb38fa2",
    "_features.py": "f0fd6dfd95544e747dd1d2ce09191cb9271a420a2ca293a6d7ae7d29c69044d1",
    "_generalist.py": "d98a54a0ffddf0f76396450f59c7b3d95006366dc69acce39ff23f80a59c67e1",
    "_network.py": "40494e4d543e9f0a5a6dfb7f13446604103d62ee0171ec8d7ed8ffb1f96c42f8",
    "_observation.py": "d17b064356e583c219c4ed680b18f99b385197bce5e2e7baec345da637353a8f",
    "champion.py": "9bf597b0cb66ad7b4c028ff7f9e323f6b9f00244484e85701db0b8548a1dc3dc",
    "search/_belief_net.py": "c723eaf0916ae67e0dafb2b711f028c342c7ce2733d8718700bd6ac7eda79429",
    "search/_greed.py": "2d58eeb3a4c3a853d3368dfcee354dc6517588d393c61d00da78414846ec8b58",
    "search/_pooling.py": "51d5e46a57c7712eee645bfbd5eebc36b32f7256d05618e1ba0333f0f394268f",
    "search/master.py": "0061b806177569c69abf267ec5bceb7cb6fb9caebdd1836aa225f4de0d5e9eca",
}


@functools.cache
def released_files() -> dict[str, bytes]:
    """The contents of each file, by its path within `bots/`."""
    with zipfile.ZipFile(Path(__file__).with_name("bots-0.1.0.zip")) as archive:
        return {entry.filename: archive.read(entry) for entry in archive.infolist() if not entry.is_dir()}


def as_released(content: bytes) -> bytes:
    """A file as 0.1.0 had it, if it is a shipped one that has been edited to no effect on play. Any other is unchanged.

    Studies, leagues and checkpoints know a bot by a hash of its files. With a hash of this instead, they keep what the
    bot has played.
    """
    sha256 = hashlib.sha256(content).hexdigest()
    return next((released_files()[name] for name, edited in _SAME_MOVES.items() if edited == sha256), content)


def is_as_released(content: bytes) -> bool:
    """Whether a file is one that 0.1.0 shipped, or makes the same moves as one. Git may have changed its line ends."""
    return any(as_released(each) in released_files().values() for each in (content, content.replace(b"\r\n", b"\n")))


def source_as_released(source: BotSource) -> BotSource:
    """A bot's source with `as_released` applied to each of its files. It is for hashing, and not for loading."""
    files, shipped = ({path: as_released(each[path]) for path in each} for each in (source.files, source.shipped))
    return dataclasses.replace(source, files=files, shipped=shipped)
