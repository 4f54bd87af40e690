"""In a worker: the trials that `check` puts a bot through. Each job has the one entrant, in every seat."""

import contextlib
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from time import perf_counter

from chickensim.bot.position_text import position_text
from chickensim.bot.view import view_of
from chickensim.engine.deal import begin_game, deal_round
from chickensim.engine.score import close_round
from chickensim.engine.table import Table
from chickensim.faults.fault import Fault, FaultError, describe_error
from chickensim.roster.loader import load
from chickensim.roster.player import Player, playing
from chickensim.roster.prepared import PreparedBot
from chickensim.rules import Rules
from chickensim.tiles import Move
from chickensim.tournament.job import Job
from chickensim.tournament.players import compilation_of, parity_of, player_of
from chickensim.tournament.table import ask, choices, make_move, supervised_table, unheard
from chickensim.workbench.clocks import Clocks
from chickensim.workers import heartbeat as board

# A quick bot gets the whole count of work. A slow one gets what fits the time, and the report says how much that was.
_GAMES = 3
_SECONDS_A_TABLE = 0.3
_SECONDS_A_PASS = 1.0
_KEPT_POSITIONS = 300

_TEN_YEARS = 3e8


@dataclass
class Play:
    rounds: int = 0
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


def play_alone(job: Job, keep_positions: bool) -> Play:
    """Raises FaultError."""
    (entrant,) = job.entrants
    player, play = _TimedPlayer(player_of(entrant, job.rules)), Play()
    deadline = perf_counter() + (_SECONDS_A_PASS if keep_positions else _SECONDS_A_TABLE)
    with playing([player]), unheard():
        for table in _rounds(job):
            for _ in choices(table):
                if keep_positions and len(play.positions) < _KEPT_POSITIONS:
                    play.positions.append(bytes(table))
                make_move(table, ask(job, table, player))
                play.moves += 1
                play.seconds = player.seconds
                if perf_counter() > deadline:
                    return play
            play.rounds += 1
    return play


def compare_with_plain(job: Job, positions: Sequence[bytes]) -> Comparison:
    """The check that a tournament makes, and then these positions, where a fault of the plain bot counts too."""
    (entrant,) = job.entrants
    parity = parity_of(entrant, job.rules)
    compiled = player_of(entrant, job.rules)
    plain = Player(compiled.loaded, entrant.parameters, None)
    compared, deadline = 0, perf_counter() + _SECONDS_A_PASS
    with playing([plain]), unheard():
        for saved in positions:
            compiled_move = ask(job, supervised_table(job, saved), compiled)
            try:
                plain_move = ask(job, supervised_table(job, saved), plain)
            except FaultError as error:
                what = str(error.fault).partition("\n")[0]
                return Comparison(compared, _at(job, saved, f"compiled, it plays {compiled_move}, but plain, {what}"))
            if compiled_move != plain_move:
                return Comparison(
                    compared, _at(job, saved, f"it plays {compiled_move} compiled, but {plain_move} plain")
                )
            compared += 1
            if perf_counter() > deadline:
                break
    return Comparison(parity.positions + compared, parity.difference)


def compare_with_itself(job: Job, positions: Sequence[bytes]) -> Comparison:
    """Ask in the order of play, then each position twice running, then a newly loaded copy in other orders.

    Every question has the same random stream as the first time, and another time on the clock.
    """
    clocks, chance = Clocks(), random.Random(0)

    def answers(player: Player, order: Sequence[int]) -> Iterator[tuple[int, Move]]:
        with playing([player]):
            for index in order:
                clocks.ahead = chance.uniform(0, _TEN_YEARS)
                yield index, ask(job, supervised_table(job, positions[index]), player)

    def newly_loaded() -> Player:
        (entrant,) = job.entrants
        native = player_of(entrant, job.rules).native
        clocks.ahead = chance.uniform(0, _TEN_YEARS)
        try:
            with board.doing(board.IMPORTING):
                return Player(load(entrant.source), entrant.parameters, native)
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
                    return Comparison(len(first), _at(job, positions[index], what))
    return Comparison(len(first))


class _TimedPlayer(Player):
    def __init__(self, player: Player) -> None:
        vars(self).update(vars(player))
        self.seconds = 0.0

    def ask_native(self, table: Table) -> int:
        began = perf_counter()
        code = super().ask_native(table)
        self.seconds += perf_counter() - began
        return code

    def ask_plain(self, table: Table) -> object:
        began = perf_counter()
        answer = super().ask_plain(table)
        self.seconds += perf_counter() - began
        return answer


def _rounds(job: Job) -> Iterator[Table]:
    table = supervised_table(job)
    for deal in range(_GAMES):
        begin_game(table, job.seed, deal)
        for _ in job.rules.doubles:
            deal_round(table)
            yield table
            close_round(table)


def _at(job: Job, saved: bytes, what: str) -> str:
    table = supervised_table(job, saved)
    return f"{what}\n{position_text(view_of(table, table.seat))}"
