"""How alike bots play: each is asked about the same positions, and their choices are compared."""

import contextlib
import itertools
from collections.abc import Iterator, Mapping

import numpy as np

from chickensim.compiler import cache, digest
from chickensim.engine import ENGINE_VERSION
from chickensim.engine.moves import move_codes
from chickensim.engine.stream import derive
from chickensim.engine.table import MOST_TURNS
from chickensim.faults.fault import FaultError
from chickensim.jobs.reenactment import Moment, play_until
from chickensim.jobs.saved_position import put_to_seat
from chickensim.players.player import playing
from chickensim.players.preparation import players_of, prepare_bot
from chickensim.players.supervised_table import supervised_table
from chickensim.roster.roster import Roster
from chickensim.roster.shipped_imports import installed_files
from chickensim.roster.spec import parse_bot
from chickensim.rules import Rules
from chickensim.text.progress import only_notes
from chickensim.workers.logs import unheard

# No two shipped bots reach this under the default rules.
ALIKE = 0.9

# Leagues keep the answers, so the positions must not change.
_SEED, _POSITIONS, _MOST_GAMES = 3, 500, 100
_FEWEST_IN_COMMON = 100


def choices_of(roster: Roster) -> bytes:
    """In a worker: the place among the legal moves of each choice of the roster's one bot, up to any fault.

    It is asked at one seat of whole games, so it has its memory, and every bot gets the same random streams. The
    moves that are then made are random ones.
    """
    (player,), table, answers = players_of(roster), supervised_table(roster), bytearray()

    def next_move() -> int:
        codes = move_codes(table, table.seat)
        if table.seat == 0 and len(answers) < _POSITIONS and (move := put_to_seat(player, table, 0, True)):
            answers.append(codes.index(move._key))
        return codes[derive(table.game_key, table.round * MOST_TURNS + table.turn_count) % len(codes)]

    with playing([player]), unheard(), contextlib.suppress(FaultError):
        for deal in itertools.takewhile(lambda _: len(answers) < _POSITIONS, range(_MOST_GAMES)):
            player.forget_games()
            play_until(table, Moment(_SEED, deal, -1, -1), next_move, lambda: put_to_seat(player, table, 0, True))
    return bytes(answers)


def shipped_choices(name: str, rules: Rules) -> bytes:
    """In a worker: those of a shipped bot. They take some seconds in all, so they are cached."""
    key = digest("choices", name, ENGINE_VERSION, rules.options(), rules.players, *installed_files().values())
    if (choices := cache.get(key)) is None:
        with only_notes(lambda text: False):
            # For so few moves, only a search is worth compiling.
            bot = prepare_bot(parse_bot(name, "a league"), rules, plain=not name.startswith("search/"), trial=False)
        cache.put(key, choices := choices_of(Roster(rules, _SEED, (bot,))))
    return choices


def alike_pairs(entries: Mapping[str, bytes], shipped: Mapping[str, bytes]) -> Iterator[tuple[str, str, float]]:
    """Each two entries, and each entry and shipped bot, that mostly choose alike, with the share of such choices."""
    pairs = [*itertools.combinations(entries.items(), 2), *itertools.product(entries.items(), shipped.items())]
    for (name, own), (other, theirs) in pairs:
        if (count := min(len(own), len(theirs))) >= _FEWEST_IN_COMMON:
            share = float(np.mean(np.frombuffer(own, np.uint8, count) == np.frombuffer(theirs, np.uint8, count)))
            if share >= ALIKE:
                yield name, other, share


def is_comparable(choices: bytes) -> bool:
    return len(choices) >= _FEWEST_IN_COMMON
