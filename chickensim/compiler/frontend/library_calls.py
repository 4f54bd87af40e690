"""What a call into Python's library may change, call and return, for finding a bot's state."""

import dataclasses
import operator
from typing import Any, Protocol

import numpy as np

from chickensim.compiler.frontend import effects
from chickensim.compiler.frontend.referents import Fresh, Lasting, Named, Referents, Things

_GETTERS = (operator.itemgetter, operator.attrgetter)


class Caller(Protocol):
    node: Any

    def call(self, callees: Things, given: list[Things], named: Named) -> Things: ...

    def change(self, targets: Things, stored: Things) -> None: ...

    def refuse(self, reason: str, keeps_state: bool = True) -> None: ...


class LibraryCalls:
    def __init__(self, known: Referents, caller: Caller) -> None:
        self._known, self._caller = known, caller

    def method(self, name: str, given: list[Things], named: Named) -> Things:
        """The receiver comes first."""
        if name not in effects.READING_METHODS:
            self._caller.change({each for each in given[0] if isinstance(each, Lasting)}, set())
        if name == "shuffle":
            return self._by_name(name, [set().union(*given[1:], *named.values())], {})
        self._change_out(name, given)
        return self._by_name(name, given, named)

    def _change_out(self, name: str, given: list[Things]) -> None:
        if place := effects.place_of_out(name):
            self._caller.change(set().union(*given[place : place + 1]), set())

    def wrapper(self, made: Fresh, given: list[Things], named: Named) -> Things:
        """A call of what `partial`, `cache` and the like have made."""
        arguments, functions = set().union(*given, *named.values()), self._known.get(("wraps", made))
        if made in functions:
            return self._known.within(arguments)
        return self._caller.call(functions, [], {None: arguments | self._known.get(made)}) if functions else set()

    def function(self, function: Any, given: list[Things], named: Named) -> Things:
        known, node = self._known, self._caller.node
        name = getattr(getattr(function, "replaces", function), "__name__", "")
        arguments = set().union(*given, *named.values())
        if effects.can_reach_anything(function) or function is operator.methodcaller:
            self._caller.refuse(f"{name}() could change anything", False)
        if not effects.is_understood(function):
            return self._unknown(name, known.within(arguments))
        if hasattr(function, "__objclass__") and given:
            return self.method(name, given, named)
        if function is type:
            return known.all_classes()
        if function in (getattr, super, dataclasses.astuple, dataclasses.asdict) or isinstance(function, _GETTERS):
            methods = known.all_methods(given[0]) if function is getattr and given else set()
            return known.within(arguments) | methods
        if function in _GETTERS or name in effects.WRAPPING:
            return self._wrap(name, given, named)
        if isinstance(function, np.ufunc):
            self._caller.change(set().union(*given[function.nin :], named.get("out", ())), set())
            return known.fresh(node, set())
        if function is vars(np).get(name):
            self._change_out(name, given)
        # NumPy's `append` and `insert` make a new array, unlike a list's.
        return self._by_name("array" if function is np.append or function is np.insert else name, given, named)

    def _unknown(self, name: str, reached: Things) -> Things:
        if any(isinstance(each, Lasting) and effects.holds_data(each.value) for each in reached):
            self._caller.refuse(f"{name or 'a function'}() might change a value that lasts from move to move")
        return reached | self._caller.call(reached | self._known.all_methods(reached), [], {None: reached})

    def _wrap(self, name: str, given: list[Things], named: Named) -> Things:
        known, node = self._known, self._caller.node
        made, functions = Fresh(node), set().union(*given[:1])
        if name in ("cache", "lru_cache"):
            # Called with a size, it gives a decorator, and `cache` itself will do for that.
            return functions or known.lasting(effects.CACHE)
        if name == "wraps":
            return known.lasting(effects.CACHE)
        known.add(("wraps", made), functions if name in effects.WRAPPING else {made})
        if name == "partial":
            # With these arguments in their places, so that they need not be offered for every parameter.
            self._caller.call(functions, given[1:], named)
        return {made}

    def _by_name(self, name: str, given: list[Things], named: Named) -> Things:
        known, node = self._known, self._caller.node
        arguments, later = set().union(*given, *named.values()), set().union(*given[1:], *named.values())
        items = known.items(arguments)
        self._caller.change(named.get("out", set()), set())
        works_in_place = "overwrite_input" in named or (name == "nan_to_num" and ("copy" in named or len(given) > 1))
        if works_in_place or (name in effects.CHANGING and not given):
            self._caller.change(arguments, set())
        if name in effects.CHANGING and given:
            stored = known.items(later) if name in effects.EXTENDING else later
            self._caller.change(given[0], stored | known.items(stored) if name == "update" else stored)
            known.add(("field", None), later if "setattr" in name else set())
        results = self._call_back(name, given, named, arguments, items)
        if name in ("copy", "deepcopy", "replace"):
            return known.copied(arguments, node, is_deep=name == "deepcopy")
        if name in effects.MAKING_NUMBERS and "copy" not in named:
            return known.fresh(node, {Fresh(node)})
        if name in effects.COPYING:
            return known.fresh(node, items)
        if name in ("zip", "enumerate", "items"):
            return known.fresh(node, known.rows(node, name, given))
        if name in ("map", "starmap"):
            return known.fresh(node, results)
        if name in effects.PICKING:
            return (
                items
                | results
                | (arguments if len(given) > 1 and name in ("max", "min") else later - named.get("key", set()))
            )
        held = later if name == "defaultdict" else arguments if name in effects.HOLDING else set()
        made = known.fresh(node, {Fresh(node)} | items | known.items(items) | results | held)
        return made | (arguments if name in effects.VIEWING or "copy" in named else set())

    def _call_back(self, name: str, given: list[Things], named: Named, arguments: Things, items: Things) -> Things:
        known = self._known
        offered = items | arguments if name in ("max", "min") and len(given) > 1 else items
        self._caller.call(named.get("key", set()), [offered], {})
        if name not in effects.CALLING:
            return set()
        folded = ("folded", self._caller.node)
        if name in ("reduce", "accumulate"):
            offered = offered | known.get(folded) | set().union(*given[2:], named.get("initial", ()))
        results = self._caller.call(arguments, [], {None: known.items(items) if name == "starmap" else offered})
        known.add(folded, results)
        return results
