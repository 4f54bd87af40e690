"""One loaded copy of a bot, which is as its import left it whenever no seat is being asked."""

import collections
import dataclasses
import re
import weakref
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from types import ModuleType
from typing import Any, TypeVar

from chickensim.bot.randomness import import_randomness, redirect_draws
from chickensim.compiler import is_authored
from chickensim.players.memory.caches import SharedCache
from chickensim.players.memory.inventory import Inventory
from chickensim.players.memory.library import Library, Setting
from chickensim.players.memory.parts import Entries, Part, Sealed, Unwatchable, with_substitutes
from chickensim.players.memory.watcher import Watcher
from chickensim.players.redo import Slip
from chickensim.roster.files_read import unnoticed
from chickensim.roster.loader import LoadedBot, load
from chickensim.roster.source import BotSource
from chickensim.workers import heartbeat
from chickensim.workers.logs import unheard

T = TypeVar("T")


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
    """

    def __init__(self, source: BotSource, copied: frozenset[int] | None = frozenset()) -> None:
        self._copied, self._library = copied, Library()
        self._inventory: Inventory | None = None  # taken only once Python has to play
        self._sealed: list[Sealed] = []  # those that every import has, in the same order
        self._shared: list[Sealed] = []
        self._kept = self._uncopied = ""  # the names of variables, for the `remark`
        try:
            self.loaded: LoadedBot = load(source, _weakly(self._notice))
        except BaseException:
            self._library.undo_import(lambda name: True)
            raise
        self._source = dataclasses.replace(source, files=source.files or self.loaded.files)
        code = b" ".join(text for path, text in self.loaded.files.items() if path.endswith(".py"))
        self._patches = self._library.undo_import(lambda name: name.encode() in re.findall(rb"\w+", code))
        self.watcher = Watcher(list(dict.fromkeys([*self._library.settings, *self._patches])))
        redirect_draws(self.loaded.namespaces)

    @property
    def bar_to_compiling(self) -> str:
        """Compiled code knows the libraries only as they usually are."""
        for part, content in self._patches.items():
            if not (isinstance(part, Setting) and part.is_harmless(content)):
                return f"it changes {part.name}, which only plain Python heeds"
        return ""

    @property
    def remark(self) -> str:
        """What its author should be told of the memory that has been seen so far, if anything."""
        if self._copied is None:
            return (
                f"`{self._uncopied}` cannot be copied, so the bot is imported for each seat of each game. That is slow."
            )
        return remark_on(f"`{self._kept}`") if self._kept else ""

    def begin_game(self) -> tuple["ImportState", Changes]:
        """The copy of the bot that a seat is to play with, and the changes that it starts from."""
        inventory = self.take_inventory()
        if self._copied is None:
            state = self._imported_again(None)
            state.watcher.surroundings += state._library.new_attributes_among(inventory.assigned)
            return state, Changes(dict(state._patches), True)
        sealed = [self._sealed[number] for number in sorted(self._copied)]
        copies = _copies_of(sealed, inventory)
        holders = (holder for part in sealed for holder in part.holders if holder)
        contents = {holder: with_substitutes(holder.original, copies) for holder in holders}
        return self, Changes(self._patches | contents, bool(sealed))

    def run(self, changes: Changes, call: Callable[..., T], *arguments: object) -> T:
        """Call the bot's code with a seat's changes in place, and add to them what it changes. Raises Spoilt."""
        if not self.watcher.in_haste:
            self.watcher.note_surroundings()
        _write(changes.contents)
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

    def short_cut(self, choose: Callable[[Any], T]) -> Callable[[Any], T] | None:
        """In haste, a quicker way than `run` to call a function that has never changed anything. It raises Slip."""
        self.take_inventory()
        watcher = self.watcher
        if watcher.slips or self._copied != frozenset() or self._patches:
            return None

        def choose_and_look(view: Any) -> T:
            move = choose(view)
            if watcher.changed():
                raise Slip
            watcher.look_now_and_then()
            return move

        return choose_and_look if watcher.has_data else choose

    def slow_down(self) -> bool:
        """End the watcher's haste, and tell whether a change has slipped by. If so, go on with the `mended` state."""
        slipped = self.watcher.slow_down()
        self._spoil_caches(slipped)
        return bool(slipped)

    def mended(self) -> "ImportState":
        """This state, or else a new one in which each seat has a copy of the sealed parts that have changed here."""
        spoilt = [part for part in self._shared if not part.holds(part.original)]
        if not spoilt or self._copied is None:
            return self
        can_be_copied = all(part in self._sealed for part in spoilt)
        state = self._imported_again(self._copied.union(map(self._sealed.index, spoilt)) if can_be_copied else None)
        state._kept = self._kept or next((part.name for part in spoilt if not isinstance(part, SharedCache)), "")
        state._uncopied = spoilt[0].name
        return state

    def _imported_again(self, copied: frozenset[int] | None) -> "ImportState":
        with heartbeat.doing(heartbeat.IMPORTING), import_randomness(), unnoticed(), unheard():
            return ImportState(self._source, copied)

    def _notice(self, imported: ModuleType | type) -> None:
        """The bot has imported something, perhaps in the middle of a move."""
        if is_authored(imported):
            self._watch_too(imported)
        elif self._library.notice(imported) and self._inventory:
            self.watcher.surroundings += self._library.new_attributes_among(self._inventory.assigned)

    def take_inventory(self) -> Inventory:
        if not self._inventory:
            self._inventory = inventory = Inventory(_weakly(self._watch_too))
            parts = inventory.add([self.loaded.strategy], self.loaded.namespaces)
            self.watcher.surroundings += self._library.new_attributes_among(inventory.assigned)
            self._sealed = [part for part in parts if isinstance(part, Sealed)]
            # The counts of a shared cache would tell of the other seats.
            unshared = (Unwatchable, SharedCache) if "cache_info" in inventory.mentioned else Unwatchable
            numbered = enumerate(self._sealed)
            copied = {at: part for at, part in numbered if isinstance(part, unshared) or at in (self._copied or ())}
            self._kept = self._kept or next((part.name for part in self._sealed if isinstance(part, Unwatchable)), "")
            if self._copied is not None and _can_be_copied(copied.values(), inventory):
                self._copied = frozenset(copied)
                self._watch([part for part in parts if part not in copied.values()], inventory)
            else:
                self._copied, self._uncopied = None, self._uncopied or next(iter(copied.values())).name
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
        self.watcher.add(parts, inventory)

    def _take_out(self, changes: Changes) -> None:
        contents = changes.contents
        for part, before in contents.items():
            changes.are_its_own = changes.are_its_own or not part.holds(before)
            contents[part] = part.read()
            part.write(part.original)
        changed = self.watcher.changed()
        for part in changed:
            if not (isinstance(part, Sealed) or part.holds(part.original)):
                contents[part], changes.are_its_own = part.read(), True
                part.write(part.original)
                self._kept = self._kept or _name_of_change(part, contents[part])
        # A sealed part may have seemed changed only because it holds one of those.
        is_spoilt = bool(changed) and not all(part.holds(part.original) for part in changed if isinstance(part, Sealed))
        if self._spoil_caches(contents) or is_spoilt:
            raise Spoilt
        if self.watcher.in_haste:
            self.watcher.look_now_and_then()

    def _spoil_caches(self, contents: dict[Part, Any]) -> bool:
        """Stop sharing each cache whose function can reach one of these changes. Tells whether any is now spoilt."""
        caches = [part for part in self._shared if isinstance(part, SharedCache)] if contents else []
        return sum(not cache.can_be_shared_beside(contents) for cache in caches) > 0


def remark_on(place: str) -> str:
    return (
        f"What it keeps in {place} lasts for one game at one seat. Each seat starts each game with the bot as its "
        "import left it, so build any large table at the top of the file."
    )


def _weakly(method: Callable[[Any], None]) -> Callable[[Any], None]:
    """The bot's modules hold these methods, and stay loaded for as long as anything holds their state."""
    reference = weakref.WeakMethod(method)
    return lambda value: alive(value) if (alive := reference()) else None


def _write(contents: dict[Part, Any]) -> None:
    """In the reverse of the order in which they are taken out, since two parts may lie in one object."""
    for part, content in reversed(contents.items()):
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
