"""Finds the parts that a call has changed, at a cost that suits the play."""

import collections
import itertools
import operator
from collections.abc import Iterable
from typing import Any

from chickensim.players.memory.inventory import Inventory
from chickensim.players.memory.parts import Growth, Part, Sealed
from chickensim.players.redo import Slip

# In haste, the parts that are looked at after every call have up to so many items each, and in all.
_SMALL_PART, _ALL_SMALL_PARTS = 100, 300
# So is a variable that some line seems to write into, up to so many items.
_LARGEST_WRITTEN_VARIABLE = 10_000
# The others are looked at after so many calls, and one more for each so many items in them.
_FEWEST_CALLS_A_LOOK, _ITEMS_A_CALL = 20, 40
# A variable whose change has slipped by is looked at after every call. After so many slips, all haste is given up.
_MOST_SLIPS = 4

_END = (object(),)


class Watcher:
    """It looks at every part after every call, unless it is `in_haste`.

    Then it looks at the likely parts, and at the others only now and then. So the caller must be ready for a Slip, and
    must call `slow_down` before it believes any answer.
    """

    def __init__(self, surroundings: list[Part]) -> None:
        self.surroundings = surroundings  # the parts that belong to the process
        self.in_haste = False
        self.slips = 0
        self.has_data = False  # besides variables that no function assigns
        self._likely, self._unlikely = _Group(), _Group()
        self._may_hurry, self._room = True, _ALL_SMALL_PARTS
        self._calls = self._next_look = 0

    def add(self, parts: list[Part], inventory: Inventory) -> None:
        candidates = {part: part.size for part in parts if inventory.may_well_change(part)}
        self.has_data |= bool(candidates)
        sizes, counts = collections.Counter[str](), collections.Counter(part.name for part in candidates)
        for part, size in candidates.items():
            sizes[part.name] += 1 + size
        written = {name for name in sizes.keys() & inventory.written_into if sizes[name] <= _LARGEST_WRITTEN_VARIABLE}
        likely = {part for part in candidates if part.name in written}
        # Memory mostly starts out empty. The rows of a large table may be small too, but they are too many.
        for part in sorted(candidates, key=candidates.__getitem__):
            if candidates[part] < min(_SMALL_PART, self._room) and counts[part.name] <= _SMALL_PART:
                self._room -= 1 + candidates[part]
                likely.add(part)
        for part in parts:
            (self._likely if part in likely or isinstance(part, Growth) else self._unlikely).add(part)

    def note_surroundings(self) -> None:
        """Whoever runs this process may have changed them since the last call, and that is not the bot's doing."""
        for part in self.surroundings:
            part.original = part.read()

    def changed(self) -> list[Part]:
        """Those that the last call has changed, as far as they are looked at."""
        return self._likely.changed() if self.in_haste else self._all_changed()

    def look_now_and_then(self) -> None:
        """After each call in haste. It looks often at first, so that even a short run has several looks."""
        self._calls += 1
        if self._calls >= self._next_look:
            self._next_look += min(self._calls, _FEWEST_CALLS_A_LOOK + self._unlikely.size // _ITEMS_A_CALL)
            if self._all_changed():
                raise Slip

    def hurry(self) -> None:
        self.in_haste = self._may_hurry
        self.note_surroundings()

    def slow_down(self) -> dict[Part, Any]:
        """End the haste, and give the contents of the parts that have slipped. All but sealed ones are put back."""
        changed, self.in_haste = self._all_changed() if self.in_haste else [], False
        if not changed:
            return {}
        slipped, self.slips = {part: part.read() for part in changed}, self.slips + 1
        # A setting of the process belongs to no variable, so it takes a look at everything.
        self._may_hurry = self.slips <= _MOST_SLIPS and set(changed).isdisjoint(self.surroundings)
        names, likely = set(), set(self._likely.parts)
        for part in changed:
            if not (isinstance(part, Sealed) or part.holds(part.original)):
                part.write(part.original)
                if part not in likely:
                    names.add(part.name)
        for part in self._unlikely.parts:
            if part.name in names:
                self._likely.add(part)
        return slipped

    def _all_changed(self) -> list[Part]:
        outside = [part for part in self.surroundings if not part.holds(part.original)]
        return list(dict.fromkeys([*self._likely.changed(), *self._unlikely.changed(), *outside]))


class _Group:
    """Finds those of many parts that have changed. It is quick when none has."""

    def __init__(self) -> None:
        self.parts: list[Part] = []
        self.size = 0
        self._views: list[Iterable[Any]] = []
        self._items: list[Any] = []
        self._without_views: list[Part] = []

    def add(self, part: Part) -> None:
        """It must hold its original content."""
        self.parts.append(part)
        self.size += 1 + part.size
        views = part.views()
        for view in views:
            # An end after each, so that an item cannot pass unseen from one to the next.
            self._views += view, _END
            self._items += *view, *_END
        if not views:
            self._without_views.append(part)

    def changed(self) -> list[Part]:
        is_same = all(map(operator.is_, itertools.chain.from_iterable(self._views), self._items))
        suspects = self._without_views if is_same else self.parts
        return [part for part in suspects if not part.holds(part.original)] if suspects else []
