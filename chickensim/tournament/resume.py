"""Saved runs: `load` reads one, and `resume` plays on."""

import dataclasses
import os
from typing import Literal

from chickensim import __version__
from chickensim.engine import ENGINE_VERSION
from chickensim.errors import InputError
from chickensim.faults.fault import FaultError
from chickensim.jobs.dispatcher import deals_in_order
from chickensim.jobs.entrants import warm_up
from chickensim.jobs.job import Job, deals_left
from chickensim.roster.source import changed_files
from chickensim.roster.spec import BotSpec
from chickensim.store.run import Plan, Run
from chickensim.store.run_folder import RunFolder, command_for, find_run, read_run
from chickensim.text.numbers import parse_count
from chickensim.text.progress import display, note
from chickensim.tournament.kept_rounds import lost_deals, restore_rounds
from chickensim.tournament.result import Result
from chickensim.tournament.runner import finish
from chickensim.workers.pool import Cluster, Pool, open_pool


def load(run: str | os.PathLike[str]) -> Result:
    """Read the result of a saved run, as far as it has come. None of its bots' code is run.

    >>> from chickensim import tourney
    >>> load(tourney("heaviest", rounds=1000, out="my-run").out).rounds
    1000

    Args:
        run: The run's folder, or its name under `results/runs`.

    Returns:
        The result of the rounds that were saved. Its `complete` is false if the run was stopped early.

    Raises:
        InputError: The folder holds no run that can be read, or the run was stopped before its bots had loaded.
    """
    path = find_run(run)
    saved = read_run(path)
    if isinstance(saved, Plan):
        raise InputError(f"the run in {path} has played no round yet. To play it: {command_for('resume', path)}")
    return Result(saved)


def resume(
    run: str | os.PathLike[str],
    *,
    rounds: int | str | None = None,
    jobs: int | None = None,
    cluster: Cluster = None,
    on_fault: Literal["stop", "drop"] | None = None,
    move_timeout: float | None = None,
) -> Result:
    """Finish a stopped run, or extend a finished one.

    The bots play from the sources that were saved with the run, so the figures are those that an unbroken run would
    have given. A run that was isolated stays isolated.

    Args:
        run: The run's folder, or its name under `results/runs`. The new rounds are saved there too.
        rounds: A new total of rounds, counting those already played. By default the run keeps its own total.
        jobs: The number of worker processes. By default there is one for each usable core.
        cluster: A Dask scheduler's address, or a `distributed.Client`, whose workers are to play the rounds.
        on_fault: What to do when a bot breaks, `"stop"` or `"drop"`. By default the run keeps its own setting.
        move_timeout: The most seconds that a bot may take over one move. By default the run keeps its own limit.

    Returns:
        The result of the whole run.

    Raises:
        InputError: The folder holds no run that can be read, the run has already played more than `rounds`, or it was
            played by another version of the engine.
        BotError: A bot broke, and was not dropped.
    """
    began = display().waiting_since()
    with RunFolder(find_run(run)) as folder:
        saved = read_run(folder.path)
        changes = {"on_fault": on_fault, "move_timeout": move_timeout}
        given = {name: value for name, value in changes.items() if value is not None}
        saved.options = dataclasses.replace(saved.options, **given)  # type: ignore[arg-type]
        if rounds is not None:
            saved.rounds = parse_count(rounds, "--rounds")

        lost = [] if isinstance(saved, Plan) else lost_deals(saved, folder)
        if isinstance(saved, Plan):
            saved.bots = tuple(_as_named(bot) for bot in saved.bots)
            saved.against = saved.against and _as_named(saved.against)
        else:
            _refuse_fewer_rounds(saved)
            if not deals_left(saved) and not lost:
                return _already_complete(saved, folder, rounds is not None)
            _refuse_another_engine(saved)
            _tell_of_edits(saved)

        with open_pool(jobs, saved.options.move_timeout, cluster) as pool:
            if isinstance(saved, Run):
                folder.forget_rounds_after(saved.tally.deals)
                warm_up(pool, saved.entrants, saved.rules)
                _tell_if_play_differs(saved, pool)
                if lost:
                    restore_rounds(saved, folder, pool, lost)
            return finish(saved, folder, pool, began, jobs, cluster)


def _refuse_fewer_rounds(run: Run) -> None:
    if run.tally.deals > Job.of_run(run).deals_for(run.rounds):
        played = Result(run).rounds
        raise InputError(
            f"--rounds is the new total, and this run has already played {played:,}, more than {run.rounds:,}."
        )


def _already_complete(run: Run, folder: RunFolder, has_new_total: bool) -> Result:
    if has_new_total:
        folder.describe(run)
    note("This run is complete. A larger --rounds extends it.")
    return Result(run)


def _refuse_another_engine(run: Run) -> None:
    if run.engine_version != ENGINE_VERSION:
        raise InputError(
            f"the run in {run.out} was played by version {run.engine_version} of the engine, and chickensim "
            f"{__version__} has version {ENGINE_VERSION}, which plays differently. Its figures can still be read. "
            "To add to them, install the chickensim that its manifest.json names."
        )


def _as_named(bot: BotSpec) -> BotSpec:
    """The spec of a bot that was never loaded. Only its Python files were saved, so its originals play if unchanged."""
    if bot.source.pickled or bot.source.is_external:
        return bot
    if changed := changed_files(bot.source):
        note(
            f"{_changes_text(changed)} The saved source plays, but {bot.name} could not be saved whole: "
            "the run stopped before it had read any data file."
        )
        return bot
    return dataclasses.replace(bot, source=dataclasses.replace(bot.source, files={}))


def _tell_of_edits(run: Run) -> None:
    entrants = [entrant for entrant in run.entrants if not entrant.source.pickled]
    if changed := list(dict.fromkeys(path for entrant in entrants for path in changed_files(entrant.source))):
        note(f"{_changes_text(changed)} The run goes on with its saved copies.")
    for entrant in entrants:
        if entrant.source.reads_while_playing:
            note(
                f"{entrant.name} reads files while it plays, so it may not have been saved whole. "
                "The run has only those that it read in its first moves."
            )


def _changes_text(paths: list[str]) -> str:
    return f"{', '.join(paths)} {'has' if len(paths) == 1 else 'have'} been edited or removed since the run began."


def _tell_if_play_differs(run: Run, pool: Pool) -> None:
    """Replay the first deal. A difference is no refusal, which would cost the run to a bot that reads the clock."""
    if not run.first_deal:
        return
    try:
        [played] = deals_in_order(pool, Job.of_run(run), range(1))
    except FaultError as error:
        raise InputError(
            f"deal 1 played soundly when this run began, and now fails, so the run is left as it was.\n{error}"
        ) from None
    if played.tally.digest != run.first_deal:
        note(
            "Warning: deal 1 now comes out differently, so the figures will not be those of an unbroken run. "
            "A bot depends on the clock, or on a file or a library that has changed."
        )
