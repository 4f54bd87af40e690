"""A slow, obvious Chicken Foot, to hold the engine against. It shares no code with the package.

`options` is a plain dict of the options, resolved for the table, as `Rules.options()` gives it.
A tile is (high, low). A move is (covers, leaves).
"""

from typing import NamedTuple


def whole_set(highest):
    return [(high, low) for high in range(highest + 1) for low in range(high + 1)]


def tile_of(move):
    return (max(move), min(move))


def tile_points(options, tile):
    high, low = tile
    if tile == (0, 0):
        return options["double_blank"]
    if low == 0:
        return high + options["blank"]
    return high + low


def game_doubles(options):
    up = list(range(options["highest"] + 1))
    down = list(reversed(up))
    doubles = {"down": down, "up": up, "down-and-up": down + up}[options["order"]]
    length = options.get("game_length", "all")
    return doubles if length == "all" else doubles[:length]


class Start(NamedTuple):
    double: int
    hands: list
    yard: list
    first: int


def set_up(options, players, double, leader, shuffled):
    """Deal from the front of a shuffled whole set, and lay the opening double."""
    assert sorted(shuffled) == whole_set(options["highest"])
    opening = options["opening"]
    yard = list(shuffled)
    if opening == "set-aside":
        yard.remove((double, double))
    hands = [[yard.pop(0) for _ in range(options["hand"])] for _ in range(players)]
    if opening == "set-aside":
        return Start(double, hands, yard, leader)

    def openers():
        held = [(high, seat) for seat in range(players) for high, low in hands[seat] if high == low]
        return held if opening == "highest-held" else [(number, seat) for number, seat in held if number == double]

    while not openers():
        for step in range(players):
            if not yard or (opening == "draw-in-turn" and openers()):
                break
            hands[(leader + step) % players].append(yard.pop(0))
    number, holder = max(openers())
    hands[holder].remove((number, number))
    return Start(number, hands, yard, (holder + 1) % players)


class Turn(NamedTuple):
    seat: int
    wanted: list
    drew: list
    played: tuple | None


class Round:
    """A round whose double is on the table. A turn is `draw()`, then `play(move)` with one of `moves()` or None.

    `ends` lists the number of each open end; a double that still wants tiles is not among them, but is `foot`.
    `end` is None until the round is over, and then "out" or "blocked".
    """

    def __init__(self, options, double, hands, yard, first):
        self.options = options
        self.players = len(hands)
        self.double = double
        self.hands = [list(hand) for hand in hands]
        self.yard = list(yard)
        self.first = first
        self.seat = first
        self.played = [(double, double)]
        self.ends = []
        self.foot = double
        self.toes_left = options["arms"]
        self.in_opening = True
        self.drew = []
        self.history = []
        self.start = Start(double, [list(hand) for hand in hands], list(yard), first)
        self.end = None
        self._settle()

    def wanted(self):
        return [self.foot] if self.toes_left else sorted(set(self.ends))

    def fitting(self, tiles):
        """The moves that these tiles have, in tile order, the lower covered number first."""
        moves = []
        for high, low in sorted(tiles):
            if low in self.wanted():
                moves.append((low, high))
            if high != low and high in self.wanted():
                moves.append((high, low))
        return moves

    def moves(self):
        """The legal moves of the seat whose turn it is."""
        phase = "opening" if self.in_opening else "foot" if self.toes_left else "open"
        if self.drew and self.options[f"drawn_in_{phase}"] == "keep":
            return []
        return self.fitting(self.hands[self.seat])

    def unseen(self):
        """The tiles that the seat whose turn it is cannot see."""
        others = [tile for seat, hand in enumerate(self.hands) if seat != self.seat for tile in hand]
        return sorted(others + self.yard)

    def can_draw(self):
        return len(self.yard) > self.options["reserve"]

    def must_draw(self):
        may_go_on = not self.drew or self.options["draw"] == "until-playable"
        return may_go_on and self.can_draw() and not self.fitting(self.hands[self.seat])

    def draw(self):
        """Draw what the rules demand of this turn, which may be nothing, and return it."""
        assert self.end is None, "the round is over"
        while self.must_draw():
            self.drew.append(self.yard.pop(0))
            self.hands[self.seat].append(self.drew[-1])
        return list(self.drew)

    def play(self, move):
        """Finish the turn with a move, or with None to pass."""
        assert self.end is None, "the round is over"
        assert not self.must_draw(), f"seat {self.seat} must draw"
        assert move in (self.moves() or [None]), f"seat {self.seat} played {move}, but its moves are {self.moves()}"
        self.history.append(Turn(self.seat, self.wanted(), self.drew, move))
        if move is not None:
            self._lay(move)
        self.drew = []
        self.seat = (self.seat + 1) % self.players
        self._settle()

    def _lay(self, move):
        covers, leaves = move
        self.hands[self.seat].remove(tile_of(move))
        self.played.append(tile_of(move))
        if self.toes_left:
            self.ends.append(leaves)
            self.toes_left -= 1
            if self.toes_left == 0:
                self.foot = -1
                self.in_opening = False
        elif covers == leaves:
            self.ends.remove(covers)
            self.foot = covers
            self.toes_left = self.options["toes"]
        else:
            self.ends.remove(covers)
            self.ends.append(leaves)

    def _settle(self):
        held = [tile for hand in self.hands for tile in hand]
        high, low = self.played[-1]
        foot_just_begun = high == low and not self.in_opening
        foot_is_dead = foot_just_begun and sum(high in tile for tile in held + self.yard) < self.options["toes"]
        deciding = self.hands[self.seat] if self.options.get("blocked") == "first-stuck" else held
        stuck = not self.can_draw() and not self.fitting(deciding)
        if [] in self.hands:
            self.end = "out"
        elif stuck or (foot_is_dead and self.options["dead_foot"] == "end-round"):
            self.end = "blocked"

    def points(self):
        assert self.end is not None, "the round is not over"
        points = [sum(tile_points(self.options, tile) for tile in hand) for hand in self.hands]
        high, low = self.played[-1]
        if self.end == "out" and high == low:
            points[self.hands.index([])] += self.options["out_on_double"]
        return points

    def winners(self):
        if self.end == "out":
            return [self.hands.index([])]
        points = self.points()
        return [seat for seat in range(self.players) if points[seat] == min(points)]

    def play_out(self, choose):
        """Play to the end, asking `choose(round)` for a move wherever there are two or more."""
        while self.end is None:
            self.draw()
            moves = self.moves() or [None]
            self.play(choose(self) if len(moves) > 1 else moves[0])
        return self

    def record(self):
        """The finished round in the JSON form of a round record."""
        return {
            "format": 1,
            "rules": dict(self.options),
            "double": self.double,
            "hands": [[write(tile) for tile in hand] for hand in self.start.hands],
            "yard": [write(tile) for tile in self.start.yard],
            "first": self.first,
            "turns": [
                {"seat": seat, "drew": [write(tile) for tile in drew], "played": played and write(played)}
                for seat, _, drew, played in self.history
            ],
            "end": self.end,
            "points": self.points(),
        }


def heaviest(round_):
    return max(round_.moves(), key=lambda move: (tile_points(round_.options, tile_of(move)), tile_of(move), move[0]))


def write(pair):
    return f"{pair[0]}-{pair[1]}"


def read_move(text):
    covers, leaves = text.split("-")
    return (int(covers), int(leaves))


def read_tiles(texts):
    return [tile_of(read_move(text)) for text in texts]


def check_record(record, on_choice=None):
    """Assert that a record whose `rules` list every option is right, and return the finished Round.

    `on_choice(round, move)` is called wherever a seat has two moves or more, after its draw and before its move.
    """
    options, double = record["rules"], record["double"]
    hands = [read_tiles(hand) for hand in record["hands"]]
    yard = read_tiles(record["yard"])
    tiles = [(double, double), *yard, *(tile for hand in hands for tile in hand)]
    assert sorted(tiles) == whole_set(options["highest"]), "the tiles do not make up the set"
    _check_hands(options, double, hands, record["first"])

    round_ = Round(options, double, hands, yard, record["first"])
    for number, turn in enumerate(record["turns"], 1):
        assert turn["seat"] == round_.seat, f"turn {number} belongs to seat {round_.seat}"
        drew = round_.draw()
        assert read_tiles(turn["drew"]) == drew, f"turn {number} must draw {drew}"
        move = turn["played"] and read_move(turn["played"])
        if on_choice and len(round_.moves()) > 1:
            on_choice(round_, move)
        round_.play(move)
    assert record["end"] == round_.end, f"the round's end is {round_.end}, not {record['end']}"
    assert list(record["points"]) == round_.points(), f"the points are {round_.points()}, not {record['points']}"
    return round_


def _check_hands(options, double, hands, first):
    sizes = [len(hand) for hand in hands]
    if options["opening"] == "set-aside":
        assert set(sizes) == {options["hand"]}, "the hands are not as dealt"
        return
    sizes[first - 1] += 1
    assert min(sizes) >= max(options["hand"], max(sizes) - 1), "the hands are not as dealt and drawn"
    if options["opening"] == "highest-held":
        assert not any(high == low > double for hand in hands for high, low in hand), "a higher double is held"
