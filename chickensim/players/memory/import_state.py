"""One loaded copy of a bot, which is as its import left it whenever no seat is being asked."""

import collections
import dataclasses
import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from types import ModuleType
from typing import Any, TypeVar

from chickensim.bot.randomness import real_randomness, redirect_draws
from chickensim.compiler import is_authored
from chickensim.players.memory.caches import SharedCache
from chickensim.players.memory.inventory import Inventory
from chickensim.players.memory.library import Library, Setting
from chickensim.players.memory.parts import Entries, Part, Sealed, Unwatchable, Watch, with_substitutes
from chickensim.players.redo import Slip
from chickensim.roster.files_read import unnoticed
from chickensim.roster.loader import LoadedBot, keeping_random_states, load
from chickensim.roster.source import BotSource
from chickensim.workers import heartbeat
from chickensim.workers.logs import unheard

T = TypeVar("T")

# In haste, what is looked at after every call is each variable that holds little, up to so many items each and in all.
_SMALL_VARIABLE, _ALL_SMALL_VARIABLES = 50, 150
# A variable whose change has slipped by is added to those. After so many slips, all haste is given up.
_MOST_SLIPS = 4


class Spoilt(Exception):
    """A call has changed a sealed part. No answer from this copy can be used any more, not even that call's."""


@dataclass
class Changes:
    """How one seat's bot differs from the import."""

    contents: dict[Part, Any]
    are_its_own: bool = False  # false while it is just as any other seat starts


class ImportState:
    """Making one imports the bot, and what its code raises passes through.

    `copied` numbers the sealed parts of which each seat gets a copy. It is None if some part cannot be copied, such as
    a generator. The bot is then imported anew for each seat of each game.

    Every part is looked at after every call, unless the state is `in_haste`. Then only the likely ones are, and the
    caller must ask `has_slipped` before it believes any answer.
    """

    def __init__(self, source: BotSource, copied: frozenset[int] | None = frozenset()) -> None:
        self._copied, self._library = copied, Library()
        self._inventory: Inventory | None = None  # taken only once Python has to play
        self._sealed: list[Sealed] = []  # those that every import has, in the same order
        self._shared: list[Sealed] = []
        self._likely, self._unlikely = Watch(), Watch()
        self._room = _ALL_SMALL_VARIABLES
        self._slips = 0
        self.in_haste = self._has_run_in_haste = False
        self.kept = ""  # the name of a variable in which a seat has been seen to keep something
        try:
            self.loaded: LoadedBot = load(source, self._notice)
        except BaseException:
            self._library.undo_import(lambda name: True)
            raise
        self._source = dataclasses.replace(source, files=source.files or self.loaded.files)
        code = b" ".join(text for path, text in self.loaded.files.items() if path.endswith(".py"))
        self._patches = self._library.undo_import(lambda name: name.encode() in re.findall(rb"\w+", code))
        self._surroundings: list[Part] = list(dict.fromkeys([*self._library.settings, *self._patches]))
        redirect_draws(self.loaded.namespaces)

    @property
    def bar_to_compiling(self) -> str:
        """Compiled code knows the libraries only as they usually are."""
        for part, content in self._patches.items():
            if not (isinstance(part, Setting) and part.is_harmless(content)):
                return f"it changes {part.name}, which only plain Python heeds"
        return ""

    def begin_game(self) -> tuple["ImportState", Changes]:
        """The copy of the bot that a seat is to play with, and the changes that it starts from."""
        inventory = self.take_inventory()
        if self._copied is None:
            state = self._imported_again(None)
            state._surroundings += state._library.new_attributes_among(inventory.assigned)
            return state, Changes(dict(state._patches), True)
        sealed = [self._sealed[number] for number in sorted(self._copied)]
        copies = _copies_of(sealed, inventory)
        holders = (holder for part in sealed for holder in part.holders if holder)
        contents = {holder: with_substitutes(holder.original, copies) for holder in holders}
        return self, Changes(self._patches | contents, bool(sealed))

    def run(self, changes: Changes, call: Callable[..., T], *arguments: object) -> T:
        """Call the bot's code with a seat's changes in place, and add to them what it changes. Raises Spoilt."""
        if not self._has_run_in_haste:
            self._note_surroundings()
        for part, content in changes.contents.items():
            part.write(content)
        try:
            return call(*arguments)
        finally:
            self._take_out(changes)

    def run_unwatched(self, call: Callable[[], T]) -> T:
        """For a call that compiled code has shown to change nothing."""
        before = {part: part.read() for part in self._patches}
        _write(self._patches)
        try:
            return call()
        finally:
            _write(before)

    def hurry(self) -> None:
        self.in_haste = self._slips <= _MOST_SLIPS

    def short_cut(self, choose: Callable[[Any], T]) -> Callable[[Any], T] | None:
        """In haste, a quicker way than `run` to call a function that has never changed anything. It raises Slip."""
        self.take_inventory()
        if self._slips or self._copied != frozenset() or self._patches:
            return None
        self._note_surroundings()
        is_unchanged = self._likely.is_unchanged

        def choose_and_look(view: Any) -> T:
            move = choose(view)
            if is_unchanged():
                return move
            raise Slip

        return choose_and_look if self._likely.parts else choose

    def slow_down(self) -> None:
        self.in_haste = self._has_run_in_haste = False

    def has_slipped(self) -> bool:
        """Whether any change has escaped the calls that were made in haste. If so, go on with the `mended` state."""
        changed = self._all_changed() if self._has_run_in_haste else []
        in_place = [part for part in changed if not isinstance(part, Sealed)]
        for part in in_place:
            part.write(part.original)
        self._slips += bool(in_place)
        if any(part in self._surroundings for part in in_place):
            self._slips += _MOST_SLIPS
        names = {part.name for part in in_place}
        for part in self._unlikely.parts if names else ():
            if part.name in names:
                self._likely.add(part)
        return bool(changed)

    def mended(self) -> "ImportState":
        """This state, or else a new one in which each seat has a copy of the sealed parts that have changed here."""
        spoilt = [part for part in self._shared if not part.holds(part.original)]
        if not spoilt or self._copied is None:
            return self
        can_be_copied = all(part in self._sealed for part in spoilt)
        state = self._imported_again(self._copied.union(map(self._sealed.index, spoilt)) if can_be_copied else None)
        state.kept = self.kept or next((part.name for part in spoilt if not isinstance(part, SharedCache)), "")
        return state

    def _imported_again(self, copied: frozenset[int] | None) -> "ImportState":
        with heartbeat.doing(heartbeat.IMPORTING), real_randomness(), keeping_random_states(), unnoticed(), unheard():
            return ImportState(self._source, copied)

    def _notice(self, imported: ModuleType | type) -> None:
        """The bot has imported something, perhaps in the middle of a move."""
        if is_authored(imported):
            self._watch_too(imported)
        elif self._library.notice(imported) and self._inventory:
            self._surroundings += self._library.new_attributes_among(self._inventory.assigned)

    def take_inventory(self) -> Inventory:
        if not self._inventory:
            self._inventory = inventory = Inventory(self._watch_too)
            parts = inventory.add([self.loaded.strategy], self.loaded.namespaces)
            self._surroundings += self._library.new_attributes_among(inventory.assigned)
            self._sealed = [part for part in parts if isinstance(part, Sealed)]
            numbered = enumerate(self._sealed)
            copied = {at: part for at, part in numbered if isinstance(part, Unwatchable) or at in (self._copied or ())}
            self.kept = self.kept or next((part.name for part in copied.values() if isinstance(part, Unwatchable)), "")
            if self._copied is not None and _can_be_copied(copied.values(), inventory):
                self._copied = frozenset(copied)
                self._watch([part for part in parts if part not in copied.values()], inventory)
            else:
                self._copied = None
        return self._inventory

    def _watch_too(self, value: object) -> None:
        """Something that was made in play is to count as part of the import, since the seats will share it."""
        if self._inventory and self._copied is not None:
            self._watch(self._inventory.add([value]), self._inventory)

    def _watch(self, parts: list[Part], inventory: Inventory) -> None:
        for part in parts:
            if isinstance(part, SharedCache):
                inventory.objects[id(part.stand_in)] = part.stand_in
                part.put_stand_in_in_place()
        self._shared += [part for part in parts if isinstance(part, Sealed)]
        by_variable = collections.defaultdict[str, list[Part]](list)
        for part in parts:
            if inventory.is_likely_to_change(part):
                by_variable[part.name].append(part)
            else:
                self._unlikely.add(part)
        # Memory mostly starts out empty, so the smallest come first. A namespace belongs to no variable.
        sizes = {name: sum(1 + part.size for part in group) if name else 0 for name, group in by_variable.items()}
        for name in sorted(sizes, key=sizes.__getitem__):
            is_small = sizes[name] <= min(_SMALL_VARIABLE, self._room)
            self._room -= sizes[name] * is_small
            for part in by_variable[name]:
                (self._likely if is_small else self._unlikely).add(part)

    def _note_surroundings(self) -> None:
        """Whoever runs this process may have changed them since the last call, and that is not the bot's doing."""
        for part in self._surroundings:
            part.original = part.read()
        self._has_run_in_haste = self.in_haste

    def _all_changed(self) -> list[Part]:
        outside = [part for part in self._surroundings if not part.holds(part.original)]
        return list(dict.fromkeys([*self._likely.changed(), *self._unlikely.changed(), *outside]))

    def _take_out(self, changes: Changes) -> None:
        contents = changes.contents
        for part, before in contents.items():
            changes.are_its_own = changes.are_its_own or not part.holds(before)
            contents[part] = part.read()
            part.write(part.original)
        changed = self._likely.changed() if self.in_haste else self._all_changed()
        for part in changed:
            if not isinstance(part, Sealed):
                contents[part], changes.are_its_own = part.read(), True
                part.write(part.original)
                self.kept = self.kept or _name_of_change(part, contents[part])
        # A sealed part may have seemed changed only because it holds one of those.
        is_spoilt = bool(changed) and not all(part.holds(part.original) for part in changed if isinstance(part, Sealed))
        if contents:
            for cache in self._shared:
                is_spoilt |= isinstance(cache, SharedCache) and not cache.can_be_shared_beside(contents)
        if is_spoilt:
            raise Spoilt


def _write(contents: dict[Part, Any]) -> None:
    for part, content in contents.items():
        part.write(content)


def _copies_of(parts: Iterable[Sealed], inventory: Inventory) -> dict[int, Any]:
    """By the id of each original. The copies share whatever else the bot has, since that is swapped in its turn."""
    memo = collections.ChainMap({}, inventory.objects)
    return {id(part.target): part.copy(memo) for part in parts}


def _can_be_copied(parts: Collection[Sealed], inventory: Inventory) -> bool:
    try:
        _copies_of(parts, inventory)
    except Exception:
        return False
    return not any(None in part.holders for part in parts)


def _name_of_change(part: Part, content: Any) -> str:
    """Empty if it is only Python's own bookkeeping, or a setting."""
    if isinstance(part, Entries) and (isinstance(part.target, type) or "__warningregistry__" in part.original):
        return min((name for name in part.keys_changed_in(content) if not name.endswith("_")), default="")
    return "" if isinstance(part, Setting) or part.name.endswith("_") else part.name
