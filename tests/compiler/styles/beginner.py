"""Loops and nothing clever."""


def choose(view):
    best_move = None
    best_score = -1000
    for move in view.moves:
        score = 0
        score = score + move.points
        if move.tile.is_double == True:
            score += 5.5
        count = 0
        for tile in view.hand:
            if tile.high == move.leaves or tile.low == move.leaves:
                count += 1
        score += count
        if best_move is None or score > best_score:
            best_move = move
            best_score = score
    return best_move
