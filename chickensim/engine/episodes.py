"""The driver for a learner: any number of lanes, each with its own seed, that stop wherever the learner has a choice.

An episode is one round or one game. Unless the caller keeps it, a deal that gives the learner no choice is skipped.
"""

import ctypes
from typing import Annotated

from chickensim.core.structs import Int, Long, Struct, layout
from chickensim.engine.batch import TO_AUDIT, Batch, play_compiled_seats, tell_compiled_seats
from chickensim.engine.deal import begin_game, deal_round
from chickensim.engine.driver import answer
from chickensim.engine.score import close_round, round_score
from chickensim.engine.table import CHOICE, SEATS, Table, prefetch_table

MOST_SKIPPED_DEALS = 1000

# A lane's states. The caller sets one of the first three, and `play_episodes` takes it to one of the others.
TO_BEGIN, ANSWERED, TO_CLOSE, LEARNER_TO_MOVE, ENDED, BOT_TO_MOVE, BOT_TO_AUDIT, ROUND_OVER, NO_CHOICES = range(9)


@layout
class LearnerLane(Struct):
    seed: Long
    next_deal: Long
    state: Int
    alone: Int  # whether the learner has one seat, and not all of them
    seat: Int  # the learner's: the one that is to move, or that moved last
    answer: Int  # a `move_code`
    was_asked: Int  # in this episode
    skipped: Int  # deals, since it last was
    # What has been earned since the caller last cleared these: by seat, and times the number of other seats.
    has_earned: Int
    margins: Annotated[list[int], ctypes.c_int32 * SEATS]


@layout
class Episodes(Struct):
    count: Int
    whole_games: Int
    keeps_every_deal: Int
    opponents: Int  # the learner is the entrant after them
    lanes: Annotated[list[LearnerLane], ctypes.POINTER(LearnerLane)]
    tables: Annotated[list[Table], ctypes.POINTER(Table)]
    batch: Batch  # for its bots


def play_episodes(episodes: Episodes) -> int:
    """Play each lane as far as compiled code can. Returns how many are then neither the learner's nor ENDED."""
    waiting = 0
    for index in range(episodes.count):
        prefetch_table(episodes.tables[min(index + 1, episodes.count - 1)])
        lane = episodes.lanes[index]
        if lane.state <= TO_CLOSE:
            lane.state = _play_lane(episodes, lane, episodes.tables[index])
        waiting += lane.state > ENDED
    return waiting


def _play_lane(episodes: Episodes, lane: LearnerLane, table: Table) -> int:
    state = lane.state
    if state == ANSWERED:
        answer(table, lane.answer)
    while True:
        if state == TO_BEGIN:
            _begin_episode(episodes, lane, table)
        if state != TO_CLOSE:
            reason = play_compiled_seats(episodes.batch, table)
            if table.step == CHOICE:
                if table.entrants[table.seat] != episodes.opponents:
                    return BOT_TO_AUDIT if reason == TO_AUDIT else BOT_TO_MOVE
                lane.seat, lane.was_asked, lane.skipped = table.seat, 1, 0
                return LEARNER_TO_MOVE
            if episodes.batch.tells_of_rounds and not tell_compiled_seats(episodes.batch, table):
                return ROUND_OVER
        _pay_margins(lane, table)
        if episodes.whole_games and table.round + 1 < table.rules.round_count:
            close_round(table)
            deal_round(table)
            state = ANSWERED
        elif lane.was_asked or episodes.keeps_every_deal:
            return ENDED
        else:
            lane.skipped += 1
            if lane.skipped >= MOST_SKIPPED_DEALS:
                return NO_CHOICES
            state = TO_BEGIN


def _begin_episode(episodes: Episodes, lane: LearnerLane, table: Table) -> None:
    players, round_count, deal = table.rules.players, table.rules.round_count, lane.next_deal
    lane.next_deal += 1
    lane.was_asked = 0
    table.game += 1  # so that a bot starts afresh even in a deal that it has played
    begin_game(table, lane.seed, deal)
    # The seed has a part in these, so that episodes that are each given a seed still meet every double and seat.
    table.round = 0 if episodes.whole_games else (lane.seed % round_count + deal) % round_count
    lane.seat = seat = (lane.seed % players + deal) % players
    for steps in range(players):
        lane.margins[seat] = 0
        table.entrants[seat] = episodes.opponents
        if lane.alone and steps:
            table.entrants[seat] = (deal * (players - 1) + steps - 1) % episodes.opponents
        seat = (seat + 1) * (seat + 1 < players)
    deal_round(table)


def _pay_margins(lane: LearnerLane, table: Table) -> None:
    players, everybody, lane.has_earned = table.rules.players, 0, 1
    for seat in range(players):
        points = round_score(table, seat)
        everybody += points
        lane.margins[seat] -= players * points
    for seat in range(players):
        lane.margins[seat] += everybody
