"""The bots that the table offers, and the way to ask one for its move in a recorded game."""

import dataclasses
import functools
import hashlib
import threading
from collections.abc import Sequence

from chickensim.engine.driver import answer, choices
from chickensim.engine.stream import derive
from chickensim.errors import InputError
from chickensim.faults.fault import FaultError
from chickensim.jobs.entrants import prepare_all, unfit
from chickensim.players.questions import Answer, Question, answer_to, question_for
from chickensim.records.position import code_of
from chickensim.records.record import Record
from chickensim.records.tables import table_at_start
from chickensim.roster.parameters import with_settings
from chickensim.roster.roster import Roster
from chickensim.roster.shipped import shipped_bots
from chickensim.roster.source import changed_files, is_shipped
from chickensim.roster.spec import BotSpec, parse_bot
from chickensim.rules import Rules
from chickensim.store.game_folder import SavedGame
from chickensim.text.paths import as_text
from chickensim.workers.pool import Pool

LEVELS = {"easy": "random_move", "medium": "kitchen_table", "hard": "champion"}
USUAL_LEVEL = "medium"


class Opponent:
    """A bot under the name that the page knows it by. `bot` is as it is typed in a command, or else a function's.

    `file` tells a user's own bot from another of the same name. It is empty for one that is shipped.
    """

    def __init__(self, pool: Pool, name: str, bot: str | BotSpec, isolate: bool = False, file: str = "") -> None:
        self._pool, self._name, self._bot, self._isolate, self.file = pool, name, bot, isolate, file
        self._rosters: dict[Rules, Roster] = {}
        self._lock = threading.Lock()

    def latest(self, rules: Rules) -> Roster:
        """The bot alone, loaded again if one of its files has changed. Raises FaultError."""
        with self._lock:
            roster, bot = self._rosters.get(rules), self._bot
            if roster is None or (isinstance(bot, str) and changed_files(roster.entrants[0].source)):
                try:
                    spec = parse_bot(bot, "serve", self._isolate) if isinstance(bot, str) else bot
                    bots = prepare_all(self._pool, [dataclasses.replace(spec, name=self._name)], rules, engine=False)
                except InputError as error:
                    raise FaultError(unfit(self._name, error)) from None
                roster = self._rosters[rules] = Roster(rules, 0, bots)
            return roster


class Opponents:
    """The bots that were named come first, and then the levels and the other shipped bots."""

    def __init__(self, pool: Pool, named: Sequence[BotSpec], isolate: bool) -> None:
        self._pool, self.named = pool, [spec.name for spec in named]
        self.by_name: dict[str, Opponent] = {}
        for spec in named:
            bot = with_settings(spec.argument, spec.settings) if spec.argument else spec
            file = "" if is_shipped(spec.source) else as_text(spec.source.path or spec.source.shown)
            self.by_name[spec.name] = Opponent(pool, spec.name, bot, isolate, file)
        # In a clone, users keep their own bots among the shipped ones, so those are isolated too.
        for name, bot in (LEVELS | {name: name for name in shipped_bots()}).items():
            self.by_name.setdefault(name, Opponent(pool, name, bot, isolate))
        self.stand_in = Opponent(pool, "the stand-in", LEVELS[USUAL_LEVEL])

    def of_game(self, game: SavedGame, name: str) -> Opponent | None:
        """The bot that a game knows by this name, unless this server was started without it."""
        opponent = self.by_name.get(name)
        return opponent if opponent and opponent.file == game.files.get(name, "") else None

    def answer(self, roster: Roster, questions: Sequence[Question]) -> Answer:
        """Raises FaultError."""
        return answer_to(self._pool, roster, questions)


def questions_in(rounds: Sequence[Record], seat: int) -> list[Question]:
    """What a seat is asked in these rounds of one game. The last may stop short, at one of that seat's choices."""
    # A record keeps no random streams, so they start from a hash of the game's first deal. They are the same after an
    # undo, and a hash cannot be undone to learn the tiles.
    deal = hashlib.sha256(repr((rounds[0].hands, rounds[0].yard)).encode())
    game_key = int.from_bytes(deal.digest()[:7])
    return [question for record in rounds for question in _questions_in_round(record, seat, game_key)]


@functools.lru_cache(maxsize=512)
def _questions_in_round(record: Record, seat: int, game_key: int) -> list[Question]:
    table, questions = table_at_start(record), []
    table.game_key = game_key

    def add_question() -> None:
        table.streams[seat].position = derive(derive(game_key, table.round), table.turn_count)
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
