"""Enrolment: who enters a league in one call, who leaves it, and who is tried again."""

import collections
import datetime
from collections.abc import Collection, Sequence

from chickensim.errors import InputError, did_you_mean
from chickensim.leagues.claims import latest_of_each_student
from chickensim.leagues.fingerprints import Submitted, is_unchanged
from chickensim.leagues.register import Register
from chickensim.limits import MAX_BOTS
from chickensim.store.league_folder import Clash, Withdrawn
from chickensim.text.progress import note
from chickensim.text.wording import shell_word

# No file's name holds a slash, so no entrant can take a baseline's place.
BASELINE = "baseline/"


def enrol(
    register: Register,
    submissions: Sequence[Submitted],
    baselines: Sequence[Submitted],
    leaving: Collection[str],
    retried: Collection[str],
) -> None:
    """A submission that is unchanged keeps its results, or its refusal. Raises InputError."""
    _mark_baselines(baselines)
    given = [*submissions, *baselines]
    for name in retried:
        _retry(register, name, given)
    gone = {_withdraw(register, name, given) for name in leaving}
    register.follow_upgrades()
    staying = [each for each in given if not _stays_out(register, each, gone, retried)]
    entrants = [each for each in staying if not each.entry.is_baseline]
    if register.saved.students:
        entrants = list(latest_of_each_student(register, entrants))
    for each in (*(each for each in staying if each.entry.is_baseline), *_without_clashes(register, entrants)):
        if each.entry.name in retried or not _is_superseded(register, each):
            _enter(register, each)
    if len(register.playing) > MAX_BOTS:
        raise InputError(f"a league takes at most {MAX_BOTS} bots, not {len(register.playing)}.")


def _mark_baselines(baselines: Sequence[Submitted]) -> None:
    for name, count in collections.Counter(each.entry.name for each in baselines).items():
        if count > 1:
            raise InputError(f"--baseline: {count} of them are called {name}. Rename one.")
    for entry in (each.entry for each in baselines):
        if entry.state == "refused":
            raise InputError(f"--baseline: {entry.reason}")
        entry.is_baseline, entry.name = True, BASELINE + entry.name


def _retry(register: Register, name: str, given: Sequence[Submitted]) -> None:
    entries = [each for each in register.retriable if each.name in (name, BASELINE + name)]
    if not entries and all(each.entry.name != name for each in given):
        advice = did_you_mean(name, [each.name for each in register.retriable])
        raise InputError(f"--retry: '{name}' is no refused entry with a bot to try, and comes with no file. {advice}")
    for entry in entries:
        register.lift_refusal(entry)


def _withdraw(register: Register, name: str, given: Sequence[Submitted]) -> str:
    """Take an entrant, a student, a baseline or a listed file out of the league. Gives its name in full."""
    saved = register.saved
    entries = [*register.entries.values(), *(each.entry for each in given)]
    known = [each.name for group in (entries, saved.students, saved.clashes) for each in group]
    files = [text for each in saved.unmatched for text in (each.path, each.handed_in[0])]
    was_withdrawn = any(each.name == name for each in saved.withdrawn)
    if name not in known and BASELINE + name in known:
        if was_withdrawn:
            raise InputError(f"--remove: {name} has been withdrawn. The baseline is called {BASELINE}{name}.")
        name = BASELINE + name
    if not (name in known or name in files or was_withdrawn):
        choices = dict.fromkeys([*known, *(each.path for each in saved.unmatched)])
        raise InputError(f"--remove: the league has no entry '{name}'. {did_you_mean(name, choices)}")
    own = [Withdrawn(name, each.handed_in or [name], each.fingerprint) for each in entries if each.name == name]
    if not name.startswith(BASELINE):
        saved.withdrawn += [each for each in own or [Withdrawn(name, [name])] if each not in saved.withdrawn]
    saved.clashes = [each for each in saved.clashes if each.name != name]
    saved.unmatched = [each for each in saved.unmatched if name not in (each.path, each.handed_in[0])]
    register.remove(name)
    return name


def _stays_out(register: Register, submitted: Submitted, gone: set[str], retried: Collection[str]) -> bool:
    """A platform goes on exporting the work of a student who has left."""
    entry, withdrawn = submitted.entry, register.saved.withdrawn
    if entry.name in gone or (not entry.is_baseline and gone.intersection([entry.path, *entry.handed_in[:1]])):
        note(f"{entry.path} is left out, since --remove names it.")
        return True
    is_known = any((each.name, each.fingerprint) == (entry.name, entry.fingerprint) for each in withdrawn)
    if stays_out := bool(submitted.export) and is_known and entry.name not in retried:
        note(f"{entry.name} is withdrawn, so {entry.path} is left out. {_to_insist(entry.name)}")
    return stays_out


def _without_clashes(register: Register, submissions: Sequence[Submitted]) -> list[Submitted]:
    saved, counts = register.saved, collections.Counter(each.entry.name for each in submissions)
    saved.clashes = [clash for clash in saved.clashes if clash.name not in counts]
    saved.clashes += [Clash(each.entry.name, each.entry.path) for each in submissions if counts[each.entry.name] > 1]
    return [each for each in submissions if counts[each.entry.name] == 1]


def _is_superseded(register: Register, submitted: Submitted) -> bool:
    """Whether it is no return to an earlier submission, but only that same submission seen once more.

    So it is when an old command is repeated, or when an export still has the file that an email has since mended.
    """
    entry = submitted.entry
    *earlier, latest = register.submissions.get(entry.name) or [entry]
    is_tracked = submitted.export or (register.saved.students and not entry.is_baseline)
    if not is_tracked or is_unchanged(latest, entry):
        return False
    is_repeated = entry.path != latest.path and any(
        is_unchanged(each, entry) and entry.path in (each.path, *each.earlier_paths) for each in earlier
    )
    exported = [each for each in (*earlier, latest) if each.is_exported]
    if is_old := is_repeated or bool(submitted.export and exported and is_unchanged(exported[-1], entry)):
        note(f"{entry.path} was entered before {latest.path}, and is left out. {_to_insist(entry.name)}")
    return is_old


def _to_insist(name: str) -> str:
    return f"To enter it, give it with --retry {shell_word(name)}"


def _enter(register: Register, submitted: Submitted) -> None:
    saved, entry = register.saved, submitted.entry
    if any(each.name == entry.name for each in saved.withdrawn):
        note(f"{entry.name} was withdrawn, and is now entered again.")
        saved.withdrawn = [each for each in saved.withdrawn if each.name != entry.name]
    latest = register.submissions.get(entry.name, [None])[-1]
    if latest and is_unchanged(latest, entry):
        latest.earlier_paths = [path for path in (*latest.earlier_paths, latest.path) if path != entry.path]
        latest.path, latest.handed_in = entry.path, entry.handed_in
        latest.is_exported |= bool(submitted.export)
        register.mend_copy(latest, submitted.files)
        return
    if latest:
        note(f"{entry.name} has changed: {entry.path} takes the place of {latest.path}, if it works.")
    entry.date, entry.is_exported = datetime.date.today().isoformat(), bool(submitted.export)
    register.append(submitted)
