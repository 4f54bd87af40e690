"""Asks a bot about a game whose table is in another process than the bot, as it is when a person plays.

A question is a copy of the table, with the asked seat to move: at a choice, or once a round is over. Each comes with
all that the seat was asked before in its game. So a bot that remembers can be given the right memory again, after a
move was taken back, or its worker was lost, or it was asked about another game in between.
"""

import contextlib
import dataclasses
import io
import weakref
from collections.abc import Sequence
from typing import NamedTuple

from chickensim.bot.view import view_of
from chickensim.engine.table import OVER, Table, used_bytes
from chickensim.faults.attribution import result_of
from chickensim.faults.fault import FaultError
from chickensim.players.asking import ask, tell
from chickensim.players.memory.seats import Question
from chickensim.players.player import Player
from chickensim.players.preparation import player_of
from chickensim.players.supervised_table import supervised_table
from chickensim.roster.roster import Roster
from chickensim.workers.logs import unheard
from chickensim.workers.pool import Pool

_MOST_PRINTED = 4000


class Answer(NamedTuple):
    place: int  # of the move among the legal ones, or 0 if the round is over
    stream_position: int
    printed: str = ""  # which may give its hand away


# In a worker, for each player: what each of its seats has been asked since it last started afresh,
_asked: weakref.WeakKeyDictionary[Player, dict[int, list[Question]]] = weakref.WeakKeyDictionary()
# and the questions that are known to leave no trace on a bot with no memory yet. It need never catch up on those.
_traceless: weakref.WeakKeyDictionary[Player, set[Question]] = weakref.WeakKeyDictionary()


def question_for(table: Table, seat: int) -> Question:
    to_move, table.seat = table.seat, seat
    question, table.seat = used_bytes(table), to_move
    return question


def answer_to(pool: Pool, roster: Roster, questions: Sequence[Question]) -> Answer:
    """The answer to the last of a seat's questions, by the entrant that the table has there. Raises FaultError."""
    try:
        return result_of(pool.submit(_answer, roster, list(questions)), roster)
    except FaultError as error:
        # `watch` cannot repeat a person's moves.
        raise FaultError(dataclasses.replace(error.fault, command="")) from None


def _answer(roster: Roster, questions: list[Question]) -> Answer:
    table = supervised_table(roster, questions[-1])
    seat, index = table.seat, table.entrants[table.seat]
    player = player_of(roster.entrants[index], roster.rules, index)
    # This is put back only if all goes well, so a player that has failed starts afresh.
    by_seat, earlier = _asked.pop(player, {}), questions[:-1]
    before = by_seat.get(seat, [])
    if not by_seat or earlier[: len(before)] != before:
        player.forget_games()
        by_seat, before = {}, []
    traceless, printed = _traceless.setdefault(player, set()), io.StringIO()
    with unheard():
        for question in earlier[len(before) :]:
            if question not in traceless or player.may_remember():
                _catch_up(player, roster, question)
        with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
            answer = _put(player, supervised_table(roster, questions[-1]))
    if not player.may_remember():
        traceless.update(questions)
    _asked[player] = by_seat | {seat: questions}
    return answer._replace(printed=printed.getvalue()[:_MOST_PRINTED])


def _catch_up(player: Player, roster: Roster, question: Question) -> None:
    try:
        _put(player, supervised_table(roster, question))
    except FaultError:
        # To a bot with no memory, what went wrong at an earlier position makes no difference at this one.
        if player.may_remember():
            raise


def _put(player: Player, table: Table) -> Answer:
    if table.step == OVER:
        tell(player, table)
        return Answer(0, table.streams[table.seat].position)
    move = ask(player, table)
    return Answer(view_of(table, table.seat).moves.index(move), table.streams[table.seat].position)
