"""`--html FILE`: rounds as a page to step through."""

import os
from collections.abc import Sequence
from pathlib import Path

from chickensim.coaching.review import Review
from chickensim.errors import InputError
from chickensim.records.record import Record
from chickensim.report.review_page import review_fragment
from chickensim.report.viewer import ShownRound, viewer_page, whole_page
from chickensim.text.files import write_whole

MOST_ROUNDS = 1000


class ViewerFile:
    """The file of `--html`. Its name is checked at once, so that no round is played in vain."""

    def __init__(self, file: str | os.PathLike[str]) -> None:
        self._path = Path(file).expanduser()
        self._rounds: list[ShownRound] = []
        self._review_page = ""
        if self._path.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"--html takes a file whose name ends in .html, not {file}.")
        if not os.path.isdir(self._path.parent):  # noqa: PTH112
            raise InputError(f"--html: there is no folder {self._path.parent}.")

    @staticmethod
    def check_room(rounds: int) -> None:
        if rounds > MOST_ROUNDS:
            raise InputError(f"--html holds at most {MOST_ROUNDS:,} rounds.")

    def add(self, title: str, names: Sequence[str], record: Record) -> None:
        self.check_room(len(self._rounds) + 1)
        self._rounds.append(ShownRound(title, names, record))

    def add_review(self, records: Sequence[Record], review: Review) -> None:
        """Make the page that of a review of these rounds."""
        self.check_room(len(records))
        self._review_page = whole_page("Chicken Foot review", review_fragment(records, review))

    def write(self) -> str:
        """Write the page, and return a note that says so."""
        page = self._review_page or viewer_page(self._rounds)
        try:
            write_whole(self._path, page.encode(errors="replace"))
        except OSError as error:
            raise InputError(f"--html: {self._path} cannot be written: {error.strerror}.") from error
        return f"Wrote {self._path}. Open it in a browser."
