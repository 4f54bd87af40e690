"""In a worker: the steps that `check` puts a bot through. Each roster has the one entrant, in every seat."""

import contextlib
import dataclasses
import itertools
import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from time import perf_counter, process_time

from chickensim.bot.position_text import position_text
from chickensim.bot.view import view_of
from chickensim.engine.driver import answer, choices, rounds
from chickensim.engine.table import Table
from chickensim.jobs.qualifying import too_slow
from chickensim.players.asking import ask, compiled_move, tell_round_over
from chickensim.players.player import Player, playing
from chickensim.players.preparation import new_player, player_of, players_of
from chickensim.players.supervised_table import supervised_table
from chickensim.players.trial import difference_from_plain, parity_of
from chickensim.roster.roster import Roster
from chickensim.tiles import Move
from chickensim.workbench.clocks import Clocks
from chickensim.workers import bot_limits, heartbeat
from chickensim.workers.logs import unheard

# A quick bot gets the whole count of work. A slow one gets what fits the time, and the report says how much that was.
_GAMES = 3
_SECONDS_A_TABLE = 0.3
_SECONDS_A_PASS = 1.0
_KEPT_POSITIONS = 300
_TIMINGS = 3

_TEN_YEARS = 3e8
_OTHER_CAUSES = "It has randomness of its own, or keeps something outside its process"


@dataclass
class SelfPlay:
    moves: int = 0
    seconds: float = 0.0  # spent in the bot
    positions: list[bytes] = field(default_factory=list)


@dataclass(frozen=True)
class Agreement:
    positions: int
    difference: str = ""
    share_handed_back: float = 0.0
    why_handed_back: str = ""


def obstacle_to_compiling(roster: Roster) -> str:
    return player_of(dataclasses.replace(roster.entrants[0], compiled=True), roster.rules).obstacle


def play_alone(roster: Roster, keep_positions: bool) -> SelfPlay:
    """Play a few games, or as much as time allows. Raises FaultError."""
    (player,), table, play = players_of(roster), supervised_table(roster), SelfPlay()
    deadline = perf_counter() + (_SECONDS_A_PASS if keep_positions else _SECONDS_A_TABLE)
    with playing([player]), unheard():
        for _ in _choices_of_games(roster, table, player):
            if keep_positions and len(play.positions) < _KEPT_POSITIONS:
                play.positions.append(bytes(table))
            began = perf_counter()
            move = ask(player, table, roster)
            play.moves, play.seconds = play.moves + 1, play.seconds + perf_counter() - began
            answer(table, move._key)
            if perf_counter() > deadline:
                break
    return play


def keep_to_mean_time(roster: Roster) -> None:
    """For a bot in this process, which has no clock of its own. Raises SlowBotError if each of a few tries is too slow.

    Only its computing counts, since sleep cannot be told here from waiting for a busy core.
    """
    least = math.inf
    for _ in range(_TIMINGS):
        began = process_time()
        play = play_alone(roster, True)
        least = min(least, min(play.seconds, process_time() - began) / max(play.moves, 1))
        if least <= bot_limits.current.mean_move_seconds:
            return
    raise too_slow(roster.entrants[0], least)


def compare_with_plain(roster: Roster, positions: Sequence[bytes]) -> Agreement:
    """The trial that a tournament makes, and then the games of these positions, with no budget but of time."""
    (player,), table = players_of(roster), supervised_table(roster)
    parity = parity_of(player, roster.rules)
    compared, deadline = 0, perf_counter() + _SECONDS_A_PASS
    with playing([player]), unheard(), heartbeat.doing(heartbeat.PLAYING):
        for seat in itertools.islice(_choices_of_games(roster, table, player), len(positions)):
            saved, stream_before = bytes(table), table.streams[seat].position
            heartbeat.current.changes += 1
            if move := compiled_move(player, table):
                if difference := difference_from_plain(player, table, move, stream_before, None):
                    return Agreement(compared, _at(roster, saved, difference))
                compared += 1
            answer(table, (move or ask(player, table, roster))._key)
            if perf_counter() > deadline:
                break
    share = parity.handed_back / max(parity.positions + parity.handed_back, 1)
    return Agreement(parity.positions + compared, parity.difference, share, parity.why_handed_back)


def compare_with_itself(roster: Roster, positions: Sequence[bytes]) -> Agreement:
    """Play the games of these positions again, twice with one newly loaded copy and then with two others.

    Every question has the same random stream as the first time, and another time on the clock.
    """
    clocks, chance = Clocks(), random.Random(0)

    def answers(player: Player) -> Iterator[Move]:
        table = supervised_table(roster)
        with playing([player]):
            for _ in _choices_of_games(roster, table, player):
                clocks.ahead = chance.uniform(0, _TEN_YEARS)
                move = ask(player, table, roster)
                yield move
                answer(table, move._key)

    def first_answers(player: Player, count: int, deadline: float = math.inf) -> list[Move]:
        moves: list[Move] = []
        with contextlib.closing(answers(player)) as in_order:  # type: ignore[type-var]
            for move in itertools.islice(in_order, count):
                moves.append(move)
                if perf_counter() > deadline and len(moves) > 1:
                    break
        return moves

    def newly_loaded() -> Player:
        clocks.ahead = chance.uniform(0, _TEN_YEARS)
        return new_player(roster.entrants[0], roster.rules)

    with clocks.installed(), unheard():
        player = newly_loaded()
        first = first_answers(player, len(positions), perf_counter() + _SECONDS_A_PASS / 2)
        for asked in (player, newly_loaded(), newly_loaded()):
            for saved, before, move in zip(positions, first, first_answers(asked, len(first)), strict=False):
                if move != before:
                    cause = "It reads the clock" if clocks.were_read else _OTHER_CAUSES
                    what = f"it played {before} and later {move} in one position. {cause}.\nDraw on view.random()."
                    return Agreement(len(first), _at(roster, saved, what))
    return Agreement(len(first))


def _choices_of_games(roster: Roster, table: Table, player: Player) -> Iterator[int]:
    player.forget_games()
    for deal in range(_GAMES):
        for _ in rounds(table, roster.seed, deal):
            yield from choices(table)
            tell_round_over([player], table, roster)


def _at(roster: Roster, saved: bytes, what: str) -> str:
    table = supervised_table(roster, saved)
    return f"{what}\n{position_text(view_of(table, table.seat))}"
