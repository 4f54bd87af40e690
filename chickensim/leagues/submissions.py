"""What was typed as a league's BOT arguments, read into entries. No bot's code is run."""

import collections
import glob
import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from chickensim.errors import InputError, did_you_mean
from chickensim.leagues import archives
from chickensim.leagues.class_list import owners_of, words_of
from chickensim.leagues.fingerprints import Submitted, copied_entry, shipped_entry, unfit_entry
from chickensim.leagues.platforms import platform_name
from chickensim.limits import MAX_BOT_FILES, MAX_BOTS, MAX_ZIP_BYTES
from chickensim.roster.parameters import with_settings
from chickensim.roster.shipped import shipped_bots
from chickensim.roster.source import UnfitBot
from chickensim.roster.spec import labelled, split_settings
from chickensim.roster.submission import read_submission, refuse_link
from chickensim.store.league_folder import LeagueFolder, Student
from chickensim.text.paths import as_text, is_path, real_path
from chickensim.text.progress import note

PathGiven = str | os.PathLike[str]
Entries = PathGiven | Iterable[PathGiven] | Mapping[str, PathGiven]  # a mapping gives each entry its name


@dataclass(frozen=True)
class HandIn:
    """A file, a folder or a shipped bot that has been named, or else some `members` of a zip file."""

    label: str
    place: str  # as it was typed, and then where it lies in the zip file
    settings: Mapping[str, str]
    members: Sequence[archives.Member] = ()
    names: Sequence[str] = ()  # of the members' own file or folder, and then of those around it
    export: str = ""  # the zip file of many entries that it is from
    own_folders: Sequence[Path] = ()  # around it, that were handed in too

    @property
    def path(self) -> Path:
        return Path(os.path.expanduser(self.place))  # noqa: PTH111


def hand_ins(bots: Entries) -> list[HandIn]:
    """One for each file, folder or shipped bot. Raises InputError for one that is not there."""
    given: list[HandIn] = []
    for label, bot in labelled(bots):
        places = list(_places(bot))
        if label and len(places) > 1:
            raise InputError(f"the label {label!r} takes one entry, but {bot} names {len(places)}.")
        given += [HandIn(label, *each) for each in places]
        _refuse_too_many(len(given))
    own_folders = _folders_of_one_entry({each.path for each in given if os.path.lexists(each.path)})
    return [replace(each, own_folders=[*own_folders.intersection(each.path.parents)]) for each in given]


def read_entries(given: Sequence[HandIn], league: LeagueFolder, students: Sequence[Student] = ()) -> list[Submitted]:
    """Each entry, under the name of its student if that is known. One that is unfit has been refused."""
    found: dict[object, Submitted] = {}
    unpacked = 0
    for each in _each_entry(_worth_reading(given, league), students):
        with league.unpacking() as scratch:
            submitted = _read(each, league.root, scratch, students)
            unpacked += sum(map(len, submitted.files.values())) if scratch.exists() else 0
        found.setdefault((submitted.entry.name, submitted.entry.shipped or real_path(each.path)), submitted)
        if unpacked > MAX_ZIP_BYTES:
            raise InputError(f"the entries unpack to over {MAX_ZIP_BYTES // 2**20:,} MB, the limit for one call.")
    return list(found.values())


def _refuse_too_many(count: int) -> None:
    if count > MAX_BOT_FILES:
        raise InputError(f"a league takes at most {MAX_BOTS} bots, and more than {MAX_BOT_FILES:,} are named.")


def _folders_of_one_entry(paths: Collection[Path]) -> set[Path]:
    """Such as `ana` in `handed-in/*/bot.py`, which was handed in too. A folder above several is the user's own."""
    entries_within = collections.Counter(folder for path in paths for folder in path.parents)
    return {folder for folder, count in entries_within.items() if count == 1 and entries_within[folder.parent] > 1}


def _places(bot: object) -> Iterator[tuple[str, dict[str, str]]]:
    if not is_path(bot):
        raise InputError(f"an entry is a file, a folder or a shipped bot's name, not {bot!r}.")
    place, settings = split_settings(os.fspath(bot))
    expanded = os.path.expanduser(place)  # noqa: PTH111
    if os.path.lexists(expanded) or place in shipped_bots():
        yield place, settings
    elif matches := sorted(glob.glob(expanded)):  # noqa: PTH207
        yield from ((match, settings) for match in matches)
    else:
        nearby = glob.glob(f"{glob.escape(str(Path(expanded).parent))}/*")  # noqa: PTH207
        raise InputError(f"there is no bot '{place}'. {did_you_mean(place, [*shipped_bots(), *nearby[:MAX_BOTS]])}")


def _worth_reading(given: Sequence[HandIn], league: LeagueFolder) -> list[HandIn]:
    kept = []
    for each in given:
        if real_path(each.path) == league.root or each.path.name in ("__pycache__", "__MACOSX", "__init__.py"):
            note(f"{each.place} is no entry, and is left out.")
        else:
            kept.append(each)
    return kept


def _each_entry(given: Sequence[HandIn], students: Sequence[Student]) -> Iterator[HandIn]:
    """A zip file may hold many. With a class list, a student's files that a platform has laid side by side are one."""
    side_by_side = collections.defaultdict(list)
    for each in given:
        if students and not each.label and (found := platform_name(each.path.name)) and each.path.is_file():
            side_by_side[each.path.parent, found.owner].append(each)
        elif archives.is_zip(each.path):
            try:
                with archives.members_of(each.path) as members:
                    yield from _in_zip(each, members, students)
            except UnfitBot as error:
                if len(given) == 1:
                    raise InputError(str(error)) from None
                yield each  # Among others it is likely to be one student's, and is refused when it is read.
        else:
            yield each
    for files in side_by_side.values():
        ((name, members),) = archives.by_owner(archives.loose_member(each.path) for each in files).items()
        yield replace(files[0], members=members, names=[name])


def _in_zip(archive: HandIn, members: list[archives.Member], students: Sequence[Student]) -> list[HandIn]:
    tops, members = archives.without_top_folders(members)
    whole, groups = replace(archive, members=members, names=[archive.path.name, *tops]), archives.by_owner(members)
    if not _is_a_class(whole, groups, students):
        return [whole]
    if archive.label and len(groups) > 1:
        raise InputError(f"the label {archive.label!r} takes one entry, but {archive.place} holds {len(groups)}.")
    _refuse_too_many(len(groups))
    return [
        replace(archive, place=f"{archive.place}/{name}", members=files, names=[name], export=archive.place)
        for name, files in groups.items()
    ]


def _is_a_class(archive: HandIn, at_top: Collection[str], students: Sequence[Student]) -> bool:
    """Whether a zip file holds entries, and is not one itself. The surest signs come first."""

    def named_in(names: Sequence[str]) -> list[Student]:
        owners = owners_of(names, students)
        return owners.students if owners.is_exact else []

    owners, within = named_in(archive.names), {student for name in at_top for student in named_in([name])}
    own_names = [words_of(text) for student in owners for text in (student.match, student.name)]
    if platform_name(archive.path.name) or words_of(archive.path.stem) in own_names:
        return False
    if 2 * sum(platform_name(name) is not None for name in at_top) > len(at_top):
        return True
    # A student's number may happen to occur in the name of a class's zip file.
    if archives.has_first_choice(archive.members) or (owners and len(within) < 2):
        return False
    return bool(within) or archives.holds_several_bots(archive.members)


def _read(given: HandIn, league: Path, scratch: Path, students: Sequence[Student]) -> Submitted:
    if shipped := _shipped_bot(given):
        name = given.label or with_settings(PurePath(shipped).name, given.settings)
        return shipped_entry(name, shipped, given.place, given.settings)
    whole_path = Path(os.path.abspath(given.path))  # noqa: PTH100
    names = [given.label] if given.label else [*given.names] or [whole_path.name]
    if not (given.label or given.members) and (given.path.stem == "bot" or given.path.parent in given.own_folders):
        names.append(given.path.parent.name)
    owner = owners_of(names, students).only
    own_name = _own_name(given, whole_path)
    name = owner.name if owner else given.label or as_text(with_settings(own_name, given.settings))
    try:
        path = _on_disk(given, league, scratch)
        found = read_submission(path)
        shown = f"{own_name}/{found.main}" if path == given.path and path.is_dir() else found.main
        submitted = copied_entry(name, given.place, shown, found.files, found.is_program, given.settings)
    except UnfitBot as error:
        submitted = unfit_entry(name, given.place, str(error))
    submitted.entry.handed_in = names
    export = given.export or (str(given.path.parent) if platform_name(names[0]) else "")
    return replace(submitted, export=export, modified=_time_stamp(given))


def _shipped_bot(given: HandIn) -> str:
    """The name of the one that it is, if any."""
    if given.members or any(map(os.path.islink, (given.path, *given.own_folders))):
        return ""
    if not os.path.lexists(given.path):
        return given.place if given.place in shipped_bots() else ""
    return next((name for name, file in shipped_bots().items() if real_path(given.path) == file), "")


def _own_name(given: HandIn, path: Path) -> str:
    if not given.members:
        return path.name if os.path.isdir(path) else path.stem  # noqa: PTH112
    if found := platform_name(name := given.names[0]):
        return found.student
    is_file = not given.export or [each.parts for each in given.members] == [(name,)]
    return PurePath(name).stem if is_file else name


def _on_disk(given: HandIn, league: Path, scratch: Path) -> Path:
    """The file or the folder of its bot. Raises UnfitBot."""
    for each in (given.path, *given.own_folders):
        refuse_link(each)
    if not given.members:
        if league.is_relative_to(real_path(given.path)):
            raise UnfitBot("its folder holds the league itself.")
        return archives.unwrapped(given.path, scratch)
    folder = archives.unpack(given.members, scratch / "own")
    # A file that comes alone plays whatever it is called.
    (alone, *others) = folder.iterdir()
    return archives.unwrapped(folder if others or alone.is_dir() else alone, scratch)


def _time_stamp(given: HandIn) -> float:
    """Of its newest file."""
    if given.members:
        return max(each.modified for each in given.members)
    try:
        files = [*given.path.iterdir()] if given.path.is_dir() else [given.path]
        return max((path.lstat().st_mtime for path in files), default=0.0)
    except OSError:
        return 0.0
