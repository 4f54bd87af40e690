"""The meaning of a bot's memory, played as it is defined: the bot is imported anew for each seat of each game."""

import numpy as np
from in_process import job_for

from chickensim.bot import draws
from chickensim.bot.randomness import import_randomness, redirect_draws, seat_randomness
from chickensim.bot.view import view_of
from chickensim.engine.driver import answer, choices, rounds
from chickensim.engine.table import Table, new_table
from chickensim.jobs.batch import play_deals
from chickensim.records.tables import record_of
from chickensim.roster.loader import load
from chickensim.roster.parameters import is_bot_class


class FreshSeat:
    def __init__(self, bot):
        with import_randomness():
            self.loaded = load(bot.source)
        redirect_draws(self.loaded.namespaces)
        self.parameters, self.instance = bot.parameters, None

    def call(self, table, seat, method):
        """On a copy of the table, which the bot may keep."""
        shown, strategy = Table.from_buffer_copy(table), self.loaded.strategy
        shown.seat = seat
        if method == "round_over":
            shown.fit_low = shown.fit_high = 0
        draws.set_asked_table(shown)
        if not is_bot_class(strategy):
            move = strategy(view_of(shown, seat), **self.parameters)
        else:
            self.instance = self.instance or strategy(**self.parameters)
            move = getattr(self.instance, method)(view_of(shown, seat))
        table.streams[seat].position = shown.streams[seat].position
        return move


def records_by_definition(job, games):
    table, records = new_table(job.rules), []
    for game in games.ravel():
        seats = [FreshSeat(job.entrants[entrant]) for entrant in game["entrants"][: job.rules.players]]
        for _ in rounds(table, job.seed, int(game["deal"])):
            for seat in choices(table):
                assert answer(table, seats[seat].call(table, seat, "choose")._key)
            records.append(record_of(table))
            for seat, fresh in enumerate(seats):
                if hasattr(fresh.loaded.strategy, "round_over"):
                    fresh.call(table, seat, "round_over")
    return records


def assert_plays_by_definition(bot, deals=6, rules="double-six", players=3, trial=True):
    """It holds two seats at some tables. Gives the job in which it was free to compile, and what that played."""
    expected = None
    for plain in (True, False):
        job = job_for([bot, "heaviest"], "records", "games", rules=rules, players=players, plain=plain, trial=trial)
        played = play_deals(job, 0, deals)
        if expected is None:
            with seat_randomness(), np.errstate():
                expected = [record.turns for record in records_by_definition(job, played.details["games"])]
        assert [record.turns for record in played.details["records"]] == expected, "plain" if plain else "compiled"
    # A trial that finds a difference makes the bot plain, which would hide it.
    assert "as plain Python" not in job.entrants[0].why_plain
    return job, played
