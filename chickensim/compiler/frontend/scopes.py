"""Which names a function owns, which it takes from the functions around it, and which of them need a cell.

An inner function takes a copy of a variable that cannot change while it lives. Any other shared variable is a cell.
"""

from __future__ import annotations

import ast
import functools
from collections.abc import Iterable, Iterator
from types import FunctionType

from chickensim.compiler.frontend.desugar import CONSUMERS, WRAPPERS, FunctionExpr, desugared
from chickensim.compiler.frontend.source import Definition, definition_of

Loops = tuple[ast.AST, ...]


def scope_of(function: FunctionType) -> Scope | None:
    """None if the function's source cannot be found."""
    definition = definition_of(function)
    outside = {*function.__globals__, *function.__code__.co_freevars}
    return scope_of_definition(definition, (CONSUMERS | WRAPPERS) & outside) if definition else None


@functools.lru_cache(maxsize=2048)
def scope_of_definition(definition: Definition, shadowed: frozenset[str]) -> Scope:
    scope = Scope(desugared(definition, shadowed), None)
    scope.find_cells()
    return scope


class Scope:
    """One function, with the functions inside it. `free` lists the variables that it takes from those around it."""

    def __init__(self, node: FunctionExpr, parent: Scope | None) -> None:
        self.node, self.parent = node, parent
        arguments = node.arguments
        every = (*arguments.posonlyargs, *arguments.args, arguments.vararg, *arguments.kwonlyargs, arguments.kwarg)
        self.parameters = [arg for arg in every if arg]
        self._events = list(_in_order(node.body, ()))
        nodes = [each for each, _ in self._events]
        self._bindings: dict[str, list[int]] = {}  # by name, the events that assign it
        for at, each in enumerate(nodes):
            for name in _names_bound_by(each):
                self._bindings.setdefault(name, []).append(at)
        self.is_generator = any(isinstance(each, ast.Yield | ast.YieldFrom) for each in nodes)
        self.nonlocals = {name for each in nodes if isinstance(each, ast.Nonlocal) for name in each.names}
        self.globals = {name for each in nodes if isinstance(each, ast.Global) for name in each.names}
        bound = {arg.arg for arg in self.parameters} | self._bindings.keys()
        self.locals = bound - self.nonlocals - self.globals
        self.inner = {each: Scope(each, self) for each in nodes if isinstance(each, FunctionExpr)}
        used = {each.id for each in nodes if isinstance(each, ast.Name)}.union(*(s.free for s in self.inner.values()))
        self.free: list[str] = sorted(name for name in used - self.locals if self.owner_of(name))
        self.cells: set[str] = set()

    def owner_of(self, name: str) -> Scope | None:
        """The scope whose variable a name is, or None for one from outside the outermost function."""
        if name in self.locals:
            return self
        return self.parent.owner_of(name) if self.parent and name not in self.globals else None

    def find_cells(self) -> None:
        """Decide which variables need a cell, in this function and in those inside it.

        One does if an inner function assigns it, or if it may be assigned after an inner function that can escape has
        been made.
        """
        if self.parent:
            self.cells |= self.parent.cells.intersection(self.free)
        for index, (node, loops) in enumerate(self._events):
            if isinstance(node, FunctionExpr):
                inner = self.inner[node]
                later = {name for name in inner.free if self._is_bound_after(name, index, loops)}
                changed = inner.rebound_outside() | (set() if node.never_escapes else later)
                self.cells |= changed & self.locals & set(inner.free)
                # A function that does not escape may still make one that does, which then holds these variables.
                self.cells |= later & self.locals & inner.escaping_free()
        for inner in self.inner.values():
            inner.find_cells()

    def rebound_outside(self) -> set[str]:
        """The variables of outer functions that this one, or one inside it, may assign."""
        return self.nonlocals.union(*(inner.rebound_outside() - self.locals for inner in self.inner.values()))

    def escaping_free(self) -> set[str]:
        """The outside variables that are held by the functions made in this one."""
        kept = (inner.escaping_free() if node.never_escapes else set(inner.free) for node, inner in self.inner.items())
        return set().union(*kept) - self.locals

    def _is_bound_after(self, name: str, index: int, loops: Loops) -> bool:
        """Whether a name may be assigned after some node: further down, or anywhere in a loop around it."""
        bindings = reversed(self._bindings.get(name, []))
        return any(at > index or set(self._events[at][1]) & set(loops) for at in bindings)


def names_bound_in(statements: Iterable[ast.AST]) -> set[str]:
    return {name for statement in statements for node in ast.walk(statement) for name in _names_bound_by(node)}


def _names_bound_by(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Name):
        return [] if isinstance(node.ctx, ast.Load) else [node.id]
    if isinstance(node, FunctionExpr):
        return node.exports
    if isinstance(node, ast.ClassDef | ast.AsyncFunctionDef | ast.ExceptHandler | ast.MatchAs | ast.MatchStar):
        return [node.name] if node.name else []
    return []


def _in_order(nodes: Iterable[ast.AST], loops: Loops) -> Iterator[tuple[ast.AST, Loops]]:
    """Each node, with the loops around it. A value comes before the names that it is assigned to."""
    for node in nodes:
        yield node, loops
        children = list(ast.iter_child_nodes(node))
        if isinstance(node, ast.Assign | ast.AugAssign | ast.NamedExpr):
            children.sort(key=lambda child: child is not node.value)
        yield from _in_order(children, (*loops, node) if isinstance(node, ast.For | ast.While) else loops)
