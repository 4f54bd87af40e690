"""`check`: tests a bot step by step, before a long run."""

import dataclasses
import functools
import math
import os
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from chickensim.engine.batch import LANES
from chickensim.errors import InputError
from chickensim.faults.attribution import result_of, suspicion
from chickensim.faults.fault import FaultError, SlowBotError
from chickensim.jobs.dispatcher import deals_in_order
from chickensim.jobs.entrants import require_isolation
from chickensim.jobs.qualifying import QUALIFYING_ROUNDS, qualifying, time_moves
from chickensim.jobs.saved_position import SavedPosition, put_position
from chickensim.players.external.confinement import require_confinement
from chickensim.players.preparation import prepare_bot, run_beside_the_bot
from chickensim.players.python_player import compiler_failure
from chickensim.players.redo import Mismatch
from chickensim.roster.parameters import spell
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.roster import Roster
from chickensim.roster.source import UnfitBot
from chickensim.roster.spec import Bots, BotSpec, labelled, parse_bots
from chickensim.rules import Rules, load_rules
from chickensim.rules.explanation import describe_presets
from chickensim.rules.loading import RulesSource
from chickensim.rules.spelling import rules_name
from chickensim.text.escaping import printable
from chickensim.text.numbers import parse_count
from chickensim.text.paths import as_text
from chickensim.text.progress import only_notes
from chickensim.text.wording import counted
from chickensim.workbench import check_steps
from chickensim.workbench.narration import say
from chickensim.workers import heartbeat
from chickensim.workers.bot_limits import DEFAULT_MEAN_MOVE_TIME, DEFAULT_MOVE_TIMEOUT, checked_seconds
from chickensim.workers.logs import ECHOED_LINES, Logs
from chickensim.workers.pool import Pool, open_pool
from chickensim.workers.supervisor import WorkerLost

Outcome = Literal["ok", "warning", "failed"]
_Finding = tuple[str, Outcome, str]

_SEED = 1
# Calling a compiled bot from Python takes a few microseconds by itself, so no less can be measured here.
_SHORTEST_MEASURABLE = 10e-6
_MANY_HANDED_BACK = 0.01
_QUICK_AS_PLAIN_PYTHON = 50  # positions compared in the time allowed


@dataclass(frozen=True)
class Step:
    """One step in the check of one bot.

    Attributes:
        bot: The bot's name.
        name: What was tested: `"loads"`, `"compiles"`, `"legal"`, `"same plain"`, `"repeatable"`, `"speed"` or
            `"position"`.
        outcome: How it went: `"ok"`, `"warning"` or `"failed"`.
        detail: What was found, in words. It may take several lines.
    """

    bot: str
    name: str
    outcome: Outcome
    detail: str

    def __str__(self) -> str:
        first, *rest = map(printable, self.detail.splitlines())
        outcome = self.outcome.upper() if self.outcome == "failed" else self.outcome
        return "\n".join([f"  {outcome:<9}{self.name:<12}{first}", *(textwrap.indent(line, " " * 23) for line in rest)])


@dataclass(frozen=True, repr=False)
class Checked:
    """What `check` found.

    It is true if no step failed, so a test can say `assert chickensim.check("mine.py")`.

    Attributes:
        steps: Every step of every bot, in the order in which they were taken.
    """

    steps: tuple[Step, ...]

    def __bool__(self) -> bool:
        return all(step.outcome != "failed" for step in self.steps)

    def __repr__(self) -> str:
        failed = [printable(step.bot) for step in self.steps if step.outcome == "failed"]
        warnings = sum(step.outcome == "warning" for step in self.steps)
        if failed:
            return f"Failed: {', '.join(dict.fromkeys(failed))}."
        return f"Passed, with {counted(warnings, 'warning')}." if warnings else "Passed."

    def to_dict(self) -> dict[str, Any]:
        """Return the data that `chickensim check --json` prints."""
        return {"format": 1, "passed": bool(self), "steps": [dataclasses.asdict(step) for step in self.steps]}


def check(
    bots: Bots,
    *,
    rules: RulesSource = "texas",
    set: Mapping[str, object] | None = None,
    players: int | None = None,
    move_timeout: float = DEFAULT_MOVE_TIMEOUT,
    isolate: bool = False,
    mean_move_time: float | None = None,
    rounds: int | str | None = None,
    position: str | None = None,
    quiet: bool = False,
) -> Checked:
    """Test bots before a long run, and print the outcome of each step.

    Each bot must load, play legally, play the same compiled as it does plain, and play a position the same way twice. A
    bot that breaks fails its step, and raises no error. One that does not compile only gets a warning.

    >>> check("heaviest", quiet=True)
    Passed.

    Args:
        bots: The bots to test, named as for `tourney`.
        rules: The rules, as a preset's name, a TOML file, a mapping such as that file holds, or a `Rules`.
        set: Options of the rules to change, such as `{"arms": 4}`.
        players: The number of seats. If you give it, only that table is tried. Otherwise the bots also play under every
            preset, at each size of table that it allows.
        move_timeout: The most seconds that a bot may take over one move.
        isolate: Whether to read and run each bot as a league does an entry, in a confined process of its own.
        mean_move_time: The most seconds that a bot may take over a move, on average. By default it is 0.01 with
            `isolate`, and there is no limit without.
        rounds: How many more rounds each bot plays against itself, as a league's new entry does. By default it is 100
            if you give `isolate` or `mean_move_time`, and otherwise none.
        position: A saved position, from a league's page. Each bot is then tried there alone, under the rules that
            were saved with it.
        quiet: Whether to print nothing about the steps.

    Returns:
        The outcome of every step. It is true if none failed.

    Raises:
        InputError: An argument cannot be used as given, or the only file named does not hold a bot.
    """
    saved = None if position is None else SavedPosition.parse(position)
    table_rules = saved.rules if saved else load_rules(rules, players, set)
    if isolate:
        require_confinement("leave out --isolate")
    mean_seconds = DEFAULT_MEAN_MOVE_TIME if isolate else math.inf
    if mean_move_time is not None:
        mean_seconds = checked_seconds(mean_move_time, "--mean-move-time")
    as_in_a_league = bool(isolate) or mean_move_time is not None
    round_count = QUALIFYING_ROUNDS * as_in_a_league if rounds is None else parse_count(rounds, "--rounds")
    specs, unfit = _entries(bots) if isolate else (parse_bots(bots, lenient=True), {})
    tables, logs = _tables(table_rules) if players is None else [table_rules], Logs(ECHOED_LINES)
    write: Callable[[str], None] = (lambda text: None) if quiet else say
    steps = []

    def record(name: str, findings: Iterable[_Finding]) -> None:
        write(printable(name))
        for finding in findings:
            steps.append(Step(name, *finding))
            write(str(steps[-1]))

    # The steps say what is compiled, so the worker's notes would only break into them.
    with only_notes(lambda text: False), open_pool(1, move_timeout, logs=logs, mean_move_time=mean_seconds) as pool:
        if isolate:
            require_isolation(pool, table_rules)
        for name, why in unfit.items():
            record(name, [("loads", "failed", why)])
        for spec in specs:
            is_among_others = len(specs) + len(unfit) > 1
            record(spec.name, _findings(pool, spec, tables, round_count, mean_seconds, saved, is_among_others))
    return Checked(tuple(steps))


def _entries(bots: Bots) -> tuple[list[BotSpec], dict[str, str]]:
    """The bots as a league would read them, and by its name the reason for each that it would refuse unread."""
    parse = functools.partial(parse_bots, lenient=True, isolate=True, as_entries=True)
    fit, unfit = [], {}
    for label, bot in labelled(bots):
        try:
            parse({label: bot} if label else [bot])
            fit.append((label, bot))
        except UnfitBot as error:
            unfit[label or as_text(os.fspath(bot))] = str(error)
    if unfit and not fit:
        return [], unfit
    # Together, so that they get distinct names.
    return parse(dict(fit) if isinstance(bots, Mapping) else [bot for _, bot in fit]), unfit


def _findings(
    pool: Pool,
    spec: BotSpec,
    tables: list[Rules],
    rounds: int,
    mean_seconds: float,
    saved: SavedPosition | None,
    is_among_others: bool,
) -> Iterator[_Finding]:
    """The outcome of each step in turn. A fault ends them, since every later step would meet it again."""
    rules = tables[0]
    try:
        entrant = pool.submit(prepare_bot, None, spec, rules, True, False).result()
    except (FaultError, WorkerLost) as failure:
        yield "loads", "failed", str(suspicion(failure, [spec]) or failure)
        return
    except UnfitBot as error:
        if not is_among_others:
            raise
        yield "loads", "failed", str(error)
        return
    parameters = ", ".join(f"{name}={spell(value)}" for name, value in entrant.parameters.items())
    if not spec.source.is_program:
        file = f"{spec.source.shown}; " if spec.argument and os.path.isdir(spec.argument) else ""  # noqa: PTH112
        yield "loads", "ok", f"{file}parameters: {parameters or 'none'}"

    step = "compiles"
    try:
        if not spec.source.is_program:
            if obstacle := _obstacle_to_compiling(pool, _alone(entrant, rules)):
                yield step, "warning", f"it will play as plain Python, which is slower\n{obstacle}"
            else:
                yield step, "ok", "to native code"
            entrant = dataclasses.replace(entrant, compiled=not obstacle)

        if saved:
            yield _at_position(pool, _alone(entrant, rules), saved)
            return

        step = "legal"
        rosters = [_alone(entrant, table) for table in tables]
        plays = [
            result_of(pool.submit(check_steps.play_alone, roster, roster is rosters[0]), roster) for roster in rosters
        ]
        moves = sum(play.moves for play in plays)
        where = (
            f"at {len(tables)} tables, with every preset and table size" if tables[1:] else f"under {rules_name(rules)}"
        )
        if mean_seconds < math.inf and not spec.source.is_external:
            result_of(pool.submit(check_steps.keep_to_mean_time, rosters[0]), rosters[0])
        if rounds:
            _qualify(pool, entrant, rules, rounds)
            where += f", and {counted(rounds, 'round')} as a league would play to admit it"
        yield step, "ok", f"{counted(moves, 'move')} {where}"

        positions, quick = plays[0].positions, True
        if entrant.compiled:
            step = "same plain"
            comparison = _compared_with_plain(pool, rosters[0], positions)
            quick = comparison.positions >= _QUICK_AS_PLAIN_PYTHON
            if comparison.difference:
                advice = "That is a fault in chickensim's compiler. --plain gives the right figures."
                yield step, "failed", f"{comparison.difference}\n{advice}"
                quick = False
            else:
                yield _agreement(
                    step, comparison, "compiled and plain", "it is too slow as plain Python", rules, positions
                )
            if comparison.share_handed_back >= _MANY_HANDED_BACK:
                share = f"{comparison.share_handed_back:.0%} of its moves are made as plain Python, which is slower"
                yield "compiles", "warning", f"{share}\n{comparison.why_handed_back}"

        step = "repeatable"
        # Plain where that is quick enough: compiling freezes what a file took from the clock as it was imported.
        roster = _alone(dataclasses.replace(entrant, compiled=entrant.compiled and not quick), rules)
        comparison = result_of(
            pool.submit(run_beside_the_bot, roster, check_steps.compare_with_itself, positions), roster
        )
        if comparison.difference:
            yield step, "failed", comparison.difference
        else:
            yield _agreement(step, comparison, "each time, whatever the clock says", "", rules, positions)
    except (FaultError, WorkerLost, Mismatch, InputError) as failure:
        if isinstance(failure, InputError) and not (is_among_others or spec.source.isolated):
            raise
        yield "speed" if isinstance(failure, SlowBotError) else step, "failed", str(failure)
        return
    if moves:
        detour = ", with the way to its process and back" if spec.source.is_external else ""
        yield "speed", "ok", _speed_text(sum(play.seconds for play in plays) / moves) + detour


def _obstacle_to_compiling(pool: Pool, roster: Roster) -> str:
    try:
        return pool.submit(run_beside_the_bot, roster, check_steps.obstacle_to_compiling).result()
    except WorkerLost as lost:
        if lost.activity != heartbeat.HARNESS:
            raise
        return compiler_failure(lost.what)


def _qualify(pool: Pool, entrant: PreparedBot, rules: Rules, rounds: int) -> None:
    job, deals = qualifying(entrant, rules, rounds)
    # Many games at once, so that the processes of its seats all have work.
    for _ in deals_in_order(pool, job, deals, least_batch=LANES):
        pass
    if entrant.source.is_external:
        pool.submit(time_moves, job).result()


def _at_position(pool: Pool, roster: Roster, saved: SavedPosition) -> _Finding:
    try:
        move = result_of(pool.submit(put_position, roster, saved), roster)
    except FaultError as error:
        # `watch` would show another game.
        return "position", "failed", f"{dataclasses.replace(error.fault, command='')}\n{error.fault.calls}".rstrip()
    return "position", "ok", f"it plays {move}" if move else "it sees the round end, and does not break"


def _tables(own: Rules) -> list[Rules]:
    shipped = [load_rules(preset["name"], players) for preset in describe_presets() for players in preset["players"]]
    return list(dict.fromkeys([own, *shipped]))


def _alone(entrant: PreparedBot, rules: Rules) -> Roster:
    return Roster(rules, _SEED, (entrant,))


def _compared_with_plain(pool: Pool, roster: Roster, positions: list[bytes]) -> check_steps.Agreement:
    try:
        return pool.submit(run_beside_the_bot, roster, check_steps.compare_with_plain, positions).result()
    except WorkerLost as lost:
        return check_steps.Agreement(0, "" if lost.cause == "time" else f"as plain Python, it {lost.what}")


def _agreement(
    step: str, comparison: check_steps.Agreement, how: str, why_none: str, rules: Rules, positions: list[bytes]
) -> _Finding:
    if comparison.positions:
        return step, "ok", f"the same move {how}, in {counted(comparison.positions, 'position')}"
    return step, "warning", f"not checked: {why_none if positions else f'no choice came up under {rules_name(rules)}'}"


def _speed_text(seconds: float) -> str:
    if seconds < _SHORTEST_MEASURABLE:
        return f"under {_SHORTEST_MEASURABLE * 1e6:.0f} microseconds a move"
    if seconds < 1e-3:
        return f"{seconds * 1e6:.0f} microseconds a move, on average"
    return f"{seconds * 1e3:,.1f} milliseconds a move, on average"
