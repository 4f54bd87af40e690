"""Plays again the kept rounds whose files have gone missing or been cut short."""

from collections.abc import Sequence

from chickensim.jobs.dispatcher import deals_in_order
from chickensim.jobs.job import Job
from chickensim.store.parquet import MOST_ROWS, KeptRounds
from chickensim.store.run import Run
from chickensim.store.run_folder import ROUNDS, RunFolder
from chickensim.text.progress import note
from chickensim.text.wording import counted
from chickensim.workers.pool import Pool


def lost_deals(run: Run, folder: RunFolder) -> list[range]:
    """The deals that the tallies count, and whose rounds should be in the folder and are not."""
    if not run.options.keep_rounds:
        return []
    return folder.deals_without_rounds(run.tally.deals, Job.of_run(run).all_rounds_per_deal)


def restore_rounds(run: Run, folder: RunFolder, pool: Pool, lost: Sequence[range]) -> None:
    """Write the rounds of these deals afresh. The tallies stay as they are."""
    job = Job.of_run(run, "games", "rows")
    rounds = counted(sum(map(len, lost)) * job.all_rounds_per_deal, "round")
    note(f"Files in {folder.path / ROUNDS} are missing or damaged. Playing {rounds} again.")
    step = max(MOST_ROWS // job.all_rounds_per_deal, 1)
    for deals in lost:
        folder.forget_rounds(deals)
        for start in range(0, len(deals), step):
            batches = deals_in_order(pool, job, deals[start : start + step])
            folder.save_rounds(run, [KeptRounds(each.details["games"], each.details["rows"]) for each in batches])
    if folder.kept_turns(run.tally.deals) != run.tally.turns:
        note(
            "Warning: those rounds came out differently, so the kept rounds no longer add up to the standings. "
            "A bot depends on the clock, or on a file or a library that has changed."
        )
