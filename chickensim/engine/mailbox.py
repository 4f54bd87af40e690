"""Mailboxes: how the waiting lanes of a batch reach bots that play in other processes.

A mailbox is memory that such a bot may read and overwrite. So nothing is put there that its seat cannot see, and
nothing is read back but answers, each of which is held against the moves that were offered.
"""

import ctypes
import hashlib
import struct
from typing import Annotated

from chickensim.core.bits import MaskLookup, count_bits
from chickensim.core.numbering import NO_TILE, NUMBERS, ONLY, TILES
from chickensim.core.structs import Int, Long, Struct, copy_struct, layout, reference
from chickensim.engine.batch import LANES, ROUND_OVER, TO_CHOOSE, TO_TIME, Batch, NativeBot, call_bot
from chickensim.engine.moves import is_legal_code
from chickensim.engine.stream import derive
from chickensim.engine.table import MOST_TURNS, Table, TurnEntry

# Waking another process costs as much as some hundred choices, so the lanes of several batches share a mailbox.
MOST_BATCHES = 4
SLOTS = MOST_BATCHES * LANES

NO_ROUTE = -1
# More than a batch ever holds, so that a game's number plus `Route.attempt` tells it from all others in its lane.
GAMES_AN_ATTEMPT = 2**15
# Takes the place of a waiting lane's reason, once its answer has come from a mailbox.
ANSWERED = 100

_FIRST_TILES = MaskLookup((1 << count) - 1 for count in range(TILES + 1))
_BYTES_PER_TURN = ctypes.sizeof(TurnEntry)


@layout
class Mailbox(Struct):
    """Questions for a bot that holds at most one seat at each table."""

    count: Int
    answered: Int
    reasons: Annotated[list[int], ctypes.c_int32 * SLOTS]
    answers: Annotated[list[int], ctypes.c_int32 * SLOTS]
    bot: NativeBot  # for the bot's own process to fill in
    tables: Annotated[list[Table], Table * SLOTS]


@layout
class Route(Struct):
    """The asker's own record of what it has put in a mailbox."""

    mailbox: Annotated[Mailbox, reference(Mailbox)]
    hears_of_rounds: Int
    attempt: Int  # tells a game that is played again from its earlier self
    count: Int
    places: Annotated[list[int], ctypes.c_int32 * SLOTS]  # of its questions in `Batch.waiting`, plus `Post.offset`
    seats: Annotated[list[int], ctypes.c_int32 * SLOTS]


@layout
class Address(Struct):
    key: Long  # one of `seat_keys`
    route: Long


@layout
class Post(Struct):
    """What ties one batch to the mailboxes."""

    batch: Annotated[Batch, reference(Batch)]
    addresses: Annotated[list[Address], ctypes.POINTER(Address)]  # by game, then seat
    routes: Annotated[list[Route], ctypes.POINTER(Route)]
    route_count: Int
    offset: Int  # LANES for each batch before this one


def seat_keys(game_key: int, players: int) -> tuple[int, ...]:
    """A key for each seat's random stream. Unlike `derive`, a hash cannot be undone, so none leads to the deal."""
    return struct.unpack(f"<{players}q", hashlib.shake_128(game_key.to_bytes(8, "little")).digest(8 * players))


def stream_start(table: Table, key: int) -> int:
    """Where the random stream of a seat with this key begins at this turn, if its bot is in another process."""
    return derive(key, table.round * MOST_TURNS + table.turn_count)


def show(target: Table, source: Table, seat: int, key: int) -> None:
    """Copy what a seat can see. Every other hand becomes so many of the set's first tiles, and the yard a count."""
    target.step = source.step
    target.seat = seat
    target.drew = source.drew
    target.turn_count = source.turn_count
    target.yard_size = source.yard_size
    target.toes_left = source.toes_left
    target.foot = source.foot
    target.open_numbers = source.open_numbers
    target.wanted = source.wanted
    target.went_out = source.went_out
    target.fit_low = source.fit_low
    target.fit_high = source.fit_high
    target.played = source.played
    target.double = source.double
    target.first = source.first
    target.round = source.round
    for number in range(NUMBERS):
        target.places[number] = source.places[number]
    for other in range(source.rules.players):
        target.hands[other] = _FIRST_TILES[count_bits(source.hands[other])]
        target.totals[other] = source.totals[other]
    target.hands[seat] = source.hands[seat]
    target.held = ONLY[NO_TILE]
    target.game_key = key
    target.streams[seat].position = stream_start(source, key)
    copy_struct(target.history[0], source.history[0], source.turn_count * _BYTES_PER_TURN)


def put_question(route: Route, lane: int, table: Table, seat: int, key: int, reason: int) -> None:
    mailbox = route.mailbox
    show(mailbox.tables[route.count], table, seat, key)
    mailbox.tables[route.count].game = route.attempt + table.game
    mailbox.tables[route.count].lane = lane
    mailbox.reasons[route.count] = reason
    route.seats[route.count] = seat
    route.count += 1
    mailbox.count = route.count
    mailbox.answered = 0


def hand_out(post: Post) -> int:
    """Add each waiting lane to the mailbox of the bot that it waits for, if that has one."""
    batch = post.batch
    for place in range(batch.waiting_count):
        question = batch.waiting[place]
        table = batch.tables[question.lane]
        players = table.rules.players
        # A bot in another process is timed as a whole.
        reason = TO_CHOOSE if question.reason == TO_TIME else question.reason
        is_over = reason == ROUND_OVER
        for seat in range(0 if is_over else question.seat, players if is_over else question.seat + 1):
            address = post.addresses[table.game * players + seat]
            if address.route != NO_ROUTE:
                route = post.routes[address.route]
                if route.hears_of_rounds or not is_over:
                    route.places[route.count] = post.offset + place
                    put_question(route, post.offset + question.lane, table, seat, address.key, reason)
    return 0


def collect(post: Post) -> int:
    """Copy the mailboxes' answers into the batch. Gives the place of a lane whose answer was not offered, or -1."""
    batch = post.batch
    for index in range(post.route_count):
        route = post.routes[index]
        for asked in range(route.count):
            place = route.places[asked] - post.offset
            if 0 <= place < LANES and batch.waiting[place].reason != ROUND_OVER:
                question = batch.waiting[place]
                code = route.mailbox.answers[asked]
                matches = 0
                for offer in range(batch.waiting[place - 1].moves_end if place else 0, question.moves_end):
                    matches += batch.offered[offer] == code
                if not matches:
                    return place
                batch.answers[place] = code
                question.reason = ANSWERED
    return -1


def answer_compiled(mailbox: Mailbox) -> int:
    """In the bot's process: answer until a question needs Python. Gives the code that was handed back, or else 0."""
    while mailbox.answered < mailbox.count and mailbox.reasons[mailbox.answered] == TO_CHOOSE:
        table = mailbox.tables[mailbox.answered]
        stream = table.streams[table.seat]
        position = stream.position
        code = call_bot(mailbox.bot.address, table, mailbox.bot.parameters)
        if code < 0 or not is_legal_code(table, code):
            stream.position = position
            return min(code, 0)
        mailbox.answers[mailbox.answered] = code
        mailbox.answered += 1
    return 0
