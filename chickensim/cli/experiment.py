"""`chickensim experiment`."""

import json
from pathlib import Path
from typing import Any

import click

from chickensim.cli import options


@click.command("experiment")
@click.argument("file")
@options.rounds_option(None, "Scale the study so that its longest part plays this many.  [default: as in FILE]")
@click.option("--seed", metavar="N", help="Play other deals.  [default: as in FILE]")
@click.option("--out", metavar="DIR", help="Where the results go.  [default: results/runs/ and FILE's name]")
@options.jobs_option
@options.cluster_option
@options.plain_option
@options.move_timeout_option
@options.isolate_option
@options.json_option
def command(file: str, out: str | None, as_json: bool, isolate: bool, **arguments: Any) -> None:
    """Run a study that a TOML file describes, and write its table, charts and page.

    Run it again to go on from where it stopped.
    """
    from chickensim.study.plan import read_study

    # Before the heavy imports, so that a bad file is refused at once.
    study = read_study(file, isolate)

    from chickensim.cli.terminal import progress_bar
    from chickensim.study.api import run_study
    from chickensim.study.page import PAGE
    from chickensim.text.escaping import printable

    folder = Path(out or Path("results", "runs", Path(file).stem))
    with progress_bar():
        study, frame = run_study(study, out=folder, **arguments)
    if as_json:
        rows = json.loads(frame.to_json(orient="records", double_precision=15))
        options.echo_json({"format": 1, "seed": study.seed, "out": str(folder), "rows": rows})
    else:
        from chickensim.study.tables import terminal_text

        click.echo(terminal_text(study, frame))
    click.echo(f"Wrote {printable(str(folder / PAGE))}", err=True)
