"""A command's seed: the one that was given, or else a new one."""

import os
import secrets

from chickensim.limits import MAX_SEED
from chickensim.players.external.confinement import require_confinement
from chickensim.text.numbers import parse_whole
from chickensim.text.progress import note

_GUESSABLE_SEEDS = 2**48


def seed_or_random(seed: object) -> int:
    return secrets.randbelow(10**6) if seed is None else parse_whole(seed, "--seed", 0, MAX_SEED)


def secret_seed(seed: object) -> int:
    """A seed for isolated bots, which could find a small one by trying each against their hand."""
    if seed is None:
        return secrets.randbelow(MAX_SEED)
    if (given := seed_or_random(seed)) < _GUESSABLE_SEEDS:
        note("Warning: a bot could guess so small a seed, and work out every deal. Leave --seed out for a secret one.")
    return given


def seed_for(seed: object, isolate: bool, kept_in: str | os.PathLike[str] | None = None) -> int:
    """The seed of a command that takes `--isolate`, and that may write the seed into the file or folder `kept_in`.

    Raises InputError if the bots cannot be isolated here, or if they could read the seed there.
    """
    if not isolate:
        return seed_or_random(seed)
    require_confinement("leave out --isolate", kept_in)
    return secret_seed(seed)
