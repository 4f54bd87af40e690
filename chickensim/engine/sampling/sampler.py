"""Deals the unseen tiles at random, so that every deal that agrees with the evidence is equally likely.

An attempt gives each played tile a slot, and then each slot that is left an unseen tile. Every such choice draws a
number below a *bound*, which is fixed beforehand and is never less than the number of options. The attempt fails if the
number names no option. So each deal has the same chance, one over the product of the bounds.

The bounds are tight because a seat's newer slots allow all that its older ones do. The most options therefore remain
when each play takes the oldest slot that it can, and the slots that this leaves are the seat's *places*.
"""

from chickensim.core.bits import count_bits, drop_lowest, lowest_bit, nth_bit
from chickensim.core.memory import scratch
from chickensim.core.numbering import NO_TILE, ONLY, TILES
from chickensim.core.structs import Int, Struct, layout
from chickensim.engine.codes import FIRST_STUCK
from chickensim.engine.sampling.evidence import BySeat, Bytes, Masks, SlotEvidence, gather
from chickensim.engine.sampling.reshuffling import deal_by_reshuffling
from chickensim.engine.stream import Stream, below
from chickensim.engine.table import Table, can_draw

# Counting such deals is as hard as a matrix's permanent, so no exact method is quick for all evidence.
MOST_ATTEMPTS = 2000


@layout
class DealingPlan(Struct):
    """Sets of slots are masks too, since there are never more slots than tiles."""

    play_options: Masks
    play_bounds: Bytes
    slots: Masks  # by seat
    first_place: BySeat
    place_count: Int
    place_seats: Bytes
    place_tiles: Masks  # the most that each place can allow
    place_bounds: Bytes
    order: Bytes  # the places, those that allow fewest tiles first
    place_slots: Bytes  # in the attempt under way


def deal_unseen(target: Table, source: Table, viewer: int, stream: Stream, attempts: int, greedy: bool) -> None:
    """Give `target` other hands and a yard. `greedy` is dropped if `attempts` find no deal that agrees with it."""
    _refuse_if_blocked(source, viewer)
    deal_by_evidence(target, source, viewer, stream, attempts, greedy)


def deal_by_evidence(target: Table, source: Table, viewer: int, stream: Stream, attempts: int, greedy: bool) -> None:
    """`deal_unseen`, whether or not the round can go on."""
    evidence, plan = scratch(SlotEvidence, source), scratch(DealingPlan, source)
    while True:
        gather(evidence, source, viewer, greedy)
        has_plan = _make_plan(plan, evidence, source.rules.players)
        if has_plan and _try_dealing(target, plan, evidence, viewer, stream, attempts):
            break
        if not greedy:
            _empty_hands(target, viewer)
            deal_by_reshuffling(target, evidence, stream)
            break
        greedy = False
    _deal_the_rest(target, evidence, stream)


def _refuse_if_blocked(table: Table, viewer: int) -> None:
    """A position that was built by hand may be blocked however the unseen tiles lie."""
    rules = table.rules
    if table.drew or can_draw(table):
        return
    is_up_to_viewer = rules.blocked == FIRST_STUCK and viewer == table.seat
    tiles = rules.whole_set & (table.hands[viewer] if is_up_to_viewer else ~table.played)
    if not tiles & (table.fit_low | table.fit_high):
        raise ValueError("the round is blocked, so there is nothing to look ahead to")


def _make_plan(plan: DealingPlan, evidence: SlotEvidence, players: int) -> bool:
    plan.place_count = plan.first_place[0] = 0
    for seat in range(players):
        slots = evidence.unseen & ONLY[NO_TILE]
        for slot in range(evidence.first_slot[seat], evidence.first_slot[seat + 1]):
            slots ^= _only(evidence, slot)
        plan.slots[seat] = slots
        for play in range(evidence.first_play[seat + 1] - 1, evidence.first_play[seat] - 1, -1):
            options = slots & ONLY[NO_TILE]
            oldest = NO_TILE
            for slot in range(evidence.play_slots[play], evidence.first_slot[seat + 1]):
                if not evidence.allowed[slot] & ONLY[evidence.play_tiles[play]]:
                    break
                options |= _only(evidence, slot)
                if slots & ONLY[slot]:
                    oldest = slot
            if oldest == NO_TILE:
                return False
            plan.play_options[play] = options
            plan.play_bounds[play] = count_bits(options & slots)
            slots &= ~ONLY[oldest]
        while slots:
            _add_place(plan, seat, evidence.allowed[lowest_bit(slots)] & evidence.unseen)
            slots = drop_lowest(slots)
        plan.first_place[seat + 1] = plan.place_count
    return _bound_places(plan)


def _only(evidence: SlotEvidence, slot: int) -> int:
    """`ONLY[slot]`, no wider than the table's masks."""
    return (evidence.unseen | ~evidence.unseen) & ONLY[slot]


def _add_place(plan: DealingPlan, seat: int, tiles: int) -> None:
    place = rank = plan.place_count
    plan.place_count += 1
    plan.place_seats[place] = seat
    plan.place_tiles[place] = tiles
    while rank and count_bits(plan.place_tiles[plan.order[rank - 1]]) > count_bits(tiles):
        plan.order[rank] = plan.order[rank - 1]
        rank -= 1
    plan.order[rank] = place


def _bound_places(plan: DealingPlan) -> bool:
    """A place's options are its tiles, less those that the places before it cannot help taking."""
    for rank in range(plan.place_count):
        tiles = plan.place_tiles[plan.order[rank]]
        elsewhere = tiles & ONLY[NO_TILE]
        escaped = 0
        for earlier in range(rank):
            others = plan.place_tiles[plan.order[earlier]] & ~tiles
            elsewhere |= others
            escaped = min(escaped + bool(others), count_bits(elsewhere))
        bound = count_bits(tiles) - (rank - escaped)
        if bound <= 0:
            return False
        plan.place_bounds[rank] = bound
    return True


def _try_dealing(
    table: Table, plan: DealingPlan, evidence: SlotEvidence, viewer: int, stream: Stream, attempts: int
) -> bool:
    seat = 0
    for _ in range(attempts):
        # Seats' plays do not bear on each other, so a failure among them starts only that seat again.
        while seat < table.rules.players and _place_plays(plan, evidence, seat, stream):
            seat += 1
        if seat == table.rules.players:
            _empty_hands(table, viewer)
            if _fill_places(table, plan, evidence, stream):
                return True
            seat = 0
    return False


def _place_plays(plan: DealingPlan, evidence: SlotEvidence, seat: int, stream: Stream) -> bool:
    slots = plan.slots[seat]
    for play in range(evidence.first_play[seat + 1] - 1, evidence.first_play[seat] - 1, -1):
        slot = _draw_one(plan.play_options[play] & slots, plan.play_bounds[play], stream)
        if slot == NO_TILE or not evidence.possible[slot] & ONLY[evidence.play_tiles[play]]:
            return False
        slots &= ~ONLY[slot]
    for place in range(plan.first_place[seat], plan.first_place[seat + 1]):
        plan.place_slots[place] = lowest_bit(slots)
        slots = drop_lowest(slots)
    return True


def _fill_places(table: Table, plan: DealingPlan, evidence: SlotEvidence, stream: Stream) -> bool:
    left = evidence.unseen
    for rank in range(plan.place_count):
        place = plan.order[rank]
        tile = _draw_one(evidence.possible[plan.place_slots[place]] & left, plan.place_bounds[rank], stream)
        if tile == NO_TILE:
            return False
        table.hands[plan.place_seats[place]] |= ONLY[tile]
        left &= ~ONLY[tile]
    return True


def _draw_one(options: int, bound: int, stream: Stream) -> int:
    """Each option with a chance of one in `bound`, and otherwise NO_TILE."""
    rank = below(stream, bound)
    return nth_bit(options, rank) if rank < count_bits(options) else NO_TILE


def _empty_hands(table: Table, viewer: int) -> None:
    for seat in range(table.rules.players):
        if seat != viewer:
            table.hands[seat] = ONLY[NO_TILE]


def _deal_the_rest(table: Table, evidence: SlotEvidence, stream: Stream) -> None:
    """Shuffle what no slot took into the yard, and deal from it to the seats of which nothing is known."""
    rest = evidence.unseen
    for seat in range(table.rules.players):
        rest &= ~table.hands[seat]
    for place in range(TILES):
        table.yard[place] = NO_TILE
    size = 0
    while rest:
        place = below(stream, size + 1)
        table.yard[size] = table.yard[place]
        table.yard[place] = lowest_bit(rest)
        rest = drop_lowest(rest)
        size += 1
    for seat in range(table.rules.players):
        for _ in range(evidence.hand_sizes[seat] - count_bits(table.hands[seat])):
            size -= 1
            table.hands[seat] |= ONLY[table.yard[size]]
            table.yard[size] = NO_TILE
    table.yard_size = size
