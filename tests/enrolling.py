"""Makes what is handed in to a league, and reads that and the league's pages."""

import html
import io
import re
import shlex
import zipfile

from chickensim.leagues.submissions import hand_ins, read_entries
from chickensim.store.league_folder import LeagueFolder


def submissions(bots, league, students=()):
    with LeagueFolder(league) as folder:
        return read_entries(hand_ins(bots), folder, students)


def zipped(files, day=1, method=zipfile.ZIP_DEFLATED):
    """The bytes of a zip file, whose files are from this day of a month. A name may be a `ZipInfo`."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            info = zipfile.ZipInfo(name, (2026, 10, day, 12, 0, 0)) if isinstance(name, str) else name
            archive.writestr(info, data, method)
    return content.getvalue()


def commands_on(page):
    """The arguments of each command that an entrant's page offers."""
    found = re.findall(r'<pre class="paste">(chickensim .*)</pre>', page.read_text(encoding="utf-8"))
    return [shlex.split(html.unescape(command))[1:] for command in found]
