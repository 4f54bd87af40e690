"""The register: every submission to a league, and what each two of them have played."""

import contextlib
import hashlib
import itertools
import json
from collections.abc import Mapping
from pathlib import PurePosixPath

import msgspec
import numpy as np

from chickensim.analysis.tally import Tally
from chickensim.errors import InputError
from chickensim.leagues.fingerprints import Submitted, copied_entry, is_unchanged, shipped_entry
from chickensim.leagues.platforms import without_number
from chickensim.limits import MAX_SEED
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.shipped import is_shipped_file, shipped_bots, shipped_folder
from chickensim.roster.shipped_imports import installed_files, with_shipped_files
from chickensim.roster.source import BotSource, read_source
from chickensim.roster.spec import BotSpec
from chickensim.rules import load_rules
from chickensim.rules.resolved import named
from chickensim.store.checkpoints import Checkpoints
from chickensim.store.league_folder import Entry, LeagueFolder, Pair, SavedLeague
from chickensim.store.logs import file_stem
from chickensim.store.migrations.shipped_bots import released_files
from chickensim.text.progress import note

Numbers = tuple[int, int]  # of two entrants' submissions, or of an entrant's and then a baseline's


class Register:
    """Make each change inside `checkpoints.changing()`, and it is saved."""

    def __init__(self, saved: SavedLeague, folder: LeagueFolder, isolate: bool) -> None:
        self.saved, self.folder, self.isolate = saved, folder, isolate
        self.rules = named(load_rules(saved.rules, saved.players), saved.rules_name)
        self.deals = -(-saved.rounds // self.rounds_per_deal)  # for each pair
        self.entries = {entry.number: entry for entry in saved.entries}
        self.pairs = {pair.numbers: pair for pair in saved.pairs}
        self.checkpoints = Checkpoints(self.save)
        self._sources: dict[int, BotSource] = {}
        self._arrived: list[Submitted] = []
        self._outdated_stems: set[str] = set()

    @property
    def rounds_per_deal(self) -> int:
        """A deal is two games, with the seats changed over."""
        return 2 * len(self.rules.doubles)

    @property
    def submissions(self) -> dict[str, list[Entry]]:
        """Those of each entrant and baseline, by its name, the earliest first."""
        in_order = sorted(self.entries.values(), key=lambda entry: (entry.name, entry.number))
        return {name: list(own) for name, own in itertools.groupby(in_order, lambda entry: entry.name)}

    @property
    def playing(self) -> dict[str, Entry]:
        """The latest submission that has not been refused, for each name that has one."""
        return {entry.name: entry for own in self.submissions.values() for entry in own if entry.state != "refused"}

    @property
    def ranked(self) -> list[Entry]:
        return [entry for entry in self.playing.values() if entry.state == "admitted" and not entry.is_baseline]

    @property
    def baselines(self) -> list[Entry]:
        """In the order in which they were given."""
        baselines = [entry for entry in self.playing.values() if entry.state == "admitted" and entry.is_baseline]
        return sorted(baselines, key=lambda entry: entry.number)

    @property
    def graded(self) -> dict[str, Entry]:
        """The submission whose grades count, for each name that has one. No other entrant has a say in which it is."""
        return {entry.name: entry for own in self.submissions.values() for entry in own if entry.is_graded}

    @property
    def retriable(self) -> list[Entry]:
        """The refused submissions that would play if they worked, and of which the league has a copy."""
        playing = self.playing
        later = [each for each in self.in_state("refused") if each.number >= playing.get(each.name, each).number]
        return [entry for entry in later if entry.shown]

    def in_state(self, state: str) -> list[Entry]:
        return [entry for own in self.submissions.values() for entry in own if entry.state == state]

    def public_name(self, entry: Entry) -> str:
        """All that the rest of the class may know it by."""
        if not self.saved.students:
            return without_number(entry.name)
        if student := next((each for each in self.saved.students if each.name == entry.name), None):
            return student.public_name
        return entry.name if entry.shipped else f"entrant {self.submissions[entry.name][0].number}"

    def missing_pairs(self) -> list[Numbers]:
        in_order = sorted(self.ranked, key=lambda entry: (entry.entered_as, entry.fingerprint, entry.number))
        return self._unfinished([(one.number, other.number) for one, other in itertools.combinations(in_order, 2)])

    def missing_grades(self) -> list[Numbers]:
        """Earlier submissions are graded too, so that a baseline that comes later shows everybody's progress."""
        entries = [entry for entry in self.entries.values() if entry.is_graded]
        return self._against_baselines(entries)

    def faults_to_seek(self) -> list[Numbers]:
        """The graded pairs that an entry's fault has cut short, unless that has been looked for elsewhere."""
        secret = [entry for entry in self.entries.values() if entry.place_of_secret_fault is not None]
        return self._against_baselines([entry for entry in secret if not (entry.is_fault_sought or entry.is_baseline)])

    def deals_played(self, numbers: Numbers) -> int:
        return self.pairs[numbers].deals if numbers in self.pairs else 0

    def seed_of(self, numbers: Numbers) -> int:
        """All get the same deals against a baseline. A pair's are its own, and others once either entry changes."""
        one, other = map(self.entries.__getitem__, numbers)
        if other.is_baseline:
            return self.seed_for("graded", other.entered_as)
        return self.seed_for([one.entered_as, one.fingerprint], [other.entered_as, other.fingerprint])

    def seed_for(self, *purpose: object) -> int:
        """A hash, so that it says nothing of the league's seed, nor of that of any other purpose."""
        digest = hashlib.sha256(json.dumps([self.saved.seed, *purpose]).encode()).digest()
        return int.from_bytes(digest[:8], "little") & MAX_SEED

    def append(self, submitted: Submitted) -> None:
        entry = submitted.entry
        entry.stem, entry.number = self._stem_for(entry.name), max(self.entries, default=0) + 1
        entry.was_trusted = not self.isolate
        self._outdated_stems.add(entry.stem)
        self._put(submitted)

    def rename(self, names: Mapping[int, str]) -> None:
        """Give submissions these names, by their numbers. The old name may be another student's, so it must go."""
        entries = [self.entries.pop(number) for number in names]
        for entry in entries:
            name = names[entry.number]
            self._outdated_stems.add(entry.stem)
            entry.reason = entry.reason and name + entry.reason.removeprefix(entry.name)
            if entry.name in repr(entry.coached):
                entry.coached = None
            entry.stem, entry.name = self._stem_for(name), name
            self.entries[entry.number] = entry

    def remove(self, name: str) -> None:
        for entry in self.submissions.get(name, ()):
            self.forget_pairs(self.entries.pop(entry.number))
            self._outdated_stems.add(entry.stem)

    def follow_upgrades(self) -> None:
        """An upgrade changes a submission if it changes the moves of a shipped bot that this is, or imports."""
        for entry in list(self.entries.values()):
            if not is_unchanged(entry, (now := self._as_it_is_now(entry)).entry):
                note(f"{entry.name} has changed with a shipped bot, and plays again.")
                changes = {"fingerprint": now.entry.fingerprint, "coached": None, "practice": None}
                self.lift_refusal(entry)
                self.forget_pairs(entry)
                self._put(Submitted(msgspec.structs.replace(entry, **changes), now.files))

    def mend_copy(self, entry: Entry, files: Mapping[str, bytes]) -> None:
        try:
            self.folder.files_of(entry)
        except InputError:
            self._arrived.append(Submitted(entry, files))

    def refuse(self, entry: Entry, reason: str) -> None:
        """Its results are kept, but count for nothing: the standings are those of a league that it never entered."""
        self.lift_refusal(entry)
        entry.state, entry.reason, entry.was_trusted = "refused", reason, not self.isolate
        note(f"Refused: {reason.splitlines()[0]}")

    def lift_refusal(self, entry: Entry) -> None:
        entry.state, entry.reason, entry.traceback, entry.position = "new", "", "", ""
        entry.rounds_to_fault, entry.place_of_secret_fault = 0, None
        entry.is_fault_sought = entry.broke_in_pair = False

    def forget_pairs(self, entry: Entry) -> None:
        self.pairs = {numbers: pair for numbers, pair in self.pairs.items() if entry.number not in numbers}

    def add(self, numbers: Numbers, tally: Tally) -> None:
        """Count a pair's next deals."""
        if before := self.pairs.get(numbers):
            empty = Tally.empty(2)
            sums, squares = np.array(before.sums), np.array(before.squares)
            tally += Tally(before.deals, 0, 0, 0, sums, squares, empty.products, empty.pairs)
        self.pairs[numbers] = Pair(numbers, tally.deals, tally.sums.tolist(), tally.squares.tolist())

    def spec_of(self, entry: Entry) -> BotSpec:
        return BotSpec(entry.name, "", self._source_of(entry), entry.settings)

    def bot_of(self, entry: Entry) -> PreparedBot:
        found = (entry.description, entry.defaults, entry.parameters, entry.compiled, entry.why_plain)
        return PreparedBot(entry.name, "", self._source_of(entry), *found)

    def save(self) -> None:
        """Files come before the list that names them, and go after it."""
        while self._arrived:
            self.folder.keep_files(self._arrived[-1].entry, self._arrived[-1].files)
            self._arrived.pop()
        self._forget_the_past()
        self.saved.entries = [entry for _, entry in sorted(self.entries.items())]
        self.saved.pairs = [pair for _, pair in sorted(self.pairs.items())]
        self.folder.save(self.saved)
        if self._outdated_stems:
            while self._outdated_stems:
                self.folder.remove_page_and_log(self._outdated_stems.pop())
            self.folder.remove_leftovers(self.saved)

    def _forget_the_past(self) -> None:
        """Only its grades and its files are kept of a submission that two later ones have outdone."""
        past: set[int] = set()
        for own in self.submissions.values():
            working = [entry.number for entry in own if entry.state == "admitted"]
            past.update(entry.number for entry in own if working[1:] and entry.number < working[-2])
        for number in past:
            self.entries[number].practice = None
        self.pairs = {
            (one, other): pair
            for (one, other), pair in self.pairs.items()
            if other not in past and (one not in past or self.entries[other].is_baseline)
        }

    def _against_baselines(self, entries: list[Entry]) -> list[Numbers]:
        return self._unfinished([(entry.number, baseline.number) for baseline in self.baselines for entry in entries])

    def _unfinished(self, pairs: list[Numbers]) -> list[Numbers]:
        """Those of compiled bots first, so that a slow bot keeps nobody else waiting."""
        missing = [pair for pair in pairs if self.deals_played(pair) < self.deals]
        return sorted(missing, key=lambda pair: sum(not self.entries[number].compiled for number in pair))

    def _stem_for(self, name: str) -> str:
        stems = {entry.name: entry.stem for entry in self.entries.values()}
        return stems.get(name) or file_stem(name, stems.values())

    def _put(self, submitted: Submitted) -> None:
        entry = self.entries[submitted.entry.number] = submitted.entry
        entry.copy = f"{entry.stem}-{entry.fingerprint[:8]}"
        self._arrived.append(submitted)

    def _as_it_is_now(self, entry: Entry) -> Submitted:
        if entry.shipped in shipped_bots():
            return shipped_entry(entry.name, entry.shipped, entry.path, entry.settings)
        # A damaged copy is reported when the entry is to play.
        with contextlib.suppress(InputError):
            if files := dict(zip(entry.files, self.folder.files_of(entry).values(), strict=True)):
                return copied_entry(entry.name, entry.path, entry.shown, files, entry.is_program, entry.settings)
        return Submitted(entry)

    def _source_of(self, entry: Entry) -> BotSource:
        if entry.number not in self._sources:
            path, files = self.folder.folder_of(entry) / PurePosixPath(entry.shown).name, self.folder.files_of(entry)
            if entry.shipped:
                path = shipped_folder() / f"{entry.shipped}.py"
                # A user's bot that lies among the shipped ones is taken from there too, but none may read it there.
                if self.isolate and not is_shipped_file(path, shipped_folder()):
                    files = {str(path): read_source(path, str(path))}
            source = BotSource(
                str(path), entry.shown, str(path.parent), str(shipped_folder()), files,
                is_program=entry.is_program, isolated=self.isolate,
            )  # fmt: skip
            if self._as_it_is_now(entry).entry.fingerprint != entry.fingerprint:
                # It is from 0.1.0, and goes on with the shipped bots of then, so that its results stand.
                source = with_shipped_files(source, released_files())
            elif not entry.shipped:
                source = with_shipped_files(source, installed_files())
            self._sources[entry.number] = source
        return self._sources[entry.number]
