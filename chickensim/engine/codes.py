"""The rules as the engine reads them. They are data, so a house rule needs no new compile."""

import ctypes
import itertools
from typing import Annotated

from chickensim.core.bits import WORD_BITS
from chickensim.core.numbering import HIGH, LOW, NUMBERS, TILES, move_code
from chickensim.core.structs import Int, Mask, Struct, layout, masks
from chickensim.rules import CHOICES, Rules
from chickensim.rules.options import MOST_POINTS
from chickensim.rules.resolved import named

SET_ASIDE, DRAW_LAPS, DRAW_IN_TURN, HIGHEST_HELD = (
    CHOICES["opening"].index(word) for word in ("set-aside", "draw-laps", "draw-in-turn", "highest-held")
)
RANDOM_LEADER = CHOICES["leader"].index("random")
UNTIL_PLAYABLE = CHOICES["draw"].index("until-playable")
KEEP = CHOICES["drawn_in_open"].index("keep")
END_ROUND = CHOICES["dead_foot"].index("end-round")
FIRST_STUCK = CHOICES["blocked"].index("first-stuck")

MOST_ROUNDS = 2 * NUMBERS

# Enough binary digits for the most that any rules let a tile score, and for the most that a preset does.
POINT_DIGITS, USUAL_DIGITS = (MOST_POINTS + NUMBERS).bit_length(), 6

# Knowing the range, the compiler drops the checks in `hand.showing(move.leaves)` and the like.
Number = Annotated[int, ctypes.c_uint8, range(NUMBERS)]


@layout
class MoveFacts(Struct):
    covers: Number
    leaves: Number
    high: Number
    low: Number
    points: Annotated[int, ctypes.c_uint16]
    code: Annotated[int, ctypes.c_uint16]


@layout
class RuleCodes(Struct):
    """Every option under its own name, a word as its place in `CHOICES`, and what follows from them.

    `game_length` may be a word or a number, which no one field can hold, so it is here only as `round_count`.
    """

    players: Int
    highest: Int
    hand: Int
    opening: Int
    leader: Int
    arms: Int
    toes: Int
    reserve: Int
    draw: Int
    drawn_in_opening: Int
    drawn_in_foot: Int
    drawn_in_open: Int
    double_blank: Int
    blank: Int
    dead_foot: Int
    out_on_double: Int
    order: Int
    blocked: Int

    number: Int  # from 1, and different for any other rules in this process
    tile_count: Int
    round_count: Int
    most_points: Int  # of any one tile
    whole_set: Mask
    # The tiles whose points have each binary digit set.
    point_digits: Annotated[list[int], masks(POINT_DIGITS)]
    heavier: Annotated[list[int], masks(TILES)]  # by tile, those that score more
    round_doubles: Annotated[list[int], ctypes.c_uint8 * MOST_ROUNDS]
    tile_points: Annotated[list[int], ctypes.c_int16 * TILES]
    moves: Annotated[list[MoveFacts], MoveFacts * (2 * TILES)]  # each tile covering its low number, then its high


# Tables point at their codes, so codes are kept for good.
_CODES: dict[Rules, RuleCodes] = {}
_RULES: dict[int, Rules] = {}
_NUMBERS = itertools.count(1)


def encode_rules(rules: Rules) -> RuleCodes:
    if rules not in _CODES:
        codes = _CODES.setdefault(rules, _encoded(rules))
        # Without their name, since equal rules of any other name share these codes.
        _RULES[ctypes.addressof(codes)] = named(rules, "")
    return _CODES[rules]


def decode_rules(codes: RuleCodes) -> Rules:
    return _RULES[ctypes.addressof(codes)]


def mask_words(rules: Rules) -> int:
    """How many words a set of tiles takes: the one thing about the rules that compiled code depends on."""
    return -(-rules.tile_count // WORD_BITS)


def _encoded(rules: Rules) -> RuleCodes:
    codes = RuleCodes(players=rules.players, tile_count=rules.tile_count, round_count=len(rules.doubles))
    codes.number = next(_NUMBERS)
    for option, value in rules.options().items():
        if option != "game_length":
            setattr(codes, option, CHOICES[option].index(str(value)) if option in CHOICES else value)
    codes.whole_set = (1 << rules.tile_count) - 1
    codes.round_doubles[: codes.round_count] = rules.doubles
    codes.tile_points[:] = [rules.points(high, low) for high, low in zip(HIGH, LOW, strict=True)]
    for tile, (high, low) in enumerate(zip(HIGH, LOW, strict=True)):
        for side, (covers, leaves) in enumerate([(low, high), (high, low)]):
            facts = MoveFacts(covers, leaves, high, low, codes.tile_points[tile], move_code(tile, covers))
            codes.moves[2 * tile + side] = facts
    points = codes.tile_points[:]
    codes.most_points = max(points)
    scoring_more = {least: sum((each > least) << tile for tile, each in enumerate(points)) for least in set(points)}
    for tile in range(TILES):
        codes.heavier[tile] = scoring_more[points[tile]]
    for digit in range(POINT_DIGITS):
        codes.point_digits[digit] = sum((points[tile] >> digit & 1) << tile for tile in range(TILES))
    return codes
