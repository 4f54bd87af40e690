"""From a table to its round record, and from a record's start to a table. Plain Python only."""

from collections.abc import Iterable

from chickensim.core.numbering import HIGH, LOW, NO_TILE, ONLY, tile_index
from chickensim.core.values import build
from chickensim.engine.codes import decode_rules
from chickensim.engine.deal import open_round
from chickensim.engine.score import round_score
from chickensim.engine.table import NOBODY, Table, new_table
from chickensim.records.record import Pair, Record, TurnRecord, round_index
from chickensim.tiles import TileSet


def record_of(table: Table) -> Record:
    """The round as far as it has gone. Its end and points mean something only once it is over."""
    rules = decode_rules(table.rules)
    entries = table.history[: table.turn_count]
    drawn = sum(entry.drew for entry in entries) + table.drew
    yard = table.yard[: table.yard_size + drawn][::-1]

    hands = [table.hands[seat] for seat in range(rules.players)]
    turns = []
    next_draws = iter(yard)
    for entry in entries:
        drew = tuple(_halves(next(next_draws)) for _ in range(entry.drew))
        played = None if entry.tile == NO_TILE else (entry.covers, sum(_halves(entry.tile)) - entry.covers)
        turns.append(TurnRecord(entry.seat, drew, played))
        hands[entry.seat] |= ONLY[entry.tile]
    from_yard = sum(ONLY[tile] for tile in yard)

    return Record(
        rules=rules,
        double=table.double,
        hands=tuple(pairs_in(hand & ~from_yard) for hand in hands),
        yard=tuple(map(_halves, yard)),
        first=table.first,
        turns=tuple(turns),
        end="blocked" if table.went_out == NOBODY else "out",
        points=tuple(round_score(table, seat) for seat in range(rules.players)),
        round=table.round + 1,
        totals=tuple(table.totals[: rules.players]),
    )


def table_at_start(record: Record) -> Table:
    """The table before a record's first turn. Its tiles must make up the set."""
    table = new_table(record.rules)
    table.round = round_index(record)
    table.totals[: len(record.totals)] = record.totals
    for seat, hand in enumerate(record.hands):
        table.hands[seat] = mask_of(hand)
        table.held |= table.hands[seat]
    table.yard_size = len(record.yard)
    table.yard[: table.yard_size] = [tile_index(*tile) for tile in reversed(record.yard)]
    open_round(table, record.double, record.first)
    return table


def mask_of(tiles: Iterable[Pair]) -> int:
    return sum(ONLY[tile_index(*tile)] for tile in tiles)


def pairs_in(mask: int) -> tuple[Pair, ...]:
    return tuple((tile.high, tile.low) for tile in build(TileSet, mask))


def _halves(tile: int) -> Pair:
    return HIGH[tile], LOW[tile]
