"""The register: who is in a league, and what each pair has played."""

import collections
import contextlib
import hashlib
import itertools
import json
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

import numpy as np

from chickensim.analysis.tally import Tally
from chickensim.errors import InputError, did_you_mean
from chickensim.leagues.submissions import Submitted, copied_entry, released_fingerprint, shipped_entry
from chickensim.limits import MAX_BOTS, MAX_SEED
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.shipped import is_shipped_file, shipped_bots, shipped_folder
from chickensim.roster.shipped_imports import installed_files, with_shipped_files
from chickensim.roster.source import BotSource, read_source
from chickensim.roster.spec import BotSpec
from chickensim.rules import load_rules
from chickensim.rules.resolved import named
from chickensim.store.checkpoints import Checkpoints
from chickensim.store.league_folder import Clash, Entry, LeagueFolder, Pair, SavedLeague
from chickensim.store.logs import file_stem
from chickensim.store.migrations.shipped_bots import released_files
from chickensim.text.progress import note

Names = tuple[str, str]


class Register:
    """Make each change inside `checkpoints.changing()`, and it is saved."""

    def __init__(self, saved: SavedLeague, folder: LeagueFolder, isolate: bool) -> None:
        self.saved, self.folder, self.isolate = saved, folder, isolate
        self.rules = named(load_rules(saved.rules, saved.players), saved.rules_name)
        self.deals = -(-saved.rounds // self.rounds_per_deal)  # for each pair
        self.entries = {entry.name: entry for entry in saved.entries}
        self.pairs = {pair.names: pair for pair in saved.pairs}
        self.checkpoints = Checkpoints(self.save)
        self._sources: dict[str, BotSource] = {}
        self._arrived: list[Submitted] = []
        self._departed: list[Entry] = []

    @property
    def rounds_per_deal(self) -> int:
        """A deal is two games, with the seats changed over."""
        return 2 * len(self.rules.doubles)

    def in_state(self, state: str) -> list[Entry]:
        return [entry for _, entry in sorted(self.entries.items()) if entry.state == state]

    def missing_pairs(self) -> list[Names]:
        """Those of compiled bots first, so that a slow bot keeps nobody else waiting."""
        names = [entry.name for entry in self.in_state("admitted")]
        missing = [pair for pair in itertools.combinations(names, 2) if self.deals_played(pair) < self.deals]
        return sorted(missing, key=lambda pair: sum(not self.entries[name].compiled for name in pair))

    def deals_played(self, names: Names) -> int:
        return self.pairs[names].deals if names in self.pairs else 0

    def seed_of(self, names: Names) -> int:
        """A hash, so that no pair's deals say anything of another's, nor of those of a changed entry."""
        parts = [self.saved.seed, *([name, self.entries[name].fingerprint] for name in names)]
        return int.from_bytes(hashlib.sha256(json.dumps(parts).encode()).digest()[:8], "little") & MAX_SEED

    def withdraw(self, names: Iterable[str]) -> None:
        for name in names:
            clashes = [clash for clash in self.saved.clashes if clash.name != name]
            if name not in self.entries and len(clashes) == len(self.saved.clashes):
                raise InputError(f"--remove: the league has no entry '{name}'. {did_you_mean(name, self.entries)}")
            self.saved.clashes = clashes
            self._remove(name)

    def enter(self, submissions: Sequence[Submitted]) -> None:
        """An entry that is unchanged keeps its results, or its refusal."""
        counts = collections.Counter(each.entry.name for each in submissions)
        self.saved.clashes = [clash for clash in self.saved.clashes if clash.name not in counts]
        self.saved.clashes += [
            Clash(each.entry.name, each.entry.path) for each in submissions if counts[each.entry.name] > 1
        ]
        standing = [self._as_it_is_now(entry) for entry in self.entries.values() if entry.name not in counts]
        upgraded = [each for each in standing if each.entry.fingerprint != self.entries[each.entry.name].fingerprint]
        for each in (*upgraded, *(each for each in submissions if counts[each.entry.name] == 1)):
            self._enter(each)
        if (count := sum(entry.state != "refused" for entry in self.entries.values())) > MAX_BOTS:
            raise InputError(f"a league takes at most {MAX_BOTS} bots, not {count}.")

    @property
    def retriable(self) -> list[str]:
        """The refused entries of which the league has a copy to try again."""
        return [entry.name for entry in self.in_state("refused") if entry.shown]

    def retry(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in (retriable := self.retriable):
                raise InputError(
                    f"--retry: '{name}' is no refused entry with a bot to try. {did_you_mean(name, retriable)}"
                )
            self.entries[name].state, self.entries[name].reason = "new", ""

    def refuse(self, name: str, reason: str, rounds_to_fault: int) -> None:
        """Its results are kept, but count for nothing: the standings are those of a league that it never entered."""
        entry = self.entries[name]
        entry.state, entry.reason = "refused", reason
        entry.rounds_to_fault, entry.was_trusted = rounds_to_fault, not self.isolate
        note(f"Refused: {reason.splitlines()[0]}")

    def forget_pairs(self, name: str) -> None:
        self.pairs = {names: pair for names, pair in self.pairs.items() if name not in names}

    def add(self, names: Names, tally: Tally) -> None:
        """Count a pair's next deals."""
        if before := self.pairs.get(names):
            empty = Tally.empty(2)
            sums, squares = np.array(before.sums), np.array(before.squares)
            tally += Tally(before.deals, 0, 0, 0, sums, squares, empty.products, empty.pairs)
        self.pairs[names] = Pair(names, tally.deals, tally.sums.tolist(), tally.squares.tolist())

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
        self.saved.entries = [entry for _, entry in sorted(self.entries.items())]
        self.saved.pairs = [pair for _, pair in sorted(self.pairs.items())]
        self.folder.save(self.saved)
        kept = set(map(self.folder.folder_of, self.saved.entries))
        while self._departed:
            if self.folder.folder_of(entry := self._departed.pop()) not in kept:
                self.folder.remove_files(entry)

    def _as_it_is_now(self, entry: Entry) -> Submitted:
        """An upgrade changes an entry if it changes the moves of a shipped bot that the entry is, or imports."""
        if entry.shipped in shipped_bots():
            return shipped_entry(entry.name, entry.shipped, entry.path, entry.settings)
        # A damaged copy is reported when the entry is to play.
        with contextlib.suppress(InputError):
            if files := dict(zip(entry.files, self.folder.files_of(entry).values(), strict=True)):
                return copied_entry(entry.name, entry.path, entry.shown, files, entry.is_program, entry.settings)
        return Submitted(entry)

    def _enter(self, submitted: Submitted) -> None:
        entry, before = submitted.entry, self.entries.get(submitted.entry.name)
        if (
            before
            and before.settings == entry.settings
            and before.fingerprint in (entry.fingerprint, released_fingerprint(entry))
        ):
            before.path = entry.path
            try:
                self.folder.files_of(before)
            except InputError:
                self._arrived.append(Submitted(before, submitted.files))
            return
        if before:
            note(f"{entry.name} has changed, and replaces its earlier self.")
            self._remove(entry.name)
        entry.was_trusted = not self.isolate
        entry.stem = before.stem if before else file_stem(entry.name, [each.stem for each in self.entries.values()])
        self.entries[entry.name] = entry
        self._arrived.append(submitted)

    def _remove(self, name: str) -> None:
        if name in self.entries:
            self._departed.append(self.entries.pop(name))
            self.forget_pairs(name)

    def _source_of(self, entry: Entry) -> BotSource:
        if entry.name not in self._sources:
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
            self._sources[entry.name] = source
        return self._sources[entry.name]
