"""`watch`: rounds between bots, turn by turn."""

import contextlib
import dataclasses
import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Literal

from chickensim.bot.randomness import keeping_random_states
from chickensim.coaching.differences import Difference, costliest_texts
from chickensim.errors import InputError
from chickensim.faults.attribution import result_of
from chickensim.faults.fault import FaultError
from chickensim.jobs.entrants import prepare_all
from chickensim.jobs.seeds import seed_for
from chickensim.limits import MAX_ROUNDS
from chickensim.players.preparation import prepare_bot
from chickensim.records.record import Record
from chickensim.report.viewer_file import ViewerFile
from chickensim.roster.roster import Roster
from chickensim.roster.spec import Bots, BotSpec, parse_bots
from chickensim.rules import Rules, load_rules
from chickensim.rules.loading import RulesSource
from chickensim.rules.spelling import rules_name
from chickensim.text.escaping import printable
from chickensim.text.numbers import parse_count, parse_whole
from chickensim.text.progress import note
from chickensim.text.wording import counted
from chickensim.workbench.narration import Narrator, Write, say, seat_labels
from chickensim.workbench.watched import Watched, watched_round
from chickensim.workers.bot_limits import DEFAULT_MOVE_TIMEOUT, checked_limits, in_force
from chickensim.workers.pool import open_pool

Output = Literal["text", "json", "none"]
PlayRound = Callable[[int, int, Narrator | None], Watched]


def watch(
    bots: Bots,
    *,
    rules: RulesSource = "texas",
    set: Mapping[str, object] | None = None,
    players: int | None = None,
    seed: int | None = None,
    deal: int = 1,
    round: int = 1,
    count: int | str | None = None,
    html: str | os.PathLike[str] | None = None,
    plain: bool = False,
    differs: bool = False,
    top: int = 20,
    move_timeout: float = DEFAULT_MOVE_TIMEOUT,
    isolate: bool = False,
    quiet: bool = False,
) -> list[Record]:
    """Play rounds between bots, and print them turn by turn.

    >>> [record] = watch(["long_suit", "heaviest"], seed=7, quiet=True)
    >>> record.double
    9

    Args:
        bots: The bots, named as for `tourney`. They sit in the order given, repeated to fill the table.
        rules: The rules, as a preset's name, a TOML file, a mapping such as that file holds, or a `Rules`.
        set: Options of the rules to change, such as `{"arms": 4}`.
        players: The number of seats at a table. By default it is the number that the rules give, or else 4.
        seed: The same seed gives the same result again. By default one is picked at random.
        deal: Which of the seed's games to start in, counted from 1.
        round: Which round of that game to start with, counted from 1.
        count: How many rounds to show, going on from one game to the next. By default it is one, or with `differs` as
            many as a game has.
        html: A file in which to write the rounds as a page to step through, in place of printing them.
        plain: Whether to run the bots as plain Python in this very process, with no time limit, so that `breakpoint()`
            works in them. Isolated bots and programs stay in their own processes.
        differs: Whether to print only the positions in which two bots would choose differently. It takes exactly two
            bots.
        top: The most positions that `differs` prints. Those where the difference costs most come first.
        move_timeout: The most seconds that a bot may take over one move.
        isolate: Whether to run each bot in a confined process of its own, which needs Linux. Unless you give a seed,
            the seed is then a secret one, too large for a bot to guess.
        quiet: Whether to leave the rounds and positions unprinted.

    Returns:
        The record of each round, in order.

    Raises:
        InputError: An argument or a bot's file cannot be used as given, or there are more bots than seats.
        BotError: A bot broke.
    """
    shown = show_rounds(
        bots, load_rules(rules, players, set), "none" if quiet else "text", seed=seed, deal=deal, round=round,
        count=count, html=html, plain=plain, differs=differs, top=top, move_timeout=move_timeout, isolate=isolate,
    )  # fmt: skip
    return list(shown)


def show_rounds(
    bots: Bots,
    rules: Rules,
    output: Output,
    *,
    seed: object,
    deal: object,
    round: object,
    count: object,
    html: str | os.PathLike[str] | None,
    plain: bool,
    differs: bool,
    top: object,
    move_timeout: float,
    isolate: bool,
) -> Iterator[Record]:
    """Play and show the rounds, and give each record once it has been shown. None is kept, except for a page."""
    numbers = _round_numbers(rules, deal, round, (len(rules.doubles) if differs else 1) if count is None else count)
    specs = parse_bots(bots, isolate=isolate)
    _check_seating(specs, rules, differs)
    if differs and output == "json":
        raise InputError("--differs shows positions and --json prints rounds. Give one of them.")
    page = None if html is None else ViewerFile(html)
    if page:
        page.check_room(len(numbers))
    run_seed = seed_for(seed, isolate)
    if seed is None and (output != "text" or page):
        note(f"The seed is {run_seed}.")
    names = [specs[seat % len(specs)].name for seat in range(rules.players)]
    labels = seat_labels(rules.players, names)
    narrates = output == "text" and not differs and not page
    most_shown, choice_count = parse_count(top, "--top"), 0
    differences: list[Difference] = []

    def title(deal: int, round: int) -> str:
        return f"Round {round + 1} of deal {deal + 1}, seed {run_seed}: {rules_name(rules)}"

    # Only a bot whose code would run in this process has any use for a breakpoint here.
    if plain and not all(spec.source.is_external for spec in specs):
        seating = _in_this_process(specs, rules, run_seed, differs, move_timeout)
    else:
        seating = _in_a_worker(specs, rules, run_seed, differs, plain, move_timeout)
    with seating as play_round:
        for number in numbers:
            place = divmod(number, len(rules.doubles))
            narrator = Narrator(title(*place), labels) if narrates else None
            try:
                watched = play_round(*place, narrator)
            except FaultError as error:
                fault = error.fault
                if fault.record and fault.round and output != "none":
                    if not narrator or fault.round - 1 != place[1]:
                        write: Write = say if output == "text" else note
                        narrator = Narrator(title(place[0], fault.round - 1), labels, write)
                    narrator.catch_up(fault.record)
                raise FaultError(dataclasses.replace(fault, command="")) from None
            if narrator:
                narrator.finish(watched.record)
            if output == "json":
                say(json.dumps(watched.record.to_dict(), separators=(",", ":")))
            if output == "text":
                differences += watched.differences
            if page:
                page.add(title(*place), names, watched.record)
            choice_count += watched.choice_count
            yield watched.record
    if differs and output == "text":
        if differences:
            say(f"{rules_name(rules)}, seed {run_seed}\n")
            say("\n".join(costliest_texts(differences, names[:2], most_shown, run_seed)))
        say(
            f"{printable(names[0])} and {printable(names[1])} differ at {len(differences):,} of"
            f" {counted(choice_count, 'choice')} in {counted(len(numbers), 'round')}, seed {run_seed}."
            + ("" if differences else " A larger --count looks further.")
            + (f" Those are the {most_shown:,} that cost most: see --top." if len(differences) > most_shown else "")
        )
    if page:
        note(page.write())


def _round_numbers(rules: Rules, deal: object, round: object, count: object) -> range:
    """The rounds to show, counted from 0 through one game after another."""
    per_game = len(rules.doubles)
    first = (parse_whole(deal, "--deal", 1, MAX_ROUNDS) - 1) * per_game + parse_whole(round, "--round", 1, per_game) - 1
    return range(first, first + parse_count(count, "--count"))


def _check_seating(specs: list[BotSpec], rules: Rules, differs: bool) -> None:
    if differs and len(specs) != 2:
        raise InputError(f"--differs takes two bots, not {len(specs)}.")
    if len(specs) > rules.players:
        raise InputError(f"{len(specs)} bots do not fit {rules.players} seats. Name fewer, or raise --players.")


@contextlib.contextmanager
def _in_a_worker(
    specs: list[BotSpec], rules: Rules, seed: int, differs: bool, plain: bool, move_timeout: float
) -> Iterator[PlayRound]:
    with open_pool(1, move_timeout) as pool:
        roster = Roster(rules, seed, prepare_all(pool, specs, rules, plain, engine=False))
        yield lambda deal, round, narrator: result_of(pool.submit(watched_round, roster, deal, round, differs), roster)


@contextlib.contextmanager
def _in_this_process(
    specs: list[BotSpec], rules: Rules, seed: int, differs: bool, move_timeout: float
) -> Iterator[PlayRound]:
    """Play in the user's own process. Only programs have a time limit here, since a person may be at a breakpoint."""
    with in_force(checked_limits(move_timeout)):
        with keeping_random_states(), contextlib.redirect_stdout(sys.stderr):
            entrants = tuple(prepare_bot(spec, rules, plain=True, trial=False) for spec in specs)
        roster = Roster(rules, seed, entrants)
        yield lambda deal, round, narrator: watched_round(
            roster, deal, round, differs, narrator.catch_up if narrator else None
        )
