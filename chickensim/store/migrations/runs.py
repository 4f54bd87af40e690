"""Brings a run of 0.1.0 up to date."""

import pickletools
from typing import Any

from chickensim.roster.shipped_imports import with_shipped_files
from chickensim.roster.source import BotSource
from chickensim.store.migrations.shipped_bots import released_files

# `shipped` is None where the run did not save the shipped files that the bot calls. See `with_released_files`.
_BOT_DEFAULTS = {"is_program": False, "isolated": False, "shipped": None}
_CHAMPION = "chickensim.bots.champion"


def upgrade_manifest(manifest: dict[str, Any]) -> dict[str, Any]:
    """The content of `manifest.json`, with the keys that 0.1.0 lacked or left out at their defaults."""
    upgraded = {"rules_name": "", **manifest}
    if manifest.get("bots"):
        upgraded["bots"] = [_BOT_DEFAULTS | bot for bot in manifest["bots"]]
    if manifest.get("against"):
        upgraded["against"] = _BOT_DEFAULTS | manifest["against"]
    return upgraded


def with_released_files(source: BotSource) -> BotSource:
    """A function or an isolated bot with the shipped files that it called in 0.1.0, which did not save them."""
    if not (source.pickled or source.isolated):
        return source
    files = released_files()
    # The first release's champion is the second's generalist. The second pickled its own champion whole, so a pickle
    # that looks the champion up by name is from the first.
    if _CHAMPION.encode() in source.pickled and _looks_up_the_champion(source.pickled):
        files = files | {"champion.py": files["_generalist.py"]}
    return with_shipped_files(source, files)


def _looks_up_the_champion(pickled: bytes) -> bool:
    """Whether loading a pickle imports the champion's module. Its instructions are only read, and not carried out."""
    steps: list[object] = []  # the value that each instruction pushes, or else the instruction's name
    memo: dict[object, object] = {}
    for opcode, argument, _ in pickletools.genops(pickled):
        if opcode.name == "MEMOIZE":
            memo[len(memo)] = steps[-1]
        elif opcode.name.endswith("BINGET"):
            steps.append(memo[argument])
        elif opcode.name != "FRAME":
            steps.append(opcode.name if argument is None else argument)
    # A name in a module is `module, name, STACK_GLOBAL`. A whole module is a call with one argument, its name.
    return any(
        first == _CHAMPION and (third == "STACK_GLOBAL" or (second, third) == ("TUPLE1", "REDUCE"))
        for first, second, third in zip(steps, steps[1:], steps[2:], strict=False)
    )
