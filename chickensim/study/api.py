"""`experiment`: run the study that a TOML file describes."""

import contextlib
import dataclasses
import os
from pathlib import Path

import pandas as pd

from chickensim.jobs.seeds import seed_for
from chickensim.players.audit import restarting_plain
from chickensim.store.migrations.shipped_bots import as_released
from chickensim.store.study_folder import StudyFolder
from chickensim.study.findings import findings
from chickensim.study.lineup import line_up
from chickensim.study.page import file_names, files_of
from chickensim.study.plan import Study, read_study
from chickensim.study.runner import play_cells
from chickensim.text.numbers import parse_count
from chickensim.text.progress import note
from chickensim.workers.bot_limits import DEFAULT_MOVE_TIMEOUT
from chickensim.workers.pool import Cluster, open_pool


def experiment(
    file: str | os.PathLike[str],
    *,
    rounds: int | str | None = None,
    seed: int | None = None,
    out: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    cluster: Cluster = None,
    plain: bool = False,
    move_timeout: float = DEFAULT_MOVE_TIMEOUT,
    isolate: bool = False,
) -> pd.DataFrame:
    """Run a study, which is a grid of tournaments that a TOML file describes.

    >>> from pathlib import Path
    >>> _ = Path("study.toml").write_text('bots = ["heaviest", "variety"]\\nmeasures = ["margin"]')
    >>> list(experiment("study.toml", rounds=1000)["bot"])
    ['heaviest', 'variety']

    Args:
        file: The study's TOML file. Its bots may be Python files, programs or shipped bots.
        rounds: How many rounds the study's longest part is to play in each cell. The other parts keep their proportion
            to it. By default each plays as many as the file says.
        seed: The seed of the deals. By default it is the one that the file gives, or else 1.
        out: A folder for the study's table, charts and page. Progress is saved there too, so the same call goes on from
            where it stopped. Without it nothing is written.
        jobs: The number of worker processes. By default there is one for each usable core.
        cluster: A Dask scheduler's address, or a `distributed.Client`, whose workers are to play the rounds.
        plain: Whether to run the bots as plain Python, without compiling them.
        move_timeout: The most seconds that a bot may take over one move.
        isolate: Whether to run each bot in a confined process of its own, which needs Linux. Unless you or the file
            give a seed, the seed is then a secret one, which `out` keeps for later calls.

    Returns:
        A row for each cell of the grid, bot and measure. The figure is in the column `mean`, and its 95% interval in
        `low` and `high`.

    Raises:
        InputError: An argument, the study's file or a bot's file cannot be used as given.
        BotError: A bot broke.
    """
    return run_study(read_study(file, isolate), rounds, seed, out, jobs, cluster, plain, move_timeout)[1]


@restarting_plain
def run_study(
    study: Study, rounds: object, seed: object, out: str | os.PathLike[str] | None,
    jobs: object, cluster: Cluster, plain: bool, move_timeout: float,
) -> tuple[Study, pd.DataFrame]:  # fmt: skip
    """The study as it was played, and its findings."""
    if rounds is not None:
        study = study.scaled_to(parse_count(rounds, "--rounds"))
    folder = None
    if out is not None:
        folder = StudyFolder(Path(out).expanduser(), study.file_name, file_names(study), study.isolated)
    study = dataclasses.replace(study, seed=_seed_of(study, seed, folder))
    if folder and folder.has_released_bots:
        note(
            f"{folder.path} was begun by 0.1.0, and keeps the shipped bots of then. For today's, choose another --out."
        )
        study = study.with_bots_changed(as_released)
    with contextlib.ExitStack() as claimed:
        with open_pool(jobs, move_timeout, cluster) as pool:
            lineups = line_up(study, pool, plain)
            if folder:
                claimed.enter_context(folder.claim())
            try:
                totals = play_cells(lineups, pool, folder)
            except KeyboardInterrupt:
                if folder:
                    note(f"What was played is saved in {folder.path}. The same command goes on from there.")
                raise
        frame = findings(list(zip(lineups, totals, strict=True)))
        if folder:
            folder.publish(files_of(study, frame))
    return study, frame


def _seed_of(study: Study, given: object, folder: StudyFolder | None) -> int:
    """Isolated bots would know the usual seed. They get a secret one, which the folder keeps, so as to go on later."""
    kept_in = folder.path if folder else None
    if given is not None or study.names_its_seed or not study.isolated:
        return seed_for(study.seed if given is None else given, study.isolated, kept_in)
    seed = seed_for(folder.secret_seed if folder else None, True, kept_in)
    if folder:
        folder.secret_seed = seed
    return seed
