"""The bots that the table offers, and the way to ask one for its move in a recorded game."""

import dataclasses
import functools
import threading
from collections.abc import Sequence

from chickensim.engine.driver import answer, choices
from chickensim.engine.stream import derive
from chickensim.jobs.entrants import prepare_all
from chickensim.players.questions import Question, answer_to, question_for
from chickensim.records.position import code_of
from chickensim.records.record import Record
from chickensim.records.tables import table_at_start
from chickensim.roster.parameters import with_settings
from chickensim.roster.roster import Roster
from chickensim.roster.shipped import shipped_bots
from chickensim.roster.source import changed_files
from chickensim.roster.spec import BotSpec, parse_bot
from chickensim.rules import Rules
from chickensim.workers.pool import Pool

LEVELS = {"easy": "random_move", "medium": "kitchen_table", "hard": "champion"}
USUAL_LEVEL = "medium"


class Opponent:
    """A bot under the name that the page knows it by. `bot` is as it is typed in a command, or else a function's."""

    def __init__(self, pool: Pool, name: str, bot: str | BotSpec, isolate: bool = False) -> None:
        self._pool, self._name, self._bot, self._isolate = pool, name, bot, isolate
        self._rosters: dict[Rules, Roster] = {}
        self._lock = threading.Lock()

    def latest(self, rules: Rules) -> Roster:
        """The bot alone, loaded again if one of its files has changed. Raises InputError or FaultError."""
        with self._lock:
            roster, bot = self._rosters.get(rules), self._bot
            if roster is None or (isinstance(bot, str) and changed_files(roster.entrants[0].source)):
                spec = parse_bot(bot, "serve", self._isolate) if isinstance(bot, str) else bot
                prepared = prepare_all(self._pool, [dataclasses.replace(spec, name=self._name)], rules, engine=False)
                roster = self._rosters[rules] = Roster(rules, 0, prepared)
            return roster


class Opponents:
    """The bots that were named come first, and then the levels and the other shipped bots."""

    def __init__(self, pool: Pool, named: Sequence[BotSpec], isolate: bool) -> None:
        self._pool, self.named = pool, [spec.name for spec in named]
        self.by_name = {
            spec.name: Opponent(
                pool, spec.name, with_settings(spec.argument, spec.settings) if spec.argument else spec, isolate
            )
            for spec in named
        }
        # In a clone, users keep their own bots among the shipped ones, so those are isolated too.
        for name, bot in (LEVELS | {name: name for name in shipped_bots()}).items():
            self.by_name.setdefault(name, Opponent(pool, name, bot, isolate))
        self.stand_in = Opponent(pool, "the stand-in", LEVELS[USUAL_LEVEL])

    def answer(self, roster: Roster, questions: Sequence[Question]) -> int:
        """The place of the bot's move among the legal ones. Raises FaultError."""
        return answer_to(self._pool, roster, questions).place


def questions_in(rounds: Sequence[Record], seat: int) -> list[Question]:
    """What a seat is asked in these rounds of one game. The last may stop short, at one of that seat's choices."""
    return [question for record in rounds for question in _questions_in_round(record, seat)]


@functools.lru_cache(maxsize=512)
def _questions_in_round(record: Record, seat: int) -> list[Question]:
    table, questions = table_at_start(record), []

    def add_question() -> None:
        # A record keeps no random streams. This one tells of no hidden tile, and is the same after an undo.
        table.streams[seat].position = derive(hash((table.hands[seat], table.played)) % 2**62, table.turn_count)
        questions.append(question_for(table, seat))

    for to_move in choices(table):
        if to_move == seat:
            add_question()
        if table.turn_count == len(record.turns):
            return questions
        played = record.turns[table.turn_count].played
        assert played
        answer(table, code_of(played))
    add_question()
    return questions
