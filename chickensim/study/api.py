"""`experiment`, as Python calls it and as the command does."""

import dataclasses
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from chickensim.store.study_folder import Folder
from chickensim.study.page import file_names, files_of
from chickensim.study.plan import Study, read_study
from chickensim.text.numbers import parse_count
from chickensim.text.progress import Observer
from chickensim.tournament.api import seed_or_random, workers
from chickensim.workers.supervisor import DEFAULT_MOVE_TIMEOUT

if TYPE_CHECKING:
    import pandas as pd


def experiment(
    file: str | os.PathLike[str],
    *,
    rounds: int | str | None = None,
    seed: int | None = None,
    out: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    cluster: Any = None,
    plain: bool = False,
    move_timeout: float = DEFAULT_MOVE_TIMEOUT,
) -> "pd.DataFrame":
    """Run the study that a TOML file describes, and return a row for each cell, bot and measure.

    >>> experiment("experiments/ladder.toml", rounds=10_000).query("measure == 'margin'")  # doctest: +SKIP

    The arguments are the options of `chickensim experiment`. Only with `out` is anything written, or resumed.
    """
    pool_options = {"jobs": jobs, "cluster": cluster, "move_timeout": move_timeout}
    return conduct(planned(file, rounds, seed), out, plain, pool_options, Observer())


def planned(file: str | os.PathLike[str], rounds: object, seed: object) -> Study:
    study = read_study(file)
    if rounds is not None:
        study = study.scaled_to(parse_count(rounds, "--rounds"))
    return study if seed is None else dataclasses.replace(study, seed=seed_or_random(seed))


def conduct(
    study: Study, out: str | os.PathLike[str] | None, plain: bool, pool_options: Mapping[str, Any], observer: Observer
) -> "pd.DataFrame":
    folder = None if out is None else Folder(Path(out).expanduser(), study.file_name, file_names(study))
    with workers(observer=observer, **pool_options) as pool:
        # Imported while the workers start.
        from chickensim.study.findings import findings
        from chickensim.study.lineup import line_up
        from chickensim.study.runner import play_cells

        lineups = line_up(study, pool, observer, plain)
        if folder:
            folder.claim()
        try:
            totals = play_cells(lineups, pool, folder, observer)
        except KeyboardInterrupt:
            if folder:
                observer.note(f"What was played is saved in {folder.path}. The same command goes on from there.")
            raise
    frame = findings(list(zip(lineups, totals, strict=True)))
    if folder:
        folder.publish(files_of(study, frame))
    return frame
