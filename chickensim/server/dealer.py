"""`Dealer`, which makes every change to a saved game: it takes and undoes turns, and deals and judges rounds."""

import collections
import datetime
import itertools
import threading
from collections.abc import Sequence

import msgspec

from chickensim.coaching.judge import Judge
from chickensim.coaching.review import Review, joined, review_records
from chickensim.errors import InputError, did_you_mean, shown
from chickensim.faults.fault import FaultError
from chickensim.records.record import Pair, Record, pairs_text
from chickensim.records.unfinished import dealt, next_turn, with_turn
from chickensim.roster.roster import Roster
from chickensim.rules import Rules
from chickensim.rules.spelling import rules_name
from chickensim.server.game import PERSON, Game, as_saved
from chickensim.server.opponents import Opponents, questions_in
from chickensim.store.game_folder import Breakdown, GameFolder, SavedGame
from chickensim.text.progress import note
from chickensim.text.wording import counted

# It has nothing to do with the deals, so no figure can give those away.
JUDGES_SEED = 0


class GameMovedOn(InputError):
    """The request was for an earlier position, as the second of two taps is."""


def require_version(game: Game, version: int | None) -> None:
    if game.saved.version != version:
        raise GameMovedOn("The game has moved on since then. Reload the page.")


class Dealer:
    """A method that moves a tile takes the `version` of the game that the person saw."""

    def __init__(self, folder: GameFolder, opponents: Opponents, judge: Judge, seed: int) -> None:
        self.folder, self.opponents, self.judge, self._seed = folder, opponents, judge, seed
        self._deals = itertools.count()
        # By game and name. A game keeps its bot as it was, whatever becomes of the file.
        self._seated: dict[tuple[str, str], Roster] = {}
        self._judging = threading.Lock()
        self._in_mid_turn = collections.defaultdict[str, threading.Lock](threading.Lock)  # by game

    def open(self, name: str) -> Game:
        return Game(name, self.folder.read(name))

    def _open_at(self, name: str, version: int) -> Game:
        require_version(game := self.open(name), version)
        return game

    def begin(self, rules: Rules, opponents: Sequence[str]) -> Game:
        """Raises InputError or FaultError if an opponent cannot be loaded, and then saves nothing."""
        offered = self.opponents.by_name
        if len(opponents) != rules.players - 1:
            needed = counted(rules.players - 1, "opponent")
            raise InputError(f"A table of {rules.players} needs {needed}, not {len(opponents)}.")
        for each in opponents:
            if each not in offered:
                raise InputError(f"There is no opponent {shown(each)}. {did_you_mean(each, offered)}")
        started = datetime.datetime.now().astimezone()
        name = self.folder.new_name(started)
        self._seated |= {(name, each): offered[each].latest(rules) for each in opponents}
        self.judge.get_ready(rules)
        deal = next(self._deals)
        saved = SavedGame(
            started=started,
            rules_name=rules_name(rules),
            seed=self._seed,
            deal=deal,
            opponents=list(opponents),
            files={each: offered[each].file for each in opponents if offered[each].file},
            rounds=[as_saved(dealt(rules, self._seed, deal))],
        )
        with self.folder.locked():
            return self._save(Game(name, saved))

    def take_turn(self, name: str, version: int, move: Pair | None) -> Game:
        """Take one turn. `move` is given if it is the person's, and has a tile to lay."""
        game, lock = self._open_at(name, version), self._in_mid_turn[name]
        # Each reload while a slow bot thinks would otherwise have it think again, and tie up a thread.
        if not lock.acquire(blocking=False):
            raise GameMovedOn("That turn is being taken already.")
        try:
            return self._take_turn(game, move)
        finally:
            lock.release()

    def _take_turn(self, game: Game, move: Pair | None) -> Game:
        turn, record = game.next, game.current
        if turn is None:
            raise InputError("The round is over.")
        own_moves = turn.moves if turn.seat == PERSON else ()
        if move is not None and move not in own_moves:
            raise InputError(f"You cannot play {pairs_text([move])} now. Your moves are: {pairs_text(own_moves)}.")
        if move is None and own_moves:
            raise InputError(f"It is your turn, and you must play one of {pairs_text(own_moves)}.")
        if turn.seat != PERSON and turn.view:
            move = turn.moves[self._ask(game, turn.seat, record)]
        record = with_turn(record, move)
        if next_turn(record) is None:
            for seat in range(1, record.rules.players):
                self._ask(game, seat, record)
        return self._put_round(game, game.round_number, record)

    def undo(self, name: str, version: int) -> Game:
        game = self._open_at(name, version)
        if (record := game.before_last_choice()) is None:
            raise InputError("There is no choice of yours to take back in this round.")
        return self._put_round(game, game.round_number, record, is_help=True)

    def deal_next_round(self, name: str, version: int) -> Game:
        game = self._open_at(name, version)
        if game.next or game.is_over:
            raise InputError("The game is over." if game.is_over else "This round is not over yet.")
        record = dealt(game.current.rules, game.saved.seed, game.saved.deal, game.current)
        return self._put_round(game, game.round_number + 1, record)

    def note_help(self, name: str, number: int) -> None:
        with self.folder.locked():
            game = self.open(name)
            game.saved.helped = sorted({*game.saved.helped, number})
            self._save(game)

    def review_so_far(self, game: Game) -> Review:
        if not game.finished_count:
            raise InputError("No round of this game is over yet.")
        return joined([self.review(game, number + 1) for number in range(game.finished_count)])

    def review(self, game: Game, number: int) -> Review:
        """That of the person's choices in a finished round. It is worked out once, and saved."""
        if found := game.review(number):
            return found
        with self._judging:
            game = self.open(game.name)  # Another request may have judged it meanwhile.
            if not 1 <= number <= game.finished_count:
                raise InputError(f"Round {shown(number)} of this game is not over.")
            rounds = game.rounds[number - 1 : number]
            found = game.review(number) or review_records(self.judge, rounds, [PERSON], JUDGES_SEED)
            with self.folder.locked():
                game = self.open(game.name)
                game.saved.reviews[number] = found.to_dict()
                self._save(game)
        return found

    def _ask(self, game: Game, seat: int, record: Record) -> int:
        """The place of a bot's move at the end of `record`. If the bot breaks, that is noted, and a stand-in moves."""
        name, questions = game.saved.opponents[seat - 1], questions_in([*game.rounds[:-1], record], seat)
        opponent, fault = self.opponents.of_game(game.saved, name), None
        if opponent and all(each.seat != seat for each in game.saved.breakdowns):
            try:
                if (game.name, name) not in self._seated:
                    self._seated[game.name, name] = opponent.latest(record.rules)
                return self.opponents.answer(self._seated[game.name, name], questions).place
            except FaultError as error:
                fault = error.fault
        place = self.opponents.answer(self.opponents.stand_in.latest(record.rules), questions[-1:]).place
        # Not before now: if the server is stopping, that has ended the bot, and the stand-in has raised an error.
        if fault:
            note(fault.headline)
            parts = fault.what, fault.place, fault.traceback, fault.position
            game.saved.breakdowns.append(Breakdown(seat, game.round_number, *parts))
        return place

    def _put_round(self, game: Game, number: int, record: Record, is_help: bool = False) -> Game:
        """The lock is not held while a bot thinks, so the game is read afresh, with any review that came meanwhile."""
        with self.folder.locked():
            saved = self._open_at(game.name, game.saved.version).saved
            changed = msgspec.structs.replace(
                saved,
                rounds=[*saved.rounds[: number - 1], as_saved(record)],
                version=saved.version + 1,
                helped=sorted({*saved.helped, number}) if is_help else saved.helped,
                breakdowns=game.saved.breakdowns,
            )
            return self._save(Game(game.name, changed))

    def _save(self, game: Game) -> Game:
        self.folder.write(game.name, game.saved, () if game.next else game.saved.rounds)
        return game
