"""`experiment`: run the study that a TOML file describes."""

import contextlib
import dataclasses
import os
from pathlib import Path

import pandas as pd

from chickensim.jobs.seeds import seed_for
from chickensim.players.audit import restarting_plain
from chickensim.store.study_folder import StudyFolder
from chickensim.study.findings import findings
from chickensim.study.lineup import line_up
from chickensim.study.page import file_names, files_of
from chickensim.study.plan import Study, read_study
from chickensim.study.runner import play_cells
from chickensim.text.numbers import parse_count
from chickensim.text.progress import note
from chickensim.workers.pool import Cluster, open_pool
from chickensim.workers.supervisor import DEFAULT_MOVE_TIMEOUT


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
    """Run the study that a TOML file describes, and return a row for each cell, bot and measure.

    >>> _ = Path("study.toml").write_text('bots = ["heaviest", "variety"]\\nmeasures = ["margin"]')
    >>> list(experiment("study.toml", rounds=1000)["bot"])
    ['heaviest', 'variety']

    The arguments are the options of `chickensim experiment`. Only with `out` is anything written, or resumed.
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
    folder = None if out is None else StudyFolder(Path(out).expanduser(), study.file_name, file_names(study))
    study = dataclasses.replace(study, seed=_seed_of(study, seed, folder))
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
