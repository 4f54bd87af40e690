"""Prepares a bot of any kind, and keeps its player ready for as long as this worker has use for it."""

import functools
from collections.abc import Callable
from typing import TypeVar

from chickensim.limits import MAX_BOTS
from chickensim.players.external.external_player import ExternalPlayer
from chickensim.players.external.program import prepare_program
from chickensim.players.external.sandbox_client import prepare_isolated, run_in_sandbox
from chickensim.players.loading import load_player, prepare_python_bot
from chickensim.players.player import Player
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.roster import Roster
from chickensim.roster.spec import BotSpec
from chickensim.rules import Rules

T = TypeVar("T")

_MOST_RESTING_PROCESSES = 64

_players: dict[object, Player] = {}


def prepare_bot(spec: BotSpec, rules: Rules, plain: bool = False, trial: bool = True) -> PreparedBot:
    """Load a bot, and compile it unless `plain`. Only with `trial` is it asked for moves.

    Raises InputError or FaultError.
    """
    if spec.source.is_program:
        return prepare_program(spec)
    if spec.source.isolated:
        return prepare_isolated(spec, rules, plain, trial)
    entrant, player = prepare_python_bot(spec, rules, plain, trial)
    if player:
        _keep(entrant, rules, player)
    return entrant


def new_player(entrant: PreparedBot, rules: Rules, index: int = 0) -> Player:
    """A player that shares nothing with any other."""
    return ExternalPlayer(entrant, rules) if entrant.source.is_external else load_player(entrant, rules, index)


def player_of(entrant: PreparedBot, rules: Rules, index: int = 0) -> Player:
    """A prepared bot's player. `index` is its place in the roster, by which the supervisor knows it."""
    player = _players.pop(_key(entrant, rules), None) or new_player(entrant, rules, index)
    _keep(entrant, rules, player)
    return player


@functools.lru_cache(maxsize=1)
def players_of(roster: Roster) -> list[Player]:
    """A roster's players. Others are let go, but for the isolated ones that played last, which are slow to start."""
    wanted, resting = {_key(entrant, roster.rules) for entrant in roster.entrants}, 0
    for key in [key for key in reversed(_players) if key not in wanted]:
        player = _players[key]
        resting += len(player.processes) if isinstance(player, ExternalPlayer) else 0
        if not (isinstance(player, ExternalPlayer) and player.can_rest and resting <= _MOST_RESTING_PROCESSES):
            _players.pop(key).close()
    return [player_of(entrant, roster.rules, index) for index, entrant in enumerate(roster.entrants)]


def run_beside_the_bot(roster: Roster, task: Callable[..., T], *args: object) -> T:
    """`task(roster, *args)`, for a task that needs the Python of the roster's one bot at hand.

    For an isolated bot it runs in a sandbox. The bot then learns the roster's seed, and could forge the result.
    """
    source = roster.entrants[0].source
    return run_in_sandbox(roster, task, *args) if source.isolated and not source.is_program else task(roster, *args)


def _key(entrant: PreparedBot, rules: Rules) -> object:
    """What a player may be used again for. Each entry has a copy of its own."""
    source, parameters = entrant.source, tuple(entrant.parameters.items())
    return source.digest, source.isolated, entrant.name, parameters, entrant.compiled, rules


def _keep(entrant: PreparedBot, rules: Rules, player: Player) -> None:
    _players[_key(entrant, rules)] = player
    if len(_players) > MAX_BOTS + 1:
        _players.pop(next(iter(_players))).close()
