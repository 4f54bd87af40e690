"""`play`: a person at the table, against bots."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

from chickensim.bot.view import view_of
from chickensim.coaching.judge import Judge, JudgeName, weights_of_judge
from chickensim.coaching.ranking import moves_ranked_at, ranking_text
from chickensim.coaching.review import Review, loss_text, mistakes_text, review_records
from chickensim.engine.driver import answer, choices, rounds
from chickensim.engine.table import new_table
from chickensim.errors import InputError
from chickensim.faults.fault import FaultError
from chickensim.jobs.entrants import prepare_all
from chickensim.jobs.seeds import seed_for
from chickensim.players.questions import answer_to, question_for
from chickensim.records.reading import read_records
from chickensim.records.record import Record, game_score
from chickensim.records.tables import record_of
from chickensim.roster.roster import Roster
from chickensim.roster.shipped import shipped_bots
from chickensim.roster.spec import Bot, Bots, parse_bot, parse_bots
from chickensim.rules import load_rules
from chickensim.rules.loading import RulesSource
from chickensim.rules.spelling import rules_name
from chickensim.text.escaping import printable
from chickensim.text.numbers import parse_whole
from chickensim.text.progress import note
from chickensim.text.wording import counted
from chickensim.tiles import Move
from chickensim.workbench.narration import lowest_text, outcome_text, say
from chickensim.workbench.person import Commentator, Left
from chickensim.workers.bot_limits import DEFAULT_MOVE_TIMEOUT
from chickensim.workers.pool import Pool, open_pool

USUAL_OPPONENT = "kitchen_table"

_MOST_MISTAKES = 5


def play(
    bots: Bots = USUAL_OPPONENT,
    *,
    rules: RulesSource = "texas",
    set: Mapping[str, object] | None = None,
    players: int | None = None,
    seed: int | None = None,
    seat: int = 0,
    game: bool = False,
    hint: Bot | None = None,
    judge: JudgeName = "champion",
    save: str | os.PathLike[str] | None = None,
    review: bool = True,
    move_timeout: float = DEFAULT_MOVE_TIMEOUT,
    isolate: bool = False,
) -> list[Record]:
    """Sit at the table yourself, and play against bots.

    The table is printed, and your moves are read with `input`. Type `hint` for a hint, or `quit` to leave.

    Args:
        bots: Your opponents, named as for `tourney`. They take the other seats in the order given, repeated to fill the
            table.
        rules: The rules, as a preset's name, a TOML file, a mapping such as that file holds, or a `Rules`.
        set: Options of the rules to change, such as `{"arms": 4}`.
        players: The number of seats at a table. By default it is the number that the rules give, or else 4.
        seed: The same seed deals the same tiles again. By default one is picked at random.
        seat: Your seat, counted from 0.
        game: Whether to play a whole game, and not just one round.
        hint: A bot whose move is the hint. By default the judge ranks your moves, and gives its reasons.
        judge: The file of a bot from `train`, to play the judge's imagined rounds out in place of `champion`.
        save: A file of round records, to which each finished round is added. It is made if it does not exist.
        review: Whether to end with a review of your own choices.
        move_timeout: The most seconds that a bot may take over one move.
        isolate: Whether to run each bot in a confined process of its own, which needs Linux. Unless you give a seed,
            the seed is then a secret one, too large for a bot to guess.

    Returns:
        The record of each round that you finished.

    Raises:
        InputError: An argument or a bot's file cannot be used as given, or there are more bots than seats for them.
        BotError: A bot broke.
    """
    table_rules = load_rules(rules, players, set)
    own_seat, run_seed = parse_whole(seat, "--seat", 0, table_rules.players - 1), seed_for(seed, isolate)
    specs, others = parse_bots(bots, isolate=isolate), table_rules.players - 1
    if len(specs) > others:
        raise InputError(f"{len(specs)} bots do not fit {counted(others, 'seat')}. Name fewer, or raise --players.")
    # Every seat needs an entrant, so the person's has one even if it is never asked for a hint.
    adviser = parse_bot(shipped_bots()["heaviest"] if hint is None else hint, "--hint", isolate)
    weights = weights_of_judge(judge)
    file = None if save is None else _records_file(save)
    seating = [place % len(specs) for place in range(others)]
    seating.insert(own_seat, len(specs))

    records = []
    with open_pool(1, move_timeout) as pool, open_pool(None, DEFAULT_MOVE_TIMEOUT) as judges:
        roster = Roster(table_rules, run_seed, prepare_all(pool, [*specs, adviser], table_rules, engine=False))
        the_judge = Judge(judges, run_seed, weights)
        sitting = _Sitting(pool, roster, seating, own_seat, the_judge if hint is None else None)
        say(f"{rules_name(table_rules)}, seed {run_seed}. You are in seat {own_seat}, and the lowest score wins.")
        say("A move is written with the covered number first: 9-4 covers a 9 and leaves a 4.")
        try:
            for _ in range(len(table_rules.doubles) if game else 1):
                records.append(sitting.play_round(game))
                if file:
                    _append(file, json.dumps(records[-1].to_dict(), separators=(",", ":")) + "\n")
            if game:
                winners = lowest_text(sitting.names, sitting.totals)
                say(f"\nThe game goes to {winners}, with {counted(min(sitting.totals), 'point')}.")
        except Left:
            say("\nYou leave the table.")
        if file and records:
            note(f"Added {counted(len(records), 'round')} to {file}.")
        if review and records:
            say(f"\n{_review_text(review_records(the_judge, records, [own_seat], run_seed))}")
    return records


def _review_text(found: Review) -> str:
    (own,) = found.seats
    if not own.choices:
        return "You had no choice to make, so there is nothing to review."
    verdict = f"Review: going by what you could see, {loss_text(own)}."
    return f"{verdict}\n\n{mistakes_text(found.mistakes, _MOST_MISTAKES)}"


class _Sitting:
    """The table is in this process and the bots in a worker. With no judge, a bot in the person's seat gives hints."""

    def __init__(self, pool: Pool, roster: Roster, seating: list[int], own_seat: int, judge: Judge | None) -> None:
        self._pool, self._roster, self._own_seat, self._judge = pool, roster, own_seat, judge
        self.names = [
            "you" if seat == own_seat else f"{printable(roster.entrants[index].name)} (seat {seat})"
            for seat, index in enumerate(seating)
        ]
        self.totals: tuple[int, ...] = ()
        self._questions: list[list[bytes]] = [[] for _ in seating]
        self._table = new_table(roster.rules)
        self._table.entrants[: len(seating)] = seating
        self._rounds = rounds(self._table, roster.seed, 0)

    def play_round(self, in_game: bool) -> Record:
        next(self._rounds)
        table = self._table
        say(f"\nRound {table.round + 1} of {len(self._roster.rules.doubles)}" if in_game else "")
        commentator = Commentator(self._own_seat, self.names, record_of(table))
        for seat in choices(table):
            commentator.catch_up(record_of(table))
            self._questions[seat].append(question_for(table, seat))
            if seat == self._own_seat:
                move = commentator.ask(view_of(table, seat), self._hint)
            else:
                move, table.streams[seat].position = self._ask_bot()
            answer(table, move._key)
        for seat, questions in enumerate(self._questions):
            questions.append(question_for(table, seat))
            if seat != self._own_seat:
                answer_to(self._pool, self._roster, questions)
        record = record_of(table)
        commentator.catch_up(record)
        self.totals = game_score(record)
        say(f"\n{outcome_text(record, self.names, self.totals if in_game else ())}")
        return record

    def _hint(self) -> str:
        if self._judge:
            moves, is_exact = moves_ranked_at(self._judge, view_of(self._table, self._own_seat))
            return f"{ranking_text(moves, is_exact)}\nThe judge would play {moves[0].move}."
        try:
            return f"{printable(self._roster.entrants[-1].name)} would play {self._ask_bot()[0]}."
        except FaultError as error:
            return f"There is no hint: {error.fault.headline}"

    def _ask_bot(self) -> tuple[Move, int]:
        place, position, _ = answer_to(self._pool, self._roster, self._questions[self._table.seat])
        return view_of(self._table, self._table.seat).moves[place], position


def _records_file(save: str | os.PathLike[str]) -> Path:
    """The file of `--save`. It is tried before the first move, so that no round is played and then lost."""
    file = Path(os.path.expanduser(save))  # noqa: PTH111
    is_new = not os.path.lexists(file)
    _append(file, "")
    if is_new:
        file.unlink()
    elif file.stat().st_size:
        try:
            list(read_records(file.absolute()))
        except InputError as error:
            raise InputError(f"--save adds to a file of round records, and {file} is not one. {error}") from None
        if b"\0" in (content := file.read_bytes()):
            raise InputError(f"--save writes UTF-8, and {file} has another encoding.")
        _append(file, "" if content.endswith(b"\n") else "\n")
    return file


def _append(file: Path, text: str) -> None:
    try:
        with file.open("a", encoding="utf-8") as stream:
            stream.write(text)
    except OSError as error:
        raise InputError(f"--save: {file} cannot be written: {error.strerror}.") from error
