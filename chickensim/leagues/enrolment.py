"""Enrolment: what a call changes in the register, before anything is played."""

import collections
import datetime
from collections.abc import Collection, Iterable, Iterator, Sequence

from chickensim.errors import InputError, did_you_mean
from chickensim.leagues.class_list import owners_of
from chickensim.leagues.fingerprints import Submitted, is_unchanged
from chickensim.leagues.platforms import platform_name
from chickensim.leagues.register import Register
from chickensim.limits import MAX_BOTS
from chickensim.store.league_folder import Clash, Entry, Student, Unmatched
from chickensim.text.progress import note
from chickensim.text.wording import counted

# No file's name holds a slash, so no entrant can take a baseline's place.
BASELINE = "baseline/"


def set_students(register: Register, students: Sequence[Student]) -> None:
    """Each submission so far goes to the student whose it is by this list. Its results go with it."""
    register.saved.students = list(students)
    for entry in register.entries.values():
        if (
            not (entry.is_baseline or entry.shipped)
            and len(owners := owners_of(entry.handed_in, students).students) == 1
        ):
            register.rename(entry, owners[0].name)


def retry(register: Register, names: Iterable[str]) -> None:
    for name in names:
        if not (
            entries := [each for each in register.retriable if name in (each.name, each.name.removeprefix(BASELINE))]
        ):
            if register.saved.withdrawn.pop(name, None):
                continue
            known = [each.name for each in register.retriable]
            raise InputError(f"--retry: '{name}' is no refused entry with a bot to try. {did_you_mean(name, known)}")
        for entry in entries:
            register.lift_refusal(entry)


def withdraw(register: Register, names: Iterable[str], submissions: Sequence[Submitted]) -> None:
    """A name may also be that of one of this call's `submissions`."""
    saved = register.saved
    for name in names:
        entries = [
            *register.submissions.get(name, ()),
            *(each.entry for each in submissions if each.entry.name == name),
        ]
        listed = [*(each.name for each in saved.clashes), *(each.handed_in[0] for each in saved.unmatched)]
        if entries:
            saved.withdrawn[name] = entries[-1].fingerprint
        elif name not in listed and (name := BASELINE + name) not in register.submissions:
            name = name.removeprefix(BASELINE)
            raise InputError(f"--remove: the league has no entry '{name}'. {did_you_mean(name, register.submissions)}")
        saved.clashes = [each for each in saved.clashes if each.name != name]
        saved.unmatched = [each for each in saved.unmatched if each.handed_in[0] != name]
        register.remove(name)


def enter(register: Register, submissions: Sequence[Submitted], leaving: Collection[str]) -> None:
    """A submission that is unchanged keeps its results, or its refusal."""
    saved = register.saved
    submissions = [each for each in submissions if not _stays_out(register, each, leaving)]
    if saved.students:
        submissions = list(_one_for_each_student(register, submissions))
    counts = collections.Counter(each.entry.name for each in submissions)
    saved.clashes = [clash for clash in saved.clashes if clash.name not in counts]
    for each in submissions:
        if counts[each.entry.name] > 1:
            saved.clashes.append(Clash(each.entry.name, each.entry.path))
        else:
            _enter(register, each)
    if len(register.playing) > MAX_BOTS:
        raise InputError(f"a league takes at most {MAX_BOTS} bots, not {len(register.playing)}.")


def enter_baselines(register: Register, baselines: Sequence[Submitted]) -> None:
    for name, count in collections.Counter(each.entry.name for each in baselines).items():
        if count > 1:
            raise InputError(f"--baseline: {count} of them are called {name}. Rename one.")
    for each in baselines:
        if each.entry.state == "refused":
            raise InputError(f"--baseline: {each.entry.reason}")
        each.entry.is_baseline, each.entry.name = True, BASELINE + each.entry.name
        _enter(register, each)


def _stays_out(register: Register, submitted: Submitted, leaving: Collection[str]) -> bool:
    """A platform goes on exporting the work of a student who has left."""
    entry, withdrawn = submitted.entry, register.saved.withdrawn
    if entry.name in leaving or (submitted.export and withdrawn.get(entry.name) == entry.fingerprint):
        note(f"{entry.name} is withdrawn, so {entry.path} is left out. To enter it, give it again with --retry.")
        return True
    return False


def _one_for_each_student(register: Register, submissions: Sequence[Submitted]) -> Iterator[Submitted]:
    """Each student's latest, and the shipped bots. The rest are listed as unmatched."""
    saved, claims = register.saved, collections.defaultdict(list)
    given = {each.entry.handed_in[0] for each in submissions if each.entry.handed_in}
    names = {each.entry.name for each in submissions}

    def is_settled(earlier: Unmatched) -> bool:
        owners = owners_of(earlier.handed_in, saved.students).students
        return earlier.handed_in[0] in given or (len(owners) == 1 and owners[0].name in names)

    saved.unmatched = [each for each in saved.unmatched if not is_settled(each)]

    def leave_out(entry: Entry, reason: str) -> None:
        saved.unmatched.append(Unmatched(entry.handed_in, entry.path, reason))

    for order, each in enumerate(submissions):
        if (entry := each.entry).shipped:
            yield each
        elif len((owners := owners_of(entry.handed_in, saved.students)).students) == 1:
            claims[entry.name].append(((owners.is_exact, entry.state != "refused", entry.modified, order), each))
        elif owners.students:
            leave_out(entry, f"Its name fits {' and '.join(student.name for student in owners.students)}.")
        else:
            leave_out(entry, f"No match of the roster occurs in its name. {entry.reason}".strip())
    for name, own in claims.items():
        best, latest = max(own, key=lambda claim: claim[0])
        rivals = [each for claim, each in own if claim[0] == best[0] and _are_from_two_people(each, latest)]
        for claim, each in own:
            if rivals or claim[0] < best[0]:
                leave_out(each.entry, f"The match of {name} fits {counted(len(own), 'name')}. Make it more exact.")
            elif each is not latest:
                note(f"{name} has one entry, so {each.entry.path} gives way to {latest.entry.path}.")
        if not (rivals or _is_superseded(register, latest.entry)):
            if not best[0]:
                note(f"{latest.entry.path} is taken to be from {name}, whose match is part of a word there.")
            yield latest


def _are_from_two_people(one: Submitted, other: Submitted) -> bool:
    """Within one export, that is, since Moodle numbers its students afresh for each assignment."""
    first, second = (platform_name(each.entry.handed_in[0]) for each in (one, other))
    return bool(one.export == other.export and first and second and first.number != second.number)


def _is_superseded(register: Register, entry: Entry) -> bool:
    """Whether it is an earlier submission once more, as when last week's command is repeated after a late entry."""
    *earlier, latest = register.submissions.get(entry.name) or [entry]
    if is_unchanged(latest, entry) or latest.path == entry.path:
        return False
    seen = [each for each in earlier if is_unchanged(each, entry)]
    if is_old := any(each.path == entry.path or entry.modified < latest.modified for each in seen):
        note(f"{entry.path} is left out, since {entry.name} has handed in {latest.path} after it.")
    return is_old


def _enter(register: Register, submitted: Submitted) -> None:
    entry, earlier = submitted.entry, register.submissions.get(submitted.entry.name)
    if register.saved.withdrawn.pop(entry.name, None):
        note(f"{entry.name} was withdrawn, and is now entered again.")
    if earlier and is_unchanged(earlier[-1], entry):
        earlier[-1].path, earlier[-1].handed_in = entry.path, entry.handed_in
        register.mend_copy(earlier[-1], submitted.files)
        return
    if earlier:
        note(f"{entry.name} has changed, and takes the place of its earlier self if it works.")
    entry.date = datetime.date.today().isoformat()
    register.append(submitted)
