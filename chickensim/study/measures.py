"""What a study can measure of each bot."""

import re
from typing import NamedTuple

from chickensim.errors import InputError, did_you_mean, shown
from chickensim.text.names import match_name, normalise
from chickensim.text.numbers import parse_whole

_LONGEST_MATCH = 10_000


class Measure(NamedTuple):
    name: str
    meaning: str
    is_share: bool = False
    is_signed: bool = False
    match_games: int = 0
    unit: str = ""  # as it follows a figure


GAIN = Measure("gain", "margin minus the baseline's margin on the same deals, in points a round", is_signed=True)
MOVE_TIME = Measure("move_time", "CPU time of a move, in microseconds", unit=" µs")
_MEASURES = {
    measure.name: measure
    for measure in [
        Measure("margin", "points a round ahead of the other seats' mean", is_signed=True),
        GAIN,
        Measure("points", "points a round"),
        Measure("wins", "share of games won", is_share=True),
        Measure("round_wins", "share of rounds won", is_share=True),
        Measure("blocked", "share of rounds that end blocked", is_share=True),
        Measure("turns", "turns a round, of all seats together, passes included"),
        Measure("margin_when_first", "margin in the rounds where it plays first", is_signed=True),
        Measure("margin_with_double_blank", "margin in the rounds that it starts holding 0-0", is_signed=True),
        MOVE_TIME,
    ]
}


def measure_named(name: object) -> Measure:
    if known := match_name(name, _MEASURES):
        return _MEASURES[known]
    if match := re.fullmatch("winsof([0-9]+)", normalise(str(name))):
        games = parse_whole(match[1], "the N of wins_of_N", 2, _LONGEST_MATCH)
        meaning = f"share of {games}-game matches won, by the lowest total"
        return Measure(f"wins_of_{games}", meaning, is_share=True, match_games=games)
    raise InputError(f"unknown measure {shown(name)}. {did_you_mean(str(name), [*_MEASURES, 'wins_of_10'])}")
