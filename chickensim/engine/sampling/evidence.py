"""What a round's history says about the tiles that one seat cannot see.

Each tile that another seat was dealt or drew fills a *slot*. Nobody else knows which slot a played tile came from,
except for one that was played as it was drawn, which is left out here. A deal agrees with the evidence when its slots
hold different tiles, each one possible for its slot, and every played tile is among them.
"""

import ctypes
from typing import Annotated

from chickensim.core.bits import count_bits
from chickensim.core.numbering import DOUBLES_FROM, HIGH, LOW, NO_TILE, ONLY, TILES
from chickensim.core.structs import Int, Mask, Struct, layout, masks
from chickensim.engine.codes import HIGHEST_HELD, KEEP, UNTIL_PLAYABLE
from chickensim.engine.moves import showing_any
from chickensim.engine.table import SEATS, Table

Bytes = Annotated[list[int], ctypes.c_uint8 * (TILES + 1)]
Masks = Annotated[list[int], masks(TILES)]
BySeat = Annotated[list[int], ctypes.c_uint8 * (SEATS + 1)]


@layout
class SlotEvidence(Struct):
    """A seat's slots and plays run from `first_*[seat]` up to `first_*[seat + 1]`, the latest first.

    A seat of which nothing is known has none: its hand is dealt with the yard.
    """

    unseen: Mask
    hand_sizes: BySeat
    slot_count: Int
    play_count: Int
    first_slot: BySeat
    first_play: BySeat
    # What each slot may hold, going by the turns that its seat could not play. An older slot has seen more of them.
    allowed: Masks
    # The same, less the tiles that would not have stopped a seat that drew until one fitted.
    possible: Masks
    play_tiles: Bytes
    play_slots: Bytes  # the newest slot that each play can have come from


def gather(evidence: SlotEvidence, table: Table, viewer: int, greedy: bool) -> None:
    """Reads nothing that the viewer cannot see. The last tile that another seat drew in this turn counts as undrawn."""
    rules = table.rules
    evidence.unseen = rules.whole_set & ~(table.played | table.hands[viewer])
    evidence.slot_count = evidence.play_count = evidence.first_slot[0] = evidence.first_play[0] = 0
    for seat in range(rules.players):
        evidence.hand_sizes[seat] = 0
        if seat != viewer:
            _gather_seat(evidence, table, seat, greedy)
        evidence.first_slot[seat + 1] = evidence.slot_count
        evidence.first_play[seat + 1] = evidence.play_count


def _gather_seat(evidence: SlotEvidence, table: Table, seat: int, greedy: bool) -> None:
    """Go back through a seat's turns. `allowed` is what a tile that it took up at that moment may be."""
    rules = table.rules
    first_slot, first_play = evidence.slot_count, evidence.play_count
    allowed = evidence.unseen
    size = count_bits(table.hands[seat])
    informative = False
    if seat == table.seat and table.drew:
        size -= 1
        allowed &= ~showing_any(table.rules, table.wanted)
        _add_slots(evidence, table.drew - 1, allowed)
    evidence.hand_sizes[seat] = size

    for turn in range(table.turn_count - 1, -1, -1):
        entry = table.history[turn]
        if entry.seat != seat:
            continue
        played = entry.tile != NO_TILE
        if played and not entry.drew:
            evidence.play_tiles[evidence.play_count] = entry.tile
            evidence.play_slots[evidence.play_count] = evidence.slot_count
            evidence.play_count += 1
            allowed |= rules.whole_set & ONLY[entry.tile]
            # A play that wanted no number is only supposed, so it has yet to be shown possible.
            informative |= entry.wanted == 0
            if greedy:
                allowed &= ~(showing_any(table.rules, entry.wanted) & rules.heavier[entry.tile])
            continue
        fitting = showing_any(table.rules, entry.wanted)
        misfits = entry.drew - played
        if misfits and not played and _kept_drawn_tile(table, turn):
            misfits -= 1
            _add_slots(evidence, 1, allowed)
            if rules.draw == UNTIL_PLAYABLE and _yard_after(table, turn) > rules.reserve:
                evidence.possible[evidence.slot_count - 1] = allowed & fitting
                informative = True
        allowed &= ~fitting
        _add_slots(evidence, misfits, allowed)

    dealt = size + (evidence.play_count - first_play) - (evidence.slot_count - first_slot)
    if rules.opening == HIGHEST_HELD and not table.is_made_up:
        allowed &= ~DOUBLES_FROM[table.double]
        last_lap = _most_tiles_at_opening(table)
        if last_lap > rules.hand:
            # Nobody held a double before the last lap of draws, in which the opener drew the one that it laid.
            drew_last = dealt == last_lap
            _add_slots(evidence, int(drew_last), allowed)
            dealt -= drew_last
            allowed &= ~DOUBLES_FROM[0]
    _add_slots(evidence, dealt, allowed)
    if not (greedy or informative or evidence.unseen & ~allowed):
        evidence.slot_count, evidence.play_count = first_slot, first_play


def _add_slots(evidence: SlotEvidence, count: int, allowed: int) -> None:
    for _ in range(count):
        evidence.allowed[evidence.slot_count] = evidence.possible[evidence.slot_count] = allowed
        evidence.slot_count += 1


def _kept_drawn_tile(table: Table, turn: int) -> bool:
    """Whether a tile drawn in that turn had to wait even if it fitted."""
    rules = table.rules
    if rules.drawn_in_opening == rules.drawn_in_foot == rules.drawn_in_open:
        return rules.drawn_in_open == KEEP
    since_double = 0
    for earlier in range(turn - 1, -1, -1):
        tile = table.history[earlier].tile
        if tile != NO_TILE:
            if HIGH[tile] == LOW[tile]:
                return (rules.drawn_in_foot if since_double < rules.toes else rules.drawn_in_open) == KEEP
            since_double += 1
    return (rules.drawn_in_opening if since_double < rules.arms else rules.drawn_in_open) == KEEP


def _yard_after(table: Table, turn: int) -> int:
    size = table.yard_size + table.drew
    for later in range(turn + 1, table.turn_count):
        size += table.history[later].drew
    return size


def _most_tiles_at_opening(table: Table) -> int:
    """The size of the largest hand just before the opening double was laid."""
    rules = table.rules
    taken = rules.tile_count - _yard_after(table, -1)
    return (taken + rules.players - 1) // rules.players
