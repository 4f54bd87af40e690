"""The names that learning platforms give to what students hand in."""

import re
from typing import NamedTuple

# Ana García_10423_assignsubmission_file_, which is a folder, or is followed by a file's name.
_MOODLE = re.compile(r"(.+?)_(\d+)_assignsubmission_(?:file|onlinetext)_?()(.*)")
# garciaana_10423_9981_bot-1.py, or garciaana_LATE_10423_9981_bot-1.py.
_CANVAS = re.compile(r"([^\W\d_][^_]*)(?:_late)?_(\d{3,})_(\d{3,})_(.+)", re.IGNORECASE)


class PlatformName(NamedTuple):
    student: str
    number: str  # the student's
    upload: str  # Canvas numbers the files, and later ones higher
    file: str  # as the student called it, but that Canvas adds -1, -2 and so on to a name that it has had before

    @property
    def owner(self) -> str:
        """The part that the student did not choose."""
        return f"{self.student}_{self.number}"


def platform_name(name: str) -> PlatformName | None:
    found = _MOODLE.fullmatch(name) or _CANVAS.fullmatch(name)
    return PlatformName(*found.groups()) if found else None


def without_number(name: str) -> str:
    """Only the student, if a platform made this name."""
    found = platform_name(name)
    return found.student if found else name
