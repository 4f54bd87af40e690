"""Add up a dozen things that a careful player looks at, with weights that were tuned.

Most are about doubles. One is "out" when it is neither on the table nor in my hand: whoever lays it makes the others
find tiles of its number, or draw. Each weight is in points, beside the points of the tile itself.

With one opponent, all that hurts it helps me, so the `duel_` weights are added: in full with two players, by a quarter
with three, and not at all with more. docs/strong-bots.md gives the commands that found both kinds.
"""

from chickensim import Move, Tile, View


def choose(
    view: View,
    double: float = 45.1,  # for laying a double
    own_toes: float = -2.7,  # for each tile, up to 3, that I would have to put in its foot
    scarce_toes: float = 7.6,  # the fewer unseen tiles fit its foot
    dead_foot: float = 4.74,  # for each 10 points that I am ahead, if its foot will block the round
    follow: float = 0.4,  # for each tile, up to 3, with which I can follow the number that I leave
    last_guard: float = -9.3,  # for giving up my last tile of a number whose double is out
    second_guard: float = -2.3,  # for giving up my last but one
    spend_toe: float = -2.4,  # for giving up a tile of a number whose double I hold
    open_theirs: float = -0.66,  # for each 10 points of a double that is out, which I give its first end
    shut_theirs: float = 3.01,  # for each 10 points of one whose last end I cover
    open_mine: float = 1.79,  # for each 10 points of my own double, if I open it; against, if I shut it
    deny: float = 0.215,  # for each unseen tile of a number whose last end I cover
    duel_double: float = 0.502,
    duel_own_toes: float = -17.0,
    duel_dead_foot: float = 55.0,
    duel_follow: float = 2.0,
    duel_second_guard: float = -5.22,
    duel_spend_toe: float = -7.2,
    duel_open_theirs: float = -2.32,
    duel_shut_theirs: float = 8.06,
) -> Move:
    hand, unseen = view.hand, view.unseen
    duel = max(3 / (view.players - 1) - 1, 0.0) / 2

    def as_a_double(move: Move) -> float:
        mine, theirs = len(hand.showing(move.covers)) - 1, len(unseen.showing(move.covers))
        worth = double + duel * duel_double + scarce_toes * 3 / (1 + theirs)
        worth += (own_toes + duel * duel_own_toes) * min(mine, 3)
        if mine + theirs < view.rules.toes:
            their_points = view.points(unseen) * (1 - view.yard_size / len(unseen)) / (view.players - 1)
            worth += (dead_foot + duel * duel_dead_foot) * (their_points - view.points(hand) + move.points) / 10
        return worth

    def for_giving_up(number: int) -> float:
        left, its_double = len(hand.showing(number)) - 1, Tile(number, number)
        guard = last_guard * (left == 0) + (second_guard + duel * duel_second_guard) * (left == 1)
        return (its_double in unseen) * guard + (its_double in hand) * (spend_toe + duel * duel_spend_toe)

    def for_its_double(number: int, if_out: float, if_mine: float) -> float:
        its_double = Tile(number, number)
        return (if_out * (its_double in unseen) + if_mine * (its_double in hand)) * view.points(its_double) / 10

    def as_a_plain_tile(move: Move) -> float:
        opens, shuts = view.ends(move.leaves) == 0, view.ends(move.covers) == 1 and view.toes_left == 0
        worth = for_giving_up(move.covers) + for_giving_up(move.leaves)
        worth += (follow + duel * duel_follow) * min(len(hand.showing(move.leaves)) - 1, 3)
        worth += opens * for_its_double(move.leaves, open_theirs + duel * duel_open_theirs, open_mine)
        worth += shuts * for_its_double(move.covers, shut_theirs + duel * duel_shut_theirs, -open_mine)
        return worth + shuts * deny * len(unseen.showing(move.covers))

    def worth_of(move: Move) -> float:
        return move.points + (as_a_double(move) if move.tile.is_double else as_a_plain_tile(move))

    return max(view.moves, key=worth_of)
