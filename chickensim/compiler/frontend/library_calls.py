"""What a call into Python's library may change, call and return, for finding a bot's state."""

import dataclasses
import operator
from typing import Any, Protocol

import numpy as np

from chickensim.compiler.frontend import effects
from chickensim.compiler.frontend.points_to import Allocated, Keywords, Objects, Persistent, PointsTo

_GETTERS = (operator.itemgetter, operator.attrgetter)


class Caller(Protocol):
    node: Any

    def call(self, callees: Objects, given: list[Objects], named: Keywords) -> Objects: ...

    def change(self, targets: Objects, stored: Objects) -> None: ...

    def refuse(self, reason: str, keeps_state: bool = True) -> None: ...


class LibraryCalls:
    def __init__(self, heap: PointsTo, caller: Caller) -> None:
        self._heap, self._caller = heap, caller

    def method(self, name: str, given: list[Objects], named: Keywords) -> Objects:
        """The receiver comes first."""
        if name not in effects.READING_METHODS:
            self._caller.change({each for each in given[0] if isinstance(each, Persistent)}, set())
        if name == "shuffle":
            return self._by_name(name, [set().union(*given[1:], *named.values())], {})
        self._change_out(name, given)
        return self._by_name(name, given, named)

    def _change_out(self, name: str, given: list[Objects]) -> None:
        if index := effects.position_of_out(name):
            self._caller.change(set().union(*given[index : index + 1]), set())

    def wrapper(self, made: Allocated, given: list[Objects], named: Keywords) -> Objects:
        """A call of what `partial`, `cache` and the like have made."""
        arguments, functions = set().union(*given, *named.values()), self._heap.get(("wraps", made))
        if made in functions:
            return self._heap.reachable_from(arguments)
        return self._caller.call(functions, [], {None: arguments | self._heap.get(made)}) if functions else set()

    def function(self, function: Any, given: list[Objects], named: Keywords) -> Objects:
        heap, node = self._heap, self._caller.node
        name = getattr(getattr(function, "replaces", function), "__name__", "")
        arguments = set().union(*given, *named.values())
        if effects.can_reach_anything(function) or function is operator.methodcaller:
            self._caller.refuse(f"{name}() could change anything", False)
        if not effects.is_understood(function):
            return self._unknown(name, heap.reachable_from(arguments))
        if hasattr(function, "__objclass__") and given:
            return self.method(name, given, named)
        if function is type:
            return heap.all_classes()
        if function in (getattr, super, dataclasses.astuple, dataclasses.asdict) or isinstance(function, _GETTERS):
            methods = heap.all_methods(given[0]) if function is getattr and given else set()
            return heap.reachable_from(arguments) | methods
        if function in _GETTERS or name in effects.WRAPPING:
            return self._wrap(name, given, named)
        if isinstance(function, np.ufunc):
            self._caller.change(set().union(*given[function.nin :], named.get("out", ())), set())
            return heap.allocate(node, set())
        if function is vars(np).get(name):
            self._change_out(name, given)
        # NumPy's `append` and `insert` make a new array, unlike a list's.
        return self._by_name("array" if function is np.append or function is np.insert else name, given, named)

    def _unknown(self, name: str, reached: Objects) -> Objects:
        if any(isinstance(each, Persistent) and effects.holds_data(each.value) for each in reached):
            self._caller.refuse(f"{name or 'a function'}() might change a value that lasts from move to move")
        # It may return anything that it can reach, and call any of that with any of that.
        return reached | self._caller.call(reached | self._heap.all_methods(reached), [], {None: reached})

    def _wrap(self, name: str, given: list[Objects], named: Keywords) -> Objects:
        heap, node = self._heap, self._caller.node
        made, functions = Allocated(node), set().union(*given[:1])
        if name in ("cache", "lru_cache"):
            # Called with a size, it gives a decorator, and `cache` itself will do for that.
            return functions or heap.persistent(effects.CACHE)
        if name == "wraps":
            return heap.persistent(effects.CACHE)
        heap.add(("wraps", made), functions if name in effects.WRAPPING else {made})
        if name == "partial":
            # With these arguments in their places, so that they need not be offered for every parameter.
            self._caller.call(functions, given[1:], named)
        return {made}

    def _by_name(self, name: str, given: list[Objects], named: Keywords) -> Objects:
        """A function or method of the library, as the lists in `effects` describe it."""
        heap, node = self._heap, self._caller.node
        arguments, later = set().union(*given, *named.values()), set().union(*given[1:], *named.values())
        items = heap.items(arguments)
        self._caller.change(named.get("out", set()), set())
        works_in_place = "overwrite_input" in named or (name == "nan_to_num" and ("copy" in named or len(given) > 1))
        if works_in_place or (name in effects.CHANGING and not given):
            self._caller.change(arguments, set())
        if name in effects.CHANGING and given:
            stored = heap.items(later) if name in effects.EXTENDING else later
            self._caller.change(given[0], stored | heap.items(stored) if name == "update" else stored)
            heap.add(("field", None), later if "setattr" in name else set())
        results = self._call_back(name, given, named, arguments, items)
        if name in ("copy", "deepcopy", "replace"):
            return heap.copied(arguments, node, is_deep=name == "deepcopy")
        if name in effects.MAKING_NUMBERS and "copy" not in named:
            return heap.allocate(node, {Allocated(node)})
        if name in effects.COPYING:
            return heap.allocate(node, items)
        if name in ("zip", "enumerate", "items"):
            return heap.allocate(node, heap.rows(node, name, given))
        if name in ("map", "starmap"):
            return heap.allocate(node, results)
        if name in effects.PICKING:
            return (
                items
                | results
                | (arguments if len(given) > 1 and name in ("max", "min") else later - named.get("key", set()))
            )
        held = later if name == "defaultdict" else arguments if name in effects.HOLDING else set()
        made = heap.allocate(node, {Allocated(node)} | items | heap.items(items) | results | held)
        return made | (arguments if name in effects.VIEWING or "copy" in named else set())

    def _call_back(
        self, name: str, given: list[Objects], named: Keywords, arguments: Objects, items: Objects
    ) -> Objects:
        """Call the functions that a library's function is given, such as a key, and give their results."""
        heap = self._heap
        offered = items | arguments if name in ("max", "min") and len(given) > 1 else items
        self._caller.call(named.get("key", set()), [offered], {})
        if name not in effects.CALLING:
            return set()
        # `reduce` hands its function that function's own earlier results.
        folded = ("folded", self._caller.node)
        if name in ("reduce", "accumulate"):
            offered = offered | heap.get(folded) | set().union(*given[2:], named.get("initial", ()))
        results = self._caller.call(arguments, [], {None: heap.items(items) if name == "starmap" else offered})
        heap.add(folded, results)
        return results
