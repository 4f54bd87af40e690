"""Positions on the plain engine, and what a bot can read of one."""

import itertools
import random

from chickensim import Tile, Turn, View
from chickensim.bot.view import view_of
from chickensim.engine import driver
from chickensim.engine.table import Table, copy_table, new_table


def choices(rules, seed, rounds=1):
    """The table at each choice of random play. It is the same object each time."""
    table, chance = new_table(rules), random.Random(seed)
    for _ in itertools.islice(driver.rounds(table, seed, 0), rounds):
        for seat in driver.choices(table):
            yield table
            driver.answer(table, chance.choice(view_of(table, seat).moves)._key)


def copy_of(table):
    copy = Table()
    copy_table(copy, table)
    return copy


def redealt(table, seed):
    """A copy in which all that the seat to move cannot see is different, evidence or not."""
    copy, chance = copy_of(table), random.Random(seed)
    unseen = [tile._index for tile in view_of(table, table.seat).unseen]
    chance.shuffle(unseen)
    copy.held = copy.hands[table.seat]
    for seat in set(range(table.rules.players)) - {table.seat}:
        copy.hands[seat] = sum(1 << unseen.pop() for _ in range(table.hands[seat].bit_count()))
        copy.held |= copy.hands[seat]
        copy.streams[seat].position = chance.getrandbits(60)
    copy.yard[:] = unseen + [0] * (len(copy.yard) - len(unseen))
    copy.game_key, copy.deal = chance.getrandbits(60), chance.getrandbits(30)
    return copy


def public_names(cls):
    return {name for name in dir(cls) if not name.startswith("_")}


def readings(view):
    """Everything that a view offers, but for its randomness. A name that is added to View is read too."""
    seats = range(view.players)
    arguments = {"hand_size": seats, "total": seats, "ends": range(-1, 20), "points": [view.hand, Tile(0, 0)]}
    arguments["heavier"] = view.hand
    found = {name: getattr(view, name) for name in public_names(View) - {"random", "choice", "sample", "suppose"}}
    found |= {name: list(map(found[name], values)) for name, values in arguments.items()}
    found["history"] = [{name: getattr(turn, name) for name in public_names(Turn)} for turn in view.history]
    return found
