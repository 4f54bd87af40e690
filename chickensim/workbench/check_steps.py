"""In a worker: the steps that `check` puts a bot through. Each roster has the one entrant, in every seat."""

import contextlib
import dataclasses
import itertools
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from time import perf_counter

from chickensim.bot.position_text import position_text
from chickensim.bot.view import view_of
from chickensim.engine.driver import answer, choices, rounds
from chickensim.engine.table import Table
from chickensim.players.asking import ask, compiled_move, tell_round_over
from chickensim.players.loading import HOW_TO_REMEMBER
from chickensim.players.player import Player, playing
from chickensim.players.preparation import new_player, player_of, players_of
from chickensim.players.supervised_table import supervised_table
from chickensim.players.trial import difference_from_plain, parity_of
from chickensim.roster.roster import Roster
from chickensim.tiles import Move
from chickensim.workbench.clocks import Clocks
from chickensim.workers import heartbeat
from chickensim.workers.logs import unheard

# A quick bot gets the whole count of work. A slow one gets what fits the time, and the report says how much that was.
_GAMES = 3
_SECONDS_A_TABLE = 0.3
_SECONDS_A_PASS = 1.0
_KEPT_POSITIONS = 300

_TEN_YEARS = 3e8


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
    player = player_of(dataclasses.replace(roster.entrants[0], compiled=True), roster.rules)
    if player.compilation and player.compilation.keeps_state and not player.is_class:
        return f"{player.obstacle}\n{HOW_TO_REMEMBER}"
    return player.obstacle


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


def compare_with_plain(roster: Roster, positions: Sequence[bytes]) -> Agreement:
    """The trial that a tournament makes, and then these positions, with no budget but of time."""
    (player,) = players_of(roster)
    parity = parity_of(player, roster.rules)
    compared, deadline = 0, perf_counter() + _SECONDS_A_PASS
    with playing([player]), unheard(), heartbeat.doing(heartbeat.PLAYING):
        for saved in itertools.takewhile(lambda _: perf_counter() < deadline, positions):
            table = supervised_table(roster, saved)
            stream_before = table.streams[table.seat].position
            heartbeat.current.changes += 1
            if move := compiled_move(player, table):
                if difference := difference_from_plain(player, table, move, stream_before, None):
                    return Agreement(compared, _at(roster, saved, difference))
                compared += 1
    share = parity.handed_back / max(parity.positions + parity.handed_back, 1)
    return Agreement(parity.positions + compared, parity.difference, share, parity.why_handed_back)


def compare_with_itself(roster: Roster, positions: Sequence[bytes]) -> Agreement:
    """Ask in the order of play, then each position twice running, then a newly loaded copy in other orders.

    Every question has the same random stream as the first time, and another time on the clock. An instance of a class
    needs its game's past, so a class is only ever asked in the order of play.
    """
    clocks, chance = Clocks(), random.Random(0)

    def answers(player: Player, order: Sequence[int]) -> Iterator[tuple[int, Move]]:
        table = supervised_table(roster)
        in_play = _choices_of_games(roster, table, player)
        with playing([player]):
            for index in range(len(set(order))) if player.is_class else order:
                clocks.ahead = chance.uniform(0, _TEN_YEARS)
                if not player.is_class:
                    supervised_table(roster, positions[index])
                elif next(in_play, None) is None:
                    return
                move = ask(player, table, roster)
                yield index, move
                answer(table, move._key)

    def newly_loaded() -> Player:
        clocks.ahead = chance.uniform(0, _TEN_YEARS)
        return new_player(roster.entrants[0], roster.rules)

    with clocks.installed(), unheard():
        player, first = newly_loaded(), []
        deadline = perf_counter() + _SECONDS_A_PASS / 2
        with contextlib.closing(answers(player, range(len(positions)))) as in_order:  # type: ignore[type-var]
            for _, move in in_order:
                first.append(move)
                if perf_counter() > deadline and len(first) > 1:
                    break
        indices = range(len(first))
        passes = [(player, sorted([*indices, *indices])), (newly_loaded(), indices[::-1])]
        passes.append((newly_loaded(), chance.sample(indices, len(indices))))
        for asked, order in passes:
            for index, move in list(answers(asked, order)):
                if move != first[index]:
                    cause = "It reads the clock" if clocks.were_read else "It keeps state, or has randomness of its own"
                    advice = f"Draw on view.random(). {HOW_TO_REMEMBER}"
                    what = f"it played {first[index]} and later {move} in one position. {cause}.\n{advice}"
                    return Agreement(len(first), _at(roster, positions[index], what))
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
