"""Rewrites the usual ways to count with a dictionary: `get` with a default, `Counter` and `defaultdict`."""

import ast
import collections
import copy
from collections.abc import Callable
from dataclasses import dataclass

from chickensim.compiler.frontend.program import Program
from chickensim.compiler.frontend.rewriter import Rewriter, assignment, named
from chickensim.compiler.runtime import support

_METHODS = ("get", "items", "keys", "values", "most_common")
_READERS = (len, max, min, sorted, sum, list, set)


@dataclass(frozen=True)
class _Missing:
    """What reading a missing key does: a function that does the same with a plain dictionary, and the value."""

    read: Callable[..., object]
    value: int | float


class Dictionaries(Rewriter):
    """A Counter or defaultdict becomes a plain dictionary if it stays in its function, where every read is seen."""

    def __init__(self, program: Program, function: ast.FunctionDef) -> None:
        super().__init__(program)
        self.counting: dict[str, _Missing] = {}
        for node in ast.walk(function):
            match node:
                case ast.Assign([ast.Name(name) as target], value) if missing := self._missing(value):
                    if self._stays_in(function, target):
                        self.counting[name] = missing

    def _missing(self, made: ast.expr) -> _Missing | None:
        callee = self.callee(made)
        match made:
            case ast.Call(args=[] | [_], keywords=[]) if callee is collections.Counter:
                return _Missing(support.value_or, 0)
            case ast.Call(args=[ast.Name(factory)], keywords=[]) if callee is collections.defaultdict:
                kind = self.program.bindings.get(factory)
                return _Missing(support.value_or_add, kind()) if kind is int or kind is float else None
        return None

    def _stays_in(self, function: ast.FunctionDef, made: ast.Name) -> bool:
        harmless: list[ast.AST] = [made]
        for node in ast.walk(function):
            match node:
                case ast.Subscript(value, ctx=ast.Load() | ast.Store()) | ast.For(iter=value):
                    harmless.append(value)
                case ast.comprehension(iter=value) | ast.If(test=value) | ast.UnaryOp(ast.Not(), value):
                    harmless.append(value)
                case ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[value]):
                    harmless.append(value)
                case ast.Attribute(value, method) if method in _METHODS:
                    harmless.append(value)
                case ast.Call(args=[value]) if self.callee(node) in _READERS:
                    harmless.append(value)
        uses = [node for node in ast.walk(function) if isinstance(node, ast.Name) and node.id == made.id]
        return all(use in harmless for use in uses) and made.id not in (arg.arg for arg in function.args.args)

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.Subscript(ast.Name(name), key, ast.Load()) if name in self.counting:
                return self._read(name, key)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.Call(ast.Attribute(ast.Name(name), "most_common"), [] | [_], []) if name in self.counting:
                how_many = node.args[0] if node.args else self.call(len, named(name))
                return self.call(support.most_common, named(name), how_many)
            case ast.Call(ast.Attribute(mapping, "get"), [key, default], []):
                return self.call(support.value_or, mapping, key, default)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST | list[ast.stmt]:
        self.generic_visit(node)
        match node.target:
            case ast.Subscript(ast.Name(name), key) if name in self.counting:
                place = self.fresh()
                total = ast.BinOp(self._read(name, named(place)), node.op, node.value)
                store = ast.Assign([ast.Subscript(named(name), named(place), ast.Store())], total)
                return [assignment(place, key), *self._with_its_type_shown(store)]
        return node

    def visit_Assign(self, node: ast.Assign) -> list[ast.stmt]:
        self.generic_visit(node)
        match node:
            case ast.Assign([ast.Name(name)], ast.Call(args=arguments)) if name in self.counting:
                has_items = arguments and self.callee(node.value) is collections.Counter
                node.value = self.call(support.counted, *arguments) if has_items else ast.Dict([], [])
        return self._with_its_type_shown(node)

    def _with_its_type_shown(self, store: ast.Assign) -> list[ast.stmt]:
        """In `counts[key] = counts.get(key, 0) + 1`, numba finds the type of `counts` waiting on itself."""
        match store.targets:
            case [ast.Subscript(ast.Name(name))]:
                defaults = _Defaults(self.program, name)
                shown = defaults.visit(copy.deepcopy(store))
                if defaults.found:
                    return [ast.If(self.call(support.never), [shown], []), store]
        return [store]

    def _read(self, name: str, key: ast.expr) -> ast.expr:
        missing = self.counting[name]
        return self.call(missing.read, named(name), key, ast.Constant(missing.value))


class _Defaults(Rewriter):
    """Replaces each read of one dictionary by the default that it gives."""

    def __init__(self, program: Program, name: str) -> None:
        super().__init__(program)
        self.name = name
        self.found = False

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match node.args:
            case [ast.Name(self.name), _, default] if self.callee(node) in (support.value_or, support.value_or_add):
                self.found = True
                return default
        return self.generic_visit(node)
