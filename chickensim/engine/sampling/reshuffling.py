"""The sampler's last resort: find one deal that agrees with the evidence, and reshuffle it until it is forgotten.

In a reshuffle one slot gives up its tile and takes a random possible one. The slot that held that tile does the same,
and so on, until one takes the tile that was given up. A chain is exactly as likely as its reverse, so the deals tend
to equal chances, and chains lead from any deal to any other.
"""

import ctypes

from chickensim.core.bits import count_bits, drop_lowest, lowest_bit, nth_bit
from chickensim.core.memory import scratch
from chickensim.core.numbering import NO_TILE, ONLY, TILES
from chickensim.core.structs import Struct, copy_struct, layout
from chickensim.engine.sampling.evidence import Bytes, SlotEvidence
from chickensim.engine.stream import Stream, below
from chickensim.engine.table import Table

RESHUFFLES = 100
_LONGEST_CHAIN_PER_SLOT = 8
_NO_SLOT = TILES


@layout
class Deal(Struct):
    slot_of: Bytes  # by tile
    tile_in: Bytes  # by slot


@layout
class ChainSearch(Struct):
    queue: Bytes
    wanted_by: Bytes  # by tile


_DEAL_BYTES = ctypes.sizeof(Deal)


def deal_by_reshuffling(table: Table, evidence: SlotEvidence, stream: Stream) -> None:
    """Add the tiles of the slots to the table's hands."""
    slot_count = count_bits(evidence.unseen) + evidence.play_count
    if evidence.slot_count > slot_count:
        raise ValueError("no deal agrees with this position")
    # The tiles that are dealt with the yard get slots too.
    for slot in range(evidence.slot_count, slot_count):
        evidence.possible[slot] = evidence.unseen
    deal, before = scratch(Deal, table), scratch(Deal, table)
    for tile in range(TILES):
        deal.slot_of[tile] = _NO_SLOT
    for slot in range(slot_count):
        _make_room(deal, evidence, slot)

    for _ in range(RESHUFFLES):
        copy_struct(before, deal, _DEAL_BYTES)
        if not _reshuffle(deal, evidence, slot_count, stream):
            copy_struct(deal, before, _DEAL_BYTES)
    for seat in range(table.rules.players):
        for slot in range(evidence.first_slot[seat], evidence.first_slot[seat + 1]):
            table.hands[seat] |= evidence.unseen & ONLY[deal.tile_in[slot]]


def _make_room(deal: Deal, evidence: SlotEvidence, new_slot: int) -> None:
    """Give one more slot a tile, by the shortest chain of slots that can each take the next one's."""
    search = scratch(ChainSearch, evidence)
    deal.tile_in[new_slot] = NO_TILE
    search.queue[0] = new_slot
    seen = evidence.unseen & ONLY[NO_TILE]
    head, tail = 0, 1
    while head < tail:
        slot = search.queue[head]
        head += 1
        tiles = evidence.possible[slot] & ~seen
        seen |= tiles
        while tiles:
            tile = lowest_bit(tiles)
            tiles = drop_lowest(tiles)
            search.wanted_by[tile] = slot
            if deal.slot_of[tile] == _NO_SLOT:
                while tile != NO_TILE:
                    slot = deal.slot_of[tile] = search.wanted_by[tile]
                    deal.tile_in[slot], tile = tile, deal.tile_in[slot]
                return
            search.queue[tail] = deal.slot_of[tile]
            tail += 1
    raise ValueError("no deal agrees with this position")


def _reshuffle(deal: Deal, evidence: SlotEvidence, slot_count: int, stream: Stream) -> bool:
    slot = below(stream, slot_count)
    given_up = deal.tile_in[slot]
    for _ in range(_LONGEST_CHAIN_PER_SLOT * slot_count):
        tiles = evidence.possible[slot]
        tile = deal.tile_in[slot] = nth_bit(tiles, below(stream, count_bits(tiles)))
        deal.slot_of[tile], slot = slot, deal.slot_of[tile]
        if tile == given_up:
            return True
    return False
