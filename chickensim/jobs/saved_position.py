"""A saved position: a game up to a bot's fault, as one word that `check --position` takes on any system.

It holds the game's seed and every choice so far, and no bot's code. The bot is asked all that its seat was asked in
that game, with the same random streams, so it comes to the position with the same memory.
"""

import base64
import zlib
from typing import Annotated, Self

import msgspec

from chickensim.engine import ENGINE_VERSION
from chickensim.engine.mailbox import seat_keys, stream_start
from chickensim.engine.moves import move_codes
from chickensim.engine.table import OVER, Table
from chickensim.errors import InputError
from chickensim.faults.fault import Fault
from chickensim.jobs.job import Job
from chickensim.jobs.reenactment import Moment, play_until
from chickensim.limits import MAX_SEED
from chickensim.players.asking import ask, tell, tell_round_over
from chickensim.players.player import Player, playing
from chickensim.players.preparation import players_of
from chickensim.players.supervised_table import supervised_table
from chickensim.records.tables import record_of
from chickensim.roster.roster import Roster
from chickensim.rules import Rules, load_rules
from chickensim.tiles import Move
from chickensim.workers.logs import unheard

FORMAT = 1

_MOST_BYTES = 2**20
_DAMAGED = "--position is damaged or cut short. Copy the whole command again."

_Count = Annotated[int, msgspec.Meta(ge=0, le=MAX_SEED)]


class SavedPosition(msgspec.Struct, array_like=True):
    format: int
    engine_version: int
    options: dict[str, int | str]
    players: int
    seed: _Count
    deal: _Count
    round: _Count
    turn: _Count
    seat: _Count
    was_external: bool  # whether the bot played in a process of its own, which has other random streams
    choices: bytes  # the place of each move among the legal ones

    @property
    def rules(self) -> Rules:
        return load_rules(self.options, self.players)

    def __str__(self) -> str:
        return base64.urlsafe_b64encode(zlib.compress(msgspec.msgpack.encode(self), 9)).decode().rstrip("=")

    @classmethod
    def parse(cls, text: object) -> Self:
        """Raises InputError. A line break, such as an email puts in, does no harm."""
        try:
            packed, unpacking = base64.urlsafe_b64decode("".join(str(text).split()) + "=="), zlib.decompressobj()
            fields = msgspec.msgpack.decode(unpacking.decompress(packed, _MOST_BYTES), type=list)
            if fields[:2] != [FORMAT, ENGINE_VERSION]:
                raise InputError("--position was saved by another version of chickensim. Install the league's.")
            position = msgspec.convert(fields, cls, builtin_types=(bytes,))
        except InputError:
            raise
        except (ValueError, zlib.error, msgspec.MsgspecError):
            raise InputError(_DAMAGED) from None
        if not unpacking.eof or position.seat >= position.rules.players:
            raise InputError(_DAMAGED)
        return position


def save_position(job: Job, fault: Fault) -> str:
    """In a worker: play the game of a fault again, up to it. Empty if that leads elsewhere. Raises FaultError."""
    assert fault.deal and fault.round and fault.record and fault.seat is not None
    deal, game = divmod(fault.deal - 1, job.shuffles_per_deal)
    players, table, choices = players_of(job), supervised_table(job), bytearray()
    table.entrants[: job.rules.players] = job.schedule.seatings(job.seed, deal, deal + 1)[0, game].tolist()

    def noted_move() -> int:
        code = ask(players[table.entrants[table.seat]], table)._key
        choices.append(move_codes(table, table.seat).index(code))
        return code

    for player in players:
        player.forget_games()
    moment = Moment(job.seed, fault.deal - 1, fault.round - 1, len(fault.record.turns))
    with playing(players), unheard():
        play_until(table, moment, noted_move, lambda: tell_round_over(players, table))
    if record_of(table) != fault.record:
        return ""
    versions, rules = (FORMAT, ENGINE_VERSION), (job.rules.options(), job.rules.players)
    is_external = job.entrants[table.entrants[fault.seat]].source.is_external
    return str(SavedPosition(*versions, *rules, *moment, fault.seat, is_external, bytes(choices)))


def put_position(roster: Roster, position: SavedPosition) -> Move | None:
    """In a worker: the move of the roster's one bot there, unless the round is over. Raises FaultError."""
    (player,), table, choices = players_of(roster), supervised_table(roster), iter(position.choices)

    def put() -> Move | None:
        return put_to_seat(player, table, position.seat, position.was_external)

    def saved_move() -> int:
        if table.seat == position.seat:
            put()
        codes = move_codes(table, table.seat)
        if (place := next(choices, len(codes))) >= len(codes):
            raise InputError(_DAMAGED)
        return codes[place]

    player.forget_games()
    with playing([player]):
        with unheard():
            play_until(table, Moment(position.seed, position.deal, position.round, position.turn), saved_move, put)
        return put()


def put_to_seat(player: Player, table: Table, seat: int, as_external: bool) -> Move | None:
    """Ask for the move of a seat that is to move, or else show it the finished round. Raises FaultError.

    With `as_external`, a bot in this process draws at random as it would in a process of its own.
    """
    if as_external:
        key = seat_keys(table.game_key, table.rules.players)[seat]
        table.streams[seat].position = stream_start(table, key)
    if table.step != OVER:
        return ask(player, table)
    to_move, table.seat = table.seat, seat
    tell(player, table)
    table.seat = to_move
    return None
