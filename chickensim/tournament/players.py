"""In a worker: the players. Each bot is loaded, compiled and tried once, and kept ready."""

import contextlib
import dataclasses
import functools
import json
from collections.abc import Iterator
from pathlib import Path

from chickensim.compiler import Compilation, NativeFunction, cache, digest, native_function
from chickensim.engine.batch import Batch, play_batch
from chickensim.engine.codes import mask_words
from chickensim.errors import InputError
from chickensim.faults.fault import Fault, FaultError, describe_error
from chickensim.limits import MAX_BOT_BYTES
from chickensim.roster.files_read import files_read
from chickensim.roster.loader import LoadedBot, load
from chickensim.roster.parameters import apply_settings, defaults_of
from chickensim.roster.parity import Parity, check_parity
from chickensim.roster.player import Player, place_of
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.roster import Roster
from chickensim.roster.source import BotSource, own_folders, syntax_error
from chickensim.roster.spec import BotSpec
from chickensim.rules import Rules
from chickensim.text.progress import note
from chickensim.workers import heartbeat

_PLAIN_TRIAL_POSITIONS = 20

_loaded: dict[str, LoadedBot] = {}


def native_engine(rules: Rules) -> NativeFunction:
    return native_function(play_batch, Batch, mask_words(rules), lambda: _say_compiling("the engine"))


def prepare_engine(rules: Rules) -> None:
    native_engine(rules)


def prepare_bot(spec: BotSpec, rules: Rules, plain: bool = False, trial: bool = True) -> PreparedBot:
    """Load a bot, and compile it unless `plain`. Only with `trial` is it asked for moves.

    Raises InputError or FaultError.
    """
    loaded = _load(spec.name, spec.source, 0)
    source = dataclasses.replace(spec.source, files={**spec.source.files} or loaded.files)
    _loaded[source.digest] = loaded
    defaults = defaults_of(loaded.choose, source.shown)
    parameters = apply_settings(defaults, spec.settings, source.shown)
    entrant = PreparedBot(spec.name, spec.argument, source, loaded.description, defaults, parameters, compiled=False)

    if not plain:
        compilation = compilation_of(entrant, rules)
        why_plain = compilation.obstacle
        if compilation.native and trial and (difference := parity_of(entrant, rules).difference):
            why_plain = f"{compilation.place}: {difference}"
        entrant = dataclasses.replace(entrant, compiled=not why_plain, why_plain=why_plain)
    if trial and not entrant.compiled and not spec.source.files:
        entrant = _after_plain_trial(entrant, rules)
    if sum(map(len, entrant.source.files.values())) > MAX_BOT_BYTES:
        raise InputError(
            f"the files of {entrant.name} come to more than {MAX_BOT_BYTES // 2**20} MB, the limit for a bot."
        )
    return entrant


def player_of(entrant: PreparedBot, rules: Rules, index: int = 0) -> Player:
    """A prepared bot's player. `index` is its place in the roster, by which the supervisor knows it."""
    if entrant.source.digest not in _loaded:
        _loaded[entrant.source.digest] = _load(entrant.name, entrant.source, index)
    compilation = compilation_of(entrant, rules) if entrant.compiled else None
    return Player(_loaded[entrant.source.digest], entrant.parameters, compilation)


@functools.lru_cache(maxsize=1)
def players_of(roster: Roster) -> list[Player]:
    return [player_of(entrant, roster.rules, index) for index, entrant in enumerate(roster.entrants)]


def compilation_of(entrant: PreparedBot, rules: Rules) -> Compilation:
    choose = _loaded[entrant.source.digest].choose
    return Compilation(choose, entrant.parameters, mask_words(rules), lambda: _say_compiling(entrant.name))


def parity_of(entrant: PreparedBot, rules: Rules) -> Parity:
    key = digest("parity", compilation_of(entrant, rules).key, rules, dict(entrant.parameters))
    if stored := cache.get(key):
        return Parity(*json.loads(stored))
    player = player_of(dataclasses.replace(entrant, compiled=True), rules)
    with _trial():
        parity = check_parity(player, rules)
    cache.put(key, json.dumps(dataclasses.astuple(parity)).encode())
    return parity


@contextlib.contextmanager
def _trial() -> Iterator[None]:
    with heartbeat.doing(heartbeat.CHECKING), contextlib.redirect_stdout(None):
        yield


def _after_plain_trial(entrant: PreparedBot, rules: Rules) -> PreparedBot:
    """The bot with any files that it reads as it plays. It is warned of if it keeps state."""
    source = entrant.source
    with files_read(own_folders(source)) as paths, _trial():
        difference = check_parity(player_of(entrant, rules), rules, _PLAIN_TRIAL_POSITIONS).difference
    if difference:
        note(
            f"Warning: {entrant.name} keeps state or reads the clock: {difference}. So this run cannot be repeated, "
            "and its intervals may be wrong. Read the past from view.history."
        )
    # The trial may have left state behind, which another worker's copy would not have.
    del _loaded[source.digest]
    if not paths:
        return entrant
    files = {str(path): Path(path).read_bytes() for path in paths} | dict(source.files)
    return dataclasses.replace(entrant, source=dataclasses.replace(source, files=files, reads_while_playing=True))


def _load(name: str, source: BotSource, index: int) -> LoadedBot:
    try:
        with heartbeat.doing(heartbeat.IMPORTING, index):
            return load(source)
    except InputError:
        raise
    except SyntaxError as error:
        raise syntax_error(error, source.shown) from error
    except BaseException as error:
        folder = Path(source.shown).parent
        place = place_of(error, lambda file: file == source.shown or (Path(file).parent == folder and file[0] != "<"))
        raise FaultError(Fault(name, f"{describe_error(error)}, while it was imported", place)) from None


def _say_compiling(what: str) -> None:
    note(f"Compiling {what}...")
