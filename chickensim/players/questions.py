"""Asks a bot about a game whose table is in another process than the bot, as it is when a person plays.

A question is a copy of the table, with the asked seat to move: at a choice, or once a round is over. Each comes with
all that the seat was asked before in its game. So a bot that remembers can be given the right memory again, after a
move was taken back, or its worker was lost, or it was asked about another game in between.
"""

import dataclasses
import itertools
import operator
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


class Answer(NamedTuple):
    place: int  # of the move among the legal ones, or 0 if the round is over
    stream_position: int


# In a worker: what each player has been asked, by seat.
_asked: weakref.WeakKeyDictionary[Player, dict[int, list[Question]]] = weakref.WeakKeyDictionary()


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
    by_seat = _asked.pop(player, {})
    before = by_seat.get(seat, [])
    known = sum(itertools.takewhile(bool, map(operator.eq, before, questions[:-1])))
    if not by_seat or (known < len(before) and player.may_remember()):
        player.forget_games()
        by_seat, known = {}, 0
    # A bot's prints could give its hand away.
    with unheard():
        for question in questions[known:-1]:
            try:
                _put(player, supervised_table(roster, question))
            except FaultError:
                if player.may_remember():
                    raise
        answer = _put(player, supervised_table(roster, questions[-1]))
    _asked[player] = by_seat | {seat: questions}
    return answer


def _put(player: Player, table: Table) -> Answer:
    if table.step == OVER:
        tell(player, table)
        return Answer(0, table.streams[table.seat].position)
    move = ask(player, table)
    return Answer(view_of(table, table.seat).moves.index(move), table.streams[table.seat].position)
