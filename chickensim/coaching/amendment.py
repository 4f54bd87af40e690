"""The bots that the coach makes and plays. Their files are only in memory."""

import dataclasses
import keyword
import pickle
import sys
from pathlib import Path

from chickensim.coaching.paste import Base, counting_source, paste_for
from chickensim.coaching.tips import Weights
from chickensim.jobs.entrants import prepare_all
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.source import BotSource, is_shipped
from chickensim.roster.spec import BotSpec
from chickensim.rules import Rules
from chickensim.workers.pool import Pool

Amendment = Weights
AMENDED_MARK = " (amended)"

_UNPICKLING = """\
import pickle
from chickensim.roster.loader import load
loaded = load(pickle.loads({source!r}))
{entry} = loaded.strategy
"""


def prepare_amended(pool: Pool, base: Base, amendment: Amendment, rules: Rules) -> PreparedBot:
    """The bot with its paste. Other weights for the same tips need no other compile: see `with_weights`."""
    bot, source = base.bot, base.bot.source
    path, files = source.path, dict(source.files)
    if source.pickled:
        path, files = str(Path(source.working_folder, "_amended.py")), {}
        # The amended bot is as isolated as this one, so by the time that it loads this it is in the sandbox.
        unconfined = pickle.dumps(dataclasses.replace(source, isolated=False))
        head = _UNPICKLING.format(source=unconfined, entry=base.entry).encode()
    elif is_shipped(source):
        path = str(Path(path).with_name("_amended.py"))
        head = f"from {shipped_module(bot)} import {base.entry}\n".encode()
    else:
        head = base.source
    files[path] = head + paste_for(base, amendment, is_hurried=not bot.compiled).encode()
    shown = str(Path(source.shown).with_name(f"{Path(source.shown).stem}{AMENDED_MARK}.py"))
    amended = dataclasses.replace(source, path=path, shown=shown, files=files, pickled=b"")
    return prepare_all(pool, [BotSpec(bot.name + AMENDED_MARK, "", amended)], rules, plain=not bot.compiled)[0]


def with_weights(base: Base, amended: PreparedBot, amendment: Amendment) -> PreparedBot:
    """One version of an amended bot. Its other tips have no weight."""
    own = {} if base.is_replaced else base.bot.parameters
    weights = {base.parameter(tip): float(weight) for tip, weight in amendment.items()}
    return dataclasses.replace(amended, parameters={**dict.fromkeys(amended.defaults, 0.0), **own, **weights})


def prepare_counter(pool: Pool, base: Base, rules: Rules, slip: float = 0.0) -> PreparedBot:
    """A fast bot that plays by the base's habits alone, or with the chance `slip` at random."""
    own = base.bot.source
    path = str(Path(own.working_folder, "_counter.py"))
    files = {path: counting_source(base, base.habits, slip).encode()}
    source = BotSource(path, "counter.py", own.working_folder, own.shipped_folder, files)
    return prepare_all(pool, [BotSpec("the coach's counter", "", source)], rules)[0]


def shipped_module(bot: PreparedBot) -> str:
    """Its full name, or nothing for a bot that does not ship with chickensim."""
    path, shipped = Path(bot.source.path), Path(bot.source.shipped_folder)
    # In a sandbox, the user's own bots in that folder cannot be read.
    is_there = is_shipped(bot.source) if bot.source.isolated else path.is_relative_to(shipped)
    if not is_there or module_name(bot) != path.stem:
        return ""
    return ".".join(["chickensim.bots", *path.relative_to(shipped).with_suffix("").parts])


def module_name(bot: PreparedBot) -> str:
    """The name by which a file beside the bot's can import it. If that is not the file's own, it needs a copy."""
    path = Path(bot.source.path)
    is_taken = path.stem in {*sys.stdlib_module_names, "chickensim", "numpy"} or keyword.iskeyword(path.stem)
    if path.suffix == ".py" and path.stem.isascii() and path.stem.isidentifier() and not is_taken:
        return path.stem
    return "_" + "".join(letter if letter.isascii() and letter.isalnum() else "_" for letter in path.stem)
