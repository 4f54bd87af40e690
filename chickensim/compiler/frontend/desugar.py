"""Rewrites a function in fewer constructs, so that the later passes have fewer to know.

Every lambda, inner `def` and comprehension becomes a `FunctionExpr`. `match` and `assert` become `if`, and `yield from`
a loop. The names that are made up here start with a dot, so they cannot clash with the author's.
"""

import ast
import copy
import itertools
from collections.abc import Set
from typing import Any, TypeVar

from chickensim.compiler.frontend.patterns import as_conditions
from chickensim.compiler.frontend.source import Definition

N = TypeVar("N", bound=ast.AST)

COMPREHENSION = "<comprehension>"
FIRST_ITERABLE = ".iterable"

# Builtins that have finished with a function or generator when they return, and those that pass one on.
CONSUMERS = frozenset(
    {"all", "any", "dict", "frozenset", "list", "max", "min", "next", "set", "sorted", "sum", "tuple"}
)
WRAPPERS = frozenset({"enumerate", "filter", "map", "zip"})


class FunctionExpr(ast.expr):
    """An expression that makes a function. Only its defaults are evaluated in the scope around it."""

    _fields = ("defaults",)
    defaults: list[ast.expr]
    default_names: list[str]
    name: str
    arguments: ast.arguments
    body: list[ast.stmt]
    never_escapes: bool  # nothing can call it once the statement that makes it has finished
    exports: list[str]  # what `:=` in a comprehension binds in the scope around it


class Imported(ast.expr):
    """The value that an import statement gives to a name."""

    _fields = ()
    statement: ast.Import | ast.ImportFrom
    name: str


def desugared(definition: Definition, shadowed: Set[str]) -> FunctionExpr:
    """`shadowed` are the names of builtins that stand for something else outside the function."""
    bound = {getattr(node, "arg", None) or getattr(node, "name", None) for node in ast.walk(definition)}
    bound |= {node.id for node in ast.walk(definition) if isinstance(node, ast.Name) and type(node.ctx) is ast.Store}
    return _Desugarer({*shadowed, *bound}).function(copy.deepcopy(definition))


def _located(node: N, origin: ast.AST) -> N:
    for part in ast.walk(node):
        if not hasattr(part, "lineno"):
            ast.copy_location(part, origin)
    return node


def _load(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def _assign(name: str, value: ast.expr) -> ast.Assign:
    return ast.Assign([ast.Name(name, ast.Store())], value)


def _constant(value: Any) -> ast.Constant:
    return ast.Constant(value)


class _Desugarer(ast.NodeTransformer):
    def __init__(self, shadowed: Set[str | None]) -> None:
        self._shadowed = shadowed
        self._numbers = itertools.count()

    def visit(self, node: ast.AST) -> Any:
        result = super().visit(node)
        if result is not node:
            for made in result if isinstance(result, list) else [result]:
                _located(made, node)
        return result

    def _block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        module = ast.Module(statements, [])
        self.generic_visit(module)
        return module.body

    def _inner(self, name: str, arguments: ast.arguments, body: list[ast.stmt], origin: ast.AST) -> FunctionExpr:
        positional = [*arguments.posonlyargs, *arguments.args]
        defaults = list(zip(positional[len(positional) - len(arguments.defaults) :], arguments.defaults, strict=True))
        defaults += [
            (arg, value) for arg, value in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True) if value
        ]
        inner = FunctionExpr()
        inner.defaults = [self.visit(value) for _, value in defaults]
        inner.default_names = [arg.arg for arg, _ in defaults]
        inner.name, inner.arguments, inner.never_escapes, inner.exports = name, arguments, False, []
        inner.body = self._block([_located(statement, origin) for statement in body])
        return ast.copy_location(inner, origin)

    def function(self, node: Definition) -> FunctionExpr:
        if isinstance(node, ast.Lambda):
            return self._inner("<lambda>", node.args, [ast.copy_location(ast.Return(node.body), node.body)], node)
        return self._inner(node.name, node.args, node.body, node)

    def visit_Lambda(self, node: ast.Lambda) -> ast.expr:
        return self.function(node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.stmt:
        value: ast.expr = self.function(node)
        for decorator in reversed(node.decorator_list):
            value = ast.Call(self.visit(decorator), [value], [])
        return _assign(node.name, value)

    def _comprehension(self, node: Any, start: ast.expr | None, step: ast.stmt) -> ast.expr:
        """`[f(x) for x in items]` becomes a call of a function that loops over its argument, as in Python.

        `start` makes the empty container, and is None for a generator. `step` is the statement inside the innermost
        loop.
        """
        exports = [part.target.id for part in ast.walk(node) if isinstance(part, ast.NamedExpr)]
        # Only the first iterable is evaluated in the scope around the comprehension.
        first, node.generators[0].iter = node.generators[0].iter, _load(FIRST_ITERABLE)
        for clause in reversed(node.generators):
            for condition in reversed(clause.ifs):
                step = ast.If(condition, [step], [])
            step = ast.For(clause.target, clause.iter, [step], [])
        body = [_assign(".made", start), step, ast.Return(_load(".made"))] if start else [step]
        arguments = ast.arguments([], [ast.arg(FIRST_ITERABLE)], None, [], [], None, [])
        inner = self._inner(COMPREHENSION, arguments, [ast.Nonlocal(exports), *body], node)
        inner.never_escapes, inner.exports = start is not None, exports
        return ast.Call(inner, [self.visit(first)], [])

    def _adding(self, method: str, *values: ast.expr) -> ast.stmt:
        return ast.Expr(ast.Call(ast.Attribute(_load(".made"), method, ast.Load()), list(values), []))

    def visit_ListComp(self, node: ast.ListComp) -> ast.expr:
        return self._comprehension(node, ast.List([], ast.Load()), self._adding("append", node.elt))

    def visit_SetComp(self, node: ast.SetComp) -> ast.expr:
        return self._comprehension(node, ast.Set([]), self._adding("add", node.elt))

    def visit_DictComp(self, node: ast.DictComp) -> ast.expr:
        return self._comprehension(node, ast.Dict([], []), self._adding("__setitem__", node.key, node.value))

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> ast.expr:
        return self._comprehension(node, None, ast.Expr(ast.Yield(node.elt)))

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        if self._calls(node, CONSUMERS) and (len(node.args) == 1 or (node.args and self._calls(node, {"sum", "next"}))):
            self._mark_consumed(node.args[0], node)
        return node

    def _calls(self, node: ast.expr, names: Set[str]) -> bool:
        return isinstance(node, ast.Call) and getattr(node.func, "id", "") in names - self._shadowed

    def _mark_consumed(self, iterable: ast.expr, consumer: ast.Call) -> None:
        """Mark what a call such as `max` uses up: its key, and the generators and functions that feed it.

        They cannot outlive the call, so they can take copies of the variables that they read, and need no cells.
        """
        for keyword in consumer.keywords:
            if (
                keyword.arg == "key"
                and isinstance(keyword.value, FunctionExpr)
                and getattr(consumer.func, "id", "") != "dict"
            ):
                keyword.value.never_escapes = True
        if not isinstance(iterable, ast.Call):
            return
        if isinstance(iterable.func, FunctionExpr) and iterable.func.name == COMPREHENSION:
            iterable.func.never_escapes = True
        elif self._calls(iterable, WRAPPERS):
            for argument in iterable.args:
                if isinstance(argument, FunctionExpr):
                    argument.never_escapes = True
                self._mark_consumed(argument, iterable)

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        if not isinstance(node.value, ast.YieldFrom):
            return self.generic_visit(node)
        body: list[ast.stmt] = [ast.Expr(ast.Yield(_load(".yielded")))]
        return ast.For(ast.Name(".yielded", ast.Store()), self.visit(node.value.value), body, [])

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.stmt:
        return self.visit(_located(ast.Assign([node.target], node.value), node)) if node.value else ast.Pass()

    def visit_With(self, node: ast.With) -> ast.AST:
        if len(node.items) > 1:
            node.items, node.body = node.items[:1], [_located(ast.With(node.items[1:], node.body), node)]
        return self.generic_visit(node)

    def visit_Assert(self, node: ast.Assert) -> ast.stmt:
        error = ast.Call(_constant(AssertionError), [self.visit(node.msg)] if node.msg else [], [])
        return ast.If(self.visit(node.test), [], [ast.Raise(error)]) if __debug__ else ast.Pass()

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> list[ast.stmt]:
        assignments: list[ast.stmt] = []
        for alias in node.names:
            value = Imported()
            value.statement, value.name = node, alias.asname or alias.name.partition(".")[0]
            assignments.append(_assign(value.name, value))
        return assignments

    visit_ImportFrom = visit_Import

    def visit_Match(self, node: ast.Match) -> ast.AST | list[ast.stmt]:
        subject = f".subject{next(self._numbers)}"
        try:
            conditions = [_located(as_conditions(case, _load(subject)), case.pattern) for case in node.cases]
        # It stays a `match`, which lowering hands back.
        except NotImplementedError:
            return self.generic_visit(node)
        rest: list[ast.stmt] = []
        for case, condition in zip(reversed(node.cases), reversed(conditions), strict=True):
            rest = [ast.copy_location(ast.If(condition, case.body, rest), case.pattern)]
        return self._block([_located(_assign(subject, node.subject), node), *rest])
