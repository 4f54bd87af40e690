"""The one way to ask a bot for a move: try its compiled code, rewind, ask Python, check the move, and blame.

Every command and environment comes through `ask`, or through the steps that it is made of. For speed, a batch of
games has the engine take the first two steps, and spells out the rest in `players.batch_asking`.
"""

from collections import Counter
from collections.abc import Sequence

from chickensim.bot.sequences import moves_by_code
from chickensim.engine.moves import is_legal_code
from chickensim.engine.table import Table
from chickensim.faults.fault import Misplay
from chickensim.players.blame import raise_fault, raise_misplay
from chickensim.players.move_check import checked_move
from chickensim.players.player import Player
from chickensim.roster.roster import Roster
from chickensim.tiles import Move
from chickensim.workers import heartbeat


def ask(player: Player, table: Table, roster: Roster | None = None) -> Move:
    """The player's legal move for the seat to move, within the time limit of a move if a supervisor is watching.

    Raises FaultError. If the table's roster is given, the fault has the command that shows the round again.
    """
    try:
        with heartbeat.doing(heartbeat.PLAYING):
            return compiled_move(player, table) or plain_move(player, table)
    except Misplay as misplay:
        raise_fault(player, table, misplay, roster)


def compiled_move(player: Player, table: Table, handed_back: Counter[int] | None = None) -> Move | None:
    """The legal move that its compiled code makes, if it has such code and that makes one.

    Otherwise the seat's random stream is rewound, so that Python will make the same draws. A hand-back is counted in
    `handed_back`, by its code.
    """
    if not player.native:
        return None
    stream = table.streams[table.seat]
    position, code = stream.position, player.run_compiled(table)
    if code >= 0 and is_legal_code(table, code):
        return moves_by_code(table.rules)[code]
    stream.position = position
    if code < 0 and handed_back is not None:
        handed_back[code] += 1
    return None


def plain_move(player: Player, table: Table, is_audit: bool = False) -> Move:
    """The legal move that its `choose` makes. In an audit, compiled code has just answered this. Raises Misplay."""
    try:
        answer = player.run_audit(table) if is_audit else player.run_plain(table)
    except BaseException as error:
        raise_misplay(player, error)
    return checked_move(answer, table)


def tell_round_over(players: Sequence[Player | None], table: Table, roster: Roster | None = None) -> None:
    """Show a finished round to each seated player that has a `round_over`. Raises FaultError.

    The players are by entrant, with None for one that is not to be told.
    """
    to_move = table.seat
    for seat in range(table.rules.players):
        if player := players[table.entrants[seat]]:
            # By this a draw at random is from this seat's stream, and a fault is put down to this bot.
            table.seat = seat
            tell(player, table, roster)
    table.seat = to_move


def tell(player: Player, table: Table, roster: Roster | None = None) -> None:
    """`tell_round_over`, for the one seat that `table.seat` names."""
    try:
        if player.hears_of_rounds:
            with heartbeat.doing(heartbeat.PLAYING):
                tell_seat(player, table)
    except Misplay as misplay:
        raise_fault(player, table, misplay, roster)


def tell_seat(player: Player, table: Table) -> None:
    """Show a finished round to the player in the seat that `table.seat` names. Raises Misplay."""
    if player.native and player.run_compiled(table) >= 0:
        return
    try:
        player.run_round_over(table)
    except BaseException as error:
        raise_misplay(player, error)
