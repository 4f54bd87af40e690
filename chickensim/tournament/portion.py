"""Progress through work that is made of several jobs."""

from collections.abc import Iterator

from chickensim.text.progress import Observer
from chickensim.tournament.dispatcher import deals_in_order
from chickensim.tournament.job import Job, Played
from chickensim.workers.pool import Pool


class Portion(Observer):
    """Passes on progress from 0 to 1 as progress from `low` to `high`."""

    def __init__(self, whole: Observer, low: float, high: float) -> None:
        self._whole, self._low, self._high = whole, low, high

    def note(self, text: str) -> None:
        self._whole.note(text)

    def progress(self, fraction: float) -> None:
        self._whole.progress(self._low + (self._high - self._low) * fraction)


def deals_in_portion(pool: Pool, job: Job, deals: range, observer: Observer) -> Iterator[Played]:
    """As `deals_in_order`, but with progress counted from the first of these deals, not from deal 0."""
    from_first = Portion(observer, -deals.start / len(deals), 1.0)
    return deals_in_order(pool, job, deals.start, deals.stop, from_first)
