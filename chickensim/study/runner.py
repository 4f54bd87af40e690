"""Plays each cell of a study from where it stopped, and saves as it goes."""

from collections.abc import Sequence

from chickensim.jobs.dispatcher import deals_in_order
from chickensim.store.checkpoints import Checkpoints
from chickensim.store.study_folder import StudyFolder
from chickensim.study.cell_totals import CellTotals
from chickensim.study.lineup import Lineup
from chickensim.text.progress import note, portion
from chickensim.workers.pool import Pool


class _Progress:
    """Each cell's totals, by its fingerprint. Longer runs than are asked for are kept, so that a trial loses none."""

    def __init__(self, lineups: Sequence[Lineup], folder: StudyFolder | None) -> None:
        self._folder = folder
        saved = folder.load_progress(lineup.identity for lineup in lineups) if folder else {}
        self._cells = {
            each.fingerprint: list(map(CellTotals.from_plain, saved.get(each.fingerprint, []))) for each in lineups
        }
        if saved and (changed := sum(lineup.fingerprint not in saved for lineup in lineups)):
            note(f"The study or its bots have changed, so {changed} of its {len(lineups)} cells start afresh.")

    def of(self, lineup: Lineup) -> CellTotals:
        usable = [totals for totals in self._cells[lineup.fingerprint] if totals.tally.deals <= lineup.deals]
        return max(usable, key=lambda totals: totals.tally.deals) if usable else CellTotals.empty(lineup.job)

    def record(self, lineup: Lineup, totals: CellTotals) -> None:
        longer = [each for each in self._cells[lineup.fingerprint] if each.tally.deals > totals.tally.deals]
        self._cells[lineup.fingerprint] = [totals, *longer]

    def save(self) -> None:
        if self._folder:
            self._folder.save_progress({key: [each.to_plain() for each in runs] for key, runs in self._cells.items()})


def play_cells(lineups: Sequence[Lineup], pool: Pool, folder: StudyFolder | None) -> list[CellTotals]:
    """Each cell's totals, once all its deals are played."""
    progress = _Progress(lineups, folder)
    played = [progress.of(lineup).tally.deals for lineup in lineups]
    to_play = [lineup.rounds_played * (1 - deals / lineup.deals) for lineup, deals in zip(lineups, played, strict=True)]
    if any(played):
        note(f"Resuming: {to_play.count(0)} of {len(lineups)} cells are already played.")
    part, all_totals = None, []
    with Checkpoints(progress.save) as checkpoints:
        for index, lineup in enumerate(lineups):
            if to_play[index]:
                if lineup.part is not part:
                    part = lineup.part
                    note(f"Playing {part.title!r}...")
                with portion(sum(to_play[:index]) / sum(to_play), sum(to_play[: index + 1]) / sum(to_play)):
                    _play_cell(lineup, pool, progress, checkpoints)
            all_totals.append(progress.of(lineup))
    return all_totals


def _play_cell(lineup: Lineup, pool: Pool, progress: _Progress, checkpoints: Checkpoints) -> None:
    # An earlier part may have had the same cell.
    totals = progress.of(lineup)
    for played in deals_in_order(pool, lineup.job, range(totals.tally.deals, lineup.deals)):
        totals = totals.after(played, lineup.job, lineup.part.measures)
        with checkpoints.changing():
            progress.record(lineup, totals)
        checkpoints.save_if_due()
