"""In a worker: the players. Each bot is loaded, compiled and tried once, and kept ready."""

import contextlib
import dataclasses
import functools
import json
from collections.abc import Iterator
from pathlib import Path

from chickensim.compiler import NativeFunction, cache, digest, native_function
from chickensim.engine.batch import Batch, play_batch
from chickensim.engine.codes import mask_words
from chickensim.errors import InputError
from chickensim.faults.fault import Fault, FaultError, advice_on, describe_error
from chickensim.limits import MAX_BOT_BYTES, MAX_BOTS
from chickensim.roster.files_read import files_read
from chickensim.roster.loader import LoadedBot, load
from chickensim.roster.parameters import apply_settings, defaults_of
from chickensim.roster.parity import MOST_POSITIONS, Parity, check_parity
from chickensim.roster.player import Player, place_of
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.roster import Roster
from chickensim.roster.source import BotSource, UnfitBot, own_folders, syntax_error
from chickensim.roster.spec import BotSpec
from chickensim.rules import Rules
from chickensim.text.progress import note
from chickensim.tournament.hosted import prepare_isolated
from chickensim.tournament.programs import prepare_program
from chickensim.tournament.remote import RemotePlayer
from chickensim.workers import heartbeat, logs

HOW_TO_REMEMBER = (
    "Read the round's past from view.history, or keep it in a `class Bot`, which is made anew for each game."
)

_SHORT_TRIAL_POSITIONS = 20
_MOST_RESTING_PROCESSES = 64

_players: dict[object, Player] = {}


def native_engine(rules: Rules) -> NativeFunction:
    return native_function(play_batch, Batch, mask_words(rules), lambda: _say_compiling("the engine"))


def prepare_engine(rules: Rules) -> None:
    native_engine(rules)


def prepare_bot(spec: BotSpec, rules: Rules, plain: bool = False, trial: bool = True) -> PreparedBot:
    """Load a bot, and compile it unless `plain`. Only with `trial` is it asked for moves.

    Raises InputError or FaultError.
    """
    if spec.source.is_program:
        return prepare_program(spec)
    if spec.source.isolated:
        return prepare_isolated(spec, rules, plain, trial)
    loaded = _load(spec.name, spec.source, 0)
    source = dataclasses.replace(spec.source, files={**spec.source.files} or loaded.files)
    try:
        defaults = defaults_of(loaded.strategy, source.shown)
    except InputError as error:
        raise UnfitBot(str(error)) from None
    parameters = apply_settings(defaults, spec.settings, source.shown)
    entrant = PreparedBot(spec.name, spec.argument, source, loaded.description, defaults, parameters, compiled=False)

    player = Player(loaded, parameters)
    parity = Parity(0)
    if not plain:
        _compile(player, entrant, rules)
        if player.native and trial:
            # Other values share the machine code, and there may be hundreds of them.
            parity = parity_of(player, rules, MOST_POSITIONS if parameters == defaults else _SHORT_TRIAL_POSITIONS)
        why_plain = player.obstacle or _why_not_to_use(player, parity)
        entrant = dataclasses.replace(entrant, compiled=not why_plain, why_plain=why_plain)
    if trial and (parity.handed_back or not entrant.compiled):
        # The trials may leave state behind, which another worker's copy would not have, so this one is not kept.
        entrant = entrant if spec.source.files else _after_plain_trial(entrant, loaded, rules)
    elif entrant.compiled or not player.compilation:
        _keep(entrant, rules, player)
    if sum(map(len, entrant.source.files.values())) > MAX_BOT_BYTES:
        raise UnfitBot(
            f"the files of {entrant.name} come to more than {MAX_BOT_BYTES // 2**20} MB, the limit for a bot."
        )
    return entrant


def player_of(entrant: PreparedBot, rules: Rules, index: int = 0) -> Player:
    """A prepared bot's player. `index` is its place in the roster, by which the supervisor knows it."""
    player = _players.pop(_key(entrant, rules), None) or new_player(entrant, rules, index)
    _keep(entrant, rules, player)
    return player


def new_player(entrant: PreparedBot, rules: Rules, index: int = 0) -> Player:
    """A player with a copy of the bot's modules that nobody else has."""
    if entrant.source.is_remote:
        return RemotePlayer(entrant, rules)
    player = Player(_load(entrant.name, entrant.source, index), entrant.parameters)
    if entrant.compiled:
        _compile(player, entrant, rules, index)
    return player


@functools.lru_cache(maxsize=1)
def players_of(roster: Roster) -> list[Player]:
    """A roster's players. Others are let go, but for the isolated ones that played last, which are slow to start."""
    wanted, resting = {_key(entrant, roster.rules) for entrant in roster.entrants}, 0
    for key in [key for key in reversed(_players) if key not in wanted]:
        player = _players[key]
        resting += len(player.processes) if isinstance(player, RemotePlayer) else 0
        if not (isinstance(player, RemotePlayer) and player.can_rest and resting <= _MOST_RESTING_PROCESSES):
            _players.pop(key).close()
    return [player_of(entrant, roster.rules, index) for index, entrant in enumerate(roster.entrants)]


def parity_of(player: Player, rules: Rules, positions: int = MOST_POSITIONS) -> Parity:
    """The outcome of a compiled player's trial, which is kept in the cache."""
    assert player.compilation
    key = digest("parity", player.compilation.key, player.compilation.place, rules, dict(player.parameters), positions)
    if stored := cache.get(key):
        return Parity(*json.loads(stored))
    with _trial():
        parity = check_parity(player, rules, positions)
    cache.put(key, json.dumps(dataclasses.astuple(parity)).encode())
    return parity


def _key(entrant: PreparedBot, rules: Rules) -> object:
    """What a player may be used again for. A memo that it has filled would be wrong for any other entry or rules."""
    source, parameters = entrant.source, tuple(entrant.parameters.items())
    return source.digest, source.isolated, entrant.name, parameters, entrant.compiled, rules


def _keep(entrant: PreparedBot, rules: Rules, player: Player) -> None:
    _players[_key(entrant, rules)] = player
    if len(_players) > MAX_BOTS + 1:
        _players.pop(next(iter(_players))).close()


def _compile(player: Player, entrant: PreparedBot, rules: Rules, index: int = 0) -> None:
    with heartbeat.doing(heartbeat.IMPORTING, index):
        player.find_what_to_compile(rules)
    player.compile(rules, lambda: _say_compiling(entrant.name))


def _why_not_to_use(player: Player, parity: Parity) -> str:
    """Why a bot that has compiled is to play as plain Python all the same, if it is."""
    if parity.difference and player.compilation:
        return f"{player.compilation.place}: {parity.difference}"
    return parity.why_handed_back if parity.handed_back > parity.positions else ""


@contextlib.contextmanager
def _trial() -> Iterator[None]:
    with heartbeat.doing(heartbeat.CHECKING), contextlib.redirect_stdout(None):
        yield


def _after_plain_trial(entrant: PreparedBot, loaded: LoadedBot, rules: Rules) -> PreparedBot:
    """The bot with any files that it reads as it plays. It is warned of if it keeps state."""
    source = entrant.source
    with files_read(own_folders(source)) as paths, logs.logging_for(lambda: entrant.name), _trial():
        difference = check_parity(Player(loaded, entrant.parameters), rules, _SHORT_TRIAL_POSITIONS).difference
    if difference:
        note(
            f"Warning: {entrant.name} keeps state or reads the clock: it gave two answers to one position. So this run "
            f"cannot be repeated, and its intervals may be wrong. {HOW_TO_REMEMBER}"
        )
    if not paths:
        return entrant
    files = {str(path): Path(path).read_bytes() for path in paths} | dict(source.files)
    return dataclasses.replace(entrant, source=dataclasses.replace(source, files=files, reads_while_playing=True))


def _load(name: str, source: BotSource, index: int) -> LoadedBot:
    try:
        with heartbeat.doing(heartbeat.IMPORTING, index), logs.logging_for(lambda: name):
            return load(source)
    except InputError as error:
        raise UnfitBot(str(error)) from None
    except SyntaxError as error:
        raise UnfitBot(str(syntax_error(error, source.shown))) from None
    except BaseException as error:
        folder = Path(source.shown).parent
        place = place_of(error, lambda file: file == source.shown or (Path(file).parent == folder and file[0] != "<"))
        raise FaultError(
            Fault(name, f"{describe_error(error)}, while it was imported{advice_on(error, source)}", place)
        ) from None


def _say_compiling(what: str) -> None:
    note(f"Compiling {what}...")
