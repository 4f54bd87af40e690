"""Reads round records from JSON. Their shape is checked here, and their play in `legality`."""

import functools
import json
import os
import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

import msgspec

from chickensim.errors import InputError, did_you_mean, shown
from chickensim.limits import MAX_RECORDS_BYTES, MAX_TOTAL
from chickensim.records.record import ENDS, FORMAT, Pair, Record, TurnRecord, tile_of
from chickensim.rules import Rules, load_rules
from chickensim.rules.options import FEWEST_PLAYERS, HIGHEST_NUMBER, MOST_PLAYERS
from chickensim.text.decoding import read_standard_input, read_text
from chickensim.text.names import match_name, normalise_keys
from chickensim.text.numbers import parse_whole, typed_float

_TILE = re.compile(r"([0-9]{1,2})\s*[-\u2010-\u2015\u2212|:/]\s*([0-9]{1,2})")
_BETWEEN_RECORDS = re.compile(r"(?:[\s,\u200b]+|(?:#|//).*)*+")


class _RecordJson(msgspec.Struct):
    """The keys and lists of a record. Single values are `Any`, since they are read forgivingly afterwards."""

    format: Any
    rules: Any
    double: Any
    hands: list[list[Any]]
    yard: list[Any]
    first: Any
    turns: list[Any]
    end: Any
    points: list[Any]
    round: Any = None
    totals: list[Any] | None = None


class _TurnJson(msgspec.Struct):
    seat: Any
    drew: list[Any]
    played: Any


_Shape = TypeVar("_Shape", _RecordJson, _TurnJson)


def parse_tile(text: object) -> Pair:
    """The (high, low) tile that `6-4` or `4-6` stands for."""
    return tile_of(parse_move(text))


def parse_move(text: object) -> Pair:
    """The (covers, leaves) move that `4-6` stands for: the two numbers in the order written."""
    pair = _two_numbers(text) if isinstance(text, str) else None
    if pair is None:
        raise InputError(f"{shown(text)} is not a tile. Write two numbers from 0 to {HIGHEST_NUMBER}, like '6-4'.")
    return pair


def parse_record(mapping: object) -> Record:
    """The `Record` that a decoded JSON object describes. Raises InputError if it is not a record."""
    _check_format(mapping)
    given = _with_shape(mapping, _RecordJson, "a round record")
    hands = tuple(_tiles(hand, f"the hand of seat {seat}") for seat, hand in enumerate(given.hands))
    players = len(hands)
    if not FEWEST_PLAYERS <= players <= MOST_PLAYERS:
        raise InputError(f"hands must list from {FEWEST_PLAYERS} to {MOST_PLAYERS} hands, not {players}.")
    rules = _rules(given.rules, players)
    end = match_name(given.end, ENDS)
    if end is None:
        raise InputError(f"end cannot be {shown(given.end)}. {did_you_mean(given.end, ENDS)}")
    double = parse_whole(given.double, "double", 0, rules.highest)
    return Record(
        rules=rules,
        double=double,
        hands=hands,
        yard=_tiles(given.yard, "yard"),
        first=parse_whole(given.first, "first", 0, players - 1),
        turns=tuple(_turn(turn, number, players) for number, turn in enumerate(given.turns, 1)),
        end=end,
        points=_scores(given.points, "points", players),
        round=None if given.round is None else _round(given.round, double, rules),
        totals=() if given.totals is None else _scores(given.totals, "totals", players),
    )


def read_records(path: str | os.PathLike[str]) -> Iterator[tuple[int, Record]]:
    """Each record of a file, with the line on which it starts. `-` is standard input.

    The file holds JSON objects one after another, laid out in any way, or an array of them.
    """
    piped = os.fspath(path) == "-"
    name = "standard input" if piped else os.fspath(path)
    text = read_standard_input(MAX_RECORDS_BYTES) if piped else read_text(path, MAX_RECORDS_BYTES)
    return records_in(text, name)


def records_in(text: str, name: str) -> Iterator[tuple[int, Record]]:
    """`read_records`, for the text of a file that messages call by this name."""
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats, parse_float=typed_float)
    position = counted = rounds = 0
    line = 1
    in_array = False
    while (position := _BETWEEN_RECORDS.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        if text[position] == ("]" if in_array else "["):
            in_array = not in_array
            position += 1
            continue
        line += text.count("\n", counted, position)
        counted = position
        rounds += 1
        try:
            value, position = _decode(decoder, text, position)
            record = parse_record(value)
        except InputError as error:
            raise InputError(f"{name}:{line}: round {rounds}: {error}") from None
        yield line, record
    if in_array:
        raise InputError(f"{name}:{line}: the array is never closed after round {rounds}. Is the file cut short?")
    if not rounds:
        raise InputError(f"{name} holds no round records.")


def _decode(decoder: json.JSONDecoder, text: str, position: int) -> tuple[Any, int]:
    try:
        return decoder.raw_decode(text, position)
    except InputError:
        raise
    except json.JSONDecodeError as error:
        reason = error.msg.removesuffix(" at")
        raise InputError(f"this is not JSON. {reason} at line {error.lineno}, column {error.colno}.") from None
    except (RecursionError, ValueError):
        raise InputError("a value is too long or too deeply nested to read.") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if key in mapping:
            raise InputError(f"the key {shown(key)} is given twice. Keep one.")
        mapping[key] = value
    return mapping


def _check_format(mapping: object) -> None:
    """Refuse a record of a later format. This comes before the other checks, since it may have other keys."""
    for key, value in mapping.items() if isinstance(mapping, Mapping) else ():
        if match_name(key, ["format"]) and (version := parse_whole(value, "format", 1)) > FORMAT:
            raise InputError(f"this record has format {shown(version)}, which is above {FORMAT}. Update chickensim.")


def _with_shape(value: object, shape: type[_Shape], what: str) -> _Shape:
    """`value` as a `shape`, however its keys are spelled. `what` names it in the error message."""
    keys = shape.__struct_fields__
    if not isinstance(value, Mapping):
        raise InputError(f"{what} must be an object with the keys {', '.join(keys)}, not {shown(value)}.")
    try:
        return msgspec.convert(normalise_keys(value, keys), shape)
    except msgspec.ValidationError as error:
        raise InputError(f"{what} has the wrong shape. {error}.") from None


def _rules(value: object, players: int) -> Rules:
    # A record stands alone, so a name here is a preset's and never a file's.
    options = {"base": value} if isinstance(value, str) else value
    if not isinstance(options, Mapping):
        raise InputError(f'rules must be an object such as {{"base": "texas"}}, not {shown(value)}.')
    try:
        return load_rules(options, players)
    except InputError as error:
        raise InputError(f"rules: {error}") from None


def _round(value: object, double: int, rules: Rules) -> int:
    number = parse_whole(value, "round, the place in its game,", 1, len(rules.doubles))
    due = rules.doubles[number - 1]
    if due != double and rules.opening != "highest-held":
        raise InputError(f"double is {double}, but round {number} of a game with order = {rules.order} has {due}.")
    return number


def _scores(values: list[Any], name: str, players: int) -> tuple[int, ...]:
    if len(values) != players:
        raise InputError(f"{name} must hold a score for each of the {players} hands, but holds {len(values)}.")
    return tuple(parse_whole(score, f"a score in {name}", 0, MAX_TOTAL) for score in values)


def _turn(value: object, number: int, players: int) -> TurnRecord:
    try:
        given = _with_shape(value, _TurnJson, "a turn")
        played = None if given.played is None else parse_move(given.played)
        return TurnRecord(parse_whole(given.seat, "seat", 0, players - 1), _tiles(given.drew, "drew"), played)
    except InputError as error:
        raise InputError(f"turn {number}: {error}") from None


def _tiles(texts: list[Any], name: str) -> tuple[Pair, ...]:
    try:
        return tuple(map(parse_tile, texts))
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


@functools.lru_cache(maxsize=1024)
def _two_numbers(text: str) -> Pair | None:
    numbers = _TILE.fullmatch(unicodedata.normalize("NFKC", text).strip())
    if numbers is None:
        return None
    pair = int(numbers[1]), int(numbers[2])
    return pair if max(pair) <= HIGHEST_NUMBER else None
