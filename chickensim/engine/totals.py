"""Adds finished games up by deal and by bot."""

import ctypes
from typing import Annotated

from chickensim.core.structs import Int, Long, Struct, layout
from chickensim.engine.table import SEATS


def win_unit(players: int) -> int:
    """What a game won counts: a number that any tie splits evenly. Saved tallies of up to eight seats hold 840."""
    return 840 if players <= 8 else 2520 if players <= 10 else 27720


@layout
class Game(Struct):
    """One seating of one deal, and what came of it."""

    deal: Long
    entrants: Annotated[list[int], ctypes.c_uint8 * SEATS]
    totals: Annotated[list[int], ctypes.c_int32 * SEATS]
    outs: Annotated[list[int], ctypes.c_uint8 * SEATS]
    blocked: Int
    turns: Int
    timing: Int  # its number among the games that are timed, from 1, or else 0


@layout
class Observation(Struct):
    """One bot's totals over the seats that it held in one deal."""

    points: Long
    margin: Long  # times the number of other seats
    wins: Long
    outs: Long


@layout
class PairInDeal(Struct):
    """Two bots' meetings, each a seat of both in one game, and the lead: the other's totals minus the bot's."""

    meetings: Long
    lead: Long


@layout
class PairMoments(Struct):
    deals: Long
    meetings: Long
    lead: Long
    meetings_squared: Long
    meetings_times_lead: Long
    lead_squared: Long


@layout
class Totals(Struct):
    deals: Long
    games_per_deal: Long
    bots: Long  # entrants past these are a field, and are left out
    counts_pairs: Long
    observations: Annotated[list[Observation], ctypes.POINTER(Observation)]  # by deal, then bot
    moments: Annotated[list[PairMoments], ctypes.POINTER(PairMoments)]  # by bot, then other
    pairs: Annotated[list[PairInDeal], ctypes.POINTER(PairInDeal)]  # the same, for the deal under way


def add_up(totals: Totals, games: list[Game], players: int) -> None:
    """Add finished games, which are in the order of their deals, to the totals."""
    for deal in range(totals.deals):
        for index in range(deal * totals.games_per_deal, (deal + 1) * totals.games_per_deal):
            _observe(totals, games[index], players, deal)
            if totals.counts_pairs:
                _count_meetings(totals, games[index], players)
        if totals.counts_pairs:
            _close_pairs(totals)


def _observe(totals: Totals, game: Game, players: int, deal: int) -> None:
    lowest, everybody, winners = game.totals[0], 0, 0
    for seat in range(players):
        lowest = min(lowest, game.totals[seat])
        everybody += game.totals[seat]
    for seat in range(players):
        winners += game.totals[seat] == lowest
    for seat in range(players):
        if game.entrants[seat] < totals.bots:
            observed, points = totals.observations[deal * totals.bots + game.entrants[seat]], game.totals[seat]
            observed.points += points
            observed.margin += everybody - players * points
            observed.wins += (points == lowest) * (win_unit(players) // winners)
            observed.outs += game.outs[seat]


def _count_meetings(totals: Totals, game: Game, players: int) -> None:
    for seat in range(players):
        for other in range(players):
            pair = totals.pairs[game.entrants[seat] * totals.bots + game.entrants[other]]
            pair.meetings += seat != other
            pair.lead += game.totals[other] - game.totals[seat]


def _close_pairs(totals: Totals) -> None:
    for place in range(totals.bots * totals.bots):
        pair, moments = totals.pairs[place], totals.moments[place]
        moments.deals += pair.meetings > 0
        moments.meetings += pair.meetings
        moments.lead += pair.lead
        moments.meetings_squared += pair.meetings * pair.meetings
        moments.meetings_times_lead += pair.meetings * pair.lead
        moments.lead_squared += pair.lead * pair.lead
        pair.meetings = pair.lead = 0
