"""`chickensim report`."""

import click

from chickensim.cli import options


@click.command("report")
@click.argument("run", required=False)
@click.option("--out", metavar="FILE|DIR", help="Where to write.  [default: in the run's folder]")
@click.option("--format", metavar="FORMAT", help="html or md for a page; csv, png or svg for a folder of its parts.")
@options.jobs_option
def command(run: str | None, out: str | None, format: str | None, jobs: str | None) -> None:
    """Write a page that says who won a run, and what to change. RUN is its folder, and by default the latest.

    This replays some deals and coaches the bots, so it runs the code of the bots that were saved in that folder.
    """
    from chickensim.cli.terminal import progress_bar
    from chickensim.report.findings import Findings
    from chickensim.report.formats import write_report
    from chickensim.store.run_folder import latest_run
    from chickensim.tournament.resume import load

    result = load(latest_run() if run is None else run)
    with progress_bar("Reporting"):
        path = write_report(lambda: Findings(result._run, jobs), out, format, result.out)
    click.echo(path)
