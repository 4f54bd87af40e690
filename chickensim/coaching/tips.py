"""The rules of thumb that the coach can give.

Each is a function that says how far a move follows it. These are copied into the bots that the coach writes, so each
stands alone, and keeps to what compiles in a bot.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from chickensim.bot.view import View
from chickensim.rules import Rules
from chickensim.tiles import Move, Tile


def points_shed(view: View, move: Move) -> int:
    return move.points


def points_shed_late(view: View, move: Move) -> int:
    for seat in range(view.players):
        if seat != view.seat and view.hand_size(seat) <= 2:
            return move.points
    return 0


def lays_double(view: View, move: Move) -> int:
    return move.tile.is_double


def lays_lone_double(view: View, move: Move) -> int:
    return move.tile.is_double and len(view.hand.showing(move.covers)) == 1


def toes_held(view: View, move: Move) -> int:
    return move.tile.is_double * (len(view.hand.showing(move.covers)) - 1)


def lays_scarce_double(view: View, move: Move) -> int:
    return move.tile.is_double and len(view.unseen.showing(move.covers)) <= 3


def lays_double_when_ahead(view: View, move: Move) -> int:
    theirs = len(view.unseen) - view.yard_size
    return move.tile.is_double and len(view.hand) * (view.players - 1) < theirs


def blocks_when_ahead(view: View, move: Move) -> int:
    toes = len((view.hand | view.unseen).showing(move.covers)) - 1
    theirs = len(view.unseen) - view.yard_size
    return move.tile.is_double and toes < view.rules.toes and (len(view.hand) - 1) * (view.players - 1) < theirs


def last_guards_spent(view: View, move: Move) -> int:
    high, low = move.tile.high, move.tile.low
    spends_high = Tile(high, high) in view.unseen and len(view.hand.showing(high)) == 1
    spends_low = Tile(low, low) in view.unseen and len(view.hand.showing(low)) == 1
    return spends_high + spends_low


def spare_guards_spent(view: View, move: Move) -> int:
    high, low = move.tile.high, move.tile.low
    spends_high = Tile(high, high) in view.unseen and len(view.hand.showing(high)) == 2
    spends_low = Tile(low, low) in view.unseen and len(view.hand.showing(low)) == 2
    return spends_high + spends_low


def guards_spent(view: View, move: Move) -> int:
    return (Tile(move.covers, move.covers) in view.unseen) + (Tile(move.leaves, move.leaves) in view.unseen)


def numbers_given_up(view: View, move: Move) -> int:
    rest = view.hand.without(move.tile)
    return (not rest.showing(move.covers)) + (not move.tile.is_double and not rest.showing(move.leaves))


def own_toes_spent(view: View, move: Move) -> int:
    rest = view.hand.without(move.tile)
    return (Tile(move.covers, move.covers) in rest) + (Tile(move.leaves, move.leaves) in rest)


def last_toes_spent(view: View, move: Move) -> int:
    high, low, rest = move.tile.high, move.tile.low, view.hand.without(move.tile)
    spends_high = Tile(high, high) in rest and len(rest.showing(high)) == 1
    spends_low = Tile(low, low) in rest and len(rest.showing(low)) == 1
    return spends_high + spends_low


def followers(view: View, move: Move) -> int:
    return len(view.hand.without(move.tile).showing(move.leaves))


def shuts_out_double(view: View, move: Move) -> int:
    return view.toes_left == 0 and view.ends(move.covers) == 1 and Tile(move.covers, move.covers) in view.unseen


def lets_in_double(view: View, move: Move) -> int:
    return view.ends(move.leaves) == 0 and Tile(move.leaves, move.leaves) in view.unseen


def opens_own_double(view: View, move: Move) -> int:
    return view.ends(move.leaves) == 0 and Tile(move.leaves, move.leaves) in view.hand.without(move.tile)


def shuts_own_double(view: View, move: Move) -> int:
    is_last_end = view.toes_left == 0 and view.ends(move.covers) == 1
    return is_last_end and Tile(move.covers, move.covers) in view.hand.without(move.tile)


def starves_double_blank(view: View, move: Move) -> int:
    return (Tile(0, 0) in view.unseen) * ((move.covers == 0) - (move.leaves == 0))


def feeds_double_blank(view: View, move: Move) -> int:
    return (Tile(0, 0) in view.hand) * (move.leaves == 0 or -(move.covers == 0))


def leaves_what_next_lacks(view: View, move: Move) -> int:
    if len(view.history) < view.players - 1:
        return 0
    turn = view.history[1 - view.players]
    return (turn.passed or turn.drew > 0) and move.leaves in turn.wanted


def narrows_table(view: View, move: Move) -> int:
    if move.tile.is_double:
        return 0
    return (view.toes_left == 0 and view.ends(move.covers) == 1) - (view.ends(move.leaves) == 0)


def tiles_shut_out(view: View, move: Move) -> int:
    if move.tile.is_double or view.toes_left > 0 or view.ends(move.covers) > 1:
        return 0
    return len(view.unseen.showing(move.covers))


def tiles_let_in(view: View, move: Move) -> int:
    if move.tile.is_double or view.ends(move.leaves) > 0:
        return 0
    return len(view.unseen.showing(move.leaves))


def shuts_own_number(view: View, move: Move) -> int:
    is_last_end = not move.tile.is_double and view.toes_left == 0 and view.ends(move.covers) == 1
    return is_last_end and len(view.hand.showing(move.covers)) > 1


@dataclass(frozen=True)
class Tip:
    """One direction of a rule of thumb. `weight`, in points for each unit of `measure`, is tried first."""

    measure: Callable[[View, Move], int]
    weight: int
    advice: str
    is_usual: bool = True  # false for the reverse of what usually pays

    @property
    def name(self) -> str:
        return self.measure.__name__


Weights = Mapping[Tip, int]

# Weights that a person can add up at a table. Two steps make about twice as much.
WEIGHTS = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100)


def _both_ways(measure: Callable[[View, Move], int], weight: int, advice: str, reverse: str) -> list[Tip]:
    return [Tip(measure, weight, advice), Tip(measure, -weight, reverse, is_usual=False)]


# fmt: off
TIPS = (
    Tip(points_shed, 1, "Get rid of heavy tiles sooner."),
    Tip(points_shed_late, 1, "Get rid of heavy tiles once another player is down to two."),
    *_both_ways(lays_double, 10, "Lay a double when you can.", "Hold your doubles back."),
    *_both_ways(lays_lone_double, 10,
        "Lay a double when you hold no other tile of its number, so that the others must fill its foot.",
        "Hold a double back while you have no other tile of its number."),
    Tip(toes_held, -10, "Hold a double back while you have other tiles of its number.", is_usual=False),
    Tip(toes_held, 5, "Lay a double when you can play in its foot yourself.", is_usual=False),
    Tip(lays_scarce_double, 15, "Lay a double when at most three tiles of its number are unseen."),
    Tip(lays_double_when_ahead, 7, "Lay a double when you hold fewer tiles than the others do on average."),
    Tip(blocks_when_ahead, 20,
        "Lay a double whose foot can never be finished, if that leaves you fewer tiles than the others on average."),
    Tip(last_guards_spent, -10, "Keep your last tile of a number while its double is unseen."),
    Tip(spare_guards_spent, -5, "Keep two tiles of a number while its double is unseen."),
    Tip(guards_spent, -3, "Save tiles of the numbers whose doubles are unseen."),
    Tip(numbers_given_up, -5, "Keep as many different numbers in your hand as you can."),
    Tip(own_toes_spent, -5, "Save tiles of the numbers whose doubles you hold."),
    Tip(last_toes_spent, -10, "For each double in your hand, keep one more tile of its number."),
    *_both_ways(followers, 2, "Leave a number that you can follow.", "Leave a number that you hold few of."),
    *_both_ways(shuts_out_double, 7, "Cover the only end of a number whose double is unseen.",
        "Leave alone the only end of a number whose double is unseen."),
    *_both_ways(lets_in_double, -5, "Do not open a number whose double is unseen.",
        "Open a number whose double is unseen."),
    *_both_ways(opens_own_double, 7, "Open the number of a double that you hold.",
        "Do not hurry to open the number of a double that you hold."),
    Tip(shuts_own_double, -10, "Do not cover the only end on which a double of yours could go."),
    Tip(starves_double_blank, 10, "While the double blank is unseen, cover blanks and leave none."),
    Tip(feeds_double_blank, 15, "While you hold the double blank, keep a blank open for it."),
    *_both_ways(leaves_what_next_lacks, 3, "Leave a number that the next player could not play on last turn.",
        "Do not go out of your way to leave a number that the next player could not play on last turn."),
    Tip(narrows_table, 3, "Keep few different numbers open."),
    Tip(tiles_shut_out, 1, "Close the numbers that the others are most likely to hold."),
    Tip(tiles_let_in, -1, "Open only the numbers that the others are unlikely to hold."),
    Tip(shuts_own_number, -5, "Do not cover the only end of a number that you hold more of."),
)
# fmt: on

# The plainest of them, which explain a move and give the report its advice.
BASICS = (
    points_shed, lays_double, last_guards_spent, spare_guards_spent, last_toes_spent, followers, shuts_out_double,
    opens_own_double, starves_double_blank, feeds_double_blank, leaves_what_next_lacks,
)  # fmt: skip

_MOST_REASONS = 2


def tip_named(name: str, weight: int) -> Tip:
    """The tip of that measure which points the way that the weight does."""
    return next(tip for tip in TIPS if tip.name == name and tip.weight * weight > 0)


def tips_for(rules: Rules, tips: Sequence[Tip] = TIPS) -> list[Tip]:
    """Without those for the double blank, where that scores no more than other doubles do."""
    is_feared = rules.double_blank > 2 * rules.highest
    return [tip for tip in tips if is_feared or tip.measure not in (starves_double_blank, feeds_double_blank)]


def reasons_for(view: View, better: Move, worse: Move) -> list[str]:
    """The usual tips that the better move follows and the worse does not, the weightiest first."""
    tips = [tip for tip in tips_for(view.rules) if tip.measure in BASICS and tip.is_usual]
    leads = {tip: tip.weight * (tip.measure(view, better) - tip.measure(view, worse)) for tip in tips}
    return [tip.advice for tip in sorted(leads, key=lambda tip: -leads[tip]) if leads[tip] > 0][:_MOST_REASONS]
