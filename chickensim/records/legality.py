"""Holds a record against the rules. The engine plays the round, and this says where and why the record departs."""

import collections
from dataclasses import dataclass

from chickensim.engine.table import OVER
from chickensim.records.position import Position
from chickensim.records.record import Pair, Record, TurnRecord, pairs_text, tile_of
from chickensim.records.tables import record_of
from chickensim.text.wording import counted


@dataclass(frozen=True)
class Breach:
    place: str  # such as "turn 12"
    rule: str
    sound_turns: int | None = None  # None if even the deal is unsound


def first_breach(record: Record) -> Breach | None:
    if rule := _wrong_tiles(record) or _wrong_hands(record):
        return Breach("the deal", rule)
    true = _as_the_engine_plays(record)
    for index, (given, due) in enumerate(zip(record.turns, true.turns, strict=False)):
        if given != due:
            return Breach(f"turn {index + 1}", _wrong_turn(given, due, Position(record, index)), index)
    count = min(len(record.turns), len(true.turns))
    ending = "a seat has gone out" if true.end == "out" else "the round is blocked"
    if len(record.turns) > count:
        rule = " under blocked = first-stuck" * (true.end == "blocked" and record.rules.blocked == "first-stuck")
        return Breach(f"turn {count + 1}", f"{ending}{rule}, so no turn may follow.", count)
    if len(true.turns) > count:
        rule = f"the record stops, but the round is not over: it is the turn of seat {true.turns[count].seat}."
        return Breach(f"turn {count + 1}", rule, count)
    if record.end != true.end:
        return Breach("the end", f"end is '{record.end}', but {ending}.", count)
    for seat, (points, due_points) in enumerate(zip(record.points, true.points, strict=True)):
        if points != due_points:
            left = pairs_text(sorted(Position(record, count).hands[seat]))
            rule = f"seat {seat} is given {counted(points, 'point')}, but scores {due_points} (left in hand: {left})."
            return Breach("the score", rule, count)
    return None


def _as_the_engine_plays(record: Record) -> Record:
    """The round that the engine plays from the record's deal, with the record's moves as far as they are legal."""
    position, turns = Position(record), iter(record.turns)
    while position.table.step != OVER:
        position.take(next(turns, None))
    return record_of(position.table)


def _wrong_tiles(record: Record) -> str:
    highest, opening = record.rules.highest, (record.double, record.double)
    listed = collections.Counter(tile for tiles in (*record.hands, record.yard) for tile in tiles)
    whole_set = {(high, low) for high in range(highest + 1) for low in range(high + 1)}
    if foreign := listed.keys() - whole_set:
        return f"a set with highest = {highest} has no {pairs_text(sorted(foreign))}."
    if opening in listed:
        return f"{pairs_text([opening])} opens the round, so it cannot be in a hand or the yard too."
    if repeated := [tile for tile, count in listed.items() if count > 1]:
        return f"a set holds each tile once, but the hands and the yard repeat {pairs_text(repeated)}."
    if missing := whole_set - listed.keys() - {opening}:
        return f"the hands and the yard lack {pairs_text(sorted(missing))}, which a set with highest = {highest} holds."
    return ""


def _wrong_hands(record: Record) -> str:
    rules = record.rules
    sizes = [len(hand) for hand in record.hands]
    wrong_sizes = (
        f"hand = {rules.hand} and opening = {rules.opening} cannot give hands of {', '.join(map(str, sizes))} tiles"
    )
    if rules.opening == "set-aside":
        return "" if set(sizes) == {rules.hand} else f"{wrong_sizes}."

    opener = (record.first - 1) % rules.players
    drawn = [size + (seat == opener) - rules.hand for seat, size in enumerate(sizes)]
    last_lap = _last_lap(record, drawn, opener)
    if last_lap is None:
        return f"{wrong_sizes}, once seat {opener} has laid the double for seat {record.first} to play first."
    if rules.opening != "highest-held":
        return ""
    for seat, hand in enumerate(record.hands):
        doubles = [high for high, low in hand if high == low]
        if doubles and max(doubles) > record.double:
            return f"opening = highest-held, but seat {seat} holds {max(doubles)}-{max(doubles)}, a higher double."
        if last_lap and len(doubles) + (seat == opener) > (seat in last_lap):
            return f"opening = highest-held, so the drawing should have stopped sooner: seat {seat} had a double."
    return ""


def _last_lap(record: Record, drawn: list[int], opener: int) -> list[int] | None:
    """The seats that drew in the last lap of the search for the double. None if no leader explains `drawn`."""
    players, total = record.rules.players, sum(drawn)
    if not any(drawn):
        return []
    for leader in range(players):
        drawers = [(leader + draw) % players for draw in range(total)]
        if [drawers.count(seat) for seat in range(players)] != drawn:
            continue
        lap = drawers[-(total % players or players) :]
        if record.rules.opening == "draw-in-turn":
            if lap[-1] == opener:
                return lap
        elif opener in lap and (len(lap) == players or not record.yard):
            return lap
    return None


def _wrong_turn(given: TurnRecord, due: TurnRecord, before: Position) -> str:
    if given.seat != due.seat:
        return f"seat {given.seat} takes the turn of seat {due.seat}."
    rule = _wrong_draw(given, due, before) if given.drew != due.drew else _wrong_move(given, before)
    return f"seat {given.seat} {rule}."


def _wrong_draw(given: TurnRecord, due: TurnRecord, before: Position) -> str:
    rules = before.rules
    for tile, next_in_yard in zip(given.drew, due.drew, strict=False):
        if tile != next_in_yard:
            return f"draws {pairs_text([tile])}, but the next tile in the yard is {pairs_text([next_in_yard])}"
    if not given.drew:
        return "does not draw, but a seat with no tile that fits must draw"
    if len(given.drew) < len(due.drew):
        return "stops drawing before a tile fits, but draw = until-playable"
    draws = f"draws {pairs_text(given.drew)}"
    if not due.drew and (fitting := _fitting(before, given.seat)):
        return f"{draws}, but a seat that can play may not draw, and it holds {pairs_text(fitting)}"
    if before.yard_size - len(due.drew) <= rules.reserve:
        return f"{draws}, but the yard " + (f"must keep reserve = {rules.reserve}" if rules.reserve else "has run out")
    if rules.draw == "one":
        return f"{draws}, but draw = one"
    return f"{draws}, but the drawing stops at {pairs_text(due.drew[-1:])}, which fits"


def _wrong_move(given: TurnRecord, before: Position) -> str:
    if given.played is None:
        fitting = _fitting(before, given.seat, *given.drew)
        return f"passes, but a seat that can play must, and it holds {pairs_text(fitting)}"
    covers, leaves = given.played
    plays = f"plays {covers}-{leaves}"
    if tile_of(given.played) not in {*before.hands[given.seat], *given.drew}:
        return f"{plays}, a tile that it does not hold"
    if covers in before.wanted:
        phase = "opening" if before.in_opening else "foot" if before.toes_left else "open"
        return f"{plays}, which it has just drawn, but drawn_in_{phase} = keep"
    hint = f". The covered number comes first: write {leaves}-{covers}" if leaves in before.wanted else ""
    if before.toes_left:
        double = f"the {'opening double' if before.in_opening else 'foot on'} {before.foot}-{before.foot}"
        return f"{plays}, but {double} needs {counted(before.toes_left, 'more tile')} first{hint}"
    return f"{plays}, but no open end shows {covers}{hint}"


def _fitting(position: Position, seat: int, *drawn: Pair) -> list[Pair]:
    return sorted(tile for tile in (*position.hands[seat], *drawn) if set(tile) & set(position.wanted))
