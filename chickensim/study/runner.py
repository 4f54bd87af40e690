"""Plays each cell from where it stopped, and saves as it goes."""

import time
from collections.abc import Sequence
from typing import Any

from chickensim.store.study_folder import Folder
from chickensim.study.lineup import Lineup
from chickensim.study.totals import Totals
from chickensim.text.progress import Observer
from chickensim.tournament.portion import Portion, deals_in_portion
from chickensim.workers.pool import Pool

_SECONDS_BETWEEN_SAVES = 5.0


class _Progress:
    """Each cell's totals, by its fingerprint. Longer runs than are asked for are kept, so that a trial loses none."""

    def __init__(self, lineups: Sequence[Lineup], folder: Folder | None, observer: Observer) -> None:
        self._folder, self._saved_at = folder, time.monotonic()
        saved = folder.load_progress(observer.note) if folder else {}
        self._cells: dict[str, list[Any]] = {each.fingerprint: saved.get(each.fingerprint, []) for each in lineups}
        if saved and (changed := sum(lineup.fingerprint not in saved for lineup in lineups)):
            observer.note(f"The study or its bots have changed, so {changed} of its {len(lineups)} cells start afresh.")

    def of(self, lineup: Lineup) -> Totals:
        usable = [totals for totals in self._cells[lineup.fingerprint] if _deals(totals) <= lineup.deals]
        return Totals.from_plain(max(usable, key=_deals)) if usable else Totals.empty(lineup.job)

    @property
    def is_due(self) -> bool:
        return time.monotonic() - self._saved_at > _SECONDS_BETWEEN_SAVES

    def record(self, lineup: Lineup, totals: Totals) -> None:
        longer = [each for each in self._cells[lineup.fingerprint] if _deals(each) > totals.tally.deals]
        self._cells[lineup.fingerprint] = [totals.to_plain(), *longer]
        if self.is_due:
            self.save()

    def save(self) -> None:
        if self._folder:
            self._folder.save_progress(self._cells)
        self._saved_at = time.monotonic()


def _deals(plain: Any) -> int:
    return plain["tally"]["deals"]


def play_cells(lineups: Sequence[Lineup], pool: Pool, folder: Folder | None, observer: Observer) -> list[Totals]:
    progress = _Progress(lineups, folder, observer)
    all_totals = [progress.of(lineup) for lineup in lineups]
    to_play = [
        lineup.rounds_played * (1 - totals.tally.deals / lineup.deals)
        for lineup, totals in zip(lineups, all_totals, strict=True)
    ]
    if any(totals.tally.deals for totals in all_totals):
        observer.note(f"Resuming: {to_play.count(0)} of {len(lineups)} cells are already played.")
    part = None
    try:
        for index, lineup in enumerate(lineups):
            if not to_play[index]:
                continue
            if lineup.part is not part:
                part = lineup.part
                observer.note(f"Playing {part.title!r}...")
            portion = Portion(observer, sum(to_play[:index]) / sum(to_play), sum(to_play[: index + 1]) / sum(to_play))
            all_totals[index] = _play_cell(lineup, pool, progress, portion)
    finally:
        progress.save()
    return all_totals


def _play_cell(lineup: Lineup, pool: Pool, progress: _Progress, observer: Observer) -> Totals:
    # An earlier part may have had the same cell.
    totals = progress.of(lineup)
    if totals.tally.deals == lineup.deals:
        return totals
    try:
        for played in deals_in_portion(pool, lineup.job, range(totals.tally.deals, lineup.deals), observer):
            totals = totals.after(played, lineup.job, lineup.part.measures)
            if progress.is_due:
                progress.record(lineup, totals)
    finally:
        progress.record(lineup, totals)
    return totals
