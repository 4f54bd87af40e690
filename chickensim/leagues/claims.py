"""Decides which of the files that a class list ties to one student are that student's, and which of them counts."""

import collections
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from chickensim.leagues.class_list import owners_of, words_of
from chickensim.leagues.fingerprints import Submitted
from chickensim.leagues.platforms import platform_name
from chickensim.leagues.register import Register
from chickensim.store.league_folder import Entry, Student, Unmatched
from chickensim.text.progress import note


class Claim(NamedTuple):
    """A submission in whose name the match of one student occurs."""

    submitted: Submitted
    is_exact: bool

    @property
    def entry(self) -> Entry:
        return self.submitted.entry


def set_students(register: Register, students: Sequence[Student]) -> None:
    """Each submission so far goes to the student whose it is by this list. Its results go with it."""
    saved, names = register.saved, {}
    for each in saved.unmatched:
        if students != saved.students and (owner := owners_of(each.handed_in, students).only):
            each.reason = f"It now fits {owner.name}. Give it again."
    for gone in saved.withdrawn:
        owners = owners_of(gone.handed_in, students)
        if gone.fingerprint and owners.only and owners.is_exact:
            gone.name = owners.only.name
    saved.students = list(students)
    entries = [entry for entry in register.entries.values() if not (entry.is_baseline or entry.shipped)]
    for student, claims in _claims(map(Submitted, entries), students).items():
        for claim in _sound(student, claims, [each.entry for each in claims]):
            if claim.entry.name != student.name:
                names[claim.entry.number] = student.name
    for old, new in dict.fromkeys((register.entries[number].name, name) for number, name in names.items()):
        note(f"By this roster, what was entered as {old} is from {new}.")
    register.rename(names)
    for name in sorted({entry.name for entry in entries} - {student.name for student in students}):
        note(f"{name} is in the league but not on this roster, and is published without a name. --remove withdraws it.")


def latest_of_each_student(register: Register, submissions: Sequence[Submitted]) -> Iterator[Submitted]:
    """And the shipped bots. A file that is nobody's for certain is listed as unmatched."""
    saved, known = register.saved, register.submissions
    yield from (each for each in submissions if each.entry.shipped)
    submissions = [each for each in submissions if not each.entry.shipped]
    by_student, given = _claims(submissions, saved.students), {each.entry.handed_in[0] for each in submissions}

    def is_outdated(listed: Unmatched) -> bool:
        return listed.handed_in[0] in given or owners_of(listed.handed_in, saved.students).only in by_student

    saved.unmatched = [each for each in saved.unmatched if not is_outdated(each)]
    sound: list[Claim] = []
    for student, claims in by_student.items():
        if own := _sound(student, claims, known.get(student.name, ())):
            sound += own
            yield _latest(student, own)
    for entry in (each.entry for each in submissions if all(each is not claim.submitted for claim in sound)):
        saved.unmatched.append(Unmatched(entry.handed_in, entry.path, _why_unmatched(entry, saved.students)))


def _claims(submissions: Iterable[Submitted], students: Sequence[Student]) -> dict[Student, list[Claim]]:
    claims = collections.defaultdict(list)
    for each in submissions:
        owners = owners_of(each.entry.handed_in, students)
        if owners.only:
            claims[owners.only].append(Claim(each, owners.is_exact))
    return claims


def _sound(student: Student, claims: Sequence[Claim], earlier: Sequence[Entry]) -> list[Claim]:
    """Those that can be nobody else's. `earlier` are submissions that also go by this student's match."""
    if _is_named_in_full(student):
        claims = [claim for claim in claims if not _has_other_names(claim.entry, student)]
    best = [claim for claim in claims if claim.is_exact] or claims
    others = [*earlier, *(claim.entry for claim in best)]
    return [
        claim
        for claim in best
        if not any(_may_be_anothers(claim.entry, other, student) for other in others)
        and not any(_are_namesakes(claim.submitted, other.submitted) for other in best)
    ]


def _is_named_in_full(student: Student) -> bool:
    """Whether the list gives a name that a platform's can be held against."""
    name = words_of(student.name)
    return len(name) > 1 and set(words_of(student.match)) <= set(name)


def _has_other_names(entry: Entry, student: Student) -> bool:
    """Whether it is matched by name, and a platform calls its author more than the list does.

    Canvas runs the names together, so they are struck out of the letters one by one.
    """
    author, match = platform_name(entry.handed_in[0]), words_of(student.match)
    if not author or any(word.isdigit() for word in match):
        return False
    letters = "".join(words_of(author.student))
    for word in sorted((*match, *words_of(student.name)), key=len, reverse=True):
        letters = letters.replace(word, "", 1)
    return bool(letters)


def _may_be_anothers(entry: Entry, other: Entry, student: Student) -> bool:
    """Whether a platform gives their authors different names, and the first one's is not the very name on the list.

    `Bo Li` occurs in `Bo Li Wang`, who may have been left off it.
    """
    own, theirs = platform_name(entry.handed_in[0]), platform_name(other.handed_in[0])
    if not (own and theirs) or own.number == theirs.number or bool(own.upload) != bool(theirs.upload):
        return False
    is_listed = words_of(student.match) in (words_of(own.student), words_of(own.number), words_of(own.owner))
    return words_of(own.student) != words_of(theirs.student) and not is_listed


def _are_namesakes(one: Submitted, other: Submitted) -> bool:
    """Within one export, that is, since Moodle numbers its students afresh for each assignment."""
    first, second = platform_name(one.entry.handed_in[0]), platform_name(other.entry.handed_in[0])
    if not (first and second and one.export and one.export == other.export):
        return False
    return first.student == second.student and first.number != second.number


def _latest(student: Student, claims: Sequence[Claim]) -> Submitted:
    """One that is no bot at all, such as a report, gives way to one that is."""
    *others, latest = sorted(claims, key=lambda claim: (claim.entry.state != "refused", claim.submitted.modified))
    for each in others:
        note(f"{latest.entry.name} has one entry, so {each.entry.path} gives way to {latest.entry.path}.")
    if not latest.is_exact:
        note(f"{latest.entry.path} is taken to be from {latest.entry.name}, whose match is part of a word there.")
    elif _has_other_names(latest.entry, student):
        note(f"{latest.entry.path} is taken to be from {student.name}, whose match is part of the name there.")
    return latest.submitted


def _why_unmatched(entry: Entry, students: Sequence[Student]) -> str:
    names = [student.name for student in owners_of(entry.handed_in, students).students]
    if len(names) == 1:
        return (
            f"The match of {names[0]} fits it, but it may be another's. Match its author by the whole name or number."
        )
    if names:
        return f"Its name fits {' and '.join(names)}."
    return f"No match of the roster occurs in its name. {entry.reason}".strip()
