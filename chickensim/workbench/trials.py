"""In a worker: the trials that `check` puts a bot through. Each roster has the one entrant, in every seat."""

import contextlib
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from time import perf_counter

from chickensim.bot.position_text import position_text
from chickensim.bot.view import view_of
from chickensim.engine.driver import answer, choices, rounds
from chickensim.faults.fault import Fault, FaultError, describe_error
from chickensim.roster.loader import load
from chickensim.roster.parity import difference_at
from chickensim.roster.player import Player, playing
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.roster import Roster
from chickensim.rules import Rules
from chickensim.tiles import Move
from chickensim.tournament.players import compilation_of, parity_of, player_of, players_of
from chickensim.tournament.table import ask, supervised_table, timed_ask, unheard
from chickensim.workbench.clocks import Clocks
from chickensim.workers import heartbeat

# A quick bot gets the whole count of work. A slow one gets what fits the time, and the report says how much that was.
_GAMES = 3
_SECONDS_A_TABLE = 0.3
_SECONDS_A_PASS = 1.0
_KEPT_POSITIONS = 300

_TEN_YEARS = 3e8


@dataclass
class Play:
    moves: int = 0
    seconds: float = 0.0  # spent in the bot
    positions: list[bytes] = field(default_factory=list)


@dataclass(frozen=True)
class Comparison:
    positions: int
    difference: str = ""


def obstacle_to_compiling(entrant: PreparedBot, rules: Rules) -> str:
    player_of(entrant, rules)
    return compilation_of(entrant, rules).obstacle


def play_alone(roster: Roster, keep_positions: bool) -> Play:
    """Play a few games, or as much as time allows. Raises FaultError."""
    (player,), table, play = players_of(roster), supervised_table(roster), Play()
    deadline = perf_counter() + (_SECONDS_A_PASS if keep_positions else _SECONDS_A_TABLE)
    with playing([player]), unheard():
        for _ in (seat for deal in range(_GAMES) for _ in rounds(table, roster.seed, deal) for seat in choices(table)):
            if keep_positions and len(play.positions) < _KEPT_POSITIONS:
                play.positions.append(bytes(table))
            move, seconds = timed_ask(roster, table, player)
            answer(table, move._key)
            play.moves, play.seconds = play.moves + 1, play.seconds + seconds
            if perf_counter() > deadline:
                break
    return play


def compare_with_plain(roster: Roster, positions: Sequence[bytes]) -> Comparison:
    """The check that a tournament makes, and then these positions, where a fault of the plain bot counts too."""
    parity, (player,) = parity_of(roster.entrants[0], roster.rules), players_of(roster)
    compared, deadline = 0, perf_counter() + _SECONDS_A_PASS
    with playing([player]), unheard():
        for saved in positions:
            table = supervised_table(roster, saved)
            stream_before = table.streams[table.seat].position
            try:
                move = ask(roster, table, Player(player.loaded, roster.entrants[0].parameters))
            except FaultError as error:
                return Comparison(
                    compared, _at(roster, saved, f"compiled, it plays on, but plain, {error.fault.headline}")
                )
            if difference := difference_at(player, table, move, stream_before):
                return Comparison(compared, _at(roster, saved, difference))
            compared += 1
            if perf_counter() > deadline:
                break
    return Comparison(parity.positions + compared, parity.difference)


def compare_with_itself(roster: Roster, positions: Sequence[bytes]) -> Comparison:
    """Ask in the order of play, then each position twice running, then a newly loaded copy in other orders.

    Every question has the same random stream as the first time, and another time on the clock.
    """
    clocks, chance = Clocks(), random.Random(0)

    def answers(player: Player, order: Sequence[int]) -> Iterator[tuple[int, Move]]:
        with playing([player]):
            for index in order:
                clocks.ahead = chance.uniform(0, _TEN_YEARS)
                yield index, ask(roster, supervised_table(roster, positions[index]), player)

    def newly_loaded() -> Player:
        (entrant,) = roster.entrants
        compilation = player_of(entrant, roster.rules).compilation
        clocks.ahead = chance.uniform(0, _TEN_YEARS)
        try:
            with heartbeat.doing(heartbeat.IMPORTING):
                return Player(load(entrant.source), entrant.parameters, compilation)
        except BaseException as error:
            raise FaultError(Fault(entrant.name, f"{describe_error(error)}, while it was imported again")) from None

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
                    advice = "read the past from view.history, and draw on view.random()"
                    what = f"it played {first[index]} and later {move} in one position. {cause}: {advice}"
                    return Comparison(len(first), _at(roster, positions[index], what))
    return Comparison(len(first))


def _at(roster: Roster, saved: bytes, what: str) -> str:
    table = supervised_table(roster, saved)
    return f"{what}\n{position_text(view_of(table, table.seat))}"
